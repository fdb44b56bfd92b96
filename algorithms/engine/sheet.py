"""Where each question of a codebook stands on each task."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from crowdsift.algorithms.assignment.overlap import Overlap, is_confident
from crowdsift.algorithms.core.arrays import Flags, Floats, Ints, Name
from crowdsift.algorithms.engine.parts import Parts
from crowdsift.algorithms.questions.base import Question, QuestionLabel, Value
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.multi import Multi


@dataclass(frozen=True)
class LabelSheet:
    """Every task's label for every question. Arrays are by (task, question), in their orders.

    The engine keeps one current, and hands out copies.
    """

    codebook: Codebook
    parts: Parts
    tasks: list[Name]
    truth: Floats  # (task, cell)
    votes: Ints  # (task, cell)
    responses: Ints
    confidence: Floats  # Of a multi-select, its least sure choice's; 1 where none is inferred.
    applies: Flags  # False for a follow-up that its parent's label does not show.
    is_known: Flags
    known: Mapping[Name, Mapping[int, Value]]
    calibrated_on: dict[int, int]  # By question id: the known values that checked its confidence.

    @cached_property
    def place(self) -> dict[Name, int]:
        return {task: at for at, task in enumerate(self.tasks)}

    @cached_property
    def column(self) -> dict[int, int]:
        return {question.id: at for at, question in enumerate(self.codebook.questions)}

    @cached_property
    def _cells(self) -> dict[int, Ints]:
        cell_of = self.parts.cell_of
        return {q.id: np.array([cell_of[c] for c in q.choice]) for q in self.parts.questions}

    def of(self, task: Name, question: Question) -> QuestionLabel:
        """A task's label for a question. A number has none here unless it is known."""
        at, column = self.place.get(task), self.column.get(question.id)
        if at is None or column is None:
            return QuestionLabel()
        question, responses = self.codebook.questions[column], int(self.responses[at, column])
        if not self.applies[at, column]:
            return QuestionLabel(responses=responses, applies=False)
        is_known = bool(self.is_known[at, column])
        if not is_known and not (question.is_inferred and responses):
            return QuestionLabel(responses=responses)
        chances = self.chances(at, question) if question.is_inferred else {}
        if is_known:
            return QuestionLabel(self.known[task][question.id], 1.0, chances, responses, known=True)
        if isinstance(question, Multi):
            cells = self._cells[question.id]
            ticked = self.truth[at, cells] * (self.votes[at, cells] > 0)
            chosen = compress(question.choice, question.likeliest(ticked[None])[0])
            value: Value = tuple(sorted(chosen))
            sure = min((p if c in value else 1 - p for c, p in chances.items()), default=None)
            return QuestionLabel(value, sure, chances, responses)
        # Rounded, so that a tie does not hang on the order in which its answers were summed.
        value = max(chances, key=lambda choice: round(chances[choice], 9))
        return QuestionLabel(value, chances[value], chances, responses)

    def chances(self, at: int, question: Question) -> dict[int, float]:
        """Each choice's probability. One that nobody was offered on this task has none."""
        cells = self._cells[question.id]
        chances = np.minimum(self.truth[at, cells], 1.0).tolist()
        ids = question.choice
        if not isinstance(question, Multi) or self.is_known[at, self.column[question.id]]:
            return dict(zip(ids, chances, strict=True))
        seen = (self.votes[at, cells - 1] + self.votes[at, cells]).tolist()
        return {i: chance for i, chance, given in zip(ids, chances, seen, strict=True) if given}

    def inferred(self, question: Question) -> Ints:
        """The places of the tasks whose label for this question comes from the crowd."""
        column = self.column.get(question.id)
        if column is None or not question.is_inferred:
            return np.zeros(0, int)
        labelled = self.applies[:, column] & (self.responses[:, column] > 0)
        return np.flatnonzero(labelled & ~self.is_known[:, column])

    def is_sure(self, overlap: Overlap) -> Flags:
        """Where a label meets the rule for stopping."""
        return is_confident(overlap, self.responses, self.confidence)
