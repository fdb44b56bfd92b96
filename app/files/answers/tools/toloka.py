"""Toloka assignments: a row for each task on a page, with INPUT:, OUTPUT: and GOLDEN: columns."""

from collections import Counter

from crowdsift.app.files.answers.layout import (
    ColumnOptions,
    Layout,
    RowValues,
    cells_of,
    rows_where,
    with_usual_names,
)
from crowdsift.app.files.answers.patterns import given_or
from crowdsift.app.files.answers.privacy import digest
from crowdsift.app.files.answers.questions import chosen_questions
from crowdsift.app.files.answers.times import between, moments
from crowdsift.app.files.tables.table import Table

INPUT, OUTPUT, GOLDEN = "INPUT:", "OUTPUT:", "GOLDEN:"
_NAMES = TASK, WORKER, PAGE, STATUS, STARTED, SUBMITTED = [
    f"ASSIGNMENT:{name}"
    for name in ("task_id", "worker_id", "assignment_id", "status", "started", "submitted")
]


def recognises(table: Table) -> bool:
    prefixes = {column.upper().partition(":")[0] for column in table.columns if ":" in column}
    return {"OUTPUT", "ASSIGNMENT"} <= prefixes


def layout(table: Table, options: ColumnOptions) -> Layout:
    table = with_usual_names(table, _NAMES, (INPUT, OUTPUT, GOLDEN))
    notes: list[str] = []
    offered = [column for column in table.columns if column.startswith(OUTPUT)]
    labels = chosen_questions(table, options, offered, notes, OUTPUT)
    inputs = cells_of(table, (c for c in table.columns if c.startswith(INPUT)), INPUT)
    if options.task or TASK in table.columns or not inputs:
        task = given_or(table, "task", options.task, TASK, INPUT)
    else:
        shown = zip(*(inputs[name] for name in sorted(inputs)), strict=True)
        task = RowValues("a digest of the inputs", [digest("\0".join(cells)) for cells in shown])
    submitted = moments(table, SUBMITTED)
    return Layout(
        table,
        "Toloka assignments",
        task,
        given_or(table, "worker", options.worker, WORKER),
        labels,
        dropped=rows_where(table, STATUS, {"rejected", "expired", "skipped"}, "marked as {}"),
        inputs=inputs,
        gold={
            name: table.values(GOLDEN + name) for name in labels if GOLDEN + name in table.columns
        },
        seconds=_shared_out(table, between(moments(table, STARTED), submitted)),
        times=submitted or moments(table, STARTED),
        notes=notes,
    )


def _shared_out(table: Table, seconds: list[float | None] | None) -> list[float | None] | None:
    """Divides each page's time among its tasks. The times are those of a whole page of tasks."""
    if seconds is None or PAGE not in table.columns:
        return None
    pages = table.values(PAGE)
    sizes = Counter(pages)
    return [whole and whole / sizes[page] for whole, page in zip(seconds, pages, strict=True)]
