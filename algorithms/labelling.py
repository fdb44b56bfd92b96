"""The engine that decides who answers what, and what the answers mean."""

import sys
from array import array
from collections.abc import Collection, Iterable, Mapping
from itertools import count
from random import Random
from typing import Any

import numpy as np

from crowdsift.algorithms.answers import AnswerLog, read_rows
from crowdsift.algorithms.arrays import Floats, Ints, Name
from crowdsift.algorithms.assignment.ledger import Ledger
from crowdsift.algorithms.assignment.policies import policy_named
from crowdsift.algorithms.assignment.queue import TaskQueue
from crowdsift.algorithms.domain_vectors import Domains
from crowdsift.algorithms.overlap import NO_LIMITS, Overlap, answers_wanted
from crowdsift.algorithms.refit import Fitted, Snapshot
from crowdsift.algorithms.result import Result, result_of
from crowdsift.algorithms.tasks import TaskTable
from crowdsift.algorithms.truth.methods import method_named
from crowdsift.algorithms.truth.quality import Tally, TrackRecord


class Labelling:
    """Assigns tasks to workers and infers labels as their answers arrive.

    `tasks` is {task: choices}, `domains` {task: {domain: weight}}, `gold` {task: label} and
    `history` {worker: {domain: (correct, total)}} from earlier campaigns. `answers` are
    (task, worker, label) rows already given. Without an `overlap` no task ever closes.
    `random_gold` is as for `aggregate`.
    """

    def __init__(
        self,
        tasks: Mapping[Name, Collection[Name]],
        domains: Domains | None = None,
        policy: str = "benefit",
        seed: int = 0,
        *,
        method: str = "auto",
        gold: Mapping[Name, Name] | None = None,
        random_gold: Collection[Name] | None = None,
        history: Mapping[Name, TrackRecord] | None = None,
        overlap: Overlap | None = None,
        answers: Any = (),
    ) -> None:
        self._tasks = TaskTable(tasks, domains, gold, random_gold)
        self._method = method_named(method)
        self._policy = policy_named(policy, self._tasks)
        self._overlap = overlap or NO_LIMITS
        self._ties = Random(int(seed))
        self._shuffled = np.random.default_rng(seed).permutation(len(self._tasks))
        self._tie_rank = np.argsort(self._shuffled)

        self._log = AnswerLog(self._tasks, read_rows(answers))
        self._ledger = Ledger(self._tasks, self._log.freeze())
        self._changed_tasks = array("i")
        self._serials = count()

        records = {self._log.enrol(worker): record for worker, record in (history or {}).items()}
        self._history = Tally.empty(len(self._log.workers), len(self._tasks.domains.names))
        for worker, record in records.items():
            self._history.write(worker, record, self._tasks.domains.names)
        self.refit()

    def assign(self, worker: Name, k: int, among: Iterable[Name] | None = None) -> list[Name]:
        """Up to `k` open tasks that the worker has not answered, best first.

        A bounded shortlist is scored, or with `among` exactly those tasks. Nothing is reserved.
        """
        if k < 0:
            raise ValueError(f"Cannot assign {k} tasks.")
        position = self._enrol(worker)
        k = min(k, self._budget_left(), len(self._tasks))
        if k == 0:
            return []
        candidates = self._candidates(position, k, among)
        if not len(candidates):
            return []
        score = self._policy.score(self._model, position, candidates, self._load(candidates))
        # Rounded, so that the seed breaks ties and floating-point noise does not.
        by_score = (self._tie_rank[candidates], -score.round(12))
        # A score knows nothing of answers on their way, and would send everyone to one task.
        best = np.lexsort((*by_score, self._ledger.leases[candidates]))[:k]
        return [self._tasks.names[task] for task in candidates[best]]

    def record(self, worker: Name, task: Name, label: Name) -> None:
        """Take an answer into account at once. It replaces the worker's earlier one, if any."""
        position = self._tasks.position(task)
        choice = self._tasks.choice_position(position, label)
        answerer = self._enrol(worker)
        before = self._log.ballot(position)
        self._log.put(position, answerer, choice)
        after = self._log.ballot(position)
        if after == before:
            return
        if len(after) > len(before):
            self._ledger.count_answer(position)
            self._ledger.finish(answerer, position)
        self._model.update(position, before, after)
        self._changed_tasks.append(position)
        self._requeue(position)

    def refit(self) -> None:
        """Infer everything afresh from all answers; worth doing about every 100 of them."""
        self._adopt(self._snapshot().fit())

    def result(self) -> Result:
        """The labels as they stand, without a refit."""
        model = self._model
        return result_of(self._tasks, model.truth, self._ledger.answers, model.calibrated_on)

    def _enrol(self, worker: Name) -> int:
        position = self._log.enrol(worker)
        if position >= len(self._history):
            self._history = self._history.resized(2 * position + 1)
            self._model.use_history(self._history)
        return position

    def _candidates(self, worker: int, k: int, among: Iterable[Name] | None) -> Ints:
        barred = self._ledger.barred[worker]
        if among is None:
            return np.array(self._queue.shortlist(barred, self._policy.shortlist_size, k), int)
        allowed = set(map(self._tasks.position, among)) - barred
        return self._queue.holds(np.fromiter(allowed, int, len(allowed)))

    def _budget_left(self) -> int:
        if self._overlap.budget is None:
            return sys.maxsize
        return max(self._overlap.budget - self._ledger.spent - len(self._ledger.held), 0)

    def _load(self, tasks: Ints | slice) -> Ints:
        return self._ledger.answers[tasks] + self._ledger.leases[tasks]

    def _wanted(self, tasks: slice) -> Floats:
        confidence = self._model.truth[:, tasks].max(axis=0)
        wanted = answers_wanted(self._overlap, self._ledger.answers[tasks], confidence)
        wanted[self._tasks.is_gold[tasks]] = 0
        return wanted

    def _requeue(self, task: int) -> None:
        just_it = slice(task, task + 1)
        wanted = self._wanted(just_it)[0]
        self._is_open[task] = wanted > 0
        self._queue.discard(task)
        if wanted > self._ledger.leases[task]:
            level = self._policy.level(self._model.belief[:, just_it], self._load(just_it))
            self._queue.add(task, int(level[0]))

    def _requeue_all(self) -> None:
        wanted = self._wanted(slice(None))
        self._is_open = wanted > 0
        queued = self._shuffled[(wanted > self._ledger.leases)[self._shuffled]]
        levels = self._policy.level(self._model.belief, self._load(slice(None)))
        self._queue = TaskQueue(self._policy.lanes, queued, levels[queued], self._ties)

    def _snapshot(self) -> Snapshot:
        workers = list(self._log.workers)
        return Snapshot(
            self._tasks,
            self._log.freeze(),
            workers,
            self._history.resized(len(workers)),
            self._method,
            serial=next(self._serials),
            changes=len(self._changed_tasks),
        )

    def _adopt(self, fitted: Fitted) -> None:
        self._fitted_on, self._model = fitted.snapshot, fitted.model
        self._model.use_history(self._history)
        for task in dict.fromkeys(self._changed_tasks[self._fitted_on.changes :]):
            before = self._log.ballot_in(self._fitted_on.answers, task)
            self._model.update(task, before, self._log.ballot(task))
        self._requeue_all()
