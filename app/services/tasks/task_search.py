"""One page of a campaign's tasks, searched and filtered."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy import func, or_
from sqlmodel import Session, col, select

from crowdsift.algorithms.assignment.overlap import Status
from crowdsift.algorithms.questions.base import Question
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Choice, Flag, Known, KnownSource, Task
from crowdsift.app.services.common.domains import domains_of
from crowdsift.app.services.tasks import labels, team_labels
from crowdsift.app.services.tasks.kinds import QuestionKinds
from crowdsift.app.services.tasks.task_labels import TaskQuestion, questions_on
from crowdsift.app.services.tasks.verdicts import Basis

PAGE_SIZE = 50
FLAGGED = "flagged"
STATUSES = (*labels.STATUS_WORDS.values(), *labels.DECIDED_WORDS.values())
# With a codebook, a task can be known for some of its questions and still collect answers.
KNOWN_IN_PART = {
    "with gold": col(Known.source) == KnownSource.GOLD,
    "reviewed": col(Known.ruled_at).is_not(None),
}


@dataclass(frozen=True)
class Search:
    words: str = ""
    status: str = ""
    domain_id: int | None = None
    least_sure_first: bool = False
    page: int = 1
    question_id: int | None = None  # The one question whose labels are shown and sorted by.


@dataclass(frozen=True)
class Listed:
    task: Task
    label: labels.Label
    label_text: str | None
    domain: str
    flagged: bool
    questions: list[TaskQuestion]


@dataclass(frozen=True)
class SearchPage:
    tasks: list[Listed]
    total: int
    page: int
    pages: int
    domains: dict[int, str]
    question: Question | None


def filters(campaign: Campaign, kinds: QuestionKinds) -> list[str]:
    """What a campaign's tasks can be filtered by."""
    statuses = team_labels.STATUSES if campaign.has_team else STATUSES
    words = [*statuses, *(KNOWN_IN_PART if kinds.codebook else ()), FLAGGED, labels.RETIRED]
    impossible = set() if kinds.has_confidence else {labels.STATUS_WORDS[Status.UNSURE]}
    if not kinds.can_have_gold:
        impossible |= {labels.STATUS_WORDS[Status.GOLD], *labels.DECIDED_WORDS.values()}
        impossible |= {*KNOWN_IN_PART, team_labels.CONFLICT}
    return [word for word in words if word not in impossible]


def find(instance: Instance, campaign: Campaign, search: Search) -> SearchPage:
    current = labels.current(instance, campaign)
    sheet = current.sheet
    active = sheet.codebook.active if sheet else ()
    question = next((one for one in active if one.id == search.question_id), None)
    with instance.db.read() as session:
        flagged = set(session.exec(select(Flag.task_id).where(Flag.campaign_id == campaign.id)))
        ids = _matching(session, campaign, search)
        if search.status == FLAGGED:
            ids = [task_id for task_id in ids if task_id in flagged]
        elif search.status in (*STATUSES, *team_labels.STATUSES):
            ids = [task_id for task_id in ids if current.of(task_id).status == search.status]
        if current.team and question and search.status == team_labels.CONFLICT:
            ids = [id for id in ids if current.team.of(id, question).basis == Basis.CONFLICT]
        if search.least_sure_first:
            confidence = _confidence(current, question)
            ids.sort(key=lambda task_id: confidence(task_id) or float("inf"))
        pages = max(1, -(-len(ids) // PAGE_SIZE))
        page = min(max(search.page, 1), pages)
        domains = domains_of(session, campaign)
        listed, shown = [], ids[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
        said = questions_on(session, campaign, sheet.codebook, sheet, shown) if sheet else {}
        for task_id in shown:
            task = session.get_one(Task, task_id)
            label = current.of(task_id, task.retired)
            choice = session.get(Choice, label.choice_id) if label.choice_id else None
            domain = domains[task.domain_id or campaign.domain_id]
            text = choice.text if choice else None
            asked = [] if task.retired else said.get(task_id, [])
            asked = [one for one in asked if not question or one.question.id == question.id]
            listed.append(Listed(task, label, text, domain, task_id in flagged, asked))
    return SearchPage(listed, len(ids), page, pages, domains, question)


def _confidence(current: labels.Labels, question: Question | None) -> Callable[[int], float | None]:
    """Looks up how sure a task's label for the question is, or without one its least sure."""
    sheet = current.sheet
    if sheet is None or question is None:
        return lambda task_id: current.of(task_id).confidence
    places, column = sheet.inferred(question), sheet.confidence[:, sheet.column[question.id]]
    return {sheet.tasks[place]: float(column[place]) for place in places.tolist()}.get


def _matching(session: Session, campaign: Campaign, search: Search) -> list[int]:
    query = select(Task.id).where(Task.within(campaign)).order_by(col(Task.position))
    for word in search.words.casefold().split()[:20]:
        fields = (Task.name, Task.text, func.coalesce(Task.media_name, ""))
        query = query.where(or_(*(func.instr(func.casefold(field), word) > 0 for field in fields)))
    if search.domain_id:
        query = query.where(func.coalesce(Task.domain_id, campaign.domain_id) == search.domain_id)
    if search.status in KNOWN_IN_PART:
        known = select(Known.task_id).where(Known.campaign_id == campaign.id)
        query = query.where(col(Task.id).in_(known.where(KNOWN_IN_PART[search.status])))
    if search.status not in ("", FLAGGED):
        query = query.where(Task.retired == (search.status == labels.RETIRED))
    return list(session.connection().execute(query).scalars())
