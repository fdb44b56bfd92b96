"""Figure Eight (CrowdFlower, Appen) full reports: a row for each judgment."""

from crowdsift.app.files.answers.layout import (
    ColumnOptions,
    Layout,
    cells_of,
    constant_within,
    differing,
    rows_where,
    with_usual_names,
)
from crowdsift.app.files.answers.patterns import given_or
from crowdsift.app.files.answers.questions import (
    choice_columns,
    chosen_columns,
    families,
    unmarked_questions,
)
from crowdsift.app.files.answers.times import between, moments
from crowdsift.app.files.tables.table import Table

_DATES = ("%m/%d/%Y %H:%M:%S",)
FEW_UNITS = 3


def recognises(table: Table) -> bool:
    return {"_unit_id", "_worker_id"} <= {column.lower() for column in table.columns}


def layout(table: Table, options: ColumnOptions) -> Layout:
    own = [column.lower() for column in table.columns if column.startswith("_")]
    table = with_usual_names(table, own)
    task = given_or(table, "task", options.task, "_unit_id")
    offered = [
        column
        for column in table.columns
        if not column.startswith("_") and not column.endswith(("_gold", "_gold_reason"))
    ]
    # Nothing marks the answers, but only they can differ between the judgments of a unit.
    varying = [c for c in offered if not constant_within(task.values, table.values(c))]
    twinned = [column for column in offered if f"{column}_gold" in table.columns]
    likely = choice_columns(table, varying) or choice_columns(table, twinned or offered)
    notes: list[str] = []
    if options.every_question:
        # A hidden field has a twin too, and holds something else for each unit.
        marked = [c for c in twinned if not _names_units(task.values, table.values(c))]
        chosen = unmarked_questions(table, options, task.values, offered, marked, notes)
        varying = differing(table, task.values, offered)
    else:
        chosen = chosen_columns(table, options.label, offered, families(likely), notes)
    ended = moments(table, "_created_at", *_DATES)
    return Layout(
        table,
        "Figure Eight full report",
        task,
        given_or(table, "worker", options.worker, "_worker_id"),
        {column: table.values(column) for column in chosen},
        separators="\n|",
        dropped=rows_where(table, "_tainted", {"true"}, "marked as tainted"),
        inputs=cells_of(table, (c for c in offered if c not in varying and c not in chosen)),
        gold={
            # A test question that accepts several answers lists them on separate lines.
            column: ["" if "\n" in cell else cell for cell in table.values(f"{column}_gold")]
            for column in chosen
            if column in twinned
        },
        seconds=between(moments(table, "_started_at", *_DATES), ended),
        times=ended,
        notes=notes,
    )


def _names_units(units: list[str], cells: list[str]) -> bool:
    return len(set(cells)) == len(set(units)) > FEW_UNITS
