"""Label Studio exports: full JSON, and JSON-MIN or CSV with a record for each annotation."""

import re
from typing import Any
from urllib.parse import unquote

from crowdsift.app.files import column_names as names
from crowdsift.app.files.answers.layout import (
    ColumnOptions,
    Declared,
    Layout,
    cells_of,
    constant_within,
    differing,
    rows_where,
    with_records,
    with_usual_names,
)
from crowdsift.app.files.answers.patterns import given_or
from crowdsift.app.files.answers.questions import (
    choice_columns,
    chosen_columns,
    every_question,
    families,
    unmarked_questions,
)
from crowdsift.app.files.answers.times import durations, moments
from crowdsift.app.files.column_names import named
from crowdsift.app.files.problems import BadRows
from crowdsift.app.files.tables.json_records import as_cell, json_value
from crowdsift.app.files.tables.table import Table

_OWN = (
    *("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"),
    *("agreement", "was_cancelled", "ground_truth"),
)
_UPLOAD = re.compile(r"^(?:/data/)?upload/(?:\d+/)?(?:[0-9a-f]{8}-)?|^/data/local-files/\?d=")
_CONTROL = re.compile(r"""\[?\s*\{["'](choices|rating|number|selected|taxonomy|text)["']:""")
# Keeps a task's own field apart from a control, or one of the tool's fields, of the same name.
DATA = "data."
_OF_A_TASK = ["id", "data", "annotations"]


def recognises(table: Table) -> bool:
    flat = len(named(table.columns, ["id", "annotator", "annotationid"])) == 3
    flat = flat and bool(named(table.columns, ["leadtime"]))
    return flat or holds_annotations(table) or bool(_annotations_column(table))


def holds_annotations(table: Table) -> bool:
    """Whether each row is an annotation with its task inside, and not the other way round."""
    return {"result", "task", "completed_by"} <= set(table.columns) and all(
        cell.startswith("[") for cell in table.values("result") if cell
    )


def layout(table: Table, options: ColumnOptions) -> Layout:
    table = _as_tasks(table) if holds_annotations(table) else table
    nested = "annotations" if table.columns == _OF_A_TASK else _annotations_column(table)
    table = _flattened(table, nested) if nested else with_usual_names(table, _OWN)
    task = given_or(table, "task", options.task, "id", DATA)
    others = [column for column in table.columns if column not in _OWN]
    offered = [column for column in others if not column.startswith(DATA)]
    varying = [c for c in offered if not constant_within(task.values, table.values(c))]
    shown = [] if nested else named(offered, names.TEXT + names.MEDIA + names.ID)
    unmarked = [column for column in offered if column not in shown or column in varying]
    likely = choice_columns(table, unmarked)
    if not nested and (disputed := [column for column in likely if column in varying]):
        likely = disputed
    # Spans stand aside for a question with choices, and are otherwise refused when read.
    likely = [column for column in likely if not _holds_regions(table, column)] or likely[:1]
    notes: list[str] = []
    if not options.every_question:
        chosen = chosen_columns(table, options.label, offered, families(likely), notes)
    elif nested:
        chosen = every_question(table, options, offered, offered, notes)
    else:
        marked = [c for c in offered if any(map(_CONTROL.match, table.values(c)))]
        marked += [column for column in offered if _holds_regions(table, column)]
        chosen = unmarked_questions(table, options, task.values, offered, marked, notes)
        varying, likely = differing(table, task.values, offered), []
    controls = offered if nested else [*chosen, *varying, *likely]
    data = [c for c in others if c not in controls and not _holds_regions(table, c)]
    labels = {column: table.values(column) for column in chosen}
    return Layout(
        table,
        "Label Studio export",
        task,
        given_or(table, "worker", options.worker, "annotator"),
        labels,
        local_ids=True,
        dropped=rows_where(table, "was_cancelled", {"true"}, "marked as skipped"),
        inputs={
            name: list(map(_as_uploaded, cells))
            for name, cells in cells_of(table, data, DATA).items()
        },
        gold={name: _ground_truth(table, cells, options) for name, cells in labels.items()}
        if nested
        else {},
        seconds=durations(table, "lead_time"),
        times=moments(table, "created_at"),
        notes=notes,
        # The full export wraps every response but a lone choice.
        declared=dict.fromkeys(labels, Declared("single")) if nested else {},
    )


def _as_uploaded(cell: str) -> str:
    """A file's own name, from the address at which Label Studio serves it."""
    name, served = _UPLOAD.subn("", cell)
    return unquote(name) if served else cell


def _as_tasks(table: Table) -> Table:
    records = []
    for row in table.rows:
        cells = dict(zip(table.columns, row.cells, strict=True))
        who = json_value(cells["completed_by"]) or cells["completed_by"]
        task = json_value(cells.pop("task"))
        # Without its data, a task is given by its number.
        task = task if isinstance(task, dict) else {"id": task}
        annotation = cells | {"completed_by": who, "result": json_value(cells["result"] or "[]")}
        values = [task.get("id"), task.get("data") or {}, [annotation]]
        if not values[0]:
            raise BadRows(table.name, [f"{table.place(row)}: This annotation names no task."])
        records.append((row.line, dict(zip(_OF_A_TASK, map(as_cell, values), strict=True))))
    return with_records(table, records)


def _annotations_column(table: Table) -> str | None:
    for column in {"annotations", "completions"}.intersection(table.columns):
        if "data" in table.columns and any('"result"' in cell for cell in table.values(column)):
            return column
    return None


def _holds_regions(table: Table, column: str) -> bool:
    return any(
        re.match(r'\[?\s*\{.*"(start|x|points|rle)":', c, re.S) for c in table.values(column)
    )


def _ground_truth(table: Table, cells: list[str], options: ColumnOptions) -> list[str]:
    pairs = zip(table.values("ground_truth"), cells, strict=True)
    unusable = () if options.every_question else ("[", "{")
    return [
        cell if mark == "true" and not cell.startswith(unusable) else "" for mark, cell in pairs
    ]


def _flattened(table: Table, annotations: str) -> Table:
    records = []
    for number, row in enumerate(table.rows, start=1):
        cells = dict(zip(table.columns, row.cells, strict=True))
        data: Any = json_value(cells["data"])
        given: Any = json_value(cells[annotations] or "[]")
        try:
            task = {"id": cells.get("id") or str(number)}
            task |= {DATA + key: as_cell(value) for key, value in data.items()}
            records += [(row.line, task | _annotation(each)) for each in given]
        except (AttributeError, KeyError, TypeError):
            problem = f"{table.place(row)}: This is not a task as Label Studio exports one."
            raise BadRows(table.name, [problem]) from None
    return with_records(table, records)


def _annotation(annotation: dict[str, Any]) -> dict[str, str]:
    record = {key: as_cell(annotation.get(key)) for key in _OWN[3:]}
    who = annotation.get("completed_by")
    if isinstance(who, dict):
        # An address is the same in every installation, and only its digest is kept.
        who = who.get("email") or who.get("id")
    # The oldest versions had a single user, whom they did not name.
    record["annotator"] = as_cell(who) or "0"
    controls: dict[str, list[Any]] = {}
    for result in annotation.get("result") or []:
        if "from_name" in result:  # relations between spans have none
            name = str(result["from_name"])
            controls.setdefault(f"{name} (control)" if name in _OWN else name, []).append(
                result["value"]
            )
    return record | {name: _control_cell(values) for name, values in controls.items()}


def _control_cell(values: list[Any]) -> str:
    only = values[0] if len(values) == 1 else {}
    if list(only) == ["choices"] and len(only["choices"]) == 1:
        return as_cell(only["choices"][0])
    return as_cell(values)
