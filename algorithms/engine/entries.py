"""Who has answered which of a codebook's questions on each task."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from crowdsift.algorithms.core.arrays import Flags, Ints, Name
from crowdsift.algorithms.questions.codebook import Codebook, is_asked


class Entries:
    """Numbers the answers, one for each worker and task. Tasks go by position.

    `finished_in` has each task's last version of the codebook, or None. An answer is **complete**
    if its version has every question that its task is asked.
    """

    def __init__(self, codebook: Codebook, finished_in: Sequence[int | None]) -> None:
        questions = codebook.questions
        kinds = {version: at for at, version in enumerate(dict.fromkeys([None, *finished_in]))}
        asked = np.array([[is_asked(q, version) for q in questions] for version in kinds], bool)
        needed = {version: codebook.newest_asked(version) for version in kinds}
        self.asked: Flags = asked[[kinds[version] for version in finished_in]]  # (task, question)
        self.responses: Ints = np.zeros(self.asked.shape, np.int32)
        self.of_task: list[dict[Name, int]] = [{} for _ in finished_in]  # Each worker's entry.
        self.is_complete = bytearray()
        self._needed = [needed[version] for version in finished_in]
        self.column = {question.id: at for at, question in enumerate(questions)}
        self._columns: list[tuple[int, ...]] = []  # By entry, of the questions answered.
        self._patterns: dict[tuple[int, ...], tuple[int, ...]] = {}  # So that entries share them.

    def __len__(self) -> int:
        return len(self._columns)

    def add(self, task: int, worker: Name, questions: Iterable[int], version: int) -> None:
        """Enters a worker's first answer to a task. `responses` waits for `count_responses`."""
        self.of_task[task][worker] = len(self)
        self._columns.append(self._columns_of(questions))
        self.is_complete.append(version >= self._needed[task])

    def count_responses(self) -> None:
        by_pattern: dict[tuple[int, ...], array[int]] = defaultdict(lambda: array("i"))
        for task, entries in enumerate(self.of_task):
            for entry in entries.values():
                by_pattern[self._columns[entry]].append(task)
        for columns, tasks in by_pattern.items():
            np.add.at(self.responses, np.ix_(np.array(tasks), np.array(columns, int)), 1)

    def put(self, task: int, worker: Name, questions: Iterable[int], version: int) -> int:
        """Enters and counts an answer, in place of the worker's earlier one. Returns its entry."""
        if (entry := self.of_task[task].get(worker)) is None:
            entry = len(self)
            self.add(task, worker, questions, version)
        else:
            self.responses[task, self._columns[entry]] -= 1
            self._columns[entry] = self._columns_of(questions)
            self.is_complete[entry] |= version >= self._needed[task]
        self.responses[task, self._columns[entry]] += 1
        return entry

    def per_task(self) -> Ints:
        return np.fromiter(map(len, self.of_task), int, len(self.of_task))

    def completed(self) -> dict[Name, Ints]:
        """The tasks to which each worker's answer is complete."""
        found: dict[Name, array[int]] = defaultdict(lambda: array("i"))
        for task, entries in enumerate(self.of_task):
            for worker, entry in entries.items():
                if self.is_complete[entry]:
                    found[worker].append(task)
        return {worker: np.array(tasks) for worker, tasks in found.items()}

    def _columns_of(self, questions: Iterable[int]) -> tuple[int, ...]:
        columns = tuple(self.column[one] for one in questions if one in self.column)
        return self._patterns.setdefault(columns, columns)
