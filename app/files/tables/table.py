"""Any table file as named columns and rows of strings, with nothing retyped."""

import re
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from crowdsift.app.errors import UserError
from crowdsift.app.files.bundles import zip_files
from crowdsift.app.files.copies import free_name
from crowdsift.app.files.media_types import suffix_of
from crowdsift.app.files.problems import BadRows, check_extent, check_size, listed, quoted
from crowdsift.app.files.tables.delimited import delimited_rows
from crowdsift.app.files.tables.encodings import usual_name
from crowdsift.app.files.tables.json_records import json_rows
from crowdsift.app.files.tables.plain_text import text_of
from crowdsift.app.files.tables.references import RIS_START, Search, ris_rows
from crowdsift.app.files.tables.rows import Row, filled, header_index, is_blank
from crowdsift.app.files.tables.workbooks import ZIP_START, is_workbook, read_sheet
from crowdsift.app.limits import MAX_TABLE_BYTES

JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
TABLE_SUFFIXES = {
    ".csv",
    ".tsv",
    ".tab",
    ".xlsx",
    ".xlsm",
    ".xlsb",
    ".xls",
    ".ods",
    ".ris",
} | JSON_SUFFIXES
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_TOTALS = re.compile(r"((grand )?totals?|sum|average|mean):?(\s+[-+]?\d[\d.,]*%?)+", re.IGNORECASE)
Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class Table:
    """A file's columns and rows.

    Column names are distinct, and every row has one cell for each of them.

    A damaged row is kept, with its `problem`, so that all bad rows can be reported together.
    """

    name: str
    columns: list[str]
    rows: list[Row]
    sheets: list[str] = field(default_factory=list)
    sheet: str | None = None
    unit: str = "Line"
    encoding: str = "utf-8"
    header_line: int = 0  # 0 where the format itself names the columns.
    notes: list[str] = field(default_factory=list)
    search: Search | None = None  # For a file of references.

    @property
    def encoding_note(self) -> str:
        """Says which encoding the file was read in, unless that was UTF-8."""
        if self.encoding.startswith("utf-8"):
            return ""
        return f"{self.name} was read as {usual_name(self.encoding)}, not UTF-8."

    def index(self, column: str) -> int:
        if column not in self.columns:
            raise UserError(
                f"{self.name} has no column {quoted(column)}. It has {listed(self.columns)}."
            )
        return self.columns.index(column)

    def values(self, column: str) -> list[str]:
        """The column's cells, trimmed."""
        at = self.index(column)
        return [row.cells[at].strip() for row in self.rows]

    def place(self, row: Row) -> str:
        return f"{self.unit} {row.line}"

    def parse_rows(self, parse: Callable[[Row], Parsed]) -> list[Parsed]:
        """What each row means, or BadRows naming every row that is damaged or refused."""
        parsed, problems = [], []
        for row in self.rows:
            try:
                if row.problem:
                    raise UserError(row.problem)
                parsed.append(parse(row))
            except UserError as error:
                lone = self.unit == "Line" and filled(row.cells) == 1 < len(row.cells)
                hint = " If this row is a note, delete it." if lone else ""
                problems.append(f"{self.place(row)}: {error}{hint}")
        if problems:
            raise BadRows(self.name, problems)
        return parsed


def read_table_file(path: Path, sheet: str | None = None, encoding: str | None = None) -> Table:
    try:
        check_size(path.name, path.stat().st_size, MAX_TABLE_BYTES)
        data = path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    return read_table(data, path.name, sheet, encoding)


def read_table(
    data: bytes, name: str, sheet: str | None = None, encoding: str | None = None
) -> Table:
    check_size(name, len(data), MAX_TABLE_BYTES)
    if data.startswith(ZIP_START) and not is_workbook(data):
        data, name = _only_table(data, name)
    if is_workbook(data):
        found = read_sheet(data, name, sheet)
        rows = _table_proper(_within_limits(found.rows, name))
        return Table(name, *_under_header(rows), found.among, found.name, header_line=rows[0].line)
    text, used = text_of(data, name, encoding)
    if suffix_of(name) == ".ris" or RIS_START.match(text):
        rows, notes, search = ris_rows(text, name)
        return Table(name, *_under_header(rows), encoding=used, notes=notes, search=search)
    if suffix_of(name) in JSON_SUFFIXES or _JSON_START.match(text):
        rows, unit = json_rows(text, name)
        return Table(name, *_under_header(_within_limits(rows, name)), unit=unit, encoding=used)
    rows = _table_proper(_within_limits(delimited_rows(text, name), name))
    return Table(name, *_under_header(rows), encoding=used, header_line=rows[0].line)


def _only_table(data: bytes, name: str) -> tuple[bytes, str]:
    with ExitStack() as opened:
        files = list(zip_files(Path(name), opened, data))
        found = [file for file in files if file.suffix in TABLE_SUFFIXES]
        if len(found) != 1:
            raise UserError(
                f"{name} is neither a workbook nor a zip of one table. "
                "Give the table itself, as CSV or xlsx."
            )
        check_size(found[0].name, found[0].size, MAX_TABLE_BYTES)
        return found[0].read(), found[0].name


def _within_limits(found: Iterable[Row], name: str) -> list[Row]:
    rows, width = [], 0
    for row in found:
        rows.append(row)
        width = max(width, len(row.cells))
        check_extent(name, len(rows), width)
    if not rows:
        raise UserError(f"{name} is empty.")
    return rows


def _table_proper(rows: list[Row]) -> list[Row]:
    """The table's own header and rows.

    Without the titles, and without the header's repeats where files were joined.
    """
    header, *body = rows[header_index(rows) :]
    if filled(header.cells) > 1:
        repeats = (header.cells, ["\ufeff" + header.cells[0], *header.cells[1:]])
        body = [row for row in body if row.cells not in repeats]
        if (
            body
            and filled(last := body[-1].cells) > 1
            and _TOTALS.fullmatch(" ".join(last).strip())
        ):
            body[-1].problem = "This looks like a row of totals. Delete it, or move it up if not."
    return [header, *body]


def _under_header(rows: list[Row]) -> tuple[list[str], list[Row]]:
    header, body = rows[0].cells, rows[1:]
    width = len(header)
    # Some programs end every row but the header with a separator.
    usual_width = max(width, min((len(row.cells) for row in body), default=0))
    for row in body:
        if len(row.cells) == width:
            continue
        if len(row.cells) > usual_width or not is_blank(row.cells[width:]):
            row.problem = (
                f"There are {len(row.cells)} cells but {width} columns. A stray comma or other "
                "separator? Put text that holds one in quotation marks."
            )
        row.cells = (row.cells + [""] * width)[:width]
    used = [
        at for at in range(width) if header[at].strip() or any(r.cells[at].strip() for r in body)
    ]
    if len(used) < width:
        for row in body:
            row.cells = [row.cells[at] for at in used]
    return _distinct([header[at].strip() or f"column {at + 1}" for at in used]), body


def _distinct(names: list[str]) -> list[str]:
    columns: dict[str, None] = {}
    for name in names:
        columns[free_name(name, columns)] = None
    return list(columns)
