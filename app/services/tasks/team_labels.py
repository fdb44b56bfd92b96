"""The verdicts and statuses of a team campaign's tasks, read from its rows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.base import Question, Responses, Value
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.live.state import counted_answers
from crowdsift.app.models import (
    Allocation,
    Answer,
    Campaign,
    Gold,
    GoldRole,
    Known,
    KnownSource,
    Membership,
    Recode,
    Resolution,
    Revision,
    Task,
    Team,
)
from crowdsift.app.services.tasks.verdicts import (
    DECIDED,
    Basis,
    Resolver,
    Ruling,
    Verdict,
    differ,
    judge,
    mean,
    vote,
)
from crowdsift.app.storage.coding import ONLY_QUESTION, read_coding, said_before
from crowdsift.app.storage.responses import CodedAnswer, read_known

OPEN, SETTLED, CONFLICT, UNSAMPLED = "open", "settled", "conflict", "not in the sample"
ADJUDICATED, AUDITED, GOLD = Basis.ADJUDICATED.value, Basis.AUDITED.value, Basis.GOLD.value
STATUSES = (SETTLED, ADJUDICATED, AUDITED, CONFLICT, OPEN, GOLD, UNSAMPLED)
_BASES: dict[str, Basis] = {
    KnownSource.ADJUDICATION: Basis.ADJUDICATED,
    KnownSource.AUDIT: Basis.AUDITED,
    GoldRole.ADJUDICATED: Basis.ADJUDICATED,
    GoldRole.AUDIT: Basis.AUDITED,
}

Model = Callable[[int, Question], Value]  # The model's label for a task's question, or None.
Rulings = dict[int, dict[int, Ruling]]  # By task and question.


@dataclass(frozen=True)
class TeamLabels:
    codebook: Codebook  # As `as_codebook` gives it.
    resolution: Resolution
    status: dict[int, str]  # Of each task that is not retired, in the file's order.
    verdicts: dict[int, dict[int, Verdict]]  # By task and question; only tasks that have any.
    answers: dict[int, dict[int, Responses]]  # By task and worker.
    outstanding: Counter[int]  # By task, the dealt answers and recodes that are still to come.
    rulings: Rulings  # With those on follow-ups that do not apply now.
    model: Model | None

    def judged(self, task_id: int, more: Mapping[int, Ruling]) -> dict[int, Verdict]:
        """The verdicts that a task would have with these further rulings."""
        resolve: Resolver | None = vote if self.resolution == Resolution.VOTE else None
        if self.resolution == Resolution.MODEL and self.model:
            resolve = partial(_by_model, self.model, task_id)
        rulings = {**self.rulings.get(task_id, {}), **more}
        return judge(self.codebook, self.answers.get(task_id, {}), rulings, resolve)

    def of(self, task_id: int, question: Question) -> Verdict:
        return self.verdicts.get(task_id, self._unanswered)[question.id]

    def each(self) -> Iterator[tuple[int, Question, Verdict]]:
        """Every verdict on a question that is in use and has a right answer, task by task."""
        questions = [q for q in self.codebook.active if q.has_right_answer]
        for task, verdicts in self.verdicts.items():
            yield from ((task, question, verdicts[question.id]) for question in questions)

    @cached_property
    def _unanswered(self) -> dict[int, Verdict]:
        return judge(self.codebook, {}, {})


def read_team(
    session: Session,
    campaign: Campaign,
    codebook: Codebook,
    model: Model | None = None,
    only: Collection[int] | None = None,
) -> TeamLabels:
    """Judges every task, or `only` these. Without a `model`, none resolves a conflict."""

    def ours(task: Any, campaign_id: Any) -> ColumnElement[bool]:
        return col(campaign_id) == campaign.id if only is None else col(task).in_(only)

    team, connection = session.get_one(Team, campaign.id), session.connection()
    counted = (counted_answers(campaign.id), ours(Answer.task_id, Answer.campaign_id))
    given: dict[int, dict[int, CodedAnswer]] = defaultdict(dict)
    for answer in read_coding(session, codebook, *counted):
        given[answer.task_id][answer.worker_id] = answer
    rulings = _rulings(session, codebook, ours)
    _mark_outdated(session, codebook, rulings, given, *counted)
    dealt, recoding = (
        _workers_by_task(session, campaign, table, ours(table.task_id, table.campaign_id))
        for table in (Allocation, Recode)
    )
    tasks = select(Task.id, Task.finished_in).where(Task.within(campaign), ~col(Task.retired))
    tasks = tasks.where(ours(Task.id, Task.campaign_id)).order_by(col(Task.position))
    found = TeamLabels(codebook, team.resolution, {}, {}, {}, Counter(), rulings, model)
    for task, finished_in in connection.execute(tasks):
        answers, coders = given.get(task, {}), dealt.get(task, set())
        if coders or task in recoding:
            newest = codebook.newest_asked(finished_in) if codebook.version else 0
            done = {who for who, answer in answers.items() if answer.version >= newest}
            found.outstanding[task] = len(coders - done | recoding.get(task, set()))
        if not answers and task not in rulings:
            found.status[task] = OPEN if task in dealt or team.sample is None else UNSAMPLED
            continue
        found.answers[task] = {who: answer.responses for who, answer in answers.items()}
        found.verdicts[task] = found.judged(task, {})
        found.status[task] = _status(found, task, task in dealt)
    return found


def _status(team: TeamLabels, task: int, is_dealt: bool) -> str:
    bases = {team.verdicts[task][question.id].basis for question in team.codebook.active}
    if Basis.CONFLICT in bases:
        return CONFLICT
    if Basis.GOLD in bases and (not is_dealt or bases <= {Basis.GOLD, Basis.HIDDEN}):
        return GOLD
    if decided := [basis.value for basis in DECIDED if basis in bases]:
        return decided[0]
    return OPEN if team.outstanding[task] or not team.answers[task] else SETTLED


def _by_model(model: Model, task: int, question: Question, values: Collection[Value]) -> Value:
    return model(task, question) if question.is_inferred else mean(values)


def _workers_by_task(
    session: Session,
    campaign: Campaign,
    table: type[Allocation] | type[Recode],
    ours: ColumnElement[bool],
) -> dict[int, set[int]]:
    """Whom each task was dealt to, or who has yet to recode it. Nobody waits for the excluded."""
    excluded = select(Membership.worker_id).filter_by(campaign_id=campaign.id, excluded=True)
    query = select(table.task_id, table.worker_id, col(table.worker_id).in_(excluded)).where(ours)
    if table is Recode:
        query = query.where(col(Recode.done_at).is_(None))
    workers: dict[int, set[int]] = defaultdict(set)
    for task, worker, is_excluded in session.connection().execute(query):
        workers[task].update(() if is_excluded else (worker,))
    return workers


def _rulings(
    session: Session, codebook: Codebook, ours: Callable[[Any, Any], ColumnElement[bool]]
) -> Rulings:
    rulings: Rulings = defaultdict(dict)
    connection = session.connection()
    rows: Iterator[tuple[Any, int, Value, str]]
    if codebook.version:
        which = ours(Known.task_id, Known.campaign_id)
        values = read_known(session, codebook, which)
        rows = (
            (row, row.question_id, values.get(row.task_id, {}).get(row.question_id), row.source)
            for row in connection.execute(select(Known).where(which))
        )
    else:
        gold = connection.execute(select(Gold).where(ours(Gold.task_id, Gold.campaign_id)))
        shared = {choice for question in codebook.questions for choice in question.choice}
        rows = ((g, ONLY_QUESTION, g.choice_id, g.role) for g in gold if g.choice_id in shared)
    for row, question, value, source in rows:
        if value is not None:
            basis = _BASES.get(source, Basis.GOLD)
            ruling = Ruling(value, basis, row.ruled_by, row.ruled_at, row.reason)
            rulings[row.task_id][question] = ruling
    return rulings


def _mark_outdated(
    session: Session,
    codebook: Codebook,
    rulings: Rulings,
    given: dict[int, dict[int, CodedAnswer]],
    *counted: ColumnElement[bool],
) -> None:
    """Marks each decision against which a coder has responded, or recoded, since it was made."""
    decisions = [
        (task, codebook.by_id[question], ruling, ruling.at)
        for task, by_question in rulings.items()
        for question, ruling in by_question.items()
        if ruling.basis in DECIDED and ruling.at is not None
    ]
    if not decisions:
        return
    first = min(at for *_, at in decisions)
    # By answer, oldest first: when it changed, and what it said until then.
    changes: dict[int, list[tuple[float, Responses]]] = defaultdict(list)
    late = select(Answer.id, Answer.given_at).where(Answer.given_at > first, *counted)
    for answer_id, given_at in session.exec(late):
        changes[answer_id].append((given_at, {}))
    revised = select(Revision).join(Answer).where(Revision.revised_at > first, *counted)
    for row in session.exec(revised.order_by(col(Revision.id))):
        changes[row.answer_id].append((row.revised_at, said_before(codebook, row)))
    for task, question, ruling, at in decisions:
        for answer in given.get(task, {}).values():
            then = next((said for when, said in changes[answer.id] if when > at), answer.responses)
            now = answer.responses.get(question.id)
            if now not in (None, then.get(question.id)) and differ(question, (now, ruling.value)):
                rulings[task][question.id] = ruling._replace(outdated=True)
