"""Says in plain words why the database or a file could not be read or written."""

import errno
import sqlite3

from sqlalchemy.exc import DatabaseError

from crowdsift.algorithms.core.phrases import chained, phrase

STORAGE_FAILURES = (DatabaseError, sqlite3.DatabaseError, OSError)


class Damaged(sqlite3.DatabaseError):
    """Damage that a check found, as opposed to one that a statement ran into."""

    sqlite_errorcode = sqlite3.SQLITE_CORRUPT


def storage_trouble(error: Exception) -> str:
    cause = _cause(error)
    reason = str(getattr(cause, "strerror", None) or cause)
    if is_damage(error):
        return phrase(
            "The database is damaged (%(reason)s). Whoever runs the server should restore a "
            "backup; the daily ones are in the data folder’s “backups”.",
            reason=reason,
        )
    if is_bug(error):
        return "It failed; the server’s log says why."
    if _code(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        return phrase("The database is busy with other work. Try again in a moment.")
    failed = phrase("Storage failed (%(reason)s).", reason=reason)
    return chained([failed, phrase("The disk may be full.")]) if is_out_of_room(error) else failed


def is_out_of_room(error: Exception) -> bool:
    cause = _cause(error)
    # SQLite reports a write past a quota as an I/O error.
    return _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR) or (
        isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)
    )


def is_damage(error: Exception) -> bool:
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_bug(error: Exception) -> bool:
    """True for a broken constraint or a misused statement, which share a class with damage."""
    return not (is_damage(error) or isinstance(_cause(error), sqlite3.OperationalError | OSError))


def _cause(error: Exception) -> BaseException:
    return getattr(error, "orig", None) or error


def _code(error: Exception) -> int:
    """SQLite's primary result code, which is the low byte of the extended one."""
    return int(getattr(_cause(error), "sqlite_errorcode", 0)) & 0xFF
