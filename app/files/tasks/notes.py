"""What a person should know about how their task table was read."""

from collections.abc import Iterator, Sequence

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.files.problems import counted, listed, quoted
from crowdsift.app.files.tables.rows import usual_names
from crowdsift.app.files.tables.table import Table
from crowdsift.app.files.tasks.columns import TaskColumns
from crowdsift.app.files.tasks.fields import SIDES
from crowdsift.app.files.tasks.gold import MISSING, first_position
from crowdsift.app.files.tasks.question_gold import is_named_gold
from crowdsift.app.files.tasks.rows import TaskRow


def reading_notes(table: Table, columns: TaskColumns, rows: Sequence[TaskRow]) -> list[str]:
    return [*table.notes, *_on_header(table), *_on_gold(table, columns, rows), *_on_missing(rows)]


def coded_notes(
    unseen: Sequence[str], rows: Sequence[TaskRow], codebook: Codebook
) -> Iterator[str]:
    """Notes the unseen columns that may have been meant as gold, and pairs that lack a side."""
    if stray := [column for column in unseen if is_named_gold(column)]:
        how = "Gold for a question Q goes in a column “gold_Q”."
        later = "Once the questions are built, import the file again to use it."
        yield f"Kept, but not as gold: {listed(stray)}. {how if codebook.active else later}"
    for column in unseen:
        if question := codebook.named(column):
            to_use = f" To make it gold, call it {quoted(f'gold_{question.name}')}."
            yield (
                f"{quoted(column)} is named like a question and may give its answer away, so it "
                f"is not shown.{to_use if question.has_right_answer else ''}"
            )
    blank = {row.line for row in rows for f in row.fields if f.name in SIDES and not f.cell.strip()}
    if blank and codebook.has_pairs:
        tasks = counted(len(blank), "task has", "tasks have")
        yield f"{tasks} a blank “a” or “b”, first on line {min(blank)}. That side is shown empty."


def _on_header(table: Table) -> Iterator[str]:
    if table.header_line and not usual_names(table.columns):
        yield (
            f"Line {table.header_line} ({listed(table.columns)}) was read as the names of the "
            "columns. If it is a task, start the file with a row of names, such as “text”."
        )


def _on_gold(table: Table, columns: TaskColumns, rows: Sequence[TaskRow]) -> Iterator[str]:
    if not columns.gold:
        return
    if (first := first_position(table, columns)) is not None:
        yield f"{quoted(columns.gold)} was read as a position: {first} is the first choice."
    cells = zip(table.values(columns.gold), rows, strict=True)
    if marks := [cell for cell, row in cells if cell and not row.gold]:
        tasks = counted(len(marks), "task has", "tasks have")
        yield f"{tasks} no gold answer, since {quoted(marks[0])} is not a choice."


def _on_missing(rows: Sequence[TaskRow]) -> Iterator[str]:
    """Notes the cells that look like marks for a missing value.

    NA can be North America, so outside the gold column it is kept.
    """
    found = {
        "a domain": {row.domain or "" for row in rows},
        "a choice": {choice for row in rows for choice in row.choices},
        "a task’s text": {row.text for row in rows},
    }
    for role, values in found.items():
        if marks := sorted(values & MISSING):
            yield f"{listed(marks)} was kept as {role}. If it stands for a blank, empty such cells."
