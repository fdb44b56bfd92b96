"""What every running engine does with its router: leases, skips, the budget and progress."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from crowdsift.algorithms.assignment.model_rule import ModelRule, in_random_share
from crowdsift.algorithms.assignment.overlap import Overlap, Status
from crowdsift.algorithms.core.arrays import Flags, Floats, Ints, Name
from crowdsift.algorithms.engine.guidance import Helpfulness
from crowdsift.algorithms.engine.router import Router


@dataclass(frozen=True)
class Standing:
    """A campaign's progress. The arrays are copies, aligned with `tasks`."""

    tasks: list[Name]
    # Among the task's choices; -1 without an answer, gold or a model's label. With a codebook, 0
    # where some question has an inferred label.
    label_index: Ints
    confidence: Floats
    answers: Ints
    status: Ints
    contradicting: Flags  # the label is a choice that none of the task's answers gave
    spent: int  # answers to tasks that are not gold; leases may yet lapse, so they are left out
    budget_spent: bool
    answers_to_go: int
    calibrated_on: int  # as in `Result`
    modelled: Flags  # predictions or the text have a say in a label
    closed_by_model: Flags  # it would be open, but for the `ModelRule`
    helpfulness: dict[int, Helpfulness]  # by question id, or 0 for the only one


class Idle(Enum):
    """What comes next for a worker whom the engine has no task for."""

    WAIT = auto()  # Others hold tasks that they could get.
    REFIT = auto()  # A refit may reopen tasks, so nobody is sent away before one.
    DONE = auto()


class Assigning(ABC):
    """A router under the caller's own names for tasks and workers."""

    _router: Router
    _names: list[Name]
    _position: Callable[[Name], int]

    @abstractmethod
    def _enrolled(self, worker: Name) -> Name:
        """The worker, whom the models now know."""

    def assign(self, worker: Name, k: int, among: Iterable[Name] | None = None) -> list[Name]:
        """Up to `k` open tasks that the worker has not answered, best first.

        A bounded shortlist is scored, or with `among` exactly those tasks. Nothing is reserved.
        """
        if k < 0:
            raise ValueError(f"Cannot assign {k} tasks.")
        positions = None if among is None else map(self._position, among)
        return [self._names[at] for at in self._router.assign(self._enrolled(worker), k, positions)]


class Routing(Assigning):
    """Assigns tasks in a running campaign, whose tasks are leased and whose refits come late."""

    @property
    @abstractmethod
    def unfitted(self) -> int:
        """The answers and revisions recorded since the snapshot of the present fit."""

    def hold(self, worker: Name, task: Name) -> None:
        """Lease a task: it counts toward its cap and the budget until answered or released."""
        self._router.hold(self._enrolled(worker), self._position(task))

    def release(self, worker: Name, task: Name) -> None:
        self._router.release(self._enrolled(worker), self._position(task))

    def skip(self, worker: Name, task: Name) -> None:
        """End any lease, and never offer the task to this worker again."""
        self._router.skip(self._enrolled(worker), self._position(task))

    def set_overlap(self, overlap: Overlap) -> None:
        self._router.set_overlap(overlap)

    def set_model_rule(self, rule: ModelRule) -> None:
        self._router.set_rule(rule, in_random_share(self._names, rule.share))

    @property
    def spent(self) -> int:
        """The answers to tasks that are not gold."""
        return self._router.ledger.spent

    @property
    def wants_answers(self) -> bool:
        """Whether a newcomer would find work, now or once a lease has lapsed."""
        return self._router.within_budget(int(self._router.is_open.any())) > 0

    def has_room(self, task: Name) -> bool:
        return self._router.has_room(self._position(task))

    def blocked_by_leases(self, worker: Name) -> bool:
        return self._router.blocked_by_leases(self._enrolled(worker))

    def remaining_for(self, worker: Name) -> int:
        return self._router.remaining_for(self._enrolled(worker))

    def when_idle(self, worker: Name, *, can_wait: bool = True) -> Idle:
        """What to do with a worker who was just given no task."""
        if can_wait and self.blocked_by_leases(worker):
            return Idle.WAIT
        return Idle.REFIT if self.may_reopen else Idle.DONE

    @property
    def may_reopen(self) -> bool:
        """Whether the next refit could find a closed task less sure than it seemed."""
        overlap, rule = self._router.overlap, self._router.rule
        by_confidence = overlap.confidence is not None or (rule is not None and rule.closes)
        return by_confidence and self.unfitted > 0

    def _standing(
        self,
        present: Collection[Name],
        *,
        label_index: Ints,
        confidence: Floats,
        answers: Ints,
        unsure: Flags,
        contradicting: Flags,
        expected: Floats,
        calibrated_on: int,
        modelled: Flags,
        helpfulness: dict[int, Helpfulness],
    ) -> Standing:
        """Adds the statuses and the budget to what the models say of each task."""
        router, is_open = self._router, self._router.is_open
        status = np.full(len(self._names), Status.SETTLED, np.int8)
        closed_by_model = router.closed_by_rule()
        status[(unsure | contradicting) & ~closed_by_model] = Status.UNSURE
        status[is_open] = Status.OPEN
        if present:
            status[is_open & router.finished_by_all(present)] = Status.NEEDS_WORKER
        status[router.ledger.is_gold] = Status.GOLD
        return Standing(
            tasks=list(self._names),
            label_index=label_index,
            confidence=np.minimum(confidence, 1.0),
            answers=answers,
            status=status,
            contradicting=contradicting,
            spent=router.ledger.spent,
            budget_spent=router.within_budget(1) == 0,
            answers_to_go=router.within_budget(round(expected[is_open].sum())),
            calibrated_on=calibrated_on,
            modelled=modelled & ~router.ledger.is_gold,
            closed_by_model=closed_by_model,
            helpfulness=helpfulness,
        )
