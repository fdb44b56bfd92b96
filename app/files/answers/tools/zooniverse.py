"""Zooniverse classifications: as exported, with JSON in their cells, or flattened by a script."""

from collections.abc import Iterator
from typing import Any

from crowdsift.app.files import column_names as names
from crowdsift.app.files.answers.layout import (
    ColumnOptions,
    Declared,
    Layout,
    cells_of,
    constant_within,
    differing,
    with_records,
    with_usual_names,
)
from crowdsift.app.files.answers.patterns import given_or
from crowdsift.app.files.answers.questions import (
    choice_columns,
    chosen_columns,
    every_question,
    unmarked_questions,
)
from crowdsift.app.files.answers.sheets.repeats import check_repeats
from crowdsift.app.files.answers.times import between, moments
from crowdsift.app.files.column_names import named
from crowdsift.app.files.problems import BadRows
from crowdsift.app.files.tables.json_records import as_cell, json_value
from crowdsift.app.files.tables.table import Table

_OWN = (
    *("classification_id", "user_name", "user_id", "user_ip", "workflow_id", "workflow_name"),
    *("workflow_version", "created_at", "gold_standard", "expert", "metadata", "annotations"),
    *("subject_data", "subject_ids", "subject_id", "started_at", "finished_at"),
)
SUBJECT = "subject."


def recognises(table: Table) -> bool:
    shapes = (["username", "subjectids"], ["username", "subjectid", "classificationid"])
    return any(len(named(table.columns, shape)) == len(shape) for shape in shapes)


def layout(table: Table, options: ColumnOptions) -> Layout:
    table = with_usual_names(table, _OWN)
    declared: dict[str, Declared] = {}
    unpacked = _unpacked(table, declared) if "annotations" in table.columns else table
    details = any('"answers":' in cell for row in table.rows for cell in row.cells)
    added = [column for column in unpacked.columns if column not in table.columns]
    table = unpacked
    subject = "subject_ids" if "subject_ids" in table.columns else "subject_id"
    task = given_or(table, "task", options.task, subject, SUBJECT)
    others = [column for column in table.columns if column not in _OWN]
    offered = [column for column in others if not column.startswith(SUBJECT)]
    varying = [c for c in offered if not constant_within(task.values, table.values(c))]
    asked = [column for column in offered if column in added]
    likely = choice_columns(table, asked or named(offered, names.LABEL) or varying or offered)
    notes: list[str] = []
    if not options.every_question:
        chosen = chosen_columns(table, options.label, offered, [[c] for c in likely], notes)
    elif asked:
        chosen = every_question(table, options, offered, asked, notes)
    else:
        marked = named(offered, names.LABEL)
        chosen = unmarked_questions(table, options, task.values, offered, marked, notes)
        varying = differing(table, task.values, offered)
    labels = {column: table.values(column) for column in chosen}
    found = Layout(
        table,
        "Zooniverse classifications",
        task,
        # Volunteers who are logged out have a name but no id.
        given_or(table, "worker", options.worker, "user_name"),
        labels,
        inputs=cells_of(
            table, (c for c in others if c not in {*asked, *varying, *chosen}), SUBJECT
        ),
        seconds=between(moments(table, "started_at"), moments(table, "finished_at")),
        times=moments(table, "created_at", "%Y-%m-%d %H:%M:%S UTC"),
        notes=notes,
        declared=declared,
    )
    if not options.every_question:
        notes += check_repeats(found)
    elif details:
        notes.append(f"{table.name}: read the species of a survey, but not the details under each.")
    return found


def _unpacked(table: Table, declared: dict[str, Declared]) -> Table:
    """Gives each question, and each of the subject's fields, a column, and notes their wording."""
    # Every workflow calls its first question T0.
    several = "workflow_id" in table.columns and len(set(table.values("workflow_id"))) > 1
    records = []
    for row in table.rows:
        record = dict(zip(table.columns, row.cells, strict=True))
        start = f"workflow {record['workflow_id'].strip()} " if several else ""
        given: Any = json_value(record.pop("annotations").strip() or "[]")
        subjects: Any = json_value(record.pop("subject_data", "").strip() or "{}")
        about: Any = json_value(record.pop("metadata", "").strip() or "{}")
        try:
            for question, prompt, value in _answers(given):
                record[start + question] = value
                declared[start + question] = Declared(prompt=prompt)
            record |= {
                SUBJECT + name: as_cell(value)
                for fields in subjects.values()
                for name, value in fields.items()
                # Volunteers are not shown the fields that start with # or !.
                if name != "retired" and not name.startswith(("#", "!", "//"))
            }
            record |= {key: as_cell(about[key]) for key in _OWN[-2:] if key in about}
        except (AttributeError, KeyError, TypeError):
            problem = f"{table.place(row)}: This is not the JSON that Zooniverse writes."
            raise BadRows(table.name, [problem]) from None
        records.append((row.line, record))
    return with_records(table, records)


def _answers(annotations: Any) -> Iterator[tuple[str, str, str]]:
    """Each question's name, wording and answer."""
    for annotation in annotations:
        value, prompt = annotation.get("value"), as_cell(annotation.get("task_label"))
        parts = value if isinstance(value, list) and all(isinstance(v, dict) for v in value) else []
        if parts and all("task" in part for part in parts):  # several questions on one screen
            yield from _answers(parts)
        elif parts and all("choice" in part for part in parts):  # a survey of species
            yield str(annotation["task"]), prompt, as_cell([part["choice"] for part in parts])
        else:
            yield str(annotation["task"]), prompt, as_cell(value)
