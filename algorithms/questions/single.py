"""Questions answered by one choice: a plain list, or an ordered scale."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from crowdsift.algorithms.core.phrases import phrase
from crowdsift.algorithms.questions.base import (
    BadResponse,
    Cell,
    CodedChoice,
    NameIndex,
    Question,
    QuestionLabel,
    Value,
    mean_and_sd,
    read_number,
    rounded,
)

MOST_CHOICES_NAMED = 10


@dataclass(frozen=True)
class WithChoices(Question):
    """What the types with a list of choices share."""

    has_choices = True

    def find_choice(self, typed: str) -> CodedChoice | None:
        """The choice with that code or text. A code goes first, since exports write codes."""
        found: CodedChoice | None = self._names.find(typed.strip())
        return found

    def named_choice(self, typed: str) -> CodedChoice:
        if found := self.find_choice(typed):
            return found
        names = ", ".join(f"“{choice.name}”" for choice in self.choices[:MOST_CHOICES_NAMED])
        more = " and others" if len(self.choices) > MOST_CHOICES_NAMED else ""
        raise BadResponse(f"“{typed.strip()[:60]}” is not one of its choices: {names}{more}.")

    def offered_choice(self, sent: str) -> int:
        """The id that a form sent, if it is that of a choice on offer."""
        if sent not in self._offered_ids:
            raise BadResponse(phrase("That is not one of the choices. Please choose again."))
        return int(sent)

    def choice_columns(self) -> list[str]:
        return [f"{self.name}_{choice.name}" for choice in self.choices]

    def share_cells(self, values: Sequence[Value]) -> list[Cell]:
        """For each choice, the share of the responses that hold it."""
        counts = Counter(choice for value in values for choice in self.chosen(value))
        return [rounded(counts[c.id] / len(values)) if values else None for c in self.choices]

    @cached_property
    def _offered_ids(self) -> set[str]:
        return {str(choice.id) for choice in self.offered}

    @cached_property
    def _names(self) -> NameIndex:
        return NameIndex(
            [(choice.name, choice) for choice in self.choices],
            [(choice.text, choice) for choice in self.choices],
            [(name, choice) for choice in self.choices for name in choice.former_names],
        )


@dataclass(frozen=True)
class Single(WithChoices):
    """One choice from a list. A response is that choice's id."""

    type = "single"

    def from_cell(self, cell: str) -> int | None:
        return self.named_choice(cell).id if cell.strip() else None

    def from_form(self, sent: Sequence[str]) -> int | None:
        chosen = set(filter(None, sent))
        if len(chosen) > 1:
            raise BadResponse(phrase("Choose only one."))
        return self.offered_choice(chosen.pop()) if chosen else None

    def to_cell(self, value: int) -> Cell:
        return self.choice[value].name

    def to_words(self, value: int) -> str:
        return self.choice[value].text

    def chosen(self, value: int) -> tuple[int, ...]:
        return (value,)

    def label_columns(self) -> list[str]:
        return super().label_columns() + (self.choice_columns() if self.opinion else [])

    def label_cells(self, label: QuestionLabel, values: Sequence[Value]) -> list[Cell]:
        shares = self.share_cells(values) if self.opinion else []
        return super().label_cells(label, values) + shares


@dataclass(frozen=True)
class Scale(Single):
    """One of several ordered choices. Its label is inferred as for any single choice."""

    type = "scale"

    @cached_property
    def values(self) -> dict[int, float]:
        """Each choice's number: its code, else its text if all are numbers, else 1 to k."""
        numbers = {choice.id: read_number(choice.name) for choice in self.choices}
        if None in numbers.values():
            numbers = {choice.id: read_number(choice.text) for choice in self.choices}
        if None in numbers.values():
            return {choice.id: float(at) for at, choice in enumerate(self.choices, 1)}
        return {choice: number or 0.0 for choice, number in numbers.items()}

    def to_number(self, value: int) -> float:
        return self.values[value]

    def distance(self, one: int, other: int) -> float:
        return abs(self.values[one] - self.values[other])

    def is_right(self, value: int, known: int) -> bool:
        if not self.tolerance:
            return value == known
        return self.distance(value, known) <= self.tolerance + 1e-9

    def label_columns(self) -> list[str]:
        first, second, *shares = super().label_columns()
        return [first, second, f"{self.name}_mean", f"{self.name}_sd", *shares]

    def label_cells(self, label: QuestionLabel, values: Sequence[Value]) -> list[Cell]:
        first, second, *shares = super().label_cells(label, values)
        spread = mean_and_sd([self.values[value] for value in values])
        return [first, second, *map(rounded, spread), *shares]
