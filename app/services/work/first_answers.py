"""Keeps a team's first answers as they were given, since its reliability rests on them."""

from dataclasses import replace

from sqlalchemy import ColumnElement, and_, exists, func, or_
from sqlalchemy.orm import Mapped
from sqlmodel import Session, col, select

from crowdsift.app.models import (
    Answer,
    Campaign,
    Gold,
    GoldRole,
    Known,
    KnownSource,
    Recode,
    Revision,
)
from crowdsift.app.services.tasks.cards import Card
from crowdsift.app.services.tasks.recodes import narrowed, with_follow_ups
from crowdsift.app.storage.responses import read_answers


def can_change(campaign: Campaign) -> ColumnElement[bool]:
    """Selects the answers that Back may change: not sent back, decided or revised since."""
    sent_back = exists().where(
        col(Recode.task_id) == Answer.task_id, col(Recode.worker_id) == Answer.worker_id
    )
    is_current = col(Answer.version) == campaign.codebook_version
    return and_(is_current, ~sent_back, ~decided_since(0))


def decided_since(moment: float | Mapped[float | None]) -> ColumnElement[bool]:
    """Selects the answers whose task was adjudicated after that moment."""
    return or_(
        exists()
        .where(col(Known.task_id) == Answer.task_id, col(Known.ruled_at) > moment)
        .where(col(Known.source) == KnownSource.ADJUDICATION)
        .correlate_except(Known),
        exists()
        .where(col(Gold.task_id) == Answer.task_id, col(Gold.ruled_at) > moment)
        .where(col(Gold.role) == GoldRole.ADJUDICATED)
        .correlate_except(Gold),
    )


def only_new(session: Session, card: Card, worker_id: int, *, going_back: bool = False) -> Card:
    """The card without the questions that the coder answered under an earlier version."""
    if (codebook := card.codebook) is None:
        return card
    theirs = (Answer.task_id == card.task_id, Answer.worker_id == worker_id)
    if session.exec(select(Answer.id).where(*theirs)).first() is None:
        return card
    [own] = read_answers(session, codebook, *theirs)
    since = own.version
    if going_back:
        older = select(func.max(Revision.earlier_version)).filter_by(answer_id=own.id)
        since = session.exec(older.where(col(Revision.earlier_version) < since)).one() or 0
    opened = with_follow_ups(codebook, [q.id for q in codebook.active if q.added_in > since])
    return replace(card, codebook=narrowed(codebook, opened, own.responses))
