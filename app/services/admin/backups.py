"""Backups: zips of an instance's database, media and key, made while it runs."""

import logging
import os
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile
from zlib import crc32

from sqlmodel import select

from crowdsift.app.errors import UserError
from crowdsift.app.instance import DATABASE_NAME, KEY_NAME, MEDIA_NAME, Instance
from crowdsift.app.models import Campaign
from crowdsift.app.storage.fields import FIRST_MEDIA, MEDIA_IN_USE
from crowdsift.app.storage.media import is_stream


def back_up(instance: Instance, target: Path) -> int:
    """Writes a backup.

    Returns how many media files were missing.

    The target appears whole or not at all. Imports wait meanwhile; annotators do not.
    """
    if is_stream(target):
        raise UserError(f"{target} is not a file. Give the backup a file’s name.")
    target = target.resolve()
    if target.is_relative_to(instance.folder) and target.parent != instance.backups:
        raise UserError("Put the backup outside the data folder, or in its “backups”.")
    if target.exists() and target.stat().st_size and not _is_backup_of(instance, target):
        raise UserError(f"{target} exists, and is no backup of this data. Choose another name.")
    with instance.import_lock():  # Without it, a deleted campaign's media could vanish midway.
        instance.backups.mkdir(exist_ok=True)
        # Other instances may be writing to the same folder.
        ours = f"unfinished-backup-{crc32(bytes(instance.folder)):08x}-"
        for left_by_a_crash in target.parent.glob(f"{ours}*"):
            shutil.rmtree(left_by_a_crash)
        with tempfile.TemporaryDirectory(prefix=ours, dir=target.parent) as scratch:
            snapshot, packed = Path(scratch, DATABASE_NAME), Path(scratch, "backup.zip")
            _copy_database(instance.db.path, snapshot)
            packed.touch(0o600)
            with packed.open("wb") as file:
                with ZipFile(file, "w", strict_timestamps=False) as archive:
                    missing = _pack(instance, snapshot, archive)
                file.flush()
                os.fsync(file.fileno())
            packed.replace(target)
    return missing


def media_named_in(database: Path) -> list[str]:
    with closing(sqlite3.connect(database)) as connection:
        # A backup from an earlier version has no fields, and is counted before its upgrade.
        has_fields = "SELECT 1 FROM pragma_table_info('task') WHERE name = 'fields'"
        query = MEDIA_IN_USE if connection.execute(has_fields).fetchone() else FIRST_MEDIA
        return [name for (name,) in connection.execute(query)]


def dailies(instance: Instance) -> list[Path]:
    """The daily backups, oldest first."""
    return sorted(instance.backups.glob("daily-????-??-??.zip"))


def keep_daily(instance: Instance, keep: int) -> None:
    """Makes today's backup if it is missing, and only then drops the oldest."""
    today = instance.backups / time.strftime("daily-%Y-%m-%d.zip", time.gmtime(instance.clock()))
    with instance.db.read() as session:
        if today.exists() or session.exec(select(Campaign.id)).first() is None:
            return
    files = [instance.db.path, *instance.media.folder.iterdir()]
    # A backup that filled the disk would stop the work that it protects.
    if shutil.disk_usage(instance.folder).free < 3 * sum(file.stat().st_size for file in files):
        logging.getLogger(__name__).error("The disk is too full for today's backup.")
        return
    if missing := back_up(instance, today):
        logging.getLogger(__name__).error(
            "Media files are missing (%d), so no older backup is dropped: it may hold them.",
            missing,
        )
        return
    for old in [backup for backup in dailies(instance) if backup <= today][:-keep]:
        old.unlink()


def _is_backup_of(instance: Instance, file: Path) -> bool:
    try:
        with ZipFile(file) as archive:
            return archive.read(KEY_NAME) == instance.secret_key().encode()
    except (BadZipFile, KeyError):
        return False


def _copy_database(database: Path, copy: Path) -> None:
    with closing(sqlite3.connect(database)) as source:
        source.execute("VACUUM INTO ?", [str(copy)])


def _pack(instance: Instance, snapshot: Path, archive: ZipFile) -> int:
    archive.write(snapshot, DATABASE_NAME, ZIP_DEFLATED, compresslevel=1)
    archive.writestr(KEY_NAME, instance.secret_key())
    files = [instance.media.folder / name for name in media_named_in(snapshot)]
    # A file lost by hand must not cost the lab every later backup of its answers.
    present = [file for file in files if file.exists()]
    for file in present:
        archive.write(file, f"{MEDIA_NAME}/{file.name}")
    return len(files) - len(present)
