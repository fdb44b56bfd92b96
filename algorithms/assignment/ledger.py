"""Who has answered, skipped or holds which task, and what that has spent."""

from array import array
from collections import defaultdict

import numpy as np

from crowdsift.algorithms.answers import Answers
from crowdsift.algorithms.arrays import Ints
from crowdsift.algorithms.numbered import grouped
from crowdsift.algorithms.tasks import TaskTable


class Ledger:
    """Gold tasks are outside every limit, so their leases and answers spend nothing."""

    def __init__(self, tasks: TaskTable, answers: Answers) -> None:
        self._is_gold = tasks.is_gold
        self.answers = answers.per_task(tasks)
        self.leases: Ints = np.zeros(len(tasks), int)
        self.spent = int(self.answers[~tasks.is_gold].sum())
        self.held: set[tuple[int, int]] = set()  # (worker, task)
        # Tasks that a worker must not be given: those held, and those finished for good.
        self.barred: defaultdict[int, set[int]] = defaultdict(set)
        self._finished: defaultdict[int, array[int]] = defaultdict(lambda: array("i"))
        positions = list(range(len(tasks)))  # One int object per task, not one per answer.
        for worker, own in enumerate(grouped(answers.worker, answers.worker.max(initial=-1) + 1)):
            answered = answers.task[own].tolist()
            self.barred[worker].update(map(positions.__getitem__, answered))
            self._finished[worker].extend(answered)

    def finished(self, worker: int) -> Ints:
        """The tasks that the worker has answered or skipped."""
        return np.array(self._finished[worker])

    def count_answer(self, task: int) -> None:
        self.answers[task] += 1
        self.spent += not self._is_gold[task]

    def finish(self, worker: int, task: int) -> None:
        self.release(worker, task)
        if task not in self.barred[worker]:
            self.barred[worker].add(task)
            self._finished[worker].append(task)

    def hold(self, worker: int, task: int) -> None:
        if task not in self.barred[worker] and not self._is_gold[task]:
            self.barred[worker].add(task)
            self.held.add((worker, task))
            self.leases[task] += 1

    def release(self, worker: int, task: int) -> None:
        if (worker, task) in self.held:
            self.barred[worker].remove(task)
            self.held.remove((worker, task))
            self.leases[task] -= 1
