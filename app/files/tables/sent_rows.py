"""Rows that a program sent, kept as the JSON file that would hold them."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import BadRows
from crowdsift.app.files.tables.table import Table, read_table

ROWS_AT_ONCE = 1000  # Writing JSON holds the interpreter's lock until it is done.
# The names under which the readers get the rows. What a message quotes is the user's own.
_FILE_NAME = re.compile(
    r"“[^”]*”|(^|\. )?\b(tasks|answers|gold|predictions|codebook|decisions)\.json\b", re.MULTILINE
)


@dataclass(frozen=True)
class SentRows:
    data: bytes
    beginning: bytes  # The first rows alone, which show what kind of table it is.

    @classmethod
    def of(cls, rows: Sequence[dict[str, Any]]) -> Self:
        starts = range(0, len(rows), ROWS_AT_ONCE)
        try:
            parts = [json.dumps(rows[at : at + ROWS_AT_ONCE], ensure_ascii=False) for at in starts]
        except RecursionError:
            raise UserError("The rows are nested too deeply to be a table.") from None
        # Half an emoji goes back to being an escape, for the reader to refuse by its row.
        inner = [part[1:-1].encode(errors="backslashreplace") for part in parts]
        return cls(b"[%b]" % b",".join(inner), b"[%b]" % b"".join(inner[:1]))

    def table(self, name: str) -> Table:
        return read_table(self.data, name)


def batch_words(message: str) -> str:
    """A reader's message, with “the batch” for the file that the sender never had."""

    def renamed(found: re.Match[str]) -> str:
        if not found[2]:
            return found[0]
        return "the batch" if found[1] is None else f"{found[1]}The batch"

    return _FILE_NAME.sub(renamed, message)


@contextmanager
def called_a_batch() -> Iterator[None]:
    """Puts a refusal from the block in `batch_words`."""
    try:
        yield
    except UserError as error:
        error.args = tuple(batch_words(a) if isinstance(a, str) else a for a in error.args)
        if isinstance(error, BadRows):
            error.problems = list(map(batch_words, error.problems))
        raise


def json_object(body: bytes) -> dict[str, Any]:
    try:
        sent = json.loads(body)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, character {error.colno}"
        raise UserError(f"The request is not valid JSON at {place} ({error.msg}).") from None
    except UnicodeDecodeError:
        raise UserError("The request is not JSON in UTF-8.") from None
    except (ValueError, RecursionError):
        raise UserError("The request is nested too deeply, or has too long a number.") from None
    if not isinstance(sent, dict):
        raise UserError("The request must be one JSON object, between { and }.")
    return sent


def set_rows_apart(body: bytes, key: str) -> tuple[dict[str, Any], SentRows | None]:
    """A JSON object with its list of rows under `key` emptied, and those rows.

    Whatever is not a list stays where it is, for the caller to refuse.
    """
    sent = json_object(body)
    if not isinstance(rows := sent.get(key), list):
        return sent, None
    for number, row in enumerate(rows, start=1):
        if not isinstance(row, dict):
            raise UserError(f"Record {number} of “{key}” must be an object, with named cells.")
    return sent | {key: []}, SentRows.of(rows)
