"""Where a file keeps its tasks, workers and labels. Each format's module works out one."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files.column_names import plain
from crowdsift.app.files.problems import BadRows, quoted
from crowdsift.app.files.tables.rows import Row
from crowdsift.app.files.tables.table import Table

THE_FILE = "the file"
TYPED = "typed"  # Into a box that may be for a number or a text.


class ColumnOptions(NamedTuple):
    """The columns that the user named, and whether other files are read with this one.

    With `every_question`, a layout has all of a tool's questions, and those that `codebook` names.
    """

    task: str | None = None
    worker: str | None = None
    label: str | None = None
    among_others: bool = False
    every_question: bool = False
    codebook: Codebook | None = None


class Declared(NamedTuple):
    """What an export says about one of its questions. `type` is a codebook's, or TYPED."""

    type: str = ""
    choices: tuple[str, ...] = ()
    prompt: str = ""


class Slot(NamedTuple):
    """Where a row holds several tasks, the one that a column is about and what it asks of it."""

    item: str
    question: str


class RowValues(NamedTuple):
    """A value for each row, and a few words on where they come from."""

    words: str
    values: list[str]


@dataclass
class Layout:
    """The task, worker and labels that a table's rows hold.

    Every list has an entry for each row of the table.

    Several columns of labels are questions, or annotators if `columns_are_workers`.
    Without `task`, each question is a task. Without `worker`, the file is the annotator.
    """

    table: Table
    format: str
    task: RowValues | None
    worker: RowValues | None
    labels: dict[str, list[str]]
    columns_are_workers: bool = False
    # The tool numbers its tasks and users afresh in each installation or project.
    local_ids: bool = False
    # Our own export, whose labels are a campaign's choices to the letter.
    exact: bool = False
    # What the tool puts between the choices of a question that allows several.
    separators: str = ""
    dropped: dict[int, str] = field(default_factory=dict)  # the reason, by row
    inputs: dict[str, list[str]] = field(default_factory=dict)
    question_inputs: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    slot_inputs: set[str] = field(default_factory=set)  # those that are one question's own
    gold: dict[str, list[str]] = field(default_factory=dict)  # by question
    seconds: list[float | None] | None = None
    times: list[float | None] | None = None
    notes: list[str] = field(default_factory=list)
    # These two are by the keys of `labels`, and are only for reading every question.
    declared: dict[str, Declared] = field(default_factory=dict)
    slots: dict[str, Slot] = field(default_factory=dict)


def source(table: Table, column: str) -> RowValues:
    return RowValues(quoted(column), table.values(column))


def check_rows(table: Table) -> None:
    if problems := [f"{table.place(row)}: {row.problem}" for row in table.rows if row.problem]:
        raise BadRows(table.name, problems)


def check_answers(table: Table) -> None:
    check_rows(table)
    if not table.rows:
        raise UserError(f"{table.name} has a header but no answers.")


def rows_where(table: Table, column: str, states: Collection[str], reason: str) -> dict[int, str]:
    """The rows whose cell, in lower case, is one of the states. `reason` may quote it as {}."""
    cells = table.values(column) if column in table.columns else []
    return {
        at: reason.format(cell.lower()) for at, cell in enumerate(cells) if cell.lower() in states
    }


def cells_of(table: Table, columns: Iterable[str], prefix: str = "") -> dict[str, list[str]]:
    """The columns' cells exactly as they are, by their names without the prefix."""
    places = {column.removeprefix(prefix): table.index(column) for column in columns}
    return {name: [row.cells[at] for row in table.rows] for name, at in places.items()}


def with_records(table: Table, records: Sequence[tuple[int, Mapping[str, str]]]) -> Table:
    """The table with other rows, each given as its line and its cells by column."""
    columns = list(dict.fromkeys(key for _, record in records for key in record))
    rows = [Row(line, [record.get(key, "") for key in columns]) for line, record in records]
    return replace(table, columns=columns, rows=rows)


def constant_within(tasks: Sequence[str], cells: Sequence[str]) -> bool:
    seen: dict[str, str] = {}
    pairs = zip(tasks, cells, strict=True)
    return all(seen.setdefault(task, cell) == cell for task, cell in pairs if task and cell)


def differing(table: Table, tasks: Sequence[str], columns: Iterable[str]) -> list[str]:
    """The columns in which two rows of a task differ, if only by a blank."""
    count = len(set(tasks))
    return [c for c in columns if len(set(zip(tasks, table.values(c), strict=True))) > count]


def with_usual_names(table: Table, names: Sequence[str], prefixes: Sequence[str] = ()) -> Table:
    """Gives a tool's columns back their own spelling, where someone changed their case."""
    usual = {plain(name): name for name in names if name not in table.columns}
    columns = []
    for column in table.columns:
        prefix = next((p for p in prefixes if column.lower().startswith(p.lower())), "")
        respelt = usual.pop(plain(column), prefix + column[len(prefix) :])
        columns.append(column if respelt in table.columns else respelt)
    return replace(table, columns=columns)
