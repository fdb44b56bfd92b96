"""Lays a codebook's inferred questions side by side, so that one array operation covers them all.

A **part** is what one model is fitted to: a question with one right choice, or one choice of a
multi-select, as no or yes. A **cell** is one outcome of a part.
"""

from collections.abc import Mapping

import numpy as np

from crowdsift.algorithms.core.arrays import Flags, Floats, Ints
from crowdsift.algorithms.questions.base import Question, Value
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.multi import Multi

BLANK = -1


class Parts:
    """The parts and cells of a codebook. Arrays have them on their last axis."""

    def __init__(self, codebook: Codebook) -> None:
        self.questions = [question for question in codebook.questions if question.is_inferred]
        self.of_question: dict[int, slice] = {}
        self.cell_of: dict[int, int] = {}  # By choice id; for a multi-select, its yes.
        self._place: dict[int, int] = {}
        widths: list[int] = []
        is_tick: list[bool] = []
        for question in self.questions:
            ticks, first, cell = isinstance(question, Multi), len(widths), sum(widths)
            widths += [2] * len(question.choices) if ticks else [len(question.choices)]
            is_tick += [ticks] * (len(widths) - first)
            self.of_question[question.id] = slice(first, len(widths))
            for at, choice in enumerate(question.choices):
                self._place[choice.id] = at
                self.cell_of[choice.id] = cell + (2 * at + 1 if ticks else at)
        self.width: Ints = np.array(widths, int)
        self.wrong_choices: Ints = np.maximum(self.width - 1, 1)
        self.is_tick: Flags = np.array(is_tick, bool)
        self.start: Ints = np.cumsum(self.width) - self.width
        self.part_of_cell: Ints = np.repeat(np.arange(len(widths)), self.width)
        self.first_parts: Ints = np.array([s.start for s in self.of_question.values()], int)
        self.question_of_part: Ints = np.repeat(
            np.arange(len(self.questions)), np.diff([*self.first_parts, len(widths)])
        )
        self.cells_of = {
            q.id: np.array([self.cell_of[c] for c in q.choice]) for q in self.questions
        }
        retired = [c.id for question in self.questions for c in question.choices if c.retired]
        is_retired = np.isin(np.arange(sum(widths)), [self.cell_of[choice] for choice in retired])
        # No new answer can hold these outcomes, or say anything of these parts.
        has_others = ~self.is_tick & (self.sums(~is_retired * 1) > 0)
        self.is_retired_cell: Flags = is_retired & has_others[self.part_of_cell]
        self.is_retired_tick: Flags = self.is_tick & (self.sums(is_retired * 1) > 0)
        self._any_retired_cell = bool(self.is_retired_cell.any())
        self._unticked: dict[tuple[int, int | None], list[int]] = {}

    def __len__(self) -> int:
        return len(self.width)

    def cells(self, part: int) -> slice:
        return slice(self.start[part], self.start[part] + self.width[part])

    def outcomes(self, responses: Mapping[int, Value], version: int | None = None) -> list[int]:
        """Each part's outcome in these responses, or BLANK.

        A choice that was not on offer in their `version` of the codebook was not turned down.
        One that is newer than this codebook is passed over.
        """
        outcomes = [BLANK] * len(self.width)
        for question in self.questions:
            if (value := responses.get(question.id)) is None:
                continue
            parts = self.of_question[question.id]
            if question.type == Multi.type:
                outcomes[parts] = self._nothing_ticked(question, version)
                for choice in filter(self._place.__contains__, value):
                    outcomes[parts.start + self._place[choice]] = 1
            else:
                outcomes[parts.start] = self._place.get(value, BLANK)
        return outcomes

    def sums(self, by_cell: Floats | Ints) -> Floats:
        summed: Floats = np.add.reduceat(by_cell, self.start, axis=-1)
        return summed

    def largest(self, by_cell: Floats) -> Floats:
        largest: Floats = np.maximum.reduceat(by_cell, self.start, axis=-1)
        return largest

    def normalised(self, by_cell: Floats) -> Floats:
        return by_cell / self.sums(by_cell)[..., self.part_of_cell]

    def without_retired(self, truth: Floats, is_given: Flags) -> Floats:
        """The probabilities, with none on a retired choice that no answer or known value holds."""
        if not self._any_retired_cell:
            return truth
        return self.normalised(np.maximum(truth, 1e-300) * (is_given | ~self.is_retired_cell))

    def _nothing_ticked(self, question: Question, version: int | None) -> list[int]:
        if (key := (question.id, version)) not in self._unticked:
            self._unticked[key] = [
                0 if version is None or choice.offered_in(version) else BLANK
                for choice in question.choices
            ]
        return self._unticked[key]
