"""Deleting campaigns, and clearing away what a crash or a deletion left unseen."""

from sqlalchemy import delete, exists
from sqlmodel import col, select

from crowdsift.algorithms.names import name_key
from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, CampaignState, Membership, Record, Task, Worker
from crowdsift.app.services import campaigns

# Small enough that annotators in other campaigns never wait long for the write lock.
TASKS_PER_TRANSACTION = 500


def delete_campaign(instance: Instance, campaign_id: int, typed_name: str) -> None:
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        if name_key(typed_name) != campaign.key:
            raise UserError("That is not this campaign’s name, so nothing was deleted.")
        campaign.state, campaign.key, campaign.size = CampaignState.HIDDEN, None, 0
    instance.engines.pop(campaign_id, None)
    instance.runner.submit(lambda: clear_away(instance))


def clear_away(instance: Instance) -> None:
    with instance.import_lock():
        remove_unseen_rows(instance)
        with instance.db.read() as session:
            in_use = set(session.exec(select(Task.media).distinct()))
        instance.media.keep_only(in_use)


def remove_unseen_rows(instance: Instance) -> None:
    """The caller holds the import lock, so no import is relying on these rows."""
    with instance.db.read() as session:
        everything = session.exec(select(Campaign)).all()
    for campaign in everything:
        unseen = select(Task.id).where(
            Task.campaign_id == campaign.id, Task.position >= campaign.size
        )
        chunk = delete(Task).where(col(Task.id).in_(unseen.limit(TASKS_PER_TRANSACTION)))
        deleted = TASKS_PER_TRANSACTION
        while deleted == TASKS_PER_TRANSACTION:
            with instance.db.write() as session:
                deleted = session.exec(chunk).rowcount
        if campaign.state == CampaignState.HIDDEN:
            _remove_campaign(instance, campaign.id)


def _remove_campaign(instance: Instance, campaign_id: int) -> None:
    with instance.db.write() as session:
        session.exec(delete(Campaign).where(col(Campaign.id) == campaign_id))
        session.exec(
            delete(Worker).where(
                ~exists().where(col(Membership.worker_id) == Worker.id),
                ~exists().where(col(Record.worker_id) == Worker.id),
            )
        )
