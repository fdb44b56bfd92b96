"""A codebook's labels as a table, with a row for each task."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from crowdsift.algorithms.core.arrays import Name
from crowdsift.algorithms.engine.sheet import LabelSheet
from crowdsift.algorithms.questions.base import Cell, Question, Value


class LabelTable:
    """`task`, then each question's own columns and `Q_responses`.

    `answers` holds (task, responses) for each answer that counts, and is read once. A retired
    question has columns only if somebody responded to it, or a value is known.
    """

    def __init__(
        self, sheet: LabelSheet, answers: Iterable[tuple[Name, Mapping[int, Value]]]
    ) -> None:
        self._sheet = sheet
        self._values: dict[int, dict[Name, list[Value]]] = defaultdict(lambda: defaultdict(list))
        for task, responses in answers:
            for question, value in responses.items():
                self._values[question][task].append(value)
        used = set(self._values).union(*sheet.known.values())
        self.questions = [q for q in sheet.codebook.questions if not q.retired or q.id in used]
        self.columns = self._columns()

    def rows(self, tasks: Iterable[Name] | None = None) -> Iterator[list[Cell]]:
        """A row for each of these tasks; by default, for each of the sheet's."""
        for task in self._sheet.tasks if tasks is None else tasks:
            yield [task, *self.cells(task)]

    def cells(self, task: Name) -> list[Cell]:
        """A task's row without its first cell."""
        return [cell for question in self.questions for cell in self._cells(task, question)]

    def _cells(self, task: Name, question: Question) -> list[Cell]:
        label, values = self._sheet.of(task, question), self._values[question.id].get(task, [])
        cells = question.label_cells(label, values)
        if cells and not label.applies:
            cells[0] = None  # A number's mean is no label where its parent's label hides it.
        return [*cells, len(values)]

    def _columns(self) -> list[str]:
        """The names. On a clash a question's own name outranks one made from another's."""
        own = free_names([question.name for question in self.questions], ["task"])
        made = [[*q.label_columns()[1:], f"{q.name}_responses"] for q in self.questions]
        free = iter(free_names([name for names in made for name in names], ["task", *own]))
        columns = ["task"]
        for question, name, names in zip(self.questions, own, made, strict=True):
            columns += [name] if question.label_columns() else []
            columns += [next(free) for _ in names]
        return columns


def free_names(wanted: Sequence[str], taken: Iterable[str]) -> list[str]:
    """The wanted names, with `_2`, `_3`, … after each one that is taken, whatever its case."""
    used = {name.casefold() for name in taken}
    asked_for = {name.casefold() for name in wanted}
    names = []
    for name in wanted:
        free, number = name, 1
        while free.casefold() in used or (number > 1 and free.casefold() in asked_for):
            number += 1
            free = f"{name}_{number}"
        used.add(free.casefold())
        names.append(free)
    return names
