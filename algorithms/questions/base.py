"""What every type of question has. A type adds its parsing, rightness and export cells."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any, ClassVar, TypeAlias

from crowdsift.algorithms.core.names import name_key
from crowdsift.algorithms.core.phrases import phrase

# A response: a choice's id, a sorted tuple of them, a number or a text. The type says which.
Value: TypeAlias = Any
Responses: TypeAlias = dict[int, Value]  # By question id. A blank or hidden question is absent.
Cell: TypeAlias = str | int | float | None

LARGEST_NUMBER = 1e15
DIGITS = 4
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


class BadResponse(ValueError):
    """A response that its question cannot take. The message says why, in plain words."""


@dataclass(frozen=True)
class CodedChoice:
    """One choice of a question. `added_in` and `retired_in` are versions of the codebook."""

    id: int
    text: str
    code: str = ""
    definition: str = ""
    exclusive: bool = False
    added_in: int = 1
    retired_in: int | None = None
    former_names: tuple[str, ...] = ()  # Texts and codes, so that older files still match.

    @property
    def name(self) -> str:
        """What exports call it."""
        return self.code or self.text

    @property
    def retired(self) -> bool:
        return self.retired_in is not None

    def offered_in(self, version: int) -> bool:
        return self.added_in <= version and (self.retired_in is None or version < self.retired_in)


@dataclass(frozen=True)
class Condition:
    """Shows a question only after one of these choices of an earlier question."""

    question: int
    choices: frozenset[int]


@dataclass(frozen=True)
class QuestionLabel:
    """What is inferred or known of one question on one task."""

    value: Value = None
    confidence: float | None = None
    chances: Mapping[int, float] = field(default_factory=dict)  # By choice id.
    responses: int = 0
    applies: bool = True  # False for a follow-up that its parent's label does not show.
    known: bool = False


@dataclass(frozen=True)
class Question(ABC):
    """One variable of a study."""

    type: ClassVar[str]
    has_choices: ClassVar[bool] = False

    id: int
    name: str
    prompt: str = ""
    definition: str = ""
    choices: tuple[CodedChoice, ...] = ()  # With the retired ones.
    required: bool = True
    opinion: bool = False
    show_if: Condition | None = None
    least: float | None = None
    most: float | None = None
    tolerance: float | None = None
    added_in: int = 1
    retired: bool = False
    former_names: tuple[str, ...] = ()

    @property
    def wording(self) -> str:
        """What the annotator reads."""
        return self.prompt or self.name

    @property
    def has_right_answer(self) -> bool:
        """Whether it can have gold, and count for or against a worker."""
        return not self.opinion

    @property
    def is_inferred(self) -> bool:
        """Whether a model works out its label, and says how sure it is."""
        return self.has_right_answer and self.has_choices

    @cached_property
    def offered(self) -> tuple[CodedChoice, ...]:
        return tuple(choice for choice in self.choices if not choice.retired)

    @cached_property
    def choice(self) -> dict[int, CodedChoice]:
        return {choice.id: choice for choice in self.choices}

    @abstractmethod
    def from_cell(self, cell: str) -> Value:
        """The response that a file's cell holds, or None if it is blank. Raises BadResponse."""

    @abstractmethod
    def from_form(self, sent: Sequence[str]) -> Value:
        """The response that a form's fields hold, or None if they are blank. Raises BadResponse."""

    @abstractmethod
    def to_cell(self, value: Value) -> Cell:
        """A response or label as exports write it."""

    def to_form(self, value: Value) -> list[str]:
        """The fields that `from_form` reads as this response."""
        return [str(value)]

    def from_json(self, stored: Any) -> Value:
        return stored

    def to_words(self, value: Value) -> str:
        """A response or label as pages say it."""
        return str(self.to_cell(value))

    def chosen(self, value: Value) -> tuple[int, ...]:
        """The ids of the choices that a response holds."""
        return ()

    def to_number(self, value: Value) -> float | None:
        """A response as a number that can be averaged, where the type has such."""
        return None

    def breach(self, value: Value) -> str | None:
        """How a response breaks a rule that binds the form but not an import, if it does."""
        return phrase("This needs an answer.") if self.required and value is None else None

    def distance(self, one: Value, other: Value) -> float:
        """How far two responses are apart; 0 if they are the same."""
        return float(one != other)

    def is_right(self, value: Value, known: Value) -> bool:
        return self.distance(value, known) == 0

    def label_columns(self) -> list[str]:
        """The names of the cells that `label_cells` gives."""
        return [self.name, f"{self.name}_confidence"]

    def label_cells(self, label: QuestionLabel, values: Sequence[Value]) -> list[Cell]:
        """One task's cells in the table of labels, given its responses to this question."""
        return [
            None if label.value is None else self.to_cell(label.value),
            rounded(label.confidence),
        ]


class NameIndex:
    """Finds a thing by a name as people type it.

    Each list of (name, thing) outranks the lists after it. An exact name outranks one that differs
    in case, spacing or how a number is written, and such a name must fit only one thing.
    """

    def __init__(self, *ranked: Sequence[tuple[str, Any]]) -> None:
        self._exact: dict[str, Any] = {}
        self._loose: dict[object, Any] = {}
        for names in reversed(ranked):
            self._exact.update((name, thing) for name, thing in names if name)
            loose: dict[object, Any] = {}
            for name, thing in names:
                key = _loose_key(name)
                loose[key] = thing if loose.get(key, thing) is thing else None
            self._loose.update(loose)

    def find(self, typed: str) -> Any:
        found = self._exact.get(typed)
        return found if found is not None or not typed else self._loose.get(_loose_key(typed))


def read_number(text: str) -> float | None:
    """The number that a text holds, with a decimal point or comma; None if it holds none.

    So is `1,500`, whose comma could be either kind.
    """
    text = text.strip().replace("−", "-")
    if not _NUMBER.fullmatch(text) or _THOUSANDS_OR_DECIMALS.fullmatch(text):
        return None
    number = float(text.replace(",", "."))
    return number + 0.0 if abs(number) < LARGEST_NUMBER else None  # The sum turns -0 into 0.


def plain_number(number: float) -> int | float:
    """A whole number without its `.0`."""
    return int(number) if number == int(number) else number


def rounded(number: float | None) -> float | None:
    return None if number is None else round(number, DIGITS)


def mean_and_sd(numbers: Sequence[float]) -> tuple[float | None, float | None]:
    """The mean, and the sample standard deviation if there are two numbers or more."""
    if not numbers:
        return None, None
    mean, freedom = fmean(numbers), len(numbers) - 1
    return mean, (sum((n - mean) ** 2 for n in numbers) / freedom) ** 0.5 if freedom else None


def _loose_key(name: str) -> object:
    number = read_number(name)
    return name_key(name) if number is None else number
