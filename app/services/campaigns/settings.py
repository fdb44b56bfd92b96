"""Changing a campaign's name, collection rules, state and join link."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace

from sqlalchemy import update
from sqlmodel import Session, col

from crowdsift.algorithms.core.names import name_key
from crowdsift.algorithms.core.rules import OneOf
from crowdsift.app.errors import InvalidValues
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, CampaignState, Lease
from crowdsift.app.models.base import new_token
from crowdsift.app.services.common import campaigns, edits
from crowdsift.app.services.common.domains import rename_default_domain
from crowdsift.app.services.common.names import checked_text
from crowdsift.app.services.common.setting_rules import check_settings
from crowdsift.app.services.tasks import gold

STATES = OneOf("state", tuple(state for state in CampaignState if state != CampaignState.HIDDEN))


@dataclass(frozen=True)
class Collection:
    """How many answers to collect, and from whom."""

    fewest_answers: int
    most_answers: int
    stop_confidence: float | None
    budget: int | None
    policy: str
    method: str
    starters: int
    lease_minutes: float
    fixed_answers: int | None = None  # For opinions, numbers and texts. None leaves it as it is.


def describe(
    instance: Instance, campaign_id: int, name: str, instructions: str, seen: Mapping[str, str]
) -> None:
    """Sets the name and instructions. `seen` has digests of those that the form showed."""
    typed = {"name": name, "instructions": instructions}
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        stored = {"name": campaign.name, "instructions": campaign.instructions}
        new = edits.merged(typed, stored, seen, {"name": "Name", "instructions": "Instructions"})
        describe_in(session, campaign, new["name"], new["instructions"])


def describe_in(session: Session, campaign: Campaign, name: str, instructions: str) -> None:
    """Sets the name and instructions within the caller's transaction."""
    campaign.name = campaigns.available_name(session, name, campaign.id)
    campaign.instructions = checked_text(instructions, "the instructions", "instructions")
    if campaign.key != name_key(campaign.name):
        campaign.key = name_key(campaign.name)
        rename_default_domain(session, campaign)


def set_collection(instance: Instance, campaign_id: int, wanted: Collection) -> None:
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        starters_changed = campaign.starters != wanted.starters
        set_collection_in(session, campaign, wanted)
        if starters_changed:
            gold.assign_roles(session, campaign)


def set_collection_in(session: Session, campaign: Campaign, wanted: Collection) -> None:
    """Changes the settings within the caller's transaction. Call `assign_roles` afterwards."""
    if campaign.has_team:  # Its design says how many answers a task gets.
        kept = campaign.most_answers
        wanted = replace(wanted, most_answers=kept, stop_confidence=None, budget=None)
    values = asdict(wanted)
    if wanted.fixed_answers is None:
        del values["fixed_answers"]
    check_settings(values)
    smaller_budget = wanted.budget and wanted.budget < (campaign.budget or float("inf"))
    if smaller_budget or wanted.most_answers < campaign.most_answers:
        # An answer on an expired lease is taken only if there is still room for it.
        session.exec(
            update(Lease).where(col(Lease.campaign_id) == campaign.id).values(expired=True)
        )
        campaigns.invalidate(campaign)
    if (wanted.policy, wanted.method) != (campaign.policy, campaign.method):
        campaigns.invalidate(campaign)
    campaign.sqlmodel_update(values)


def set_state(instance: Instance, campaign_id: int, state: CampaignState) -> None:
    if problem := STATES.problem(state):
        raise InvalidValues({"state": problem})
    with instance.db.write() as session:
        campaigns.load(session, campaign_id).state = state


def replace_join_link(instance: Instance, campaign_id: int) -> None:
    with instance.db.write() as session:
        campaigns.load(session, campaign_id).join_token = new_token()
