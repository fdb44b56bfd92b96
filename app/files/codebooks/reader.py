"""Reads a codebook from a table: a row for each choice, under the row that starts its question."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count

from crowdsift.algorithms.core.names import name_key
from crowdsift.algorithms.questions.base import CodedChoice, Question
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.pair import Pair
from crowdsift.algorithms.questions.text import FreeText
from crowdsift.app.errors import UserError
from crowdsift.app.files.codebooks import cells, rules
from crowdsift.app.files.codebooks.conditions import condition_readings, read_condition
from crowdsift.app.files.column_names import WORKER, named, plain
from crowdsift.app.files.problems import BadRows, quoted, unnamed_column
from crowdsift.app.files.tables.rows import Row
from crowdsift.app.files.tables.table import Table
from crowdsift.app.limits import MAX_CODEBOOK_CHOICES, MAX_QUESTIONS

_OF_THE_QUESTION = ("type", "prompt", "show_if", "required", "min", "max", "tolerance", "opinion")


@dataclass(frozen=True)
class _Entry:
    """A row, with its cells under the codebook's own column names."""

    row: Row
    cell: dict[str, str]

    @property
    def choice(self) -> str:
        return self.cell["choice"] or self.cell["code"]


def read_codebook(table: Table) -> Codebook:
    """The codebook, with negative ids, or BadRows naming every row that is wrong."""
    return _Reader(table).read()


def is_codebook(table: Table) -> bool:
    """Whether a table is meant as a codebook, though it may have bad rows."""
    found = [named(table.columns, [column]) for column in ("question", "type")]
    if not all(found) or named(table.columns, WORKER):
        return False
    types = [cell for cell in table.values(found[1][0])[:MAX_CODEBOOK_CHOICES] if cell]
    return 2 * sum(map(cells.is_type, types)) > len(types)


def ignored_columns(table: Table) -> list[str]:
    """The table's columns that are no part of a codebook."""
    used = _columns(table).values()
    return [column for column in table.columns if column not in used]


def _columns(table: Table) -> dict[str, str]:
    found = {}
    for column, others in cells.COLUMNS.items():
        if matches := named(table.columns, [plain(column), *others.split()]):
            found[column] = matches[0]
    for column, role in (("question", "names each question"), ("type", "holds its type")):
        if column not in found:
            raise unnamed_column(table.name, table.columns, role, column)
    return found


class _Reader:
    """Reads one table. Ids count down from -1, and each remembers the row that it came from."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.problems: list[tuple[Row, str]] = []
        self.ids = count(-1, -1)
        self.source: dict[int, _Entry] = {}
        self.unread: set[str] = set()  # The names of questions whose own rows are at fault.

    def read(self) -> Codebook:
        groups = self._groups()
        rules.check_extent(len(groups), sum(bool(e.choice) for group in groups for e in group))
        questions = []
        for group in groups:
            with self._noting(group[0]):
                questions.append(self._question(group))
                continue
            self.unread.add(name_key(group[0].cell["question"]))
        rules.check_extent(len(questions), sum(len(question.choices) for question in questions))
        unconditional = Codebook(tuple(questions))
        codebook = Codebook(tuple(self._with_condition(q, unconditional) for q in questions))
        for fault in rules.faults(codebook):
            self.problems.append((self.source[fault.choice or fault.question].row, fault.message))
        if self.problems:
            self.problems.sort(key=lambda problem: problem[0].line)
            lines = [f"{self.table.place(row)}: {cause}" for row, cause in self.problems]
            raise BadRows(self.table.name, lines)
        if not questions:
            raise UserError(f"{self.table.name} has a header but no questions under it.")
        return codebook

    @contextmanager
    def _noting(self, entry: _Entry) -> Iterator[None]:
        """Keeps a refusal for later, so that all bad rows are reported together."""
        try:
            yield
        except UserError as error:
            self.problems.append((entry.row, str(error)))

    def _groups(self) -> list[list[_Entry]]:
        """The rows of each question."""
        places = {column: self.table.index(name) for column, name in _columns(self.table).items()}
        groups: list[list[_Entry]] = []
        rows = 0
        for row in self.table.rows:
            cell = dict.fromkeys(cells.COLUMNS, "")
            cell.update(
                (c, row.cells[at].replace("\r\n", "\n").strip()) for c, at in places.items()
            )
            if row.problem:
                self.problems.append((row, row.problem))
            if not any(cell.values()):
                continue
            if (rows := rows + 1) > 2 * (MAX_QUESTIONS + MAX_CODEBOOK_CHOICES):
                raise UserError(
                    f"{self.table.name} has too many rows for a codebook, which holds at most "
                    f"{MAX_QUESTIONS:,} questions and {MAX_CODEBOOK_CHOICES:,} choices."
                )
            entry, name = _Entry(row, cell), name_key(cell["question"])
            above = name_key(groups[-1][0].cell["question"]) if groups else None
            if groups and (not name or (name == above and (entry.choice or not cell["type"]))):
                groups[-1].append(entry)
            else:
                groups.append([entry])
        return groups

    def _question(self, group: list[_Entry]) -> Question:
        first = group[0]
        cell = first.cell
        kind = cells.read_type(cell["type"])
        for entry in group[1:]:
            with self._noting(entry):
                _check_continues(entry, first)
        least, most, tolerance = (cells.read_bound(c, cell[c]) for c in ("min", "max", "tolerance"))
        definitions = (entry.cell["definition"] for entry in group if not entry.choice)
        question = kind(
            id=self._id(first),
            name=cell["question"],
            prompt=cell["prompt"],
            definition="\n".join(filter(None, definitions)),
            choices=tuple(self._choices(group, kind)),
            required=cells.read_flag("required", cell["required"], kind is not FreeText),
            opinion=cells.read_flag("opinion", cell["opinion"]),
            least=least,
            most=most,
            tolerance=tolerance,
        )
        return cells.with_implied_choices(question, lambda: self._id(first))

    def _choices(self, group: list[_Entry], kind: type[Question]) -> Iterator[CodedChoice]:
        listed = [entry for entry in group if entry.choice]
        if len(listed) == 1 and len(texts := _in_one_cell(listed[0])) > 1:
            rules.check_extent(1, len(texts))
            yield from (CodedChoice(self._id(listed[0]), text) for text in texts)
            return
        for entry in listed:
            text, code, exclusive = entry.choice, entry.cell["code"], False
            with self._noting(entry):
                exclusive = cells.read_flag("exclusive", entry.cell["exclusive"])
            if kind is Pair:
                text, code = (text, code.casefold()) if code else (text.casefold(), "")
            yield CodedChoice(self._id(entry), text, code, entry.cell["definition"], exclusive)

    def _with_condition(self, question: Question, codebook: Codebook) -> Question:
        entry = self.source[question.id]
        cell = entry.cell["show_if"]
        if cell and not any(name_key(name) in self.unread for name, _ in condition_readings(cell)):
            with self._noting(entry):
                return replace(question, show_if=read_condition(cell, codebook))
        return question

    def _id(self, entry: _Entry) -> int:
        self.source[new := next(self.ids)] = entry
        return new


def _in_one_cell(entry: _Entry) -> list[str]:
    """The choices of a cell that lists them all, as `yes|no`. A comma may be part of one."""
    if any(entry.cell[column] for column in ("code", "definition", "exclusive")):
        return []
    separator = next((sign for sign in "\n|;" if sign in entry.choice), "\n")
    return [text.strip() for text in entry.choice.split(separator) if text.strip()]


def _check_continues(entry: _Entry, first: _Entry) -> None:
    """Refuses a later row of a question that says something else about it than the first."""
    for column in _OF_THE_QUESTION:
        if name_key(entry.cell[column]) not in ("", name_key(first.cell[column])):
            raise UserError(
                f"This row continues {quoted(first.cell['question'])}, but has another {column}. "
                "Put that on the question’s first row, or give this row a name of its own."
            )
    if not entry.choice and entry.cell["type"]:
        raise UserError("This row has a type, but neither a question’s name nor a choice.")
