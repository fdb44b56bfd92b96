"""Clears away the rows and media that an unfinished import or a deletion left unseen."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from sqlalchemy import ColumnElement, and_, delete, exists
from sqlmodel import Session, col, select

from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, CampaignState, Membership, Record, Task, Worker
from crowdsift.app.models.base import Numbered
from crowdsift.app.models.imports import ImportStep
from crowdsift.app.services.common.jobs import Cancelled
from crowdsift.app.services.importing import steps
from crowdsift.app.storage.fields import MEDIA_IN_USE
from crowdsift.app.storage.plain_sql import plain_sql

ROWS_PER_STEP = 100


def clear_away(instance: Instance) -> None:
    with instance.import_lock():
        remove_unseen_rows(instance)
        with instance.db.read() as session:
            in_use = {name for (name,) in plain_sql(session, MEDIA_IN_USE)}
        instance.media.keep_only(in_use)
    instance.db.empty_log()


@contextmanager
def importing(instance: Instance) -> Iterator[None]:
    """An import's turn. It starts clean, and leaves nothing behind if refused or cancelled."""
    with instance.import_lock():
        remove_unseen_rows(instance)
        try:
            yield
        except (UserError, Cancelled):
            if not instance.closed.is_set():
                remove_unseen_rows(instance)
            raise


def remove_unseen_rows(instance: Instance) -> None:
    """Deletes the rows that an unfinished import or a deletion left.

    The caller holds the import lock, so no import is relying on these rows.
    """
    steps.carry_out_all(instance)
    with instance.db.read() as session:
        everything = session.exec(select(Campaign)).all()
    for campaign in everything:
        staged = col(ImportStep.campaign_id) == campaign.id
        unseen = and_(col(Task.campaign_id) == campaign.id, col(Task.position) >= campaign.size)
        instance.db.write_in_chunks(partial(_delete_some, ImportStep, staged))
        instance.db.write_in_chunks(partial(_delete_some, Task, unseen))
        if campaign.state == CampaignState.HIDDEN:
            with instance.db.write() as session:
                session.exec(delete(Campaign).where(col(Campaign.id) == campaign.id))
    forgotten = and_(
        ~exists().where(col(Membership.worker_id) == Worker.id),
        ~exists().where(col(Record.worker_id) == Worker.id),
    )
    instance.db.write_in_chunks(partial(_delete_some, Worker, forgotten))


def _delete_some(table: type[Numbered], which: ColumnElement[bool], session: Session) -> bool:
    """Deletes one chunk of rows. Returns whether any may be left."""
    some = select(table.id).where(which).limit(ROWS_PER_STEP)
    return session.exec(delete(table).where(col(table.id).in_(some))).rowcount == ROWS_PER_STEP
