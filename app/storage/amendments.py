"""Tells which answers were given or changed after a point in the database's history."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, insert, union
from sqlmodel import Session, col, select

from crowdsift.app.models import Amendment, Answer, Revision
from crowdsift.app.storage.plain_sql import plain_sql


class Point(NamedTuple):
    """The last id given out in each table.

    There is one writer at a time and no id is used twice, so whatever comes later has a higher one.
    """

    answer: int
    revision: int
    amendment: int


def point_of(session: Session) -> Point:
    """How far the session's view goes."""
    last = dict(plain_sql(session, "SELECT name, seq FROM sqlite_sequence"))
    return Point(*(last.get(table, 0) for table in Point._fields))


def changed_after(point: Point) -> ColumnElement[bool]:
    return col(Answer.id).in_(
        union(
            select(Answer.id).where(Answer.id > point.answer),
            select(Revision.answer_id).where(Revision.id > point.revision),
            select(Amendment.answer_id).where(Amendment.id > point.amendment),
        )
    )


def amend(session: Session, *where: ColumnElement[bool] | bool) -> None:
    """Notes that these answers' rows in the export have changed, where no revision says so."""
    replacing = insert(Amendment).prefix_with("OR REPLACE")
    session.exec(replacing.from_select(["answer_id"], select(Answer.id).where(*where)))
