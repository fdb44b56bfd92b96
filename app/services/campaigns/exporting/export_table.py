"""What the exports share: a table, and how its cells and columns are written."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, func, true
from sqlmodel import Session, col, select

from crowdsift.app.files.tables.writers import Cell
from crowdsift.app.models import Answer, AnswerPhase, Campaign, Membership, Revision, Task

# A platform knows who worked when, and under which ids, so these can undo a pseudonym.
IDENTIFYING = frozenset({"time", "joined", "finished", "study_id", "submission_id"})
ANSWER_DETAILS = ["phase", "seconds", "time", "revisions", "excluded"]

# Picks answers. It is called within the read that they come from.
Wanted = Callable[[Session], ColumnElement[bool]]


@dataclass(frozen=True)
class Export:
    columns: list[str]
    rows: Iterable[list[Cell]]  # Perhaps readable only once.
    identifying: frozenset[str] = IDENTIFYING  # The columns left out under pseudonyms.


def marked(campaign: Campaign, table: Export) -> Export:
    """Gives a rehearsal's or a demo's table a last column, `simulated`.

    Wherever the file ends up, it says what it is, and the reader of answers refuses it.
    """
    if not campaign.rehearsal:
        return table
    columns = without_clashes(["simulated"], table.columns)
    return Export([*columns[1:], columns[0]], ([*row, "yes"] for row in table.rows))


def every_answer(_session: Session) -> ColumnElement[bool]:
    return true()


def answers_query(campaign_id: int, *between: Any) -> "Select[*tuple[Any, ...]]":
    """Every answer in order: its task and worker, the columns given, and `detail_cells`' own."""
    revisions = select(func.count()).where(Revision.answer_id == Answer.id).scalar_subquery()
    details = (col(Answer.phase), col(Answer.seconds), col(Answer.given_at), revisions)
    return (
        select(Answer)
        .with_only_columns(col(Task.name), col(Answer.worker_id), *between, *details)
        .add_columns(col(Membership.excluded))
        .join(Task, col(Task.id) == Answer.task_id)
        .join(Membership, col(Membership.worker_id) == Answer.worker_id)
        .where(col(Answer.campaign_id) == campaign_id, col(Membership.campaign_id) == campaign_id)
        .order_by(col(Answer.id))
    )


def detail_cells(
    phase: AnswerPhase, seconds: float | None, at: float, revisions: int, excluded: bool
) -> list[Cell]:
    """The cells under `ANSWER_DETAILS`."""
    return [str(phase), rounded(seconds, 2), timestamp(at), revisions, yes_or_no(excluded)]


def without_clashes(ours: list[str], theirs: list[str]) -> list[str]:
    """Renames the lab's columns that share a name with the export's.

    A lab's own column called `label` or `status` must not pass for ours.
    """
    columns, taken = list(ours), {column.casefold() for column in ours}
    for column in theirs:
        while column.casefold() in taken:
            column = f"input {column}"
        columns.append(column)
        taken.add(column.casefold())
    return columns


def choices_cell(choices: list[str]) -> str:
    joined = "|".join(choices)
    if joined.startswith(("[", "{")) or any(mark in "".join(choices) for mark in "|\r\n"):
        return json.dumps(choices, ensure_ascii=False)
    return joined


def yes_or_no(flag: bool) -> str:
    return "yes" if flag else "no"


def rounded(number: float | None, digits: int) -> float | None:
    return None if number is None else round(number, digits)


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
