"""Puts a backup in an instance's place, after checking all of it."""

import re
import secrets
import shutil
import sqlite3
import time
import zlib
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from filelock import FileLock, Timeout

from crowdsift.app.errors import UserError
from crowdsift.app.instance import BACKUPS_NAME, DATABASE_NAME, KEY_NAME, MEDIA_NAME, SERVER_LOCK
from crowdsift.app.services.admin.backups import media_named_in
from crowdsift.app.storage import schema

_MEDIA_ENTRY = re.compile(rf"{MEDIA_NAME}/[0-9a-f]+\.[a-z0-9]+")
# The database leaves first and arrives last, so that a crash leaves no mixture that opens.
_PARTS = (DATABASE_NAME, f"{DATABASE_NAME}-wal", f"{DATABASE_NAME}-shm", KEY_NAME, MEDIA_NAME)
# Renaming the first of these folders to the second is the moment at which a restore counts.
_UNPACKING, _CHECKED, _LEAVING = "restoring-unpacked", "restoring-checked", "restoring-leaving"


@dataclass(frozen=True)
class Restored:
    earlier_data: Path | None
    missing_media: int
    tokens: list[str]


def restore(backup: Path, folder: Path, replace: bool = False) -> Restored:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        no_server = FileLock(folder / SERVER_LOCK, timeout=0).acquire()
    except Timeout:
        raise UserError(f"A server is running on {folder}. Stop it first.") from None
    with no_server:
        _recover(folder)
        if _holds_campaigns(folder / DATABASE_NAME) and not replace:
            raise UserError(
                f"{folder} holds data already. Choose another --instance, or pass --replace, "
                "which moves that data to its “backups” folder."
            )
        staged = folder / _UNPACKING
        staged.mkdir(mode=0o700)
        try:
            missing = _unpack_and_check(backup, staged)
            tokens = _token_names(staged / DATABASE_NAME)
            _set_aside(folder)
            staged.rename(folder / _CHECKED)
        finally:
            earlier = _recover(folder)
    return Restored(earlier, missing, tokens)


def clear_interrupted(folder: Path) -> None:
    """Finishes or undoes a restore that was killed. One that is still running is left alone."""
    if _left_behind(folder):
        with suppress(Timeout), FileLock(folder / SERVER_LOCK, timeout=0):
            _recover(folder)


def _recover(folder: Path) -> Path | None:
    """Puts the checked backup in place, or else the data that was set aside for it.

    Returns where replaced data is now kept. It can itself be killed and run again.
    """
    checked, leaving, earlier = folder / _CHECKED, folder / _LEAVING, None
    if checked.exists() and leaving.exists():
        (folder / BACKUPS_NAME).mkdir(exist_ok=True)
        name = time.strftime("replaced-%Y-%m-%d-") + secrets.token_hex(4)
        earlier = leaving.rename(folder / BACKUPS_NAME / name)
    source = checked if checked.exists() else leaving
    for part in reversed(_PARTS):
        if (source / part).exists():
            (source / part).rename(folder / part)
    for left in _left_behind(folder):
        shutil.rmtree(left)
    return earlier


def _left_behind(folder: Path) -> list[Path]:
    """A restore's working folders, with the randomly named ones of earlier versions."""
    ours = [folder / name for name in (_UNPACKING, _CHECKED, _LEAVING)]
    older = [file.parent for file in folder.glob(f"restoring-????????/{DATABASE_NAME}")]
    return [path for path in {*ours, *older} if path.exists()]


def _unpack_and_check(backup: Path, staged: Path) -> int:
    """Unpacks and checks a backup. Returns how many media files it lacks."""
    try:
        _unpack(backup, staged)
        _check(staged / DATABASE_NAME)
        _stop_asking(staged / DATABASE_NAME)
    except (BadZipFile, zlib.error, EOFError, sqlite3.DatabaseError, RuntimeError) as error:
        raise UserError(f"{backup.name} is damaged, or is no backup ({error}).") from None
    named = media_named_in(staged / DATABASE_NAME)
    return sum(not (staged / MEDIA_NAME / name).exists() for name in named)


def _stop_asking(database: Path) -> None:
    """Keeps a restored copy from resuming a language model's run, which may be paid for already."""
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(
            "UPDATE job SET state = 'CANCELLED', message = 'A backup was restored, so it stopped.'"
            " WHERE kind = 'predict' AND state = 'RUNNING'"
        )


def _token_names(database: Path) -> list[str]:
    with closing(sqlite3.connect(database)) as connection:
        if not connection.execute("PRAGMA table_info(apitoken)").fetchall():  # An older format.
            return []
        return [name for (name,) in connection.execute("SELECT name FROM apitoken ORDER BY id")]


def _holds_campaigns(database: Path) -> bool:
    if not database.exists():
        return False
    try:
        with closing(sqlite3.connect(database)) as connection:
            return connection.execute("SELECT 1 FROM campaign").fetchone() is not None
    except sqlite3.DatabaseError:
        return True  # It may still be repaired.


def _unpack(backup: Path, staged: Path) -> None:
    with ZipFile(backup) as archive:
        if not {DATABASE_NAME, KEY_NAME} <= set(archive.namelist()):
            raise BadZipFile("it has no crowdsift database")
        ours = [
            entry
            for entry in archive.infolist()
            if entry.filename in (DATABASE_NAME, KEY_NAME) or _MEDIA_ENTRY.fullmatch(entry.filename)
        ]
        if sum(entry.file_size for entry in ours) > shutil.disk_usage(staged).free:
            raise UserError(f"The disk has no room to unpack {backup.name}.")
        archive.extractall(staged, ours)
    (staged / KEY_NAME).chmod(0o600)


def _check(database: Path) -> None:
    with closing(sqlite3.connect(database)) as connection:
        (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
        (version,) = connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()
    if verdict != "ok":
        raise sqlite3.DatabaseError(verdict)
    if version not in schema.known_formats():
        raise UserError("A newer crowdsift made this backup. Upgrade crowdsift to restore it.")


def _set_aside(folder: Path) -> None:
    for part in _PARTS:
        if (folder / part).exists():
            (folder / _LEAVING).mkdir(mode=0o700, exist_ok=True)
            (folder / part).rename(folder / _LEAVING / part)
