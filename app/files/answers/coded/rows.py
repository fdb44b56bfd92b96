"""The rows of a sheet of answers, with whose they are and when they were given."""

from collections.abc import Iterator
from dataclasses import dataclass

from crowdsift.app.files.answers.coded.cells import CellReader
from crowdsift.app.files.answers.coded.results import UNTIMED
from crowdsift.app.files.answers.notes import LeftOut
from crowdsift.app.files.answers.privacy import masked
from crowdsift.app.files.answers.results import Timing
from crowdsift.app.files.tables.table import Table

Pair = tuple[str, str]  # A task and a worker.


@dataclass
class Rows:
    """Every list has an entry for each row of the table. `dropped` has the reason, by row."""

    table: Table
    tasks: list[str]
    workers: list[str]
    dropped: dict[int, str]
    seconds: list[float | None] | None
    times: list[float | None] | None
    cells: CellReader
    left_out: LeftOut

    @property
    def source(self) -> str:
        return f"{masked(self.table.name)}, {self.table.unit.lower()}"

    def counted(self) -> Iterator[tuple[int, Pair]]:
        pairs = enumerate(zip(self.tasks, self.workers, strict=True))
        return (row for row in pairs if row[0] not in self.dropped) if self.dropped else pairs

    def timing(self, at: int) -> Timing:
        seconds, times = self.seconds, self.times
        if not (seconds or times):
            return UNTIMED
        return Timing(seconds[at] if seconds else None, times[at] if times else None)
