"""Erasing a person on request."""

from collections.abc import Collection

from sqlalchemy import delete
from sqlmodel import Session, col, select

from crowdsift.algorithms.core.names import name_key
from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Membership, Worker
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.workers import submissions
from crowdsift.app.services.workers.members import load_member


def erase(instance: Instance, campaign_id: int, worker_id: int, typed_name: str) -> str:
    """Erases one worker, whose name the owner has typed. Says how it went."""
    with instance.db.write() as session:
        load_member(session, campaign_id, worker_id)
        if name_key(typed_name) != name_key(session.get_one(Worker, worker_id).name):
            raise UserError("That is not this annotator’s name, so nothing was erased.")
        delete_workers(session, [worker_id])
    return clear_traces(instance)


def delete_workers(session: Session, worker_ids: Collection[int]) -> None:
    """Removes them and all that refers to them, from every campaign. Then call `clear_traces`."""
    theirs = select(Membership.campaign_id).where(col(Membership.worker_id).in_(worker_ids))
    for campaign in session.exec(select(Campaign).where(col(Campaign.id).in_(theirs))):
        campaigns.invalidate(campaign)
    for worker_id in worker_ids:
        submissions.forget(session, worker_id)
    session.exec(delete(Worker).where(col(Worker.id).in_(worker_ids)))


def clear_traces(instance: Instance) -> str:
    """Empties the database's log, which still holds deleted rows. Says how it went."""
    instance.snapshots.clear()
    if instance.db.empty_log():
        return "They are erased, and the labels no longer rest on their answers."
    return (
        "The labels no longer rest on their answers, and no page shows them. A backup or download "
        "that began earlier is still running and may hold them; their last traces leave the "
        "database as soon as it ends."
    )
