"""What reading files of answers gives."""

from dataclasses import dataclass, field
from typing import NamedTuple

from crowdsift.app.errors import UserError
from crowdsift.app.files.answers.controls import how_to_choose


class FileAnswer(NamedTuple):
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
    # The columns of labels, if each of them made a task of its own out of every row.
    stacked: list[str] = field(default_factory=list)


@dataclass
class FileAnswers:
    """The usable answers, and notes on whatever was left out, merged or assumed.

    `timings` is by task and worker. `inputs` and `gold` are what the files say about each task.
    Where a row holds several tasks, `slot_inputs` names the inputs of which each has its own.
    """

    answers: list[FileAnswer]
    notes: list[str]
    readings: list[FileReading] = field(default_factory=list)
    timings: dict[tuple[str, str], Timing] = field(default_factory=dict)
    inputs: dict[str, dict[str, str]] = field(default_factory=dict)
    gold: dict[str, str] = field(default_factory=dict)
    slot_inputs: set[str] = field(default_factory=set)


class UnclearColumns(UserError):
    """The refusal of a file whose columns cannot be told apart.

    `candidates` holds, for each role in doubt, the columns or patterns that could be passed.
    """

    def __init__(
        self, name: str, candidates: dict[str, list[str]], why: str = "", hint: str = ""
    ) -> None:
        self.candidates = candidates
        lines = [why or f"Cannot tell which columns of {name} hold the task, worker and label."]
        lines += [
            how_to_choose(role, options) if options else f"There is no column for the {role}."
            for role, options in candidates.items()
        ]
        super().__init__("\n".join([*lines, hint]).rstrip())
