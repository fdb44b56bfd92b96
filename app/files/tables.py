"""Any table file as named columns and rows of strings, with nothing retyped."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from bs4 import UnicodeDammit

from crowdsift.app.errors import UserError
from crowdsift.app.files.delimited import delimited_rows
from crowdsift.app.files.json_records import json_rows
from crowdsift.app.files.media_types import suffix_of
from crowdsift.app.files.problems import check_size, listed, quoted
from crowdsift.app.files.rows import Row, header_index, is_blank
from crowdsift.app.files.workbooks import SeveralSheets, is_workbook, read_sheet
from crowdsift.app.limits import MAX_COLUMNS, MAX_ROWS, MAX_TABLE_BYTES

__all__ = ["TABLE_SUFFIXES", "Row", "SeveralSheets", "Table", "read_table", "read_table_file"]

JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"} | JSON_SUFFIXES
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')


@dataclass(frozen=True)
class Table:
    """Column names are distinct, and every row has one cell for each of them.

    A damaged row is kept, with its `problem`, so that all bad rows can be reported together.
    """

    name: str
    columns: list[str]
    rows: list[Row]
    sheets: list[str] = field(default_factory=list)
    sheet: str | None = None
    unit: str = "Line"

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


def read_table_file(path: Path, sheet: str | None = None) -> Table:
    try:
        check_size(path.name, path.stat().st_size, MAX_TABLE_BYTES)
        data = path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    return read_table(data, path.name, sheet)


def read_table(data: bytes, name: str, sheet: str | None = None) -> Table:
    check_size(name, len(data), MAX_TABLE_BYTES)
    if is_workbook(data):
        found = read_sheet(data, name, sheet)
        rows = _within_limits(found.rows, name)
        return Table(name, *_under_header(rows[header_index(rows) :]), found.among, found.name)
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UserError(
            f"{name} is not a table of text: line {line} holds a null character. "
            "Save it as “CSV UTF-8” or xlsx."
        )
    if suffix_of(name) in JSON_SUFFIXES or _JSON_START.match(text):
        rows, unit = json_rows(text, name)
        return Table(name, *_under_header(_within_limits(rows, name)), unit=unit)
    rows = _within_limits(delimited_rows(text, name), name)
    return Table(name, *_under_header(rows[header_index(rows) :]))


def _within_limits(found: Iterable[Row], name: str) -> list[Row]:
    rows = list(islice(found, MAX_ROWS + 2))
    if not rows:
        raise UserError(f"{name} is empty.")
    if len(rows) > MAX_ROWS + 1:
        raise UserError(f"{name} has more than {MAX_ROWS:,} rows. Split it into several files.")
    if max(len(row.cells) for row in rows) > MAX_COLUMNS:
        raise UserError(f"{name} has more than {MAX_COLUMNS:,} columns.")
    return rows


def _under_header(rows: list[Row]) -> tuple[list[str], list[Row]]:
    header, body = rows[0].cells, rows[1:]
    width = len(header)
    # Some programs end every row but the header with a separator.
    usual_width = max(width, min((len(row.cells) for row in body), default=0))
    for row in body:
        if len(row.cells) > usual_width or not is_blank(row.cells[width:]):
            row.problem = (
                f"There are {len(row.cells)} cells but {width} columns. A stray comma or other "
                "separator? Put text that holds one in quotation marks."
            )
        if len(row.cells) != width:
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
        column, copy = name, 1
        while column in columns:
            copy += 1
            column = f"{name} ({copy})"
        columns[column] = None
    return list(columns)
