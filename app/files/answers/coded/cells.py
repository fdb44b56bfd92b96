"""Turns a file's cells into responses, and gathers those that cannot be read."""

from crowdsift.algorithms.questions.base import BadResponse, Question, Value
from crowdsift.app.files.answers.spellings import MISSING_MARKS
from crowdsift.app.files.problems import BadRows, listed, quoted
from crowdsift.app.files.tables.rows import Row
from crowdsift.app.files.tables.table import Table

# A person may well type "n/a" or "-" into a box, so in a text only what programs write is a blank.
_WRITTEN_BY_PROGRAMS = frozenset({"NA", "nan", "NaN", "<NA>"})
_UNREAD = object()


class CellReader:
    """Reads one table's cells, each distinct one once. In an `exact` table, NA is no blank."""

    def __init__(self, table: Table, exact: bool = False) -> None:
        self._table, self._exact = table, exact
        self._read: dict[tuple[int, str], Value] = {}
        self._blanks: set[str] = set()
        self.problems: list[tuple[int, str]] = []

    def read(self, question: Question, cell: str, row: Row, column: str) -> Value:
        """The cell's response. None if it is blank, or if it is bad, which `check` then reports."""
        value = self._read.get((question.id, cell), _UNREAD)
        if value is _UNREAD:
            try:
                value = self._parsed(question, cell)
            except BadResponse as error:
                value = error.with_traceback(None)
            self._read[question.id, cell] = value
        if isinstance(value, BadResponse):
            which = "" if column == question.name else f" (question {quoted(question.name)})"
            self.refuse(row, f"column {quoted(column)}{which}", str(value))
            return None
        return value

    def refuse(self, row: Row, where: str, cause: str) -> None:
        self.problems.append((row.line, f"{self._table.place(row)}, {where}: {cause}"))

    def check(self) -> None:
        if self.problems:
            in_order = sorted(self.problems, key=lambda problem: problem[0])
            raise BadRows(self._table.name, [problem for _, problem in in_order])

    def notes(self) -> list[str]:
        marks = listed(sorted(self._blanks))
        return [f"{self._table.name}: read {marks} as an empty cell."] if marks else []

    def _parsed(self, question: Question, cell: str) -> Value:
        mark = cell.strip()
        try:
            value = question.from_cell(cell)
            if self._exact or not (isinstance(value, str) and mark in _WRITTEN_BY_PROGRAMS):
                return value
        except BadResponse:
            if mark not in MISSING_MARKS:
                raise
        self._blanks.add(mark)
        return question.from_cell("")
