"""A question answered by ticking any number of choices."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from crowdsift.algorithms.core.arrays import Flags, Floats
from crowdsift.algorithms.core.phrases import phrase
from crowdsift.algorithms.questions.base import Cell, Question, QuestionLabel, Value, rounded
from crowdsift.algorithms.questions.single import WithChoices

Ticks = tuple[int, ...]

SEPARATOR = "|"
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")


@dataclass(frozen=True)
class Multi(WithChoices):
    """Any number of choices. A response is a sorted tuple of their ids.

    Where the question is optional, ticking nothing is a response too: none of them.
    """

    type = "multi"

    def from_cell(self, cell: str) -> Ticks | None:
        return self._ticks(self.named_choice(name).id for name in self._names_in(cell.strip()))

    def from_form(self, sent: Sequence[str]) -> Ticks | None:
        return self._ticks(self.offered_choice(one) for one in sent if one)

    def to_cell(self, value: Ticks) -> Cell:
        return SEPARATOR.join(choice.name for choice in self.choices if choice.id in value)

    def to_form(self, value: Ticks) -> list[str]:
        return [str(choice) for choice in value]

    def from_json(self, stored: Any) -> Ticks:
        return tuple(stored)

    def to_words(self, value: Ticks) -> str:
        ticked = ", ".join(choice.text for choice in self.choices if choice.id in value)
        return ticked or phrase("none")

    def chosen(self, value: Ticks) -> Ticks:
        return value

    def breach(self, value: Ticks | None) -> str | None:
        alone = [self.choice[choice] for choice in value or () if self.choice[choice].exclusive]
        if value and alone and len(value) > 1:
            return phrase("“%(choice)s” cannot be ticked with anything else.", choice=alone[0].text)
        return super().breach(value)

    def distance(self, one: Ticks, other: Ticks) -> float:
        """The Jaccard distance."""
        return len(set(one) ^ set(other)) / max(len({*one, *other}), 1)

    def likeliest(self, chances: Floats) -> Flags:
        """By (task, choice), the labels: the choices that are more likely than not.

        A label keeps the form's rules: an exclusive choice stands alone, and a required question
        has at least its likeliest choice. Give 0 for a choice that nobody ticked.
        """
        chances = chances.round(9)
        is_best = np.arange(len(self.choices)) == chances.argmax(axis=1)[:, None]
        best: Flags = is_best & (chances > (0 if self.required else 0.5))
        alone = (best & self._is_exclusive).any(axis=1, keepdims=True)
        return best | ((chances > 0.5) & ~self._is_exclusive & ~alone)

    def label_columns(self) -> list[str]:
        return Question.label_columns(self) + self.choice_columns()

    def label_cells(self, label: QuestionLabel, values: Sequence[Value]) -> list[Cell]:
        """After the label, each choice's probability, or for an opinion its share."""
        chances: list[Cell] = [rounded(label.chances.get(choice.id)) for choice in self.choices]
        each = self.share_cells(values) if self.opinion else chances
        return super().label_cells(label, values) + each

    @cached_property
    def _is_exclusive(self) -> Flags:
        return np.array([choice.exclusive for choice in self.choices])

    def _ticks(self, ids: Iterable[int]) -> Ticks | None:
        ticks = tuple(sorted(set(ids)))
        return ticks if ticks or not self.required else None

    def _names_in(self, cell: str) -> list[str]:
        """Splits a cell at `|`, or as other tools write a list where that alone names choices."""
        usual = [name for name in cell.split(SEPARATOR) if name.strip()]
        if all(map(self.find_choice, usual)):
            return usual
        readings = [cell.split(";"), cell.split(",")]
        if cell.startswith("[") and cell.endswith("]"):
            quoted = [single or double for single, double in _QUOTED.findall(cell)]
            readings.insert(0, quoted or cell[1:-1].split(","))
            with suppress(ValueError, RecursionError):  # JSON escapes quotes and accents.
                readings.insert(0, [str(name) for name in json.loads(cell)])
        for reading in readings:
            names = [name for name in reading if name.strip()]
            if all(map(self.find_choice, names)):
                return names
        return usual
