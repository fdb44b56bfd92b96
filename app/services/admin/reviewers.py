"""Reviewers: people who log in to decide one campaign's conflicts, and can do nothing else."""

from sqlmodel import col, select

from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Owner
from crowdsift.app.services.admin import owners
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.common.names import checked_name


def of_campaign(instance: Instance, campaign_id: int) -> list[Owner]:
    theirs = select(Owner).where(Owner.reviews_campaign_id == campaign_id)
    with instance.db.read() as session:
        return list(session.exec(theirs.order_by(col(Owner.id))))


def add(instance: Instance, campaign_id: int, typed_name: str) -> None:
    name = checked_name(typed_name, "the reviewer’s name")
    with instance.db.write() as session:
        if not campaigns.load(session, campaign_id).has_team:
            raise UserError("Only a campaign with a team has conflicts to review.")
        owners.invite(session, name).reviews_campaign_id = campaign_id


def remove(instance: Instance, campaign_id: int, reviewer_id: int) -> None:
    """Ends a reviewer's logins and access. Their decisions stay, under their name."""
    with instance.db.write() as session:
        reviewer = session.get(Owner, reviewer_id)
        if reviewer and reviewer.reviews_campaign_id == campaign_id:
            session.delete(reviewer)


def reset_password(instance: Instance, campaign_id: int, reviewer_id: int) -> None:
    if all(reviewer.id != reviewer_id for reviewer in of_campaign(instance, campaign_id)):
        raise NotFound("This campaign has no such reviewer.")
    owners.reset_password(instance, reviewer_id)
