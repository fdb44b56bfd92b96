"""Rows that a program sent, kept as the JSON file that would hold them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from crowdsift.app.errors import UserError
from crowdsift.app.files.tables.table import Table, read_table

ROWS_AT_ONCE = 1000  # Writing JSON holds the interpreter's lock until it is done.


@dataclass(frozen=True)
class SentRows:
    data: bytes
    beginning: bytes  # The first rows alone, which show what kind of table it is.

    @classmethod
    def of(cls, rows: Sequence[dict[str, Any]]) -> Self:
        starts = range(0, len(rows), ROWS_AT_ONCE)
        parts = [json.dumps(rows[at : at + ROWS_AT_ONCE], ensure_ascii=False) for at in starts]
        # Half an emoji goes back to being an escape, for the reader to refuse by its row.
        inner = [part[1:-1].encode(errors="backslashreplace") for part in parts]
        return cls(b"[%b]" % b",".join(inner), b"[%b]" % b"".join(inner[:1]))

    def table(self, name: str) -> Table:
        return read_table(self.data, name)


def set_rows_apart(body: bytes, key: str) -> tuple[Any, SentRows | None]:
    """A JSON object with its list of rows under `key` emptied, and those rows.

    Whatever is not such a list stays where it is, for the caller to refuse.
    """
    try:
        sent = json.loads(body)
        rows = sent.get(key) if isinstance(sent, dict) else None
        if not isinstance(rows, list):
            return sent, None
        for number, row in enumerate(rows, start=1):
            if not isinstance(row, dict):
                raise UserError(f"Record {number} of “{key}” must be an object, with named cells.")
        return sent | {key: []}, SentRows.of(rows)
    except ValueError as error:
        raise UserError(f"The request is not valid JSON: {error}.") from None
    except RecursionError:
        raise UserError("The request is nested too deeply to be a table.") from None
