"""CSV and its relatives, whichever separator they use."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from crowdsift.app.files.formula_guard import unguard
from crowdsift.app.files.problems import BadRows, check_extent
from crowdsift.app.files.rows import Row, header_index, is_blank, usual_names
from crowdsift.app.limits import MAX_TABLE_BYTES

SEPARATORS = ",\t;|"
# Never present in text, so a file of one column keeps the commas in its sentences.
NO_SEPARATOR = "\0"
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|.+")
_EXCEL_HINT = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)

csv.field_size_limit(MAX_TABLE_BYTES)


def delimited_rows(text: str, name: str) -> Iterator[Row]:
    check_extent(name, max(text.count("\n"), text.count("\r")), 0)  # Before the slow part.
    hint = _EXCEL_HINT.match(text)
    if hint:
        text = text[hint.end() :]
    top = text[:200_000]
    separator = hint[1] if hint else _sniff(top)
    reader = csv.reader(
        # StringIO would first copy the text at four bytes a character, stopping every thread.
        (line[0] for line in _LINE.finditer(text)),
        delimiter=separator,
        skipinitialspace=_is_spaced(_from_header(top, separator)[1]),
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            if not is_blank(cells):
                yield Row(line, [unguard(cell) for cell in cells])
            line = reader.line_num + 1
    except csv.Error:
        problem = (
            f"Line {line}: A cell opens with a quotation mark but does not end with one. "
            'Put the whole cell in quotation marks and double those inside it ("").'
        )
        raise BadRows(name, [problem]) from None


def _from_header(text: str, separator: str) -> tuple[int, list[Row]]:
    """The number of title rows, and the first rows from the header on, under this separator."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    rows = list(islice((Row(0, cells) for cells in reader if not is_blank(cells)), 80))
    titles = header_index(rows)
    return titles, rows[titles:]


def _sniff(text: str) -> str:
    scores = {}
    for separator in SEPARATORS:
        titles, rows = _from_header(text, separator)
        if not rows or (width := len(rows[0].cells)) < 2:
            continue
        names = usual_names(rows[0].cells)
        regular = sum(len(row.cells) == width for row in rows) / len(rows)
        # Otherwise the "header" is a sentence with a comma, in a file of one column.
        if names or not titles or (regular > 0.8 and len(rows) > 1):
            scores[separator] = (names, regular, width)
    return max(scores, key=scores.__getitem__, default=NO_SEPARATOR)


def _is_spaced(rows: list[Row]) -> bool:
    """In a file typed as `id, text`, the space belongs to the separator and not to the cell."""
    later_names = [name for row in rows[:1] for name in row.cells[1:] if name]
    return bool(later_names) and all(name.startswith(" ") for name in later_names)
