"""Transactions on the one SQLite file."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from time import monotonic, sleep
from typing import Any
from weakref import WeakSet

from sqlalchemy import URL, Engine, event
from sqlmodel import Session, create_engine

from crowdsift.app.storage.plain_sql import plain_sql

BUSY_SECONDS = 30
CHUNK_SECONDS = 0.25
# Neither our lock nor SQLite's is fair, and another process looks only every 0.1 s.
PAUSE_SECONDS = 0.11
READER_PATIENCE_SECONDS = 0.3


class _Connection(sqlite3.Connection):
    """A connection whose rollback, which the pool does on its return, also ends its queries.

    A query that is left half read, as by an error, keeps its view of the database even past a
    rollback. The next to take the connection would then miss every later write.
    """

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()

    def cursor(self) -> sqlite3.Cursor:  # type: ignore[override]
        self._cursors.add(cursor := super().cursor())
        return cursor

    def rollback(self) -> None:
        for cursor in list(self._cursors):
            cursor.close()
        self._cursors.clear()
        super().rollback()


def connect(path: Path, *, foreign_keys: bool = True, **pool_options: Any) -> Engine:
    """An engine whose connections begin no transaction by themselves."""
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": BUSY_SECONDS, "isolation_level": None, "factory": _Connection},
        **pool_options,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA synchronous=FULL")
        connection.execute("PRAGMA fullfsync=ON")  # On macOS, a plain sync stops short of the disk.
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


def _commit(session: Session) -> None:
    """Commits, or else rolls back.

    SQLite may leave a transaction open when its commit fails, and SQLAlchemy takes it as ended.
    No later write could then begin.
    """
    try:
        session.commit()
    except BaseException:
        session.info["driver"].rollback()
        raise


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._readers = connect(path, pool_size=4, max_overflow=-1)
        self._writer = connect(path, pool_size=1)
        self._write_lock = threading.Lock()
        self._writing_thread: int | None = None
        self._on_rollback: list[Callable[[], None]] = []
        self.log_to_empty = False

    @contextmanager
    def read(self) -> Iterator[Session]:
        """One consistent view, which blocks nobody."""
        with _transaction(self._readers, "BEGIN") as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction that is on disk when the block ends. Never nest one in another."""
        with self._locked():
            self._writing_thread = threading.get_ident()
            try:
                # A plain BEGIN fails at once if another process writes between our read and write.
                with _transaction(self._writer, "BEGIN IMMEDIATE") as session:
                    yield session
                    _commit(session)
            except BaseException:
                for callback in self._on_rollback:
                    callback()
                raise
            finally:
                self._writing_thread = None
                self._on_rollback.clear()

    @contextmanager
    def part_of_write(self, session: Session, *, first: bool) -> Iterator[None]:
        """Gives this thread a turn in an open write, and leaves the session empty for the next.

        A part that fails is undone alone. The caller undoes a `first` one, by rolling all back.
        """
        self._writing_thread, earlier = threading.get_ident(), len(self._on_rollback)
        driver: sqlite3.Connection = session.info["driver"]
        try:
            if not first:
                driver.execute("SAVEPOINT part")
            yield
            session.flush()
            if not first:
                driver.execute("RELEASE part")
        except BaseException:
            while len(self._on_rollback) > earlier:
                self._on_rollback.pop()()
            if not first and driver.in_transaction:
                try:
                    driver.execute("ROLLBACK TO part")
                except sqlite3.Error:
                    driver.rollback()
            raise
        finally:
            self._writing_thread = None
            session.expunge_all()

    def on_rollback(self, callback: Callable[[], None]) -> None:
        """Calls back if this thread's write fails. Outside a write it does nothing."""
        if self._writing_thread == threading.get_ident():
            self._on_rollback.append(callback)

    def write_in_chunks(
        self, step: Callable[[Session], bool], between: Callable[[], None] = lambda: None
    ) -> None:
        """Repeats a short step until it returns False, and lets others write now and then."""
        while True:
            with self.write() as session:
                until = monotonic() + CHUNK_SECONDS
                while (more := step(session)) and monotonic() < until:
                    pass
            if not more:
                return
            between()
            sleep(PAUSE_SECONDS)

    def empty_log(self) -> bool:
        """Cuts off the write-ahead log, which keeps old copies of rows, unless it is being read.

        Writers wait for as long as this waits for readers, so it soon gives up. `log_to_empty`
        then stays set.
        """
        self.log_to_empty = True
        with closing(sqlite3.connect(self.path, READER_PATIENCE_SECONDS)) as connection:
            connection.execute("PRAGMA checkpoint_fullfsync=ON")
            connection.execute("PRAGMA wal_checkpoint(PASSIVE)")  # The bulk, beside the writers.
            with self._locked():
                busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
                self.log_to_empty = bool(busy)
        return not busy

    @contextmanager
    def _locked(self) -> Iterator[None]:
        if not self._write_lock.acquire(timeout=BUSY_SECONDS):
            raise sqlite3.OperationalError("database is locked")
        try:
            yield
        finally:
            self._write_lock.release()

    def close(self) -> None:
        self._readers.dispose()
        self._writer.dispose()
