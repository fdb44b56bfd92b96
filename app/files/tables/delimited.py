"""CSV and its relatives, whichever separator they use."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from crowdsift.app.files.media_types import suffix_of
from crowdsift.app.files.problems import BadRows, check_extent
from crowdsift.app.files.tables import quoting
from crowdsift.app.files.tables.formula_guard import unguard
from crowdsift.app.files.tables.rows import Row, header_index, is_blank, usual_names
from crowdsift.app.limits import MAX_TABLE_BYTES

SEPARATORS = ",\t;|"
# Never present in text, so a file of one column keeps the commas in its sentences.
NO_SEPARATOR = "\0"
_EXCEL_HINT = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_SWALLOWED = (
    "A quotation mark opens here and closes on line {last}, so these lines are read as one row, "
    "although each looks like a row. If they are separate, put each such cell in quotation marks "
    'and double those inside it (""). If they are one, save the file as xlsx or JSON.'
)

csv.field_size_limit(MAX_TABLE_BYTES)


def delimited_rows(text: str, name: str) -> Iterator[Row]:
    check_extent(name, max(text.count("\n"), text.count("\r")), 0)  # Before the slow part.
    hint = _EXCEL_HINT.match(text)
    if hint:
        text = text[hint.end() :]
    top = text[:200_000]
    of_r, row_names = (None, False) if hint else quoting.separator_of_r(top)
    separator = hint[1] if hint else of_r or _sniff(top)
    spaced = not of_r and _is_spaced(_from_header(top, separator)[1])
    tabbed = separator == "\t" or (separator == NO_SEPARATOR and suffix_of(name) != ".csv")
    escaped = unquoted = False
    may_differ = '\\"' in text or (tabbed and '"' in text)
    if may_differ and not quoting.is_well_quoted(text, separator, spaced):
        marked = text.replace('\\"', quoting.ESCAPED_QUOTE)
        if escaped := quoting.is_well_quoted(marked, separator, spaced):
            text = marked
        else:
            unquoted = tabbed and not quoting.quotes_cells(text)
    reader = csv.reader(
        quoting.lines_of(quoting.without_missing_of_r(text, top, separator)),
        delimiter=separator,
        skipinitialspace=spaced,
        quoting=csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
        strict=True,
    )
    line, guarded = 1, "'" in text
    try:
        for cells in reader:
            if not is_blank(cells):
                row = Row(line, [unguard(cell) for cell in cells] if guarded else cells)
                if escaped:
                    row.cells = [cell.replace(quoting.ESCAPED_QUOTE, '"') for cell in row.cells]
                if row_names:
                    row.cells, row_names = ["", *row.cells], False
                if reader.line_num > line and quoting.swallows_rows(cells, separator):
                    row.problem = _SWALLOWED.format(last=reader.line_num)
                yield row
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
    """Whether a space follows each separator.

    In a file typed as `id, text`, the space belongs to the separator and not to the cell.
    """
    later_names = [name for row in rows[:1] for name in row.cells[1:] if name]
    return bool(later_names) and all(name.startswith(" ") for name in later_names)
