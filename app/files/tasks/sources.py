"""Where tasks come from: a table, media files, or both, in a file, zip or folder."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from crowdsift.app.errors import UserError
from crowdsift.app.files.bundles import (
    BundledFile,
    clean_name,
    file_on_disk,
    folder_files,
    zip_files,
)
from crowdsift.app.files.media_types import MEDIA_TYPES, UNSHOWABLE_SUFFIXES, suffix_of
from crowdsift.app.files.problems import check_size, listed, quoted
from crowdsift.app.files.tables.rows import Row
from crowdsift.app.files.tables.table import TABLE_SUFFIXES, Table, read_table, read_table_file
from crowdsift.app.files.tasks.fields import file_names_in
from crowdsift.app.limits import MAX_TABLE_BYTES


@dataclass(frozen=True)
class TaskSource:
    table: Table
    media: dict[str, BundledFile]


@contextmanager
def open_source(
    path: Path, sheet: str | None = None, encoding: str | None = None
) -> Iterator[TaskSource]:
    """Opens a file, zip or folder of tasks. Media files can be read until the block ends."""
    with open_files(path) as files:
        yield source_of(path, files, sheet, encoding)


@contextmanager
def open_files(path: Path) -> Iterator[list[BundledFile]]:
    """The files of a folder or zip, or the one media file. A lone table gives none."""
    if not path.exists():
        raise UserError(f"There is no file or folder {path}.")
    with ExitStack() as opened:
        if _is_lone_table(path):
            yield []
        elif path.is_dir():
            yield list(folder_files(path, opened))
        elif suffix_of(path.name) == ".zip":
            yield list(zip_files(path, opened))
        else:
            yield [file_on_disk(path, path.name)]


def source_of(
    path: Path, files: list[BundledFile], sheet: str | None, encoding: str | None
) -> TaskSource:
    """Reads the table at `path`, or the one among its opened `files`."""
    if _is_lone_table(path):
        table = read_table_file(path, sheet, encoding)
        return TaskSource(table, _media_beside(table, path.parent))
    return _from_bundle(files, sheet, encoding)


def tables_among(files: list[BundledFile]) -> list[BundledFile]:
    tables = [file for file in files if file.suffix in TABLE_SUFFIXES]
    if tables or any(file.suffix in MEDIA_TYPES for file in files):
        return tables
    # Beside a table or media, a .txt file is a read-me; alone it is Excel's "Unicode text".
    return [file for file in files if file.suffix == ".txt"]


def _is_lone_table(path: Path) -> bool:
    return not path.is_dir() and suffix_of(path.name) not in (".zip", *MEDIA_TYPES)


def _from_bundle(files: list[BundledFile], sheet: str | None, encoding: str | None) -> TaskSource:
    files.sort(key=lambda file: natural_order(file.name))
    media: dict[str, BundledFile] = {}
    for file in files:
        if file.suffix in MEDIA_TYPES and media.setdefault(file.name, file) is not file:
            raise UserError(f"Two files are named {quoted(file.name)}. Rename one of them.")
    tables = tables_among(files)
    if len(tables) > 1:
        names = listed([file.name for file in tables])
        raise UserError(f"There are several tables: {names}. Import one at a time.")
    if tables:
        check_size(tables[0].name, tables[0].size, MAX_TABLE_BYTES)
        return TaskSource(read_table(tables[0].read(), tables[0].name, sheet, encoding), media)
    if unshowable := [file.name for file in files if file.suffix in UNSHOWABLE_SUFFIXES]:
        raise UserError(
            f"Cannot show {listed(unshowable)}. Convert images to JPEG or PNG and audio to MP3."
        )
    if not media:
        raise UserError(
            "No table (CSV, TSV, xlsx, JSON, JSON Lines, RIS), image or audio was found."
        )
    rows = [Row(number, [name, name]) for number, name in enumerate(media, start=1)]
    return TaskSource(Table("The set of files", ["id", "media"], rows, unit="File"), media)


def natural_order(name: str) -> list[str]:
    """A sort key that puts 2.png before 10.png."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [part.zfill(20) if at % 2 else part for at, part in enumerate(parts)] + [name]


def _media_beside(table: Table, folder: Path) -> dict[str, BundledFile]:
    """The files that a lone table names, in or below its own folder."""
    cells = (cell for row in table.rows for cell in row.cells)
    naming = (cell for cell in cells if suffix_of(cell.rstrip("\"'] ")) in MEDIA_TYPES)
    written = (name for cell in naming for name in (cell.strip(), *file_names_in(cell)))
    names = {clean_name(name) for name in written if suffix_of(name) in MEDIA_TYPES}
    return {
        name: file_on_disk(folder / name, name)
        for name in sorted(names)
        # Unlike Path.is_file, this does not raise on a sentence too long to be a file name.
        if ".." not in name.split("/") and ":" not in name and os.path.isfile(folder / name)  # noqa: PTH113
    }
