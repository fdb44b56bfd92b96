"""Which columns of a lab's own table hold the task, the worker and the labels."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from crowdsift.app.errors import UserError
from crowdsift.app.files import column_names as names
from crowdsift.app.files.answers.controls import (
    how_to_change,
    how_to_read_wide,
    how_to_use_codebook,
    must_differ,
)
from crowdsift.app.files.answers.layout import ColumnOptions, constant_within
from crowdsift.app.files.answers.own_export import own_columns
from crowdsift.app.files.answers.patterns import check_not_private, given_column, pattern_for
from crowdsift.app.files.answers.privacy import public_columns
from crowdsift.app.files.answers.questions import (
    choice_columns,
    chosen_columns,
    is_free_text,
    sharing_labels,
)
from crowdsift.app.files.answers.results import UnclearColumns
from crowdsift.app.files.answers.sheets.annotator_columns import (
    annotator_groups,
    is_one_question,
    is_repeated,
    looks_like_answers,
)
from crowdsift.app.files.column_names import named
from crowdsift.app.files.problems import listed, quoted
from crowdsift.app.files.tables.table import Table

_INDEX = re.compile(r"column 1|unnamed: 0|index|#|no\.?", re.IGNORECASE)
_NEVER_LABELS = (*names.WORKER, *names.TASK, *names.TASK_BY_KIND, *names.GOLD, "id", "text")
# With one annotator to a file or column, a few tasks may still be listed twice.
MOSTLY_DISTINCT = 0.9


class Roles(NamedTuple):
    task: str | None
    worker: str | None
    labels: list[str]


def roles_of(table: Table, options: ColumnOptions, notes: list[str]) -> Roles:
    task = options.task and given_column(table, "task", options.task)
    worker = options.worker and given_column(table, "worker", options.worker)
    free = [column for column in table.columns if column not in (task, worker)]
    labels: list[str] = []
    if options.label:
        singly = [[column] for column in public_columns(table) if column in free]
        offered = free if "*" in options.label else table.columns
        labels = chosen_columns(table, options.label, offered, singly, notes)
    if len(labels) > 1:  # a pattern such as annotator* may catch the worker's column too
        labels = [
            c for c in labels if is_repeated(c, free) or not named([c], _NEVER_LABELS)
        ] or labels
    if (task and task == worker) or task in labels or worker in labels:
        raise UserError(must_differ())
    free = [column for column in free if column not in labels]
    unclear: dict[str, list[str]] = {}

    def pick(role: str, usual: list[str]) -> str | None:
        return picked(table, role, usual, notes, unclear)

    worker = worker or pick(
        "worker", [c for c in named(free, names.WORKER) if not is_repeated(c, free)]
    )
    nobody = unclear.get("worker") == []
    wide = annotator_groups(table, free) if nobody and not labels else []
    if len(wide) == 1 and is_one_question(wide[0]):
        labels = wide[0]
        notes += _passed_over(table, free, labels)
    elif wide:
        unclear["label"] = [pattern_for(group, table, table.columns) for group in wide]
    elif not labels and (label := pick("label", _label_columns(free))):
        labels = [label]
    free = [column for column in free if column != worker and column not in labels]
    by_respondent = worker and len(labels) > 1 and _distinct(table, worker) == 1
    if not task and (named(free, names.TASK) or not by_respondent):
        task = pick("task", task_columns(table, free, worker, one_row_each=nobody))
    if unclear.get("task") == [] and nobody and len(labels) > 1 and not _keys(table, free):
        del unclear["task"]
    file_is_worker = options.among_others or options.label
    once_each = task and _distinct(table, task) > MOSTLY_DISTINCT
    if nobody and (wide or len(labels) > 1 or (file_is_worker and once_each)):
        del unclear["worker"]
    if unclear:
        unknown = [c for c in public_columns(table) if c in free and c != task]
        candidates = _candidates(table, unclear, unknown)
        maybe_wide = "worker" in unclear and nobody and "label" in candidates
        hint = how_to_read_wide() if maybe_wide else ""
        if list(unclear) == ["label"] and own_columns(table.columns):
            hint = how_to_use_codebook()
        raise UnclearColumns(table.name, candidates, hint=hint)
    if worker:
        check_not_private(table, "worker", worker)
    return Roles(task, worker, labels)


def picked(
    table: Table, role: str, usual: list[str], notes: list[str], unclear: dict[str, list[str]]
) -> str | None:
    """Which of the usually named columns plays the role. If in doubt, they go into `unclear`."""
    # Beside a column of answers, one called label may well hold the truth.
    candidates = _choices(table, usual) if role == "label" else named(usual, [role]) or usual
    if len(candidates) != 1 and not (role != "label" and _alike(table, candidates)):
        unclear[role] = candidates
        return None
    if passed_over := [column for column in usual if column != candidates[0]]:
        notes.append(
            f"{table.name}: took the {role} from {quoted(candidates[0])}, "
            f"not {listed(passed_over)}. {how_to_change(role)}"
        )
    return candidates[0]


def _label_columns(free: list[str]) -> list[str]:
    usual = named(free, names.LABEL)
    return [c for c in free if c in usual or re.sub(r" \(\d+\)$", "", c) in usual]


def _choices(table: Table, columns: list[str]) -> list[str]:
    if len(columns) < 2:
        return columns
    return [c for c in columns if not is_free_text(c, table.values(c))] or columns


def _passed_over(table: Table, free: list[str], labels: list[str]) -> list[str]:
    """Notes which columns were read as annotators, and which were not.

    A sheet's other columns that use the annotators' labels may be annotators too.
    """
    known = named(free, names.GOLD + _NEVER_LABELS)
    others = [c for c in public_columns(table) if c in free and c not in (*labels, *known)]
    given = {cell for column in labels for cell in table.values(column)} - {""}
    alike = [
        c for c in others if looks_like_answers(c) or given >= set(table.values(c)) - {""} != set()
    ]
    passed_over = f", not {listed(alike)}" if alike else ""
    return [
        f"{table.name}: took {listed(labels)} as annotators{passed_over}. {how_to_change('label')}"
    ]


def _keys(table: Table, columns: list[str]) -> list[str]:
    return [c for c in public_columns(table) if c in columns and _distinct(table, c) == 1]


def task_columns(
    table: Table, free: list[str], worker: str | None, one_row_each: bool
) -> list[str]:
    if usual := named(free, names.TASK) or named(free, names.TASK_BY_KIND):
        return usual
    usual = named(free, names.TASK_OTHERWISE)
    if one_row_each:
        index = [column for column in free if _INDEX.fullmatch(column)]
        ranked = [*usual, *index, *named(free, names.ID + names.MEDIA + names.TEXT)]
        return [column for column in ranked if _distinct(table, column) == 1][:1] or usual
    if worker and len(usual) == 1 and _distinct(table, usual[0]) == 1:
        # `id` may number the answers, while another column names what several workers answered.
        workers = table.values(worker)
        return usual + [
            column
            for column in public_columns(table)
            if column in free
            and _distinct(table, column) <= 0.5
            and len(set(zip(table.values(column), workers, strict=True))) == len(workers)
        ]
    return usual


def _distinct(table: Table, column: str) -> float:
    cells = list(filter(None, table.values(column)))
    return len(set(cells)) / len(cells) if cells else 0


def _alike(table: Table, columns: Sequence[str]) -> bool:
    """Whether the columns group the rows in the same way, as a task's id and its text do."""
    cells = [table.values(column) for column in columns]
    return (
        bool(cells)
        and all(cells[0])
        and all(
            constant_within(cells[0], other) and constant_within(other, cells[0])
            for other in cells[1:]
        )
    )


def _candidates(
    table: Table, unclear: dict[str, list[str]], unknown: list[str]
) -> dict[str, list[str]]:
    candidates = {
        role: unclear[role] or unknown for role in ColumnOptions._fields if role in unclear
    }
    if unclear.get("label") == [] or unclear.get("worker") == []:
        groups = sharing_labels(table, choice_columns(table, unknown))
        several = [pattern_for(group, table, table.columns) for group in groups if group[1:]]
        if several:
            candidates["label"] = several + candidates.get("label", [])
    return candidates
