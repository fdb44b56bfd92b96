"""Files that wait between their upload and their import.

Tasks wait on disk. Answers wait in memory, since exports hold their workers' addresses.
"""

import re
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import IO
from weakref import WeakKeyDictionary

from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.instance import Instance

KEPT_SECONDS = 24 * 3600
MOST_HELD = 4

Files = list[tuple[str, bytes]]
_held: WeakKeyDictionary[Instance, dict[str, Files]] = WeakKeyDictionary()


def hold(instance: Instance, files: Files) -> str:
    if not files:
        raise UserError("Choose a file of answers first.")
    upload_id = secrets.token_hex(8)
    latest = [*_held.get(instance, {}).items(), (upload_id, files)]
    _held[instance] = dict(latest[-MOST_HELD:])
    return upload_id


def held(instance: Instance, upload_id: str) -> Files:
    if files := _held.get(instance, {}).get(upload_id):
        return files
    raise NotFound("These answers were imported already, or are no longer held. Upload them again.")


def release(instance: Instance, upload_id: str) -> None:
    _held.get(instance, {}).pop(upload_id, None)


def save(instance: Instance, files: Iterable[tuple[str, IO[bytes]]]) -> str:
    """Stores (relative path, content) pairs in one folder, and returns its id."""
    upload_id = secrets.token_hex(8)
    folder = instance.uploads / upload_id
    for name, content in files:
        # The name comes from the browser, so nothing in it may lead out of the folder.
        parts = PurePosixPath(name.replace("\\", "/").replace(":", "_").lstrip("/")).parts
        path = folder.joinpath(*(part for part in parts if part != ".."))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                shutil.copyfileobj(content, file)
        except (OSError, ValueError) as error:
            shutil.rmtree(folder, ignore_errors=True)
            reason = getattr(error, "strerror", error)
            raise UserError(f"“{name}” could not be stored: {reason}.") from error
    if not folder.is_dir():
        raise UserError("Choose a file or a folder first.")
    return upload_id


def folder_of(instance: Instance, upload_id: str) -> Path:
    if not re.fullmatch("[0-9a-f]+", upload_id) or not (instance.uploads / upload_id).is_dir():
        raise NotFound("This upload has been imported already, or is over a day old.")
    return instance.uploads / upload_id


def suggested_name(folder: Path) -> str:
    return min(folder.iterdir()).stem.replace("_", " ").strip() or "Campaign"


def discard(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def discard_old(instance: Instance) -> None:
    for folder in instance.uploads.glob("*"):
        if instance.clock() - folder.stat().st_mtime > KEPT_SECONDS:
            discard(folder)
