"""Potato exports: a row for each annotator and instance, and a column for each choice."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from crowdsift.app.files import column_names as names
from crowdsift.app.files.answers.layout import TYPED, ColumnOptions, Declared, Layout, cells_of
from crowdsift.app.files.answers.patterns import given_or
from crowdsift.app.files.answers.questions import choice_columns, chosen_columns, every_question
from crowdsift.app.files.answers.single_choice import SEVERAL_TICKED
from crowdsift.app.files.answers.spellings import MISSING_MARKS
from crowdsift.app.files.answers.tools.boxes import as_lists
from crowdsift.app.files.column_names import named
from crowdsift.app.files.tables.rows import Row
from crowdsift.app.files.tables.table import Table

_TASK, _WORKER, _SHOWN = ["instanceid"], ["userid", "user"], ["displayedtext"]
_UNTICKED = {"false", *map(str.lower, MISSING_MARKS)}
# What Potato puts in place of a choice, and the type that it declares.
_WIDGETS = {"slider": "number", "text_box": TYPED, "free_response": "text", "select-one": "single"}


def recognises(table: Table) -> bool:
    if not (named(table.columns, _TASK) and named(table.columns, _WORKER)):
        return False
    if any(":::" in column for column in table.columns):
        return True
    return not named(table.columns, names.LABEL) and any(
        len(choices) > 1 for choices in _questions(table).values()
    )


def layout(table: Table, options: ColumnOptions) -> Layout:
    declared: dict[str, Declared] = {}
    if options.every_question:
        table, declared = _with_every_question(table)
        questions = list(declared)
    else:
        table, questions = _with_a_column_a_question(table)
    own = named(table.columns, _TASK + _WORKER)
    offered = [column for column in table.columns if column not in own]
    likely = [[column] for column in choice_columns(table, questions or offered)]
    notes: list[str] = []
    if options.every_question:
        chosen = every_question(table, options, offered, questions, notes)
    else:
        among = offered if options.label else questions
        chosen = chosen_columns(table, options.label, among, likely, notes)
    shown = named(offered, _SHOWN) or named(offered, names.TEXT + names.MEDIA)
    inputs = cells_of(table, (column for column in shown if column not in questions))
    return Layout(
        table,
        "Potato export",
        given_or(table, "task", options.task, own[0]),
        given_or(table, "worker", options.worker, own[1]),
        {column: table.values(column) for column in chosen},
        inputs={"text" if named([name], _SHOWN) else name: cells for name, cells in inputs.items()},
        notes=notes,
        declared=declared,
    )


def _questions(table: Table) -> dict[str, dict[str, str]]:
    """For each question, the choice that each of its columns stands for."""
    separator = ":::" if any(":::" in column for column in table.columns) else "."
    questions: dict[str, dict[str, str]] = defaultdict(dict)
    for column in table.columns:
        question, _, choice = column.partition(separator)
        if question and choice and question not in table.columns:
            questions[question][column] = choice
    return {
        question: choices
        for question, choices in questions.items()
        if _are_choices([_marks(table, column) for column in choices])
    }


def _are_choices(marks: list[list[str]]) -> bool:
    """Whether the columns are the choices of one question.

    A choice has one mark, or excludes the others. A text box or a slider does neither.
    """
    if all(len(set(cells) - {"", "0", *_UNTICKED}) < 2 for cells in marks):
        return True
    return len(marks) > 1 and all(sum(map(bool, row)) < 2 for row in zip(*marks, strict=True))


def _marks(table: Table, column: str) -> list[str]:
    return [cell.lower().removesuffix(".0") for cell in table.values(column)]


def _chosen(table: Table, choices: dict[str, str]) -> list[str]:
    return [SEVERAL_TICKED if ticked[1:] else "".join(ticked) for ticked in _ticks(table, choices)]


def _ticks(table: Table, choices: dict[str, str]) -> Iterator[list[str]]:
    marks = [_marks(table, column) for column in choices]
    # Potato writes the choice or its key, which may be 0. Only beside a 1 does 0 mean no.
    unticked = {"0"} if any({"0", "1"} <= set(cells) for cells in marks) else set()
    for cells in zip(*marks, strict=True):
        yield [
            choice
            for choice, cell in zip(choices.values(), cells, strict=True)
            if cell and cell not in unticked and (cell not in _UNTICKED or cell == choice.lower())
        ]


def _with_a_column_a_question(table: Table) -> tuple[Table, list[str]]:
    """The table with each question's choices in one column, and the columns that are questions."""
    questions = _questions(table)
    boxes = {column for choices in questions.values() for column in choices}
    columns = cells_of(table, (column for column in table.columns if column not in boxes))
    valued = [column for column in columns if ":::" in column]
    columns |= {question: _chosen(table, choices) for question, choices in questions.items()}
    return _with_columns(table, columns), [*questions, *valued]


def _with_every_question(table: Table) -> tuple[Table, dict[str, Declared]]:
    """The table with a column for each question, boxes and sliders too, and what each declares."""
    separator = ":::" if any(":::" in column for column in table.columns) else "."
    parts = {column: column.partition(separator) for column in table.columns}
    # A box for remarks, or a matrix whose rows hold ratings, would hide the choices beside it.
    marked = [column for column in table.columns if parts[column][2] not in _WIDGETS]
    questions = _questions(_with_columns(table, cells_of(table, marked)))
    columns: dict[str, list[str]] = {}
    declared = {}
    for column, (question, _, part) in parts.items():
        if column in questions.get(question, {}):
            if question not in declared:
                declared[question], choices = _listed(questions[question])
                columns[question] = as_lists(_ticks(table, choices))
            continue
        alone = sum(other[0] == question for other in parts.values()) == 1
        name = column if not part else question if alone else f"{question} {part}"
        columns[name] = table.values(column)
        if part:
            declared[name] = Declared(_WIDGETS.get(part, ""))
    return _with_columns(table, columns), declared


def _listed(choices: dict[str, str]) -> tuple[Declared, dict[str, str]]:
    """What a question's columns declare, and the choice of each. A Likert item's are scale_1 …"""
    points = {column: choice.removeprefix("scale_") for column, choice in choices.items()}
    if all(point != choices[column] and point.isdecimal() for column, point in points.items()):
        return Declared("scale"), points
    return Declared("single", tuple(choices.values())), choices


def _with_columns(table: Table, columns: dict[str, list[str]]) -> Table:
    pairs = zip(table.rows, zip(*columns.values(), strict=True), strict=True)
    rows = [Row(row.line, list(cells)) for row, cells in pairs]
    return replace(table, columns=list(columns), rows=rows)
