"""The questions on which a team's coders differ: a list of them, and one in full."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum, auto

from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.multi import Multi
from crowdsift.algorithms.questions.text import FreeText
from crowdsift.app.errors import NotFound
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Flag, Resolution, Task, Team
from crowdsift.app.services.common.edits import digest
from crowdsift.app.services.tasks import labels
from crowdsift.app.services.tasks.cards import Card, card_for, load_task
from crowdsift.app.services.tasks.known_forms import KnownForm, form_for
from crowdsift.app.services.tasks.team_labels import Model, TeamLabels, read_team
from crowdsift.app.services.tasks.verdicts import Basis, Verdict
from crowdsift.app.services.workers.identities import distinct_names
from crowdsift.app.storage.coding import ONLY_QUESTION, as_codebook

PAGE_SIZE = 50
_CLOSED = (Basis.GOLD, Basis.AUDITED, Basis.HIDDEN, Basis.WAITING)


class Pile(StrEnum):
    OPEN = auto()  # To decide, or to look at again.
    RESOLVED = auto()  # By the vote or the model.
    DECIDED = auto()


@dataclass(frozen=True)
class Dispute:
    task_id: int
    question: Question
    verdict: Verdict

    @property
    def pile(self) -> Pile | None:
        """None where there is nothing to dispute."""
        basis, ruling = self.verdict.basis, self.verdict.ruling
        if basis == Basis.ADJUDICATED:
            return Pile.OPEN if ruling and ruling.outdated else Pile.DECIDED
        if basis in (Basis.VOTE, Basis.MODEL):
            return Pile.RESOLVED
        return Pile.OPEN if basis == Basis.CONFLICT else None

    @property
    def can_be_decided(self) -> bool:
        question = self.question
        return question.has_right_answer and self.verdict.basis not in _CLOSED

    @property
    def state(self) -> str:
        """A digest of the responses and the decision, for a form to send back."""
        return digest((sorted(self.verdict.responses.items()), self.verdict.ruling))


@dataclass(frozen=True)
class Listing:
    team: TeamLabels
    counts: Counter[tuple[Pile, int]]  # By pile and question id.
    question: Question | None
    pile: Pile
    rows: list[tuple[Dispute, Task]]
    names: dict[int, str]
    page: int
    pages: int

    def count(self, pile: str, question: Question | None = None) -> int:
        chosen = (n for (p, id), n in self.counts.items() if p == pile and _is(id, question))
        return sum(chosen)


@dataclass(frozen=True)
class Case:
    """One task with everything that its coders said, and the question at issue."""

    task: Task
    card: Card
    dispute: Dispute
    every: list[Dispute]  # One for each question in use.
    coders: dict[int, str]
    flags: dict[int, str]
    to_come: int  # Answers and recodes.
    left: int  # Open disputes, on the question that the caller keeps to if any.
    following: Dispute | None

    @property
    def notes(self) -> dict[str, list[tuple[str, str]]]:
        """By coder's name, their texts and flag, each under its heading."""
        texts = [(d.question.name, d.verdict.responses) for d in self.every if _is_text(d)]
        every = [*texts, ("Flag", self.flags)]
        found = {
            name: [(heading, said[worker]) for heading, said in every if worker in said]
            for worker, name in self.coders.items()
        }
        return {name: notes for name, notes in found.items() if notes}

    @property
    def form(self) -> KnownForm:
        return form_of(self.dispute)


def team_of(instance: Instance, campaign: Campaign) -> TeamLabels:
    model = model_for(instance, campaign)
    with instance.db.read() as session:
        return read_team(session, campaign, as_codebook(session, campaign), model)


def model_for(instance: Instance, campaign: Campaign) -> Model | None:
    """The model, if it resolves this team's conflicts. Only then is the engine needed."""
    with instance.db.read() as session:
        if (team := session.get(Team, campaign.id)) is None:
            raise NotFound("Only a campaign with a team has conflicts.")
    found = labels.current(instance, campaign).team if team.resolution == Resolution.MODEL else None
    return found.model if found else None


def disputes_in(team: TeamLabels, question: Question | None = None) -> list[Dispute]:
    """In the order of the tasks, and within one of the questions."""
    every = (Dispute(*one) for one in team.each() if one[2].basis != Basis.AGREED)
    return [one for one in every if one.pile and _is(one.question.id, question)]


def disputes_on(team: TeamLabels, task_id: int) -> list[Dispute]:
    """Each question in use, if some question of the task is or was disputed."""
    every = [Dispute(task_id, q, team.of(task_id, q)) for q in team.codebook.active]
    return every if any(one.pile for one in every) else []


def listing(
    instance: Instance, campaign: Campaign, question_id: int | None, pile: str, page: int
) -> Listing:
    team = team_of(instance, campaign)
    question, every = question_in(team, question_id), disputes_in(team)
    counts = Counter((one.pile, one.question.id) for one in every if one.pile)
    shown = next((one for one in Pile if one == pile), Pile.OPEN)
    chosen = [one for one in every if one.pile == shown and _is(one.question.id, question)]
    pages = max(1, -(-len(chosen) // PAGE_SIZE))
    page = min(max(page, 1), pages)
    with instance.db.read() as session:
        these = chosen[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
        rows = [(one, session.get_one(Task, one.task_id)) for one in these]
        names = coder_names(session, campaign)
    return Listing(team, counts, question, shown, rows, names, page, pages)


def case(
    instance: Instance, campaign: Campaign, task_id: int, on: int | None, only: int | None
) -> Case | None:
    """The task's dispute on a question, else its first. None if its coders have none."""
    team = team_of(instance, campaign)
    with instance.db.read() as session:
        task = load_task(session, campaign, task_id)
        card, names = card_for(session, task_id), coder_names(session, campaign)
        flags = flags_on(session, campaign, [task_id]).get(task_id, {})
    if not (every := disputes_on(team, task_id)):
        return None
    wanted = (one for one in every if one.question.id == on and one.can_be_decided)
    by_pile = (one for pile in Pile for one in every if one.pile == pile)
    dispute = next(wanted, None) or next(by_pile)
    present = team.answers[task_id].keys() | flags.keys()
    coders = {worker: name for worker, name in names.items() if worker in present}
    waiting = _open(team, only)
    following = _after(team, waiting, task_id, dispute.question.id)
    to_come = team.outstanding[task_id]
    return Case(task, card, dispute, every, coders, flags, to_come, len(waiting), following)


def next_open(
    instance: Instance, campaign: Campaign, task_id: int, question_id: int, only: int | None
) -> Dispute | None:
    """The open dispute after this one, starting over after the last."""
    team = team_of(instance, campaign)
    return _after(team, _open(team, only), task_id, question_id)


def decision_by(
    instance: Instance, campaign: Campaign, task_id: int, question_id: int | None, who: str
) -> tuple[Dispute, Task] | None:
    """That person's decision on a task's question, while it stands."""
    model = model_for(instance, campaign)
    with instance.db.read() as session:
        team = read_team(session, campaign, as_codebook(session, campaign), model, [task_id])
        for one in disputes_on(team, task_id):
            ruling = one.verdict.ruling
            if one.question.id == question_id and one.pile and ruling and ruling.by == who:
                return one, session.get_one(Task, task_id)
    return None


def form_of(dispute: Dispute) -> KnownForm:
    """The form for one question. It holds the present label, if there is one."""
    question, value = replace(dispute.question, show_if=None), dispute.verdict.value
    if not isinstance(question, Multi):  # An optional one gets a choice for “none” from `form_for`.
        question = replace(question, required=True)
    if question.id == ONLY_QUESTION:
        question = replace(question, prompt="Your decision")
    return form_for(Codebook((question,)), {} if value is None else {question.id: value})


def question_in(team: TeamLabels, question_id: int | None) -> Question | None:
    return next((q for q in team.codebook.active if q.id == question_id), None)


def coder_names(session: Session, campaign: Campaign) -> dict[int, str]:
    return {worker.id: name for worker, name in distinct_names(session, campaign.id)}


def flags_on(
    session: Session, campaign: Campaign, tasks: Collection[int]
) -> dict[int, dict[int, str]]:
    """By task and worker, the note of each flag."""
    notes: dict[int, dict[int, str]] = {}
    for flag in session.exec(select(Flag).where(col(Flag.campaign_id) == campaign.id)):
        if flag.task_id in tasks:
            notes.setdefault(flag.task_id, {})[flag.worker_id] = flag.note or "(flagged)"
    return notes


def _open(team: TeamLabels, only: int | None) -> list[Dispute]:
    return [one for one in disputes_in(team, question_in(team, only)) if one.pile == Pile.OPEN]


def _after(
    team: TeamLabels, waiting: list[Dispute], task_id: int, question_id: int
) -> Dispute | None:
    tasks = {task: at for at, task in enumerate(team.status)}
    questions = {question: at for at, question in enumerate(team.codebook.by_id)}
    here = tasks.get(task_id, 0), questions.get(question_id, 0)
    places = [((tasks[one.task_id], questions[one.question.id]), one) for one in waiting]
    later = [one for at, one in places if at > here]
    return next(iter(later or [one for at, one in places if at < here]), None)


def _is_text(dispute: Dispute) -> bool:
    return isinstance(dispute.question, FreeText)


def _is(question_id: int, wanted: Question | None) -> bool:
    return wanted is None or wanted.id == question_id
