"""Tells first answers from recodes in the exports of a team."""

from collections.abc import Callable
from dataclasses import replace

from crowdsift.algorithms.results.label_table import free_names
from crowdsift.app.files.answers.own_export import own_columns
from crowdsift.app.files.problems import counted
from crowdsift.app.files.tables.table import Table

_ROUNDS_EXPORT = ["version", "round", "changed", "excluded"]


def first_answers(table: Table, say: Callable[[str], None]) -> Table:
    """An export of every round, as an export of the first answers. Any other table stays.

    An export of answers has lost the first answers of what was recoded, so it gets a warning.
    """
    questions, last = table.columns[:-4], table.columns[-4:]
    if last == free_names(_ROUNDS_EXPORT, questions):
        is_recode = _recodes(table, last[1])
        if any(is_recode):
            left_out = counted(sum(is_recode), "recode")
            say(f"{table.name}: took the first answers, and left out {left_out}.")
        return replace(
            table,
            columns=[*questions, *free_names(["phase", "revisions", "excluded"], questions)],
            rows=[
                replace(row, cells=[*row.cells[:-4], "work", "0", row.cells[-1]])
                for row, recode in zip(table.rows, is_recode, strict=True)
                if not recode
            ],
        )
    is_of_team = own_columns(table.columns) and last[-2:] == free_names(
        ["version", "round"], table.columns[:-2]
    )
    if is_of_team and (recoded := sum(_recodes(table, last[-1]))):
        say(
            f"Warning: {table.name} has {counted(recoded, 'recoded answer')}, so these figures "
            "are not of independent answers. For those of first answers, use the file from "
            "“crowdsift export NAME --rounds”."
        )
    return table


def _recodes(table: Table, column: str) -> list[bool]:
    return [cell not in ("", "1") for cell in table.values(column)]
