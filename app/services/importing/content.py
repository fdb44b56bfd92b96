"""What the rows of an import show, as tasks and their campaign store it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

from crowdsift.app.files.bundles import BundledFile
from crowdsift.app.files.tasks.columns import SAMPLE
from crowdsift.app.files.tasks.formats import MEDIA, TEXT, guess_format
from crowdsift.app.files.tasks.rows import TaskRow
from crowdsift.app.storage.fields import StoredField, files_of

Store = Callable[[bytes, str], str]  # Gives a file's name in the store, by its content and suffix.


def content_of(row: TaskRow, store: Store) -> dict[str, Any]:
    """A row's values for the columns `media`, `media_name` and `fields` of its task."""

    def stored(file: BundledFile) -> str:
        return store(file.read(), file.suffix)

    fields = stored_fields(row, stored)
    files = [(row.media.name, stored(row.media))] if row.media else files_of(fields)
    written, media = files[0] if files else (None, None)
    return {"media": media, "media_name": written, "fields": fields or None}


def stored_fields(row: TaskRow, name_of: Callable[[BundledFile], str]) -> list[StoredField]:
    """A row's fields as `Task.fields` holds them, given a name for each supplied file."""
    fields = []
    for field in row.fields:
        stored: StoredField = {"name": field.name, "cell": field.cell}
        if field.files is not None:
            stored["files"] = [
                [file.written, name_of(file.supplied) if file.supplied else file.stored]
                for file in field.files
            ]
        fields.append(stored)
    return fields


def all_media(media: str | None, fields: list[StoredField] | None) -> str | None:
    """The stored names of all a task's files, as one text to compare."""
    return " ".join(name for _, name in files_of(fields)) or media


def guessed_formats(rows: Sequence[TaskRow]) -> dict[str, str]:
    """A format for each field of the first rows, for those that no one has chosen one for."""
    cells: dict[str, list[str]] = defaultdict(list)
    for row in islice(rows, SAMPLE):
        for field in row.fields:
            if field.files is None and field.cell.strip():
                cells[field.name].append(field.cell)
    guesses = {name: guess_format(own) for name, own in cells.items()}
    return {name: TEXT if guess == MEDIA else guess for name, guess in guesses.items()}
