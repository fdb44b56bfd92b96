"""Backups: zips of an instance's database, media and key, made while it runs."""

import logging
import os
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from sqlmodel import select

from crowdsift.app.errors import UserError
from crowdsift.app.instance import DATABASE_NAME, KEY_NAME, MEDIA_NAME, Instance
from crowdsift.app.models import Campaign

SCRATCH = "unfinished-backup-"


def back_up(instance: Instance, target: Path) -> None:
    """The target appears whole or not at all. Imports wait meanwhile; annotators do not."""
    if target.resolve().is_relative_to(instance.folder) and (
        target.resolve().parent != instance.backups
    ):
        raise UserError("Put the backup outside the data folder, or in its “backups”.")
    with instance.import_lock():  # Without it, a deleted campaign's media could vanish midway.
        instance.backups.mkdir(exist_ok=True)
        for left_by_a_crash in instance.backups.glob(f"{SCRATCH}*"):
            shutil.rmtree(left_by_a_crash)
        with tempfile.TemporaryDirectory(prefix=SCRATCH, dir=target.parent) as scratch:
            snapshot, packed = Path(scratch, DATABASE_NAME), Path(scratch, "backup.zip")
            with closing(sqlite3.connect(instance.db.path)) as source:
                source.execute("VACUUM INTO ?", [str(snapshot)])
            packed.touch(0o600)
            with packed.open("wb") as file:
                with ZipFile(file, "w", strict_timestamps=False) as archive:
                    _pack(instance, snapshot, archive)
                file.flush()
                os.fsync(file.fileno())
            packed.replace(target)


def media_named_in(database: Path) -> list[str]:
    with closing(sqlite3.connect(database)) as connection:
        query = "SELECT DISTINCT media FROM task WHERE media IS NOT NULL"
        return [name for (name,) in connection.execute(query)]


def dailies(instance: Instance) -> list[Path]:
    """Oldest first."""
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
    back_up(instance, today)
    for old in [backup for backup in dailies(instance) if backup <= today][:-keep]:
        old.unlink()


def _pack(instance: Instance, snapshot: Path, archive: ZipFile) -> None:
    archive.write(snapshot, DATABASE_NAME, ZIP_DEFLATED, compresslevel=1)
    archive.writestr(KEY_NAME, instance.secret_key())
    for name in media_named_in(snapshot):
        # A file lost by hand must not cost the lab every later backup of its answers.
        if (instance.media.folder / name).exists():
            archive.write(instance.media.folder / name, f"{MEDIA_NAME}/{name}")
