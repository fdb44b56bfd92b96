"""A campaign's engine as the app feeds it. The engine knows everything by database id."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, func
from sqlmodel import Session, col, select

from crowdsift.algorithms.assignment.overlap import Overlap
from crowdsift.algorithms.engine.codebook import CodebookLabelling, KnownValue, Submission
from crowdsift.algorithms.engine.live import LiveLabelling
from crowdsift.algorithms.questions.base import Responses
from crowdsift.app.live.history import load_history
from crowdsift.app.models import Answer, AnswerPhase, Gold, GoldRole, Known, KnownSource, Membership
from crowdsift.app.models.tasks import FAIR_SAMPLE


class Coded(NamedTuple):
    """What an answer says to one version of a codebook."""

    responses: Responses
    version: int
    swapped: bool | None = None


Said = int | Coded  # Without a codebook, a choice's id.


@dataclass
class EngineState:
    """An engine and the campaign revision it was built from.

    It goes on serving while its successor is built, so it may meet tasks and choices that it
    does not know. It passes over those; the successor reads them from the database.
    """

    engine: LiveLabelling | CodebookLabelling
    choices: dict[int, tuple[int, ...]]  # Of each task that it knows; empty with a codebook.
    revision: int
    # Paid answers that the engine leaves out, such as those to a task since retired or adjudicated.
    unseen_spending: int
    overlap: Overlap | None = None
    changes: int = 0  # Shows whether a write that failed had reached the engine.

    def follow(self, overlap: Overlap) -> None:
        if overlap != self.overlap:
            self.overlap = overlap
            if overlap.budget is not None:
                overlap = replace(overlap, budget=max(overlap.budget - self.unseen_spending, 0))
            self.engine.set_overlap(overlap)

    def record(self, worker_id: int, task_id: int, said: Said, phase: AnswerPhase) -> None:
        """Gives the engine an answer, unless it is to a learning task.

        Learning answers say little of later work; training's outcome comes in as history.
        """
        if task_id not in self.choices or phase == AnswerPhase.LEARNING:
            return
        engine = self._changing()
        answers, spent = engine.answer_count, engine.spent
        if isinstance(engine, LiveLabelling):
            if said in self.choices[task_id]:
                engine.record(worker_id, task_id, said)
        elif isinstance(said, Coded) and said.version <= engine.codebook.version:
            engine.record(Submission(task_id, worker_id, said.responses, said.version))
        paid = (engine.answer_count - answers) * (phase == AnswerPhase.WORK)
        # They differ if the task became gold, or ceased to be, while it was on a screen.
        self.note_unseen(paid - (engine.spent - spent))

    def hold(self, worker_id: int, task_id: int, phase: AnswerPhase) -> None:
        if phase == AnswerPhase.WORK and task_id in self.choices:
            self._changing().hold(worker_id, task_id)

    def release(self, worker_id: int, task_id: int) -> None:
        if task_id in self.choices:
            self._changing().release(worker_id, task_id)

    def skip(self, worker_id: int, task_id: int) -> None:
        if task_id in self.choices:
            self._changing().skip(worker_id, task_id)

    def introduce(self, worker_id: int, history: dict[int, tuple[float, float]]) -> None:
        self._changing().introduce(worker_id, history)

    def follow_gold(self, gold: Gold, revision: int) -> None:
        """Takes in one task's known answer, which raised the campaign to `revision`."""
        fits = gold.choice_id in self.choices.get(gold.task_id, ())
        if self.revision == revision - 1 and fits and isinstance(self.engine, LiveLabelling):
            self.changes, spent = self.changes + 1, self.engine.spent
            self.engine.set_gold(gold.task_id, gold.choice_id, random=gold.role in FAIR_SAMPLE)
            self.note_unseen(spent - self.engine.spent)
            self.revision = revision

    def follow_known(self, task_id: int, rows: Iterable[Known], revision: int) -> None:
        """Takes in adjudicated or audited values, which raised the campaign to `revision`.

        Changed gold is left to the next engine, since its task's role matters too.
        """
        engine, follows = self.engine, self.revision == revision - 1 and task_id in self.choices
        if not follows or not isinstance(engine, CodebookLabelling):
            return
        self.changes, spent = self.changes + 1, engine.spent
        for row in rows:
            value = engine.codebook.by_id[row.question_id].from_json(row.value)
            known = KnownValue(task_id, row.question_id, value, is_fair_sample(row.source, None))
            follows = follows and row.source != KnownSource.GOLD and engine.set_known(known)
        self.note_unseen(spent - engine.spent)
        if follows:
            self.revision = revision

    def note_unseen(self, answers: int) -> None:
        """Counts toward the budget that many paid answers which the engine does not count."""
        self.unseen_spending += answers
        if answers and (overlap := self.overlap):
            self.overlap = None
            self.follow(overlap)

    def _changing(self) -> LiveLabelling | CodebookLabelling:
        self.changes += 1
        return self.engine

    def has_room(self, task_id: int) -> bool:
        return task_id in self.choices and self.engine.has_room(task_id)


def counted_answers(campaign_id: int) -> ColumnElement[bool]:
    """Selects the answers that labels rest on."""
    excluded = select(Membership.worker_id).where(
        Membership.campaign_id == campaign_id, Membership.excluded
    )
    return and_(
        # Without the hint, SQLite reads a whole campaign to find a few tasks' answers.
        func.likely(col(Answer.campaign_id) == campaign_id),
        col(Answer.phase) != AnswerPhase.LEARNING,
        ~col(Answer.worker_id).in_(excluded),
    )


def is_fair_sample(source: KnownSource, role: GoldRole | None) -> bool:
    """Whether a known value, on a task with that role, may calibrate the confidence."""
    return source == KnownSource.AUDIT or (source == KnownSource.GOLD and role in FAIR_SAMPLE)


def introduce(
    session: Session, campaign_id: int, state: EngineState, only: int | None = None
) -> None:
    for worker_id, history in load_history(session, campaign_id, only).items():
        state.introduce(worker_id, history)
