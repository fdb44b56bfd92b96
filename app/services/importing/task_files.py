"""Parses a file, zip or folder of tasks, as far as it can be understood."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from crowdsift.app.advice import advice
from crowdsift.app.errors import UserError
from crowdsift.app.files.bundles import BundledFile
from crowdsift.app.files.choices import split_choices
from crowdsift.app.files.codebooks.reader import is_codebook
from crowdsift.app.files.media_types import MEDIA_TYPES
from crowdsift.app.files.predictions.checking import Checked
from crowdsift.app.files.predictions.columns import holds_only_predictions
from crowdsift.app.files.tables.table import Table
from crowdsift.app.files.tasks import predicted
from crowdsift.app.files.tasks.coded_columns import guess_coded_columns, with_usual_sides
from crowdsift.app.files.tasks.columns import TaskColumns, guess_columns
from crowdsift.app.files.tasks.fields import FieldFile
from crowdsift.app.files.tasks.formats import MEDIA, TEXT
from crowdsift.app.files.tasks.media_lookup import MediaLookup
from crowdsift.app.files.tasks.notes import coded_notes, reading_notes
from crowdsift.app.files.tasks.predicted import ModelOptions, UnclearLabels
from crowdsift.app.files.tasks.rows import (
    Stored,
    TaskRow,
    extra_columns,
    parse_tasks,
    suggest_choices,
)
from crowdsift.app.files.tasks.shown import read_show, showing
from crowdsift.app.files.tasks.sources import TaskSource, open_files, source_of, tables_among
from crowdsift.app.instance import Instance
from crowdsift.app.services.common.jobs import Progress
from crowdsift.app.services.importing import big_files


@dataclass(frozen=True)
class Reading:
    """How to read a file. Whatever is None is guessed."""

    path: Path
    sheet: str | None = None
    columns: TaskColumns | None = None
    choices: str | None = None
    encoding: str | None = None
    show: str | None = None  # The columns to show in place of the guess, as `read_show` takes them.
    formats: Mapping[str, str] = field(default_factory=dict)  # For the text of `columns`.
    predictions: ModelOptions | None = None  # Given if the table's labels are a model's.


@dataclass
class ParsedTasks:
    """The tasks, or the `error` and what was understood before it."""

    header: Table  # Without its rows.
    columns: TaskColumns = field(default_factory=TaskColumns)
    choices: tuple[str, ...] = ()
    lacks_choices: bool = False
    rows: list[TaskRow] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unclear: UnclearLabels | None = None
    predictions: Checked | None = None
    only_predictions: bool = False  # It looks like a file of those, and not of tasks.
    error: UserError | None = None

    def checked_rows(self) -> list[TaskRow]:
        if self.error:
            raise self.error
        return self.rows


@contextmanager
def open_tasks(
    instance: Instance, reading: Reading, stored: Stored, progress: Progress = lambda share: None
) -> Iterator[ParsedTasks]:
    """Opens and parses a file, zip or folder of tasks.

    Raises if there is no table to read. The rows' media can be read until the block ends.
    """
    with open_files(reading.path) as files:
        if big_files.need_a_process(instance, ((f.name, f.size) for f in tables_among(files))):
            parsed, media = big_files.parse_apart(partial(_parse_alone, reading, stored), progress)
            by_name = {file.name: file for file in files}
            for at, name in media.items():
                parsed.rows[at] = replace(parsed.rows[at], media=by_name[name])
            if parsed.columns.formats and parsed.columns.media:
                lookup = MediaLookup(file for file in files if file.suffix in MEDIA_TYPES)
                _supply(parsed, lambda file: None if file.stored else lookup.find(file.written))
            yield parsed
        else:
            yield _parse(files, reading, stored)


def _parse_alone(reading: Reading, stored: Stored) -> tuple[ParsedTasks, dict[int, str]]:
    """Parses the tasks, for another process to use.

    Gives the rows' media apart and by name, since an open zip cannot leave its process.
    """
    with open_files(reading.path) as files:
        parsed = _parse(files, reading, stored)
    media = {at: row.media.name for at, row in enumerate(parsed.rows) if row.media}
    for at in media:
        parsed.rows[at] = replace(parsed.rows[at], media=None)
    if parsed.columns.formats and parsed.columns.media:
        _supply(parsed, lambda file: None)
    return parsed, media


def _supply(parsed: ParsedTasks, find: Callable[[FieldFile], BundledFile | None]) -> None:
    """Sets the supplied file for each one that the rows' fields name."""
    for at, row in enumerate(parsed.rows):
        fields = (
            replace(one, files=one.files and tuple(replace(f, supplied=find(f)) for f in one.files))
            for one in row.fields
        )
        parsed.rows[at] = replace(row, fields=tuple(fields))


def _parse(files: list[BundledFile], reading: Reading, stored: Stored) -> ParsedTasks:
    source, codebook = (
        source_of(reading.path, files, reading.sheet, reading.encoding),
        stored.codebook,
    )
    if codebook:
        source = with_usual_sides(source, codebook)
    whole, of_model = source.table, None
    parsed = ParsedTasks(replace(whole, rows=[]), unclear=predicted.unclear_labels(whole, codebook))
    parsed.only_predictions = holds_only_predictions(whole)
    try:
        if options := reading.predictions:
            known = stored.choices or split_choices(reading.choices or "")
            of_model = predicted.model_columns(whole, options, known, codebook)
            source = replace(source, table=predicted.without(whole, of_model.used()))
            if reading.columns:
                reading = replace(
                    reading, columns=predicted.apart_from(reading.columns, of_model.used())
                )
        if codebook and not (reading.columns or reading.show):
            _check_not_codebook(source.table)
        parsed.columns = columns = _columns(source, reading, stored)
        if not codebook:
            # Without gold, the choices are suggested by a model's labels.
            gold = columns.gold or (of_model.labels[0].name if of_model else None)
            parsed.choices = stored.choices or _choices(
                replace(source, table=whole), replace(columns, gold=gold), reading
            )
            parsed.lacks_choices = not (parsed.choices or columns.choices)
        elif reading.choices or columns.choices:
            way_out = advice(command="Leave out --choices.", page="Open this page again.")
            raise UserError(f"With a codebook, the choices are those of its questions. {way_out}")
        parsed.rows = parse_tasks(source, columns, parsed.choices, stored)
        parsed.hidden = list(extra_columns(source.table, columns, codebook))
        parsed.notes = reading_notes(source.table, columns, parsed.rows)
        if codebook:
            parsed.notes += coded_notes(parsed.hidden, parsed.rows, codebook)
        if options and of_model:
            parsed.predictions = predicted.predictions_of(
                whole, of_model, options, parsed.rows, parsed.choices, stored
            )
            parsed.notes += [f"Took {of_model}.", *parsed.predictions.notes]
        else:
            parsed.notes += predicted.on_unclear(parsed.unclear, columns)
    except UserError as error:
        parsed.error = error
    return parsed


def _check_not_codebook(table: Table) -> None:
    if is_codebook(table):
        way_out = advice(
            command="If it does hold tasks, pass --show with the columns to show.",
            page="If it does hold tasks, tick the columns to show.",
        )
        raise UserError(
            f"{table.name} looks like a codebook, not like tasks. A campaign’s questions are "
            f"changed on its Questions page. {way_out}"
        )


def _columns(source: TaskSource, reading: Reading, stored: Stored) -> TaskColumns:
    """The columns. Shown are those named, else those that the campaign shows, else a guess."""
    table, codebook, layout = source.table, stored.codebook, stored.layout
    columns = reading.columns or (
        guess_coded_columns(source, codebook) if codebook else guess_columns(source)
    )
    usual = [name for name in layout.shown if name in table.columns]
    if reading.show:
        wanted = read_show(table, reading.show)
    elif usual and not reading.columns:
        wanted = dict.fromkeys(usual)
    else:
        # A page lists the columns in the file's order, which is not meant as a new one.
        order = [name for name in usual if name in (*columns.text, columns.media)]
        same = set(order) >= set(columns.text)
        wanted = {name: reading.formats.get(name) for name in (order if same else columns.text)}
        if not codebook:
            wanted = {name: its or layout.formats.get(name, TEXT) for name, its in wanted.items()}
            if not usual and set(wanted.values()) <= {TEXT}:
                return columns
            wanted = (
                {columns.media: MEDIA} | wanted
                if columns.media and columns.media not in wanted
                else wanted
            )
    return showing(table, columns, wanted, layout, has_codebook=bool(codebook))


def _choices(source: TaskSource, columns: TaskColumns, reading: Reading) -> tuple[str, ...]:
    if reading.choices is not None:
        return split_choices(reading.choices)
    suggested = suggest_choices(source, columns)
    return suggested if len(suggested) > 1 else ()
