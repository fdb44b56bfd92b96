"""Tables as downloads that open correctly in Excel and read back unchanged."""

import csv
import io
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from crowdsift.app.errors import UserError
from crowdsift.app.files.tables.formula_guard import guard

if TYPE_CHECKING:
    from xlsxwriter.worksheet import Worksheet

Cell = str | int | float | None
Rows = Iterable[Sequence[Cell]]

FORMATS = {
    "csv": "text/csv",
    "json": "application/json",
    "jsonl": "application/x-ndjson",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
EXCEL_ROWS = 1_048_576
EXCEL_CELL_LENGTH = 32_767


def write_table(columns: Sequence[str], rows: Rows, format: str) -> bytes:
    if format == "csv":
        # Without the byte order mark, Excel reads UTF-8 as the local code page.
        return csv_text(columns, rows).encode("utf-8-sig")
    if format == "json":
        return ("[" + ",\n ".join(json_objects(columns, rows)) + "]\n").encode()
    if format == "jsonl":
        return "".join(f"{record}\n" for record in json_objects(columns, rows)).encode()
    if format == "xlsx":
        return _workbook(columns, rows)
    raise UserError(f"There is no format “{format}”. Choose from {', '.join(FORMATS)}.")


def csv_text(columns: Sequence[str], rows: Rows, separator: str = ",", end: str = "\r\n") -> str:
    lines = []
    line = io.StringIO()
    # The writer quotes only the line breaks that it would end a row with, so it gets both.
    writer = csv.writer(line, delimiter=separator, lineterminator="\r\n")
    for row in chain([columns], _finite(rows)):
        line.seek(0)
        line.truncate()
        writer.writerow([guard(cell) if isinstance(cell, str) else cell for cell in row])
        lines.append(line.getvalue()[:-2] + end)
    return "".join(lines)


def json_objects(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    for row in _finite(rows):
        yield json.dumps(dict(zip(columns, row, strict=True)), ensure_ascii=False)


def _finite(rows: Rows) -> Iterator[Sequence[Cell]]:
    """The rows, with None for each number that is not finite.

    Neither JSON nor a workbook can hold NaN.
    """
    for row in rows:
        yield [None if isinstance(c, float) and not math.isfinite(c) else c for c in row]


def _workbook(columns: Sequence[str], rows: Rows) -> bytes:
    import xlsxwriter

    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"constant_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_row(0, None, workbook.add_format({"bold": True}))
        sheet.set_column(0, len(columns) - 1, 18)
        for at, row in enumerate(chain([columns], _finite(rows))):
            if at >= EXCEL_ROWS:
                raise UserError(f"Excel holds only {EXCEL_ROWS:,} rows. Export CSV instead.")
            for column, cell in enumerate(row):
                if isinstance(cell, str):
                    _write_text(sheet, at, column, cell)
                elif cell is not None:
                    sheet.write_number(at, column, cell)
    return output.getvalue()


def _write_text(sheet: "Worksheet", row: int, column: int, text: str) -> None:
    if len(text) > EXCEL_CELL_LENGTH:
        raise UserError(
            f"Row {row + 1} has a cell longer than Excel's {EXCEL_CELL_LENGTH:,} characters. "
            "Export CSV or JSON Lines instead."
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy such a string into the file as raw XML. In pieces it is escaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    elif text:
        sheet.write_string(row, column, text)
