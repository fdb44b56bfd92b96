"""Brings a database file up to the format that this code expects.

Alembic takes 11 MB, so it is loaded only when an upgrade is due.
"""

import sqlite3
import time
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock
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
    known = known_formats(scripts)
    # Rebuilding a table with foreign keys on would delete its child rows by cascade.
    engine = connect(path, foreign_keys=False, poolclass=NullPool)
    try:
        with FileLock(path.with_name("upgrade.lock")), engine.connect() as connection:
            current = _stored_format(connection)
            if current == known[0]:
                return
            if current is not None:
                if current not in known:
                    raise UserError(
                        f"{path} was written by a newer crowdsift. Upgrade crowdsift to open it."
                    )
                backups.mkdir(exist_ok=True)
                copy = backups / f"format-{current}-{time.time_ns()}.sqlite3"
                connection.exec_driver_sql("VACUUM INTO ?", (str(copy),))
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            _run_revisions(connection, scripts)
            connection.commit()
    except DatabaseError as error:
        raise UserError(f"{path} cannot be opened. {storage_trouble(error)}") from error


def _stored_format(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def _run_revisions(connection: Connection, scripts: Path) -> None:
    from alembic import command

    config = alembic_config(scripts)
    config.attributes["connection"] = connection
    command.upgrade(config, "head")
