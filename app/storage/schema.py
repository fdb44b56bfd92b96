"""Brings a database file up to the format that this code expects.

Alembic takes 11 MB, so it is loaded only when an upgrade is due.
"""

import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout
from sqlalchemy import Connection, NullPool, inspect
from sqlalchemy.exc import DatabaseError

import crowdsift.app.models  # noqa: F401  (fills the metadata that the migrations use)
from crowdsift import migrations
from crowdsift.app.errors import UserError
from crowdsift.app.storage.db import connect
from crowdsift.app.storage.failures import Damaged, storage_trouble

if TYPE_CHECKING:
    from alembic.config import Config

SCRIPTS = Path(migrations.__file__).parent
SERVER_LOCK = "server.lock"


def alembic_config(scripts: Path = SCRIPTS) -> "Config":
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(scripts).replace("%", "%%"))
    return config


def known_formats(scripts: Path = SCRIPTS) -> list[str]:
    """The storage formats that this code can read, newest first.

    A revision's file is named for it, as in `0003_codebooks.py`.
    """
    names = (file.stem.partition("_")[0] for file in (scripts / "versions").glob("[!_.]*.py"))
    return sorted(names, reverse=True)


def check_for_damage(path: Path) -> None:
    """Reads every page of the database, and raises if one is damaged."""
    with closing(sqlite3.connect(path)) as connection:
        (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise Damaged(verdict.splitlines()[-1])


def upgrade(path: Path, backups: Path, scripts: Path = SCRIPTS) -> None:
    """Upgrades all the way or not at all, and keeps a copy of the older format in `backups`."""
    known = known_formats(scripts)
    # Rebuilding a table with foreign keys on would delete its child rows by cascade.
    engine = connect(path, foreign_keys=False, poolclass=NullPool)
    try:
        with FileLock(path.with_name("upgrade.lock")), engine.connect() as connection:
            current = _stored_format(connection)
            if current == known[0]:
                return
            if current is None:
                _run_revisions(connection, scripts)
            else:
                _check_can_upgrade(path, current, known)
                with _copy_kept(connection, backups, current):
                    _run_revisions(connection, scripts)
            connection.commit()
    except (DatabaseError, OSError) as error:
        raise UserError(f"{path} cannot be opened. {storage_trouble(error)}") from error


def _check_can_upgrade(path: Path, current: str, known: list[str]) -> None:
    if current not in known:
        raise UserError(f"{path} was written by a newer crowdsift. Upgrade crowdsift to open it.")
    try:
        with FileLock(path.with_name(SERVER_LOCK), timeout=0):
            return
    except Timeout:
        raise UserError(
            f"An older crowdsift is serving {path.parent}, so its data cannot be upgraded. "
            "Stop it first."
        ) from None


@contextmanager
def _copy_kept(connection: Connection, backups: Path, current: str) -> Iterator[None]:
    """Copies the database, and names the copy as a backup once the block has succeeded.

    So a copy that was cut short cannot pass for one, and those of failed tries do not pile up.
    """
    scratch = backups / "unfinished-upgrade"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    copy = scratch / f"format-{current}-{time.time_ns()}.sqlite3"
    try:
        connection.exec_driver_sql("VACUUM INTO ?", (str(copy),))
        yield
        copy.rename(backups / copy.name)
    finally:
        shutil.rmtree(scratch)


def _stored_format(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def _run_revisions(connection: Connection, scripts: Path) -> None:
    from alembic import command

    config = alembic_config(scripts)
    config.attributes["connection"] = connection
    connection.exec_driver_sql("BEGIN IMMEDIATE")
    command.upgrade(config, "head")
