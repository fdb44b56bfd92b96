"""Who has answered, skipped or holds which task, and what that has spent."""

from array import array
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from crowdsift.algorithms.core.arrays import Flags, Ints, Name


class Ledger:
    """Counts each task's answers and leases, starting from the tasks each worker has `answered`.

    Gold tasks are outside every limit, so their leases and answers spend nothing.
    """

    def __init__(self, is_gold: Flags, answered: Mapping[Name, Ints]) -> None:
        self.is_gold = is_gold.copy()
        self.answers: Ints = np.zeros(len(is_gold), int)
        self.leases: Ints = np.zeros(len(is_gold), int)
        # Answers that lack a question added since. They were paid for, but meet no overlap.
        self._incomplete: Ints = np.zeros(len(is_gold), int)
        self.held: set[tuple[Name, int]] = set()  # (worker, task)
        # Tasks that a worker must not be given: those held, and those finished for good.
        self.barred: defaultdict[Name, set[int]] = defaultdict(set)
        self._finished: defaultdict[Name, array[int]] = defaultdict(lambda: array("i"))
        positions = list(range(len(is_gold)))  # One int object per task, not one per answer.
        for worker, tasks in answered.items():
            self.answers[tasks] += 1
            own = tasks.tolist()
            self.barred[worker].update(map(positions.__getitem__, own))
            self._finished[worker].extend(own)
        self.spent = int(self.answers[~is_gold].sum())

    def finished(self, worker: Name) -> Ints:
        """The tasks that the worker has answered or skipped."""
        return np.array(self._finished[worker])

    def count_answer(self, task: int) -> None:
        self.answers[task] += 1
        self.spent += not self.is_gold[task]

    def count_incomplete(self, tasks: slice, answers: Ints | int) -> None:
        """Counts more incomplete answers to these tasks, or fewer."""
        self._incomplete[tasks] += answers
        self.spent += int((answers * ~self.is_gold[tasks]).sum())

    def make_gold(self, task: int) -> None:
        if not self.is_gold[task]:
            self.is_gold[task] = True
            self.spent -= int(self.answers[task] + self._incomplete[task])
            for worker in [holder for holder, held in self.held if held == task]:
                self.release(worker, task)

    def finish(self, worker: Name, task: int) -> None:
        self.release(worker, task)
        if task not in self.barred[worker]:
            self.barred[worker].add(task)
            self._finished[worker].append(task)

    def hold(self, worker: Name, task: int) -> None:
        if task not in self.barred[worker] and not self.is_gold[task]:
            self.barred[worker].add(task)
            self.held.add((worker, task))
            self.leases[task] += 1

    def release(self, worker: Name, task: int) -> None:
        if (worker, task) in self.held:
            self.barred[worker].remove(task)
            self.held.remove((worker, task))
            self.leases[task] -= 1
