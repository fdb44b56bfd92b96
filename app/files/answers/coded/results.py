"""What reading files of answers against a codebook gives."""

from dataclasses import dataclass, field
from typing import NamedTuple

from crowdsift.algorithms.questions.base import Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.files.answers.results import FileReading, Timing

UNTIMED = Timing(None, None)
NOTHING_TICKED = ()


class Given(NamedTuple):
    """One worker's answer to one task. Answers may share their `responses`, so never change them.

    `asked` has the ids of the questions that its file has. `source` and `line` say where it
    stands, as in "answers.csv, line" and 7.
    """

    responses: Responses
    asked: frozenset[int]
    source: str
    line: int
    timing: Timing = UNTIMED
    swapped: bool | None = None

    @property
    def place(self) -> str:
        return f"{self.source} {self.line}"


@dataclass
class CodedAnswers:
    """The answers by task and worker, and notes on whatever was left out, merged or assumed.

    They still hold their responses to hidden questions, since what shows a follow-up may be
    stored already; see `FormRules`. The other fields are those of `FileAnswers`, and `gold` has
    each task's known responses.
    """

    codebook: Codebook
    answers: dict[tuple[str, str], Given] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    readings: list[FileReading] = field(default_factory=list)
    inputs: dict[str, dict[str, str]] = field(default_factory=dict)
    gold: dict[str, Responses] = field(default_factory=dict)
    slot_inputs: set[str] = field(default_factory=set)

    @property
    def tasks(self) -> list[str]:
        return list(dict.fromkeys(task for task, _ in self.answers))

    @property
    def workers(self) -> list[str]:
        return list(dict.fromkeys(worker for _, worker in self.answers))
