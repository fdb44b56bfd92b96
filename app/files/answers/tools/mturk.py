"""MTurk batch results: a row for each assignment, with Input.* and Answer.* columns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from crowdsift.app.files.answers.layout import (
    ColumnOptions,
    Declared,
    Layout,
    cells_of,
    rows_where,
    with_records,
    with_usual_names,
)
from crowdsift.app.files.answers.patterns import family_of, given_or
from crowdsift.app.files.answers.questions import (
    choice_columns,
    chosen_columns,
    every_question,
    families,
)
from crowdsift.app.files.answers.single_choice import NONE_TICKED, SEVERAL_TICKED
from crowdsift.app.files.answers.spellings import MISSING_MARKS
from crowdsift.app.files.answers.times import durations, moments
from crowdsift.app.files.answers.tools.boxes import FALSE, TRUE, as_lists, ticked_in
from crowdsift.app.files.answers.tools.mturk_slots import numbered_slots, slot_inputs
from crowdsift.app.files.column_names import named
from crowdsift.app.files.problems import BadRows
from crowdsift.app.files.tables.json_records import as_cell, json_value
from crowdsift.app.files.tables.table import Table

INPUT, ANSWER, PACKED = "Input.", "Answer.", "Answer.taskAnswers"
_NAMES = ("HITId", "WorkerId", "AssignmentStatus", "WorkTimeInSeconds", "SubmitTime", PACKED)
FEW_VALUES = 8
_NO_REASON = {"", *MISSING_MARKS}
_BOX_STATES = TRUE | FALSE | {""}


def recognises(table: Table) -> bool:
    answers = any(column.lower().startswith("answer.") for column in table.columns)
    return answers and bool(named(table.columns, ["hitid", "workerid"]))


def layout(table: Table, options: ColumnOptions) -> Layout:
    table = with_usual_names(table, _NAMES, (INPUT, ANSWER))
    table = _unpacked(table) if PACKED in table.columns else table
    offered = [column for column in table.columns if column.startswith(ANSWER)]
    boxes = _boxes(table, offered)
    likely = [column for column in choice_columns(table, offered) if column not in boxes]
    by_question = defaultdict(list)
    for column, (question, _) in boxes.items():
        by_question[family_of(question)].append(column)
    notes: list[str] = []
    groups = [*families(likely), *by_question.values()]
    inputs = cells_of(table, (c for c in table.columns if c.startswith(INPUT)), INPUT)
    declared: dict[str, Declared] = {}
    slots = {}
    if options.every_question:
        asked = [*boxes, *_without_echoes(table, offered)]
        chosen = every_question(table, options, offered, asked, notes, ANSWER)
        labels, declared = _every_label(table, chosen, boxes)
        slots = numbered_slots(table.name, labels, inputs, options, notes)
        unread = {column.removeprefix(ANSWER) for column in offered} - slots.keys()
        own = {
            name: slot_inputs(name, list(slots), inputs, unread) if name in slots else (inputs, {})
            for name in labels
        }
    else:
        chosen = chosen_columns(table, options.label, offered, groups, notes, ANSWER)
        labels = _labels(table, chosen, boxes)
        unread = {column.removeprefix(ANSWER) for column in offered if column not in chosen}
        own = {name: slot_inputs(name, list(labels), inputs, unread) for name in labels}
    return Layout(
        table,
        "MTurk batch results",
        given_or(table, "task", options.task, "HITId", INPUT),
        given_or(table, "worker", options.worker, "WorkerId"),
        labels,
        separators="|",
        dropped=_rejected(table),
        question_inputs={name: shared | slot for name, (shared, slot) in own.items()},
        slot_inputs={name for _, slot in own.values() for name in slot},
        seconds=durations(table, "WorkTimeInSeconds"),
        times=moments(table, "SubmitTime"),
        notes=notes,
        declared=declared,
        slots=slots,
    )


def _rejected(table: Table) -> dict[int, str]:
    """The rows of rejected assignments.

    A requester rejects by writing a reason under Reject, and uploading the file again.
    """
    reasons = table.values("Reject") if "Reject" in table.columns else []
    marked = {
        at: "with a reason under “Reject”"
        for at, why in enumerate(reasons)
        if why not in _NO_REASON
    }
    approved = rows_where(table, "AssignmentStatus", {"approved"}, "")
    marked = {at: reason for at, reason in marked.items() if at not in approved}
    return marked | rows_where(table, "AssignmentStatus", {"rejected"}, "marked as {}")


def _unpacked(table: Table) -> Table:
    """Gives each answer inside the JSON of Answer.taskAnswers the column it would have had."""
    records = []
    for row in table.rows:
        record = dict(zip(table.columns, row.cells, strict=True))
        packed = json_value(record.pop(PACKED).strip() or "[]")
        forms = packed if isinstance(packed, list) else [packed]
        if not all(isinstance(form, dict) for form in forms):
            problem = f"{table.place(row)}: {PACKED} is not the JSON that MTurk writes."
            raise BadRows(table.name, [problem])
        for form in forms:
            record.update(_flattened("Answer", form))
        records.append((row.line, record))
    return with_records(table, records)


def _flattened(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened(f"{name}.{key}", inner)
    else:
        yield name, as_cell(value)


def _boxes(table: Table, offered: Sequence[str]) -> dict[str, tuple[str, str]]:
    """The question and the choice that each true/false column stands for."""
    by_question = defaultdict(list)
    for column in offered:
        question, _, choice = column.removeprefix(ANSWER).partition(".")
        if choice and _BOX_STATES >= set(map(str.lower, table.values(column))) != {""}:
            by_question[question].append((column, choice))
    boxes = {
        column: (question, choice)
        for question, columns in by_question.items()
        if len(columns) > 1
        for column, choice in columns
    }
    # Radio buttons with names of their own come as Answer.yes.on and Answer.no.on.
    lone = {own[0][0]: name for name, own in by_question.items() if len(own) == 1}
    if len(lone) > 1 and SEVERAL_TICKED not in _ticked(table, lone):
        boxes |= {column: ("choice", name) for column, name in lone.items()}
    return boxes


def _labels(
    table: Table, chosen: Sequence[str], boxes: dict[str, tuple[str, str]]
) -> dict[str, list[str]]:
    if len(chosen) == 1:
        boxes = {}
    choices: dict[str, dict[str, str]] = defaultdict(dict)
    for column in (column for column in chosen if column in boxes):
        choices[boxes[column][0]][column] = boxes[column][1]
    labels = {c.removeprefix(ANSWER): table.values(c) for c in chosen if c not in boxes}
    return labels | {question: _ticked(table, own) for question, own in choices.items()}


def _every_label(
    table: Table, chosen: Sequence[str], boxes: dict[str, tuple[str, str]]
) -> tuple[dict[str, list[str]], dict[str, Declared]]:
    """Each question's cells, with its ticked boxes as a list, and the choices of those."""
    labels: dict[str, list[str]] = {}
    choices: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for column in chosen:
        question, choice = boxes.get(column, (column.removeprefix(ANSWER), ""))
        labels[question] = table.values(column)
        if choice:
            choices[question][choice] = labels[question]
    labels |= {question: as_lists(ticked_in(own)) for question, own in choices.items()}
    return labels, {question: Declared("single", tuple(own)) for question, own in choices.items()}


def _without_echoes(table: Table, offered: Sequence[str]) -> list[str]:
    """Without the hidden fields that only send an input or one of MTurk's ids back."""
    sent = [c for c in table.columns if c.startswith(INPUT) or c.endswith("Id")]
    known = {tuple(table.values(column)) for column in sent}
    return [
        column
        for column in offered
        # A few choices can equal a column of right answers.
        if tuple(cells := table.values(column)) not in known or len(set(cells)) < FEW_VALUES
    ]


def _ticked(table: Table, choices: dict[str, str]) -> list[str]:
    labels = []
    for cells in zip(*map(table.values, choices), strict=True):
        pairs = zip(choices.values(), cells, strict=True)
        ticked = [choice for choice, cell in pairs if cell.lower() in TRUE]
        unticked = NONE_TICKED if any(cells) else ""
        labels.append(SEVERAL_TICKED if len(ticked) > 1 else "".join(ticked) or unticked)
    return labels
