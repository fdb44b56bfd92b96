"""The rows of a file as a format's reader finds them, and which of them is the header."""

from collections.abc import Sequence
from dataclasses import dataclass

from crowdsift.app.files.column_names import ID, TASK, USUAL, plain

MOST_TITLE_ROWS = 30
_HEADER_NAMES = USUAL | {"term", "concept", "prior", "accuracy", "tasks"}
# These name what a row is about. Unlike “question” or “image”, they are hardly ever a label.
_KEY_NAMES = {*ID, *TASK, "worker", "annotator", "term", "text"}


@dataclass(slots=True)
class Row:
    line: int
    cells: list[str]
    problem: str | None = None


def filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def usual_names(cells: Sequence[str]) -> int:
    return sum(plain(cell) in _HEADER_NAMES for cell in cells)


def header_index(rows: Sequence[Row]) -> int:
    """How many title rows stand above the header. A title fills fewer cells or has fewer names."""
    top = [row.cells for row in rows[: MOST_TITLE_ROWS + 1]]
    widths = [filled(cells) for cells in top]
    if any(cells[0].strip() for cells in top) and not top[0][0].strip() and filled(top[0][1:2]):
        widths[0] += 1  # pandas and R leave the name of their index column blank
    candidates = [at for at, width in enumerate(widths) if width > max(widths[:at], default=0)]
    named = [at for at, cells in enumerate(top) if _is_plainly_a_header(cells)]
    # A row of data can hold a word such as "text" too, so the earliest of equals wins.
    best = max(sorted(candidates + named), key=lambda at: usual_names(top[at]), default=0)
    if top and usual_names(top[best]):
        # A codebook's row `comment,text` has more of the usual names than its header.
        return next((at for at in range(best) if _heads_a_codebook(top[at])), best)
    return next((at for at in candidates if 2 * widths[at] > max(widths)), 0)


def _is_plainly_a_header(cells: Sequence[str]) -> bool:
    known = {plain(cell) for cell in cells} & _HEADER_NAMES
    return len(known) > 1 and 2 * len(known) > filled(cells) and bool(known & _KEY_NAMES)


def _heads_a_codebook(cells: Sequence[str]) -> bool:
    return {"question", "type"} <= {plain(cell) for cell in cells}
