"""The named fields that a task shows: texts, and images or audio."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from crowdsift.app.files.bundles import BundledFile
from crowdsift.app.files.problems import check_length
from crowdsift.app.files.tables.json_records import json_list
from crowdsift.app.limits import MAX_TEXT_LENGTH

SIDES = ("a", "b")
SIDE_NAMES = ("a_name", "b_name")  # What stands on each side. Annotators must not know.
MOST_FIELDS = 50
MOST_FILES = 50  # Of one task.


@dataclass(frozen=True, slots=True)
class FieldFile:
    """An image or audio file that a cell names: one supplied, or one that its task has already."""

    written: str
    supplied: BundledFile | None = None
    stored: str | None = None


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    cell: str
    files: tuple[FieldFile, ...] | None = None  # None for a text.


def joined_text(cells: Mapping[str, str], columns: Sequence[str]) -> str:
    """The cells of these columns as one text, each under its name if there are several."""
    parts = [
        f"{column}:\n{cells[column]}" if len(columns) > 1 else cells[column]
        for column in columns
        if cells[column].strip()
    ]
    text = "\n\n".join(parts)
    check_length("text", text, MAX_TEXT_LENGTH)
    return text


def sides_among(names: Collection[str]) -> tuple[str, ...]:
    """The two fields that stand side by side, `a` and then `b`, or none if either is missing."""
    found = {name.casefold(): name for name in names}
    return tuple(found[side] for side in SIDES) if found.keys() >= set(SIDES) else ()


def file_names_in(cell: str) -> list[str]:
    """The names in a list of files: as JSON or Python write one, or parted by `|`, `;` or `,`."""
    cell = cell.strip()
    if cell.startswith("[") and cell.endswith("]"):
        names = json_list(cell)
        if names is None:
            names = [one or other for one, other in re.findall(r"""'([^']*)'|"([^"]*)\"""", cell)]
    else:
        names = cell.split(next((mark for mark in "\n|;" if mark in cell), ","))
    return [name.strip() for name in names if name.strip()]
