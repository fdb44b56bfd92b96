"""The questions of a lab's own sheet, wide or long, from which to work out a codebook."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from crowdsift.app.files import column_names as names
from crowdsift.app.files.answers.layout import ColumnOptions, Declared, check_answers, differing
from crowdsift.app.files.answers.patterns import given_column
from crowdsift.app.files.answers.privacy import public_columns
from crowdsift.app.files.answers.questions import unmarked_questions
from crowdsift.app.files.answers.results import UnclearColumns
from crowdsift.app.files.answers.sheets import plain_tables
from crowdsift.app.files.answers.sheets.annotator_columns import annotator_groups
from crowdsift.app.files.answers.sheets.repeats import MOST_REPEATS
from crowdsift.app.files.answers.sheets.roles import picked, task_columns
from crowdsift.app.files.answers.single_choice import decoded
from crowdsift.app.files.answers.tools.cells import Said
from crowdsift.app.files.answers.tools.joined_choices import split_cells
from crowdsift.app.files.answers.tools.variables import Variable
from crowdsift.app.files.column_names import named
from crowdsift.app.files.problems import listed
from crowdsift.app.files.tables.table import Table

_QUESTION = ("question", "questionname", "questionid", "variable", "dimension")
_RESPONSE = (*names.LABEL, "value", "score", "code")
_OF_THE_ANSWER = (
    *names.WORKER,
    *names.SECONDS,
    *names.MOMENT,
    *names.GOLD,
    *names.ID,
    *("column1", "unnamed0", "assignmentid", "assignmentstatus"),
)
TASKS_A_CHOICE = 4
_WRITTEN_FOR_A_BLANK = re.compile(r"NA|nan|NaN|<NA>")


@dataclass
class SheetVariable(Variable):
    """A sheet's cells are read as they stand, so they list choices only as a codebook can read."""

    def said(self) -> dict[str, Said]:
        lists = {cell: _listed(cell) for cell in self.cells}
        if all(parts is not None for parts in lists.values()):
            return {cell: Said(parts or (), "multi") for cell, parts in lists.items()}
        split = split_cells(self.name, self.cells, "|;,")
        if any("," in part for parts in split.values() for part in parts):
            split = split_cells(self.name, self.cells, "|;")
        return {c: Said(split[c], "single") if split else Said((c,)) for c in self.cells}

    def count(self, cells: Sequence[str]) -> "SheetVariable":
        """Takes a cell for each answer."""
        self.cells.update(c for c in cells if c and not _WRITTEN_FOR_A_BLANK.fullmatch(c))
        self.blanks = len(cells) - self.cells.total()
        return self


def sheet_variables(table: Table, options: ColumnOptions, notes: list[str]) -> list[Variable]:
    check_answers(table)
    workers = named(table.columns, names.WORKER)
    if not (options.worker or workers) and annotator_groups(table, table.columns):
        columns = plain_tables.layout(table, options).labels.values()
        return [SheetVariable("label").count([cell for own in columns for cell in own if cell])]
    dropped = plain_tables.rejected_rows(table, table.columns)
    table = replace(table, rows=[row for at, row in enumerate(table.rows) if at not in dropped])
    task, worker = _task_and_worker(table, options, workers)
    free = [column for column in table.columns if column not in (task, worker)]
    if len(named(free, ["phase", "revisions", "excluded"])) == 3:  # Our own export.
        free = free[: free.index(named(free, ["phase"])[0])]
    tasks = table.values(task)
    pairs = list(zip(tasks, table.values(worker) if worker else tasks, strict=True))
    labels = [column for column in free if column == options.label] or named(free, _RESPONSE)
    for question in named(free, _QUESTION):
        asked = table.values(question)
        # Where “question” holds what a task shows, each task has its own.
        is_long = len(set(zip(tasks, asked, strict=True))) > len(set(tasks))
        if is_long and labels:
            return _of_long_sheet(pairs, asked, table.values(labels[0]))
    not_asked = named(free, _OF_THE_ANSWER + ("status",) * bool(dropped))
    offered = [column for column in free if column not in not_asked]
    marked = named(offered, names.LABEL) + _unanimous(table, tasks, offered, worker, notes)
    chosen = unmarked_questions(table, options, tasks, offered, marked, notes)
    return [SheetVariable(column).count(table.values(column)) for column in chosen]


def _unanimous(
    table: Table, tasks: list[str], offered: list[str], worker: str | None, notes: list[str]
) -> list[str]:
    """The columns of a few choices on which all agree, where they stand among the responses."""
    varying = differing(table, tasks, offered)
    if not (worker and varying):
        return []
    among = table.columns[table.index(worker) + 1 : table.index(varying[-1])]
    found = [
        column
        for column in offered
        if column in among
        and column not in varying
        and not named([column], names.TEXT + names.MEDIA + names.DOMAIN)
        and 1 < len(set(table.values(column))) <= len(set(tasks)) / TASKS_A_CHOICE
    ]
    if found:
        notes.append(
            f"{table.name}: everyone agrees on {listed(found)}. "
            "If that describes the task, remove it from the codebook."
        )
    return found


def _listed(cell: str) -> tuple[str, ...] | None:
    """The choices in a cell such as ['cat', 'dog'], which pandas writes for a list."""
    value = decoded(cell)
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return tuple(item.strip() for item in value if item.strip())
    return None


def _task_and_worker(
    table: Table, options: ColumnOptions, workers: list[str]
) -> tuple[str, str | None]:
    """Their columns. Without the worker's, the file is one annotator's."""
    unclear: dict[str, list[str]] = {}
    worker = given_column(table, "worker", options.worker) if options.worker else None
    worker = worker or (picked(table, "worker", workers, [], unclear) if workers else None)
    free = [column for column in table.columns if column != worker]
    usual = task_columns(table, free, worker, one_row_each=not worker)
    # In the long form, a question's id is not the task's.
    usual = [column for column in usual if not named([column], _QUESTION)] or usual
    task = given_column(table, "task", options.task) if options.task else None
    task = task or picked(table, "task", usual, [], unclear)
    if unclear or not task:
        public = public_columns(table)
        raise UnclearColumns(table.name, {role: own or public for role, own in unclear.items()})
    return task, worker


def _of_long_sheet(
    pairs: list[tuple[str, str]], asked: list[str], labels: list[str]
) -> list[Variable]:
    rows: dict[str, list[int]] = defaultdict(list)
    for at, name in enumerate(asked):
        rows[name].append(at)
    rows.pop("", None)
    answers = len(set(pairs))
    variables: list[Variable] = []
    for name, own in rows.items():
        variable = SheetVariable(name).count([labels[at] for at in own])
        given = Counter(pair for pair, _ in {(pairs[at], labels[at]) for at in own if labels[at]})
        variable.blanks = max(variable.blanks, answers - len(given))
        # More than a few corrections would explain: a row for each tick.
        if sum(count > 1 for count in given.values()) > MOST_REPEATS * len(given):
            variable.declared = Declared("multi")
        variables.append(variable)
    return variables
