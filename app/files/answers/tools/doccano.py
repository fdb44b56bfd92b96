"""doccano exports: a JSON Lines file for each member, with a list of labels for each example."""

from crowdsift.app.files import column_names as names
from crowdsift.app.files.answers.layout import ColumnOptions, Layout, RowValues, cells_of, source
from crowdsift.app.files.answers.patterns import given_column
from crowdsift.app.files.answers.questions import chosen_columns, every_question
from crowdsift.app.files.column_names import named
from crowdsift.app.files.tables.table import Table

_LABELS = ("cats", "label", "labels", "entities")
_CONTENT = {"text", "data", "filename"}


def recognises(table: Table) -> bool:
    return (
        not _CONTENT.isdisjoint(table.columns)
        and not named(table.columns, names.WORKER)
        and any(column in table.columns for column in ("id", "Comments"))
        and bool(_lists(table))
    )


def layout(table: Table, options: ColumnOptions) -> Layout:
    offered = _lists(table)
    used = [column for column in offered if set(table.values(column)) - {"[]", ""}]
    classes = [column for column in used or offered if column != "entities"] or ["entities"]
    notes: list[str] = []
    if options.every_question:
        chosen = every_question(table, options, offered, used, notes)
    else:
        chosen = chosen_columns(table, options.label, offered, [classes[:1]], notes)
    if options.task or "id" in table.columns:
        task = source(table, given_column(table, "task", options.task or "id"))
    else:
        task = RowValues("the line", [str(row.line) for row in table.rows])
    worker = options.worker and given_column(table, "worker", options.worker)
    own = {*_LABELS, "id", "Comments", "relations", worker}
    # The file lists the examples that its member has not reached too.
    unseen = [
        at
        for at, cells in enumerate(zip(*map(table.values, offered), strict=True))
        if options.every_question and set(cells) <= {"[]", ""}
    ]
    return Layout(
        table,
        "doccano export",
        task,
        source(table, worker) if worker else None,
        {column: table.values(column) for column in chosen},
        local_ids=True,
        dropped=dict.fromkeys(unseen, "with no label"),
        inputs=cells_of(table, (column for column in table.columns if column not in own)),
        notes=notes,
    )


def _lists(table: Table) -> list[str]:
    cells = {column: table.values(column) for column in _LABELS if column in table.columns}
    return [
        column
        for column, own in cells.items()
        if any(own) and all(cell.startswith("[") and cell.endswith("]") for cell in own if cell)
    ]
