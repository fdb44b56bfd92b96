"""Transactions on the one SQLite file."""

import errno
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, event
from sqlalchemy.exc import OperationalError
from sqlmodel import Session, create_engine

from crowdsift.app.plain_sql import plain_sql
from crowdsift.app.priority import urgent

BUSY_SECONDS = 30
STORAGE_FAILURES = (OperationalError, sqlite3.OperationalError, OSError)


def storage_trouble(error: Exception) -> str:
    reason = str(getattr(error, "orig", None) or getattr(error, "strerror", None) or error)
    out_of_room = getattr(error, "errno", None) in (errno.ENOSPC, errno.EFBIG) or "disk" in reason
    return f"Storage failed ({reason}).{' The disk may be full.' if out_of_room else ''}"


def connect(path: Path, *, foreign_keys: bool = True, **pool_options: Any) -> Engine:
    """An engine whose connections begin no transaction by themselves."""
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
        **pool_options,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA synchronous=FULL")
        connection.execute("PRAGMA secure_delete=ON")  # What is erased must leave the file.
        connection.execute(f"PRAGMA foreign_keys={int(foreign_keys)}")
        # SQLite's own lower() and LIKE know only ASCII.
        connection.create_function("casefold", 1, str.casefold, deterministic=True)

    return engine


@contextmanager
def _transaction(engine: Engine, begin: str) -> Iterator[Session]:
    with Session(engine, expire_on_commit=False) as session:
        session.info["driver"] = session.connection().connection.driver_connection
        plain_sql(session, begin)
        yield session


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._readers = connect(path, pool_size=4, max_overflow=-1)
        self._writer = connect(path, pool_size=1)
        self._write_lock = threading.Lock()

    @contextmanager
    def read(self) -> Iterator[Session]:
        """One consistent view, which blocks nobody."""
        with _transaction(self._readers, "BEGIN") as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction that is on disk when the block ends. Never nest one in another."""
        # A plain BEGIN fails at once if another process writes between our read and write.
        with urgent(), self._write_lock, _transaction(self._writer, "BEGIN IMMEDIATE") as session:
            yield session
            session.commit()

    def empty_log(self) -> None:
        """The write-ahead log keeps old copies of rows until it is cut off."""
        with self._write_lock, self._writer.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._readers.dispose()
        self._writer.dispose()
