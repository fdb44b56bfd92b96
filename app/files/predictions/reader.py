"""Reads a table's predictions as plain rows, which know nothing of a campaign yet."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from crowdsift.app.errors import UserError
from crowdsift.app.files.answers.spellings import MISSING_MARKS
from crowdsift.app.files.predictions.columns import PredictionColumns
from crowdsift.app.files.problems import listed, quoted
from crowdsift.app.files.shares import named_as_percent, read_share
from crowdsift.app.files.tables.table import Table

LONGEST_RATING_SCALE = 10  # Confidences that end below this are ratings, and not percentages.


class PredictionRow(NamedTuple):
    """What a model says of one task, in the words of a file. A blank label is no prediction."""

    task: str
    model: str
    label: str
    question: str = ""
    confidence: float | None = None
    rationale: str = ""
    place: str = ""  # For messages, such as “Line 3”.
    problem: str | None = None  # Why it could not be read.


def read_rows(
    table: Table, columns: PredictionColumns, tasks: Sequence[str], model: str | None = None
) -> Iterator[PredictionRow]:
    """A row for each label in the table. `tasks` names the task of each of the table's rows.

    The model is the one given, else that which the table names, else the file's own name.
    """
    if model and len(several := [one.model for one in columns.labels if one.model]) > 1:
        raise UserError(
            f"{table.name} has a column for each of {listed(several)}, so it cannot all be "
            f"{quoted(model)}. Leave the model’s name out."
        )

    def cells(column: str | None, otherwise: str = "") -> list[str]:
        return table.values(column) if column else [otherwise] * len(table.rows)

    places = [table.place(row) for row in table.rows]
    for one in columns.labels:
        name = model or one.model
        models = cells(None if name else columns.model, name or PurePosixPath(table.name).stem)
        labels, reasons = cells(one.name), cells(one.rationale)
        questions, sureness = cells(columns.question, one.question), cells(one.confidence)
        shares = _confidences(table, one.confidence) if one.confidence else {}
        where = f", column {quoted(one.name)}" if columns.labels[1:] else ""
        for at, row in enumerate(table.rows):
            share, problem = shares.get(sureness[at]), row.problem
            if share is None and sureness[at] and sureness[at] not in MISSING_MARKS:
                problem = problem or (
                    f"The confidence {quoted(sureness[at])} is not a share such as 0.9 or 90%. "
                    f"To leave it out, rename the column {quoted(one.confidence or '')}."
                )
            reason = "" if reasons[at] in MISSING_MARKS else reasons[at]
            yield PredictionRow(
                *(tasks[at], models[at], labels[at], questions[at]),
                *(share, reason, places[at] + where, problem),
            )


def _confidences(table: Table, column: str) -> dict[str, float]:
    """The share that each cell stands for. Whether 90 is 90% is decided for the whole column."""
    read = {cell: share for cell in set(table.values(column)) if (share := read_share(cell))}
    bare = [share.number for share in read.values() if not share.has_sign]
    are_large = 2 * sum(number > LONGEST_RATING_SCALE for number in bare) > len(bare)
    in_percent = are_large or named_as_percent(table, column)
    shares = {
        cell: round(number / 100, 12) if has_sign or in_percent else number
        for cell, (number, has_sign) in read.items()
    }
    # Among percentages, a bare 0.9 could be 90% as well, so it is not read.
    return {
        cell: share
        for cell, share in shares.items()
        if share <= 1 and not (are_large and 0 < read[cell].number < 1 and "%" not in cell)
    }
