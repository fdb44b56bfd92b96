"""A question answered by a number."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from crowdsift.algorithms.core.phrases import chained, phrase
from crowdsift.algorithms.questions.base import (
    BadResponse,
    Cell,
    Question,
    QuestionLabel,
    Value,
    mean_and_sd,
    plain_number,
    read_number,
    rounded,
)

USUAL_TOLERANCE = 0.1  # Of the range.
# Where decimals follow a comma, either mark before three digits may be grouping thousands.
_MAYBE_GROUPED = re.compile(r"([+−-]?[1-9]\d{0,2})[.,](\d{3})")


def check_not_grouped(typed: str) -> None:
    """Refuses a number such as `1.500`, and says how to write each of its two meanings."""
    if not (found := _MAYBE_GROUPED.fullmatch(typed.strip())):
        return
    before, after = found.groups()
    decimals = after.rstrip("0") if after.endswith("0") else f"{after}0"
    fraction = f"{before},{decimals}" if decimals else before
    raise BadResponse(
        phrase(
            "“%(typed)s” can be read in two ways. Write %(whole)s or %(fraction)s.",
            typed=found[0],
            whole=before + after,
            fraction=fraction,
        )
    )


@dataclass(frozen=True)
class Number(Question):
    """A number, perhaps within bounds. Its label is the plain mean."""

    type = "number"

    @property
    def margin(self) -> float:
        """How far off a response may be and still be right."""
        if self.tolerance is not None:
            return self.tolerance
        if self.least is None or self.most is None:
            return 0.0
        return round(USUAL_TOLERANCE * (self.most - self.least), 12)

    @property
    def bounds(self) -> str:
        """The bounds in words, such as “from 0 to 100”; empty if there are none."""
        least, most = (
            None if end is None else str(plain_number(end)) for end in (self.least, self.most)
        )
        if least is not None and most is not None:
            return phrase("from %(least)s to %(most)s", least=least, most=most)
        if least is not None:
            return phrase("%(least)s or more", least=least)
        return "" if most is None else phrase("%(most)s or less", most=most)

    def from_cell(self, cell: str) -> float | None:
        if not (typed := cell.strip()):
            return None
        number = read_number(typed)
        if number is None:
            problem = phrase("“%(typed)s” cannot be read as a number.", typed=typed[:60])
            hint = [phrase("Write it without a comma.")] if "," in typed else []
            raise BadResponse(chained([problem, *hint]))
        too_low = self.least is not None and number < self.least
        if too_low or (self.most is not None and number > self.most):
            raise BadResponse(
                phrase(
                    "The number must be %(bounds)s, not %(typed)s.", bounds=self.bounds, typed=typed
                )
            )
        return number

    def from_form(self, sent: Sequence[str]) -> float | None:
        return self.from_cell(sent[0]) if sent else None

    def to_cell(self, value: float) -> Cell:
        return plain_number(value)

    def to_form(self, value: float) -> list[str]:
        text = str(plain_number(value))
        return [f"{text}0" if _MAYBE_GROUPED.fullmatch(text) else text]  # Clear in any language.

    def from_json(self, stored: float) -> float:
        return float(stored)

    def to_number(self, value: float) -> float:
        return value

    def distance(self, one: float, other: float) -> float:
        return abs(one - other)

    def is_right(self, value: float, known: float) -> bool:
        return self.distance(value, known) <= self.margin + 1e-9

    def label_columns(self) -> list[str]:
        return [*super().label_columns(), f"{self.name}_mean", f"{self.name}_sd"]

    def label_cells(self, label: QuestionLabel, values: Sequence[Value]) -> list[Cell]:
        # By significant digits, since a study's numbers may be of any size.
        mean, sd = (None if n is None else float(f"{n:.10g}") for n in mean_and_sd(values))
        value = mean if label.value is None and label.applies else label.value
        return [value, rounded(label.confidence), mean, sd]
