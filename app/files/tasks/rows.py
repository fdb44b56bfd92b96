"""The rows of a task table, checked and turned into tasks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from crowdsift.algorithms.questions.base import Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.advice import advice
from crowdsift.app.errors import UserError
from crowdsift.app.files.bundles import BundledFile
from crowdsift.app.files.choices import (
    checked_choices,
    split_choices,
    usual_spellings,
)
from crowdsift.app.files.column_names import plain
from crowdsift.app.files.problems import BadRows, check_length, quoted
from crowdsift.app.files.tables.rows import Row
from crowdsift.app.files.tables.table import Table
from crowdsift.app.files.tasks.coded_columns import check_coded_columns, result_columns
from crowdsift.app.files.tasks.columns import (
    FIRST_POSITION,
    TaskColumns,
    check_has_header,
    check_task_count,
    is_labels_export,
    is_task_list,
    kept_columns,
)
from crowdsift.app.files.tasks.fields import MOST_FILES, Field, joined_text
from crowdsift.app.files.tasks.gold import MISSING, GoldReader, without_point
from crowdsift.app.files.tasks.media_lookup import MediaLookup
from crowdsift.app.files.tasks.question_gold import check_gold_columns, read_gold
from crowdsift.app.files.tasks.shown import Layout
from crowdsift.app.files.tasks.sources import TaskSource, natural_order
from crowdsift.app.limits import (
    MAX_CHOICES,
    MAX_NAME_LENGTH,
    MAX_TEXT_LENGTH,
)


@dataclass(frozen=True, slots=True)
class TaskRow:
    """A task as its file gives it. With no choices of its own, it uses the campaign's."""

    line: int
    id: str | None
    text: str
    media: BundledFile | None
    choices: tuple[str, ...]
    gold: str | None
    explanation: str
    domain: str | None
    extra: dict[str, str]
    keeps_media: bool = False  # It names the file that its task has, without supplying it.
    exported: bool = False  # From a labels export, whose domain may be one that nobody gave.
    fields: tuple[Field, ...] = ()  # What it shows in place of `text`, and with all of its files.
    known: Responses = field(default_factory=dict)  # Its gold, where there is a codebook.

    @property
    def supplied(self) -> list[BundledFile]:
        """The images and audio that came with the row."""
        files = [file.supplied for field in self.fields for file in field.files or ()]
        return list(filter(None, (self.media, *files)))


@dataclass(frozen=True)
class Stored:
    """What the campaign that the tasks are for has already."""

    choices: tuple[str, ...] = ()
    former_choices: Mapping[str, str] = field(default_factory=dict)  # {former text: present text}
    # By a task's id, its files: {name in the upload: name in the store}.
    media: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    codebook: Codebook | None = None
    layout: Layout = field(default_factory=Layout)


def parse_tasks(
    source: TaskSource,
    columns: TaskColumns,
    shared_choices: Sequence[str],
    stored: Stored | None = None,
) -> list[TaskRow]:
    """All the tasks, or BadRows naming every row that is wrong."""
    table, stored = source.table, stored or Stored()
    _check_table(table, columns, shared_choices, stored.codebook)
    return table.parse_rows(_RowParser(source, columns, shared_choices, stored).parse)


def suggest_choices(source: TaskSource, columns: TaskColumns) -> tuple[str, ...]:
    """The distinct gold answers, as a start for a table that lists no choices."""
    if columns.choices or not columns.gold or plain(columns.gold) in FIRST_POSITION:
        return ()
    at = source.table.index(columns.gold)
    gold = (row.cells[at].strip() for row in source.table.rows if not row.problem)
    given = (without_point(value) for value in gold if value and value not in MISSING)
    distinct = set(usual_spellings(given).values())
    return tuple(sorted(distinct, key=natural_order)) if len(distinct) <= MAX_CHOICES else ()


def extra_columns(table: Table, columns: TaskColumns, codebook: Codebook | None) -> dict[str, str]:
    """The columns that are kept unseen, and the name under which each is."""
    results = result_columns(table, codebook)
    return {c: name for c, name in kept_columns(table, columns).items() if c not in results}


def own_choices(cells: Sequence[str]) -> tuple[str, ...]:
    """A task's choices, from its cells in the choices columns."""
    return split_choices(cells[0]) if len(cells) == 1 else checked_choices(cells)


def _check_table(
    table: Table, columns: TaskColumns, shared_choices: Sequence[str], codebook: Codebook | None
) -> None:
    for column in columns.used():
        table.index(column)
    check_has_header(table, columns.text)
    check_task_count(table)
    if not columns.text and not columns.media:
        way_out = advice(
            command="Name it with --show.",
            page="Tick the columns to show.",
            api="Call it “text”, or name it in “show”.",
        )
        raise UserError(f"{table.name} needs a column of text or of media files to show. {way_out}")
    if codebook:
        check_coded_columns(table, columns, codebook)
        gold = filter(None, (columns.gold, *columns.question_gold))
        check_gold_columns(
            columns, codebook, {c for c in gold if {*table.values(c)} - {"", *MISSING}}
        )
    elif not columns.choices and not shared_choices:
        problem = (
            f"{table.place(table.rows[0])} and all after it: There are no choices. "
            "Give the campaign's choices, or add a column called “choices”."
        )
        raise BadRows(table.name, [problem])


class _RowParser:
    def __init__(
        self,
        source: TaskSource,
        columns: TaskColumns,
        shared: Sequence[str],
        stored: Stored,
    ) -> None:
        self.table = source.table
        self.exported = (
            is_labels_export(self.table)
            or is_task_list(self.table)
            or bool(result_columns(self.table, stored.codebook))
        )
        self.stored = stored
        self.columns = columns
        self.shared = shared
        self.media = MediaLookup(source.media.values())
        self.extra = extra_columns(self.table, columns, stored.codebook)
        self.domains = usual_spellings(self.table.values(columns.domain) if columns.domain else ())
        self.gold = GoldReader(self.table, columns, shared, stored.former_choices)
        self.first_with_id: dict[str, Row] = {}

    def parse(self, row: Row) -> TaskRow:
        columns = self.columns
        cells = dict(zip(self.table.columns, row.cells, strict=True))
        task_id = self._id(_name(cells, columns.id, "id"), row)
        text = joined_text(cells, columns.text)
        codebook, has = self.stored.codebook, self.stored.media.get(task_id or "", {})
        fields = self._fields(cells, has)
        name = cells[columns.media].strip() if columns.media and not fields else ""
        keeps_media = bool(name) and name in has and not self.media.matches(name)
        media = self.media.find(name) if name and not keeps_media else None
        if not (text or name or any(field.files for field in fields)):
            raise UserError("There is no text or media file to show.")
        choices = own_choices([cells[column] for column in columns.choices])
        if not (choices or self.shared or codebook):
            raise UserError("There are no choices.")
        explanation = cells[columns.explanation] if columns.explanation else ""
        check_length("explanation", explanation, MAX_TEXT_LENGTH)
        domain = _name(cells, columns.domain, "domain")
        return TaskRow(
            line=row.line,
            id=task_id,
            text=text,
            media=media,
            choices=choices,
            gold=self.gold.read(cells, choices),
            explanation=explanation,
            domain=self.domains[domain] if domain else None,
            extra={name: cells[column] for column, name in self.extra.items()},
            keeps_media=keeps_media,
            exported=self.exported,
            fields=fields,
            known=read_gold(cells, columns.question_gold, codebook) if codebook else {},
        )

    def _id(self, task_id: str | None, row: Row) -> str | None:
        if task_id and (first := self.first_with_id.setdefault(task_id, row)) is not row:
            place = self.table.place(first).lower()
            raise UserError(f"The id {quoted(task_id)} is repeated from {place}.")
        return task_id

    def _fields(self, cells: dict[str, str], has: Mapping[str, str]) -> tuple[Field, ...]:
        fields = tuple(
            Field(name, cells[name])
            if name in self.columns.text
            else Field(name, cells[name], self.media.field_files(cells[name], has))
            for name in self.columns.formats
        )
        if (files := sum(len(field.files or ()) for field in fields)) > MOST_FILES:
            raise UserError(f"A task can show at most {MOST_FILES} files, not {files:,}.")
        return fields


def _name(cells: dict[str, str], column: str | None, what: str) -> str | None:
    name = cells[column].strip() if column else ""
    check_length(what, name, MAX_NAME_LENGTH)
    return name or None
