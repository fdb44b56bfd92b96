"""A campaign's tables for a program to read: a page at a time, and all from one moment."""

import math
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from sqlalchemy import ColumnElement, true
from sqlmodel import Session

from crowdsift.app.errors import InvalidValues, UserError
from crowdsift.app.files.tables.writers import Cell
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign
from crowdsift.app.services.campaigns.exporting import exports, known_exports
from crowdsift.app.services.campaigns.exporting.export_table import Export, marked
from crowdsift.app.services.campaigns.exporting.prediction_exports import prediction_table
from crowdsift.app.services.campaigns.exporting.task_exports import task_table
from crowdsift.app.services.results.reliability import Asked, reliability_table
from crowdsift.app.storage.amendments import Point, changed_after, point_of
from crowdsift.app.storage.snapshots import IDLE_MINUTES

TABLES: dict[str, Callable[[Instance, Campaign], Export]] = {
    "tasks": task_table,
    "gold": known_exports.gold_table,
    "decisions": known_exports.decision_table,
    "predictions": prediction_table,
    "labels": lambda instance, campaign: exports.table_of(instance, campaign, "labels"),
}


class Lapsed(UserError):
    """The rows to which a cursor leads are no longer held."""


@dataclass(frozen=True)
class Page:
    columns: list[str]
    rows: list[dict[str, Cell]]
    next: str | None = None
    since: str | None = None  # For answers: where the next pull starts.


@dataclass(frozen=True)
class Paging:
    cursor: str | None
    limit: int


def table_page(instance: Instance, campaign: Campaign, kind: str, paging: Paging) -> Page:
    """A page of one of `TABLES`."""
    return paged(
        instance, (campaign.id, kind), paging, lambda: (TABLES[kind](instance, campaign), None)
    )


def agreement_page(
    instance: Instance, campaign: Campaign, round: int, pairs: bool, paging: Paging
) -> Page:
    def table() -> tuple[Export, None]:
        columns, rows = reliability_table(instance, campaign, Asked(round), pairs)
        return marked(campaign, Export(list(columns), rows)), None

    return paged(instance, (campaign.id, "agreement"), paging, table)


def answer_page(
    instance: Instance, campaign: Campaign, since: str | None, pseudonyms: bool, paging: Paging
) -> Page:
    """A page of the answers, or of those that were given or changed after an earlier pull."""

    def table() -> tuple[Export, str]:
        reached: list[Point] = []

        def wanted(session: Session) -> ColumnElement[bool]:
            # In the view that the rows come from, so that each change falls in exactly one pull.
            reached.append(point_of(session))
            return true() if since is None else changed_after(_earlier(since, campaign, reached[0]))

        answers = exports.answer_table(instance, campaign, wanted)
        answers = exports.finished(instance, campaign, "answers", answers, pseudonyms)
        return answers, "-".join([f"a{campaign.id}", *map(str, reached[0])])

    return paged(instance, (campaign.id, "answers"), paging, table)


def paged(
    instance: Instance,
    subject: Hashable,
    paging: Paging,
    table: Callable[[], tuple[Export, str | None]],
) -> Page:
    """The first page works the table out, and the rest of it is held for the later ones.

    `table` also gives the pages' `since`. A cursor leads only to rows of the same `subject`.
    """
    if paging.cursor is not None:
        return _later_page(instance, subject, paging.cursor, paging.limit)
    begun = instance.snapshots.times_cleared
    whole, since = table()
    rows = iter(whole.rows)
    first = replace(page_of(whole.columns, islice(rows, paging.limit)), since=since)
    if not (more := list(islice(rows, 1))):
        return first
    key = instance.snapshots.keep(subject, (whole.columns, since), chain(more, rows), begun)
    return replace(first, next=f"p{key}-0")


def page_of(columns: list[str], rows: Iterable[Sequence[Cell]]) -> Page:
    return Page(columns, [dict(zip(columns, map(_plain, row), strict=True)) for row in rows])


def _later_page(instance: Instance, subject: Hashable, cursor: str, limit: int) -> Page:
    if not (parts := re.fullmatch("p([0-9a-f]{16})-([0-9]{1,9})", cursor)):
        raise InvalidValues({"cursor": "The cursor must be the “next” of the page before."})
    key, start = parts[1], int(parts[2])
    if (held := instance.snapshots.read(key, subject, start, limit)) is None:
        raise Lapsed(
            f"That cursor belongs to another list, or has lapsed, as it does after {IDLE_MINUTES} "
            "idle minutes, a restart or an erasure. Start the list again, without a cursor."
        )
    (columns, since), rows, has_more = held
    following = f"p{key}-{start + limit}" if has_more else None
    return replace(page_of(columns, rows), next=following, since=since)


def _earlier(since: str, campaign: Campaign, now: Point) -> Point:
    if not (parts := re.fullmatch(f"a{campaign.id}" + "-([0-9]{1,18})" * len(now), since)):
        problem = "“since” must be the “since” of an earlier pull of this campaign’s answers."
        raise InvalidValues({"since": problem})
    then = Point(*map(int, parts.groups()))
    if any(before > after for before, after in zip(then, now, strict=True)):
        raise Lapsed(
            "That “since” is newer than this lab’s data, as after a backup was restored. "
            "Pull all the answers again, without it."
        )
    return then


def _plain(cell: Cell) -> Cell:
    """None for what a spreadsheet shows as blank."""
    return None if cell == "" or (isinstance(cell, float) and not math.isfinite(cell)) else cell
