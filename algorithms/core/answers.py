"""A campaign's answers by position: a growing log, and frozen copies of it."""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from crowdsift.algorithms.core.arrays import Ints, Name
from crowdsift.algorithms.core.tasks import TaskTable

Row: TypeAlias = tuple[Name, Name, Name]
Ballot: TypeAlias = list[tuple[int, int]]  # one task's (worker, choice) pairs, oldest first

COLUMNS = ("task", "worker", "label")


@dataclass(frozen=True)
class Answers:
    """Parallel arrays with one entry per answer."""

    task: Ints
    worker: Ints
    choice: Ints

    def per_task(self, tasks: TaskTable) -> Ints:
        return np.bincount(self.task, minlength=len(tasks))


class AnswerLog:
    """The answers so far, in a log that grows.

    Holds at most one answer per worker and task; a repeat replaces the earlier choice.
    """

    def __init__(self, tasks: TaskTable, rows: Iterable[Row] = ()) -> None:
        self.workers: dict[Name, int] = {}
        self._task, self._worker, self._choice = array("i"), array("i"), array("i")
        self._entries: list[dict[int, int]] = [{} for _ in range(len(tasks))]
        for task, worker, label in rows:
            position = tasks.position(task)
            choice = tasks.choice_position(position, label)
            self.put(position, self.enrol(worker), choice)

    def __len__(self) -> int:
        return len(self._task)

    def enrol(self, worker: Name) -> int:
        """The worker's position, which a newcomer is given now."""
        try:
            return self.workers.setdefault(worker, len(self.workers))
        except TypeError:
            raise ValueError(f"A worker needs a hashable name, not {worker!r}.") from None

    def put(self, task: int, worker: int, choice: int) -> None:
        entry = self._entries[task].setdefault(worker, len(self._task))
        if entry < len(self._task):
            self._choice[entry] = choice
        else:
            self._task.append(task)
            self._worker.append(worker)
            self._choice.append(choice)

    def ballot(self, task: int) -> Ballot:
        return [(worker, self._choice[entry]) for worker, entry in self._entries[task].items()]

    def ballot_in(self, earlier: Answers, task: int) -> Ballot:
        """The task's ballot as it stood in an earlier copy of this log."""
        return [
            (worker, int(earlier.choice[entry]))
            for worker, entry in self._entries[task].items()
            if entry < len(earlier.choice)
        ]

    def freeze(self) -> Answers:
        return Answers(np.array(self._task), np.array(self._worker), np.array(self._choice))


def read_rows(answers: Any) -> Iterator[Row]:
    """Check (task, worker, label) rows, or take them from a data frame's columns."""
    if hasattr(answers, "columns"):
        if missing := [column for column in COLUMNS if column not in answers.columns]:
            raise ValueError(f"The table of answers has no column {' or '.join(missing)}.")
        answers = zip(*(answers[column] for column in COLUMNS), strict=True)
    if not isinstance(answers, Iterable) or isinstance(answers, str):
        raise ValueError("Give the answers as (task, worker, label) rows or a data frame.")
    for number, row in enumerate(answers, start=1):
        try:
            task, worker, label = row
            hash((task, worker, label))
            complete = is_given(task) and is_given(worker) and is_given(label)
        except (TypeError, ValueError):
            complete = False
        if not complete or isinstance(row, (str, dict)):
            raise ValueError(f"Answer {number} must be a task, a worker and a label, not {row!r}.")
        yield task, worker, label


def is_given(value: Name) -> bool:
    # Data frames mark an empty cell with NaN, the one value that differs from itself.
    return value is not None and bool(value == value)
