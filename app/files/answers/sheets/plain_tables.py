"""A lab's own tables: a row for each answer, or a column for each annotator or question."""

import re
from pathlib import PurePosixPath

from crowdsift.app.files import column_names as names
from crowdsift.app.files.answers.layout import (
    ColumnOptions,
    Layout,
    RowValues,
    cells_of,
    constant_within,
    rows_where,
    source,
)
from crowdsift.app.files.answers.privacy import words_of
from crowdsift.app.files.answers.sheets.annotator_columns import annotator_groups, names_a_person
from crowdsift.app.files.answers.sheets.headerless import check_header
from crowdsift.app.files.answers.sheets.repeats import check_repeats
from crowdsift.app.files.answers.sheets.roles import Roles, roles_of
from crowdsift.app.files.answers.sheets.slots import stacked
from crowdsift.app.files.answers.spellings import MISSING_MARKS
from crowdsift.app.files.answers.times import durations, moments
from crowdsift.app.files.choices import loosely
from crowdsift.app.files.column_names import named, plain
from crowdsift.app.files.problems import listed
from crowdsift.app.files.tables.table import Table

_LABELS_EXPORT = {"task", "label", "confidence", "answers"}
_ANSWERS_EXPORT = {"phase", "revisions", "excluded"}
_DOCCANO = ["id", "text", "label", "comments"]
_SHARP = re.compile(r"[A-G]#(?![A-Z]\b)")  # C#m is a chord and C#/.NET a subject; A#B is two.
_NOT_OF_THE_TASK = re.compile(
    r"\b(user|username|participant|respondent|age|gender|session|assignment|browser|status"
    r"|confidence|notes?|seconds|duration|time|timestamp|created|updated|phase|revisions"
    r"|excluded|unnamed)\b|^(name|column \d+)$"
)


def recognises(table: Table) -> bool:
    columns = (table := stacked(table)).columns
    if _LABELS_EXPORT.issubset(columns):
        return False
    if not (workers := named(columns, names.WORKER)):
        return any(all(map(names_a_person, group)) for group in annotator_groups(table, columns))
    return bool(named(columns, names.LABEL)) and are_annotators(table, workers)


def are_annotators(table: Table, workers: list[str]) -> bool:
    """Whether columns that are named like a worker's say who answered.

    In a file of tasks, the user is the one who wrote the text.
    """
    columns = table.columns
    shown = named(columns, names.TEXT + names.MEDIA)
    if shown and all(plain(column).startswith("user") for column in workers):
        tasks = named(columns, names.TASK + names.TASK_BY_KIND + names.ID) + shown
        return len(set(table.values(tasks[0]))) < len(table.rows)
    return True


def layout(table: Table, options: ColumnOptions) -> Layout:
    notes = check_header(table)
    table = table if options.worker or options.label else stacked(table)
    by_doccano = len(named(table.columns, _DOCCANO)) == len(_DOCCANO)
    # doccano writes a file for each annotator, so one alone needs no worker column either.
    taken_as = options._replace(among_others=True) if by_doccano else options
    roles = task, worker, chosen = roles_of(table, taken_as, notes)
    wide = worker is None and len(chosen) > 1
    others = [column for column in table.columns if column not in (task, worker, *chosen)]
    found = Layout(
        table,
        "Sheet with a column for each annotator" if wide else "Table of answers",
        source(table, task) if task else None,
        source(table, worker) if worker else None,
        {column: table.values(column) for column in chosen},
        columns_are_workers=wide,
        dropped=_dropped(table, roles, others),
        exact=_is_our_export(others),
        notes=notes,
    )
    given = {cell for cells in found.labels.values() for cell in cells}
    found.separators = _separators(given, by_doccano)
    notes += check_repeats(found)
    if wide and not task:
        found.task = _row_numbers(table, options)
        notes.append(f"{table.name}: no column names the tasks, so each row is one, by its number.")
    if found.task:
        _add_task_facts(found, found.task.values, others)
        if task and named([task], names.TEXT + names.MEDIA):
            found.inputs |= cells_of(table, [task])
    else:
        found.question_inputs = {c: {"text": [c] * len(table.rows)} for c in chosen}
    if not wide:
        found.seconds = durations(table, next(iter(named(others, names.SECONDS)), None))
        found.times = moments(table, next(iter(named(others, names.MOMENT)), None))
    if not found.exact and (marks := sorted(MISSING_MARKS & given)):
        notes.append(
            f"{table.name}: read {listed(marks)} as a label. "
            "Empty those cells if it means no answer."
        )
    return found


def _is_our_export(columns: list[str]) -> bool:
    return len(named(columns, list(_ANSWERS_EXPORT))) == len(_ANSWERS_EXPORT)


def _separators(labels: set[str], by_doccano: bool) -> str:
    """The marks that may join several choices in a cell.

    Commas and # are common in labels, so they count only beside labels that also stand alone.
    """
    commas = any(", " in label and labels.issuperset(label.split(", ")) for label in labels)
    hashes = any(
        by_doccano or not labels.isdisjoint(label.split("#"))
        for label in labels
        if re.search(r"\S#[^\s\d]", label) and not _SHARP.match(label)
    )
    return ";|" + "," * commas + "#" * hashes


def _row_numbers(table: Table, options: ColumnOptions) -> RowValues:
    start = f"{PurePosixPath(table.name).stem} " if options.among_others else ""
    return RowValues("the row's number", [f"{start}{at + 1}" for at in range(len(table.rows))])


def rejected_rows(table: Table, others: list[str]) -> dict[int, str]:
    dropped: dict[int, str] = {}
    for column in named(others, ["status", "assignmentstatus"]):
        dropped |= rows_where(table, column, {"rejected"}, "marked as {}")
    return dropped


def uncounted_rows(table: Table, phase: str, excluded: str) -> dict[int, str]:
    """The rows of our own export that did not count in their campaign, with the reason."""
    learning = rows_where(table, phase, {"learning"}, "given on learning tasks")
    return learning | rows_where(table, excluded, {"yes"}, "from excluded annotators")


def task_inputs(table: Table, tasks: list[str], others: list[str]) -> dict[str, list[str]]:
    """The cells of those other columns that describe the task rather than the answer."""
    of_answers = named(others, names.GOLD + names.WORKER + names.LABEL)
    of_answers += named(others, names.SECONDS + names.MOMENT)
    about_tasks = [
        column
        for column in others
        if column not in of_answers
        and not (names_a_person(column) or _NOT_OF_THE_TASK.search(words_of(column)))
    ]
    inputs = cells_of(table, about_tasks).items()
    return {name: cells for name, cells in inputs if constant_within(tasks, cells)}


def _dropped(table: Table, roles: Roles, others: list[str]) -> dict[int, str]:
    dropped = rejected_rows(table, others)
    if _is_our_export(others):
        dropped |= uncounted_rows(table, *named(others, ["phase", "excluded"]))
    used = [column for column in (roles.task, roles.worker, *roles.labels) if column]
    places = [table.index(column) for column in used]
    for at, cell in enumerate(table.values(used[0])):
        if cell == used[0] and [table.rows[at].cells[p].strip() for p in places] == used:
            dropped[at] = "repeating the header"
    return dropped


def _add_task_facts(found: Layout, tasks: list[str], others: list[str]) -> None:
    table = found.table
    tasks = ["" if at in found.dropped else task for at, task in enumerate(tasks)]
    gold = named(others, names.GOLD)
    found.inputs = task_inputs(table, tasks, others)
    if gold and (found.columns_are_workers or len(found.labels) == 1):
        known = table.values(gold[0])
        given = {loosely(label) for cells in found.labels.values() for label in set(cells)}
        # A column called gold may instead say whether the task is gold.
        marked = set(map(loosely, set(known))) - {""}
        if constant_within(tasks, known) and 2 * len(marked & given) > len(marked):
            kept = [label if task else "" for task, label in zip(tasks, known, strict=True)]
            found.gold = dict.fromkeys(found.labels, kept)
