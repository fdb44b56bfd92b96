"""Erasing a person on request."""

from sqlalchemy import delete, update
from sqlmodel import col, select

from crowdsift.algorithms.names import name_key
from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Membership, Worker
from crowdsift.app.services.members import load_member


def erase(instance: Instance, campaign_id: int, worker_id: int, typed_name: str) -> None:
    """Removes the worker and all that refers to them, from every campaign."""
    theirs = select(Membership.campaign_id).where(Membership.worker_id == worker_id)
    with instance.db.write() as session:
        load_member(session, campaign_id, worker_id)
        if name_key(typed_name) != name_key(session.get_one(Worker, worker_id).name):
            raise UserError("That is not this annotator’s name, so nothing was erased.")
        changed = update(Campaign).where(col(Campaign.id).in_(theirs))
        session.exec(changed.values(revision=Campaign.revision + 1))
        session.exec(delete(Worker).where(col(Worker.id) == worker_id))
    instance.db.empty_log()
