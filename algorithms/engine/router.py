"""Decides which task each worker gets next, whatever questions the tasks ask."""

import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import reduce
from random import Random
from typing import Protocol

import numpy as np

from crowdsift.algorithms.assignment.ledger import Ledger
from crowdsift.algorithms.assignment.model_rule import FIRST_ANSWERS, ModelRule
from crowdsift.algorithms.assignment.overlap import Overlap
from crowdsift.algorithms.assignment.policies import Policy
from crowdsift.algorithms.assignment.queue import TaskQueue
from crowdsift.algorithms.core.arrays import Flags, Floats, Ints, Name

_ALL = slice(None)


class Demand(Protocol):
    """What a router asks of a question or group of them. `load` counts answers and leases."""

    @property
    def policy(self) -> Policy: ...

    @property
    def is_gold(self) -> Flags: ...

    @property
    def is_proven(self) -> bool:
        """Whether people's answers show that its prior helps."""

    def is_sure(self, rule: ModelRule, overlap: Overlap, answers: Ints, tasks: slice) -> Flags:
        """The tasks whose labels are as sure as the rule asks. Only asked once it `is_proven`."""

    def wanted(self, overlap: Overlap, answers: Ints, tasks: slice) -> Floats:
        """How many more answers each task is sure to need for this question."""

    def level(self, tasks: slice, load: Ints) -> Ints:
        """Each task's urgency for any worker, 0 being most urgent."""

    def score(self, worker: Name, tasks: Ints, load: Ints) -> Floats:
        """The worth of this worker's answer to each task."""


class Router:
    """Keeps the leases, the budget and the queue of open tasks, and picks from that queue.

    A task is open while any question wants an answer, and is worth the sum of the questions'
    scores. One answer covers all of a task's questions. Tasks go by position; `answered` has
    those that each worker has done. Tell the router whenever a question's model has changed.
    """

    def __init__(
        self,
        questions: Sequence[Demand],
        answered: Mapping[Name, Ints],
        overlap: Overlap,
        seed: int,
    ) -> None:
        self._questions, self.overlap = questions, overlap
        self.rule: ModelRule | None = None
        is_gold = np.logical_and.reduce([question.is_gold for question in questions])
        self.ledger = Ledger(is_gold, answered)
        self._drawn: Flags = np.zeros(len(is_gold), bool)  # The rule's random share.
        self._ties = Random(int(seed))
        self._shuffled = np.random.default_rng(seed).permutation(len(is_gold))
        self._tie_rank = np.argsort(self._shuffled)
        self.requeue_all()

    def assign(self, worker: Name, k: int, among: Iterable[int] | None = None) -> Ints:
        """Up to `k` open tasks for the worker, best first, from a shortlist or from `among`."""
        k = min(k, self._budget_left(), len(self.is_open))
        candidates = self._candidates(worker, k, among) if k else np.zeros(0, int)
        if not len(candidates):
            return candidates
        # Rounded, so that the seed breaks ties and floating-point noise does not.
        by_score: tuple[Ints | Floats | Flags, ...]
        by_score = (self._tie_rank[candidates], -self.score(worker, candidates).round(12))
        if self.rule:
            by_score += (~self._goes_first(candidates, self._load(candidates)),)
        # A score knows nothing of answers on their way, and would send everyone to one task.
        return candidates[np.lexsort((*by_score, self.ledger.leases[candidates]))[:k]]

    def score(self, worker: Name, tasks: Ints) -> Floats:
        load = self._load(tasks)
        return reduce(np.add, (question.score(worker, tasks, load) for question in self._questions))

    def note_answer(self, worker: Name, task: int, *, is_new: bool) -> None:
        """Follows an answer, new or revised, that the questions have recorded."""
        if is_new:
            self.ledger.count_answer(task)
            self.ledger.finish(worker, task)
        self._requeue(task)

    def note_gold(self, task: int) -> None:
        """Follows a question's new known answer. A task is gold once all its questions are."""
        if all(question.is_gold[task] for question in self._questions):
            self.ledger.make_gold(task)
        self._requeue(task)

    def hold(self, worker: Name, task: int) -> None:
        self.ledger.hold(worker, task)
        self._requeue(task)

    def release(self, worker: Name, task: int) -> None:
        if (worker, task) in self.ledger.held:
            self.ledger.release(worker, task)
            self._requeue(task)

    def skip(self, worker: Name, task: int) -> None:
        self.ledger.finish(worker, task)
        self._requeue(task)

    def set_overlap(self, overlap: Overlap) -> None:
        self.overlap = overlap
        self.requeue_all()

    def set_rule(self, rule: ModelRule, drawn: Flags) -> None:
        """Follows a rule for models, whose random share is the tasks `drawn`."""
        self.rule, self._drawn = rule, drawn
        self.requeue_all()

    def closed_by_rule(self) -> Flags:
        """The tasks that would be open but for the rule for models."""
        if not (self.rule and self.rule.closes):
            return np.zeros(len(self.is_open), bool)
        wanted = (one.wanted(self.overlap, self.ledger.answers, _ALL) for one in self._questions)
        return (reduce(np.maximum, wanted) > 0) & ~self.is_open

    def requeue_all(self) -> None:
        """Orders every task afresh, as after a refit."""
        wanted = self._wanted(_ALL)
        self.is_open: Flags = wanted > 0
        queued = self._shuffled[(wanted > self.ledger.leases)[self._shuffled]]
        self._queue = TaskQueue(self._policy.lanes, queued, self._level(_ALL)[queued], self._ties)

    def has_room(self, task: int) -> bool:
        """Whether one more answer could be taken from someone who holds no lease on it."""
        if self.ledger.is_gold[task]:
            return True
        return self._budget_left() > 0 and len(self._queue.holds(np.array([task]))) > 0

    def blocked_by_leases(self, worker: Name) -> bool:
        """Whether the worker can get nothing now, but could if the others' leases ended."""
        ledger = self.ledger
        barred = ledger.barred[worker]
        any_queued = bool(self._queue.shortlist(barred, size=1, at_least=1))
        if any_queued and self._budget_left() > 0:
            return False
        others = [task for holder, task in ledger.held if holder != worker]
        own = len(ledger.held) - len(others)
        if self.overlap.budget is not None and ledger.spent + own >= self.overlap.budget:
            return False
        return any_queued or any(self.is_open[task] and task not in barred for task in others)

    def remaining_for(self, worker: Name) -> int:
        """How many tasks the worker may still get, if nobody else closes them first."""
        finished = self.ledger.finished(worker)
        remaining = np.count_nonzero(self.is_open) - np.count_nonzero(self.is_open[finished])
        return self.within_budget(int(remaining))

    def finished_by_all(self, workers: Collection[Name]) -> Flags:
        """The tasks that every one of these workers has answered or skipped."""
        finished = np.zeros(len(self.is_open), int)
        for worker in set(workers):
            finished[self.ledger.finished(worker)] += 1
        by_all: Flags = finished == len(set(workers))
        return by_all

    def within_budget(self, answers: int) -> int:
        """As many of these answers as the budget allows, if every lease lapses."""
        budget = self.overlap.budget
        return answers if budget is None else min(answers, max(budget - self.ledger.spent, 0))

    @property
    def _policy(self) -> Policy:
        """The policy that picks tasks.

        A campaign has one policy and its tasks one set of domains, so any question's will do.
        """
        return self._questions[0].policy

    def _budget_left(self) -> int:
        if self.overlap.budget is None:
            return sys.maxsize
        return max(self.overlap.budget - self.ledger.spent - len(self.ledger.held), 0)

    def _candidates(self, worker: Name, k: int, among: Iterable[int] | None) -> Ints:
        barred = self.ledger.barred[worker]
        if among is None:
            return np.array(self._queue.shortlist(barred, self._policy.shortlist_size, k), int)
        allowed = set(among) - barred
        return self._queue.holds(np.fromiter(allowed, int, len(allowed)))

    def _load(self, tasks: Ints | slice) -> Ints:
        return self.ledger.answers[tasks] + self.ledger.leases[tasks]

    def _wanted(self, tasks: slice) -> Floats:
        answers = self.ledger.answers[tasks]
        return reduce(np.maximum, (self._wanted_by(one, answers, tasks) for one in self._questions))

    def _wanted_by(self, question: Demand, answers: Ints, tasks: slice) -> Floats:
        wanted, rule = question.wanted(self.overlap, answers, tasks), self.rule
        if rule is None or rule.answers is None or not question.is_proven:
            return wanted
        may_close = ~self._drawn[tasks] & (answers <= 1)
        sure = question.is_sure(rule, self.overlap, answers, tasks) & (answers >= rule.answers)
        # A first answer may be the last, so it is not asked of several people at once.
        wanted = np.where(may_close & (answers == 0), np.minimum(wanted, 1), wanted)
        return np.where(may_close & sure, 0.0, wanted)

    def _goes_first(self, tasks: Ints | slice, load: Ints) -> Flags:
        return self._drawn[tasks] & (load < FIRST_ANSWERS)

    def _level(self, tasks: slice) -> Ints:
        load = self._load(tasks)
        level: Ints = reduce(np.minimum, (one.level(tasks, load) for one in self._questions))
        return np.where(self._goes_first(tasks, load), 0, level + 1) if self.rule else level

    def _requeue(self, task: int) -> None:
        just_it = slice(task, task + 1)
        wanted = self._wanted(just_it)[0]
        self.is_open[task] = wanted > 0
        self._queue.discard(task)
        if wanted > self.ledger.leases[task]:
            self._queue.add(task, int(self._level(just_it)[0]))
