"""Reads and edits the named fields that a task shows.

`Task.fields` is None where a task shows just its text and one file. Otherwise it lists
`{"name": column, "cell": as written}`. A field of images or audio also has `"files"`, a
`[name as written, name in the media store]` for each. `Task.text` then holds the texts joined, for
search and domain detection, and `Task.media` the first file.
"""

from collections.abc import Mapping
from typing import Any

from crowdsift.app.files.tasks.fields import joined_text
from crowdsift.app.models import Task

StoredField = dict[str, Any]

FIRST_MEDIA = "SELECT DISTINCT media FROM task WHERE media IS NOT NULL"
MEDIA_IN_USE = (
    f"{FIRST_MEDIA} UNION SELECT json_extract(file.value, '$[1]')"
    " FROM task, json_each(task.fields) AS field, json_each(field.value, '$.files') AS file"
    " WHERE media IS NOT NULL AND task.fields IS NOT NULL"
)


def shown_cells(task: Any) -> dict[str, str]:
    """The columns that a task shows, with their cells as written. It may be a bare row."""
    if task.fields:
        return {field["name"]: field["cell"] for field in task.fields}
    return {name: cell for name, cell in (("text", task.text), ("media", task.media_name)) if cell}


def files_of(fields: list[StoredField] | None) -> list[tuple[str, str]]:
    """Each file's name as written and its name in the store, in the order of the fields."""
    return [(written, stored) for one in fields or () for written, stored in one.get("files", ())]


def media_file(task: Task, number: int | None) -> str | None:
    """The stored name of a task's file with that number, from 0, or without one of its first."""
    if number is None:
        return task.media
    files = files_of(task.fields)
    return files[number][1] if 0 <= number < len(files) else None


def editable_texts(task: Task) -> dict[str, str]:
    """A task's texts, by the name of their field."""
    if not task.fields:
        return {"text": task.text}
    return {field["name"]: field["cell"] for field in task.fields if "files" not in field}


def set_texts(task: Task, texts: Mapping[str, str]) -> None:
    """Changes some of the texts that `editable_texts` gives."""
    cells = {name: texts.get(name, text) for name, text in editable_texts(task).items()}
    task.text = joined_text(cells, tuple(cells))
    if task.fields:
        task.fields = [f | {"cell": cells.get(f["name"], f["cell"])} for f in task.fields]
