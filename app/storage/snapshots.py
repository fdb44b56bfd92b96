"""Holds long tables still while they are read a page at a time."""

import json
import secrets
import threading
from array import array
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

IDLE_MINUTES = 10
MOST_KEPT = 32


@dataclass
class _Snapshot:
    subject: Hashable
    head: Any
    file: IO[bytes]  # A line of JSON for each row.
    starts: "array[int]"  # Of each line, and then the end of the last.
    read_at: float


class Snapshots:
    """The rows wait in files without a name, which reach no backup and end with the process."""

    def __init__(self, folder: Path, clock: Callable[[], float]) -> None:
        self._folder, self._clock = folder, clock
        self._kept: dict[str, _Snapshot] = {}  # The one that was read last comes last.
        self._lock = threading.Lock()
        self.times_cleared = 0

    def keep(self, subject: Hashable, head: Any, rows: Iterable[Sequence[Any]], begun: int) -> str:
        """Stores the rows, and returns their key.

        `begun` is `times_cleared` from before they were read. Rows older than a clearing go too.
        """
        key, starts = secrets.token_hex(8), array("q", [0])
        file = TemporaryFile(dir=self._folder)  # noqa: SIM115  (closed when it is dropped)
        try:
            for row in rows:
                starts.append(starts[-1] + file.write(json.dumps(row).encode() + b"\n"))
        except BaseException:
            file.close()
            raise
        with self._lock:
            self._kept[key] = _Snapshot(subject, head, file, starts, self._clock())
            self._drop(list(self._kept)[:-MOST_KEPT] if begun == self.times_cleared else [key])
        return key

    def read(
        self, key: str, subject: Hashable, start: int, count: int
    ) -> tuple[Any, list[Any], bool] | None:
        """The head, some rows, and whether more follow. None if there are no such rows."""
        self.drop_idle()
        with self._lock:
            one = self._kept.get(key)
            if one is None or one.subject != subject or start >= len(one.starts) - 1:
                return None
            self._kept[key], one.read_at = self._kept.pop(key), self._clock()
            end = min(start + count, len(one.starts) - 1)
            one.file.seek(one.starts[start])
            lines = one.file.read(one.starts[end] - one.starts[start])
        return one.head, list(map(json.loads, lines.splitlines())), end < len(one.starts) - 1

    def drop_idle(self) -> None:
        with self._lock:
            oldest = self._clock() - 60 * IDLE_MINUTES
            self._drop([key for key, one in self._kept.items() if one.read_at < oldest])

    def clear(self) -> None:
        with self._lock:
            self.times_cleared += 1
            self._drop(list(self._kept))

    def _drop(self, keys: list[str]) -> None:
        for key in keys:
            self._kept.pop(key).file.close()
