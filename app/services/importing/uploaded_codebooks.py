"""The codebook that comes with a new campaign's tasks. It waits hidden in their upload."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import IO

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files.codebooks.reader import ignored_columns, is_codebook, read_codebook
from crowdsift.app.files.codebooks.writer import codebook_table
from crowdsift.app.files.media_types import suffix_of
from crowdsift.app.files.problems import check_size, listed
from crowdsift.app.files.tables.table import TABLE_SUFFIXES, Table, read_table, read_table_file
from crowdsift.app.files.tables.writers import write_table
from crowdsift.app.limits import MAX_TABLE_BYTES

Sent = tuple[str, IO[bytes]]
_FOLDER, _TO_BUILD = ".codebook", ".codebook-to-build"
# Looking for a codebook parses tables, so a big upload is not searched.
_MOST_SEARCHED, _LARGEST_SEARCHED = 20, 200_000


def set_apart(files: list[Sent], chosen: list[Sent]) -> tuple[list[Sent], list[Sent]]:
    """An upload's other files, and its codebook: the one `chosen`, or one among other tables."""
    tables = [file for file in files if suffix_of(file[0]) in TABLE_SUFFIXES]
    if chosen or not 1 < len(tables) <= _MOST_SEARCHED:
        return files, chosen
    found = [file for file in tables if _holds_codebook(*file)]
    return (
        ([file for file in files if file not in found], found) if len(found) == 1 else (files, [])
    )


def _holds_codebook(name: str, stream: IO[bytes]) -> bool:
    data = stream.read(_LARGEST_SEARCHED + 1)
    stream.seek(0)
    try:
        return len(data) <= _LARGEST_SEARCHED and is_codebook(read_table(data, name))
    except UserError:
        return False  # Its own preview says what is wrong with it.


def hidden_files(sent: Sequence[Sent], to_build: bool) -> list[Sent]:
    """What to add to an upload, for a codebook's file or for questions that will be built.

    A bad codebook is refused now, before the tasks are stored.
    """
    if not sent:
        return [(_TO_BUILD, BytesIO())] if to_build else []
    name, stream = sent[0]
    data = stream.read(MAX_TABLE_BYTES + 1)
    check_size(name, len(data), MAX_TABLE_BYTES)
    read_codebook(read_table(data, name))
    return [(f"{_FOLDER}/{PurePosixPath(name).name}", BytesIO(data))]


def to_adapt(codebook: Sent) -> list[Sent]:
    """What to add to an upload, for a codebook that is only the start of the owner's own."""
    return [*hidden_files([codebook], False), (_TO_BUILD, BytesIO())]


def questions_come_next(folder: Path) -> bool:
    """Whether the owner has yet to build or adapt an upload's questions."""
    return (folder / _TO_BUILD).exists()


def as_hidden_file(codebook: Codebook) -> Sent:
    return f"{_FOLDER}/codebook.xlsx", BytesIO(write_table(*codebook_table(codebook), "xlsx"))


def codebook_in(folder: Path) -> tuple[Codebook | None, list[str]]:
    """An upload's codebook, with notes on its file. One that will be built has no questions."""
    if file := next((path for path in (folder / _FOLDER).rglob("*") if path.is_file()), None):
        return read_noting(read_table_file(file))
    return Codebook(()) if (folder / _TO_BUILD).exists() else None, []


def read_noting(table: Table) -> tuple[Codebook, list[str]]:
    """The codebook in a table, and what its owner should know about how that was read."""
    codebook, ignored = read_codebook(table), ignored_columns(table)
    unused = (
        f"{table.name}: ignored {listed(ignored)}, as no part of a codebook." if ignored else ""
    )
    return codebook, [note for note in (table.encoding_note, unused) if note]
