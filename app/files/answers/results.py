"""What reading files of answers gives."""

from dataclasses import dataclass, field
from typing import NamedTuple

from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import listed


class Answer(NamedTuple):
    task: str
    worker: str
    label: str


class Timing(NamedTuple):
    """How long an answer took, and when it was given, in seconds since 1970."""

    seconds: float | None
    at: float | None


@dataclass
class FileReading:
    """How one file was understood, in words for a preview."""

    name: str
    format: str
    task: str
    worker: str
    label: str
    columns: list[str]


@dataclass
class FileAnswers:
    """The usable answers, and notes on whatever was left out, merged or assumed.

    `timings` is by task and worker. `inputs` and `gold` are what the files say about each task.
    """

    answers: list[Answer]
    notes: list[str]
    readings: list[FileReading] = field(default_factory=list)
    timings: dict[tuple[str, str], Timing] = field(default_factory=dict)
    inputs: dict[str, dict[str, str]] = field(default_factory=dict)
    gold: dict[str, str] = field(default_factory=dict)


class UnclearColumns(UserError):
    """`candidates` holds, for each role in doubt, the columns or patterns that could be passed."""

    def __init__(
        self, name: str, candidates: dict[str, list[str]], why: str = "", hint: str = ""
    ) -> None:
        self.candidates = candidates
        lines = [why or f"Cannot tell which columns of {name} hold the task, worker and label."]
        lines += [
            f"Pass --{role} with one of {listed(options)}."
            if options
            else f"There is no column for the {role}."
            for role, options in candidates.items()
        ]
        super().__init__("\n".join([*lines, hint]).rstrip())
