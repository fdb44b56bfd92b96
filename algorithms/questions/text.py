"""A question answered in the annotator's own words."""

from collections.abc import Sequence
from dataclasses import dataclass

from crowdsift.algorithms.core.phrases import phrase
from crowdsift.algorithms.questions.base import BadResponse, Cell, Question, QuestionLabel, Value

LONGEST_RESPONSE = 10_000


@dataclass(frozen=True)
class FreeText(Question):
    """A text. It has no label; the answers' export holds each one."""

    type = "text"

    @property
    def has_right_answer(self) -> bool:
        return False

    @property
    def longest(self) -> int:
        return LONGEST_RESPONSE

    def from_cell(self, cell: str) -> str | None:
        # Browsers send every line break as CR LF.
        text = cell.replace("\r\n", "\n").replace("\0", "").strip()
        if len(text) > self.longest:
            raise BadResponse(
                phrase(
                    "The text has %(count)s characters, and can have at most %(most)s.",
                    count=len(text),
                    most=self.longest,
                )
            )
        return text or None

    def from_form(self, sent: Sequence[str]) -> str | None:
        return self.from_cell(sent[0]) if sent else None

    def to_cell(self, value: str) -> Cell:
        return value

    def label_columns(self) -> list[str]:
        return []

    def label_cells(self, label: QuestionLabel, values: Sequence[Value]) -> list[Cell]:
        return []
