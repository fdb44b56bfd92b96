"""Finding campaigns, and changing their settings and state."""

from dataclasses import asdict, dataclass
from pathlib import PurePosixPath

from sqlalchemy import func, update
from sqlmodel import Session, col, select

from crowdsift.algorithms.names import name_key
from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Answer, Campaign, CampaignState, Lease, Membership
from crowdsift.app.models.base import new_token
from crowdsift.app.services.domains import domain_named
from crowdsift.app.services.names import checked_name, checked_text


@dataclass(frozen=True)
class Summary:
    campaign: Campaign
    answers: int
    workers: int


@dataclass(frozen=True)
class Collection:
    """How many answers to collect, and from whom."""

    fewest_answers: int
    most_answers: int
    stop_confidence: float | None
    budget: int | None
    policy: str
    method: str
    lease_minutes: float


def load(session: Session, campaign_id: int) -> Campaign:
    campaign = session.get(Campaign, campaign_id)
    if campaign is None or campaign.state == CampaignState.HIDDEN:
        raise NotFound("There is no such campaign. It may have been deleted.")
    return campaign


def get(instance: Instance, campaign_id: int) -> Campaign:
    with instance.db.read() as session:
        return load(session, campaign_id)


def named(instance: Instance, name: str) -> Campaign:
    with instance.db.read() as session:
        campaign = _named(session, name)
    if campaign is None:
        raise NotFound(f"There is no campaign “{name}”. “crowdsift campaign list” shows them all.")
    return campaign


def summaries(instance: Instance) -> list[Summary]:
    answers = select(func.count()).where(Answer.campaign_id == Campaign.id).scalar_subquery()
    workers = select(func.count()).where(Membership.campaign_id == Campaign.id).scalar_subquery()
    query = select(Campaign, answers, workers).where(Campaign.state != CampaignState.HIDDEN)
    with instance.db.read() as session:
        return [Summary(*row) for row in session.exec(query.order_by(col(Campaign.id).desc()))]


def count_answers(session: Session, campaign: Campaign) -> int:
    return session.exec(select(func.count()).where(Answer.campaign_id == campaign.id)).one()


def available_name(session: Session, typed: str, campaign_id: int | None = None) -> str:
    name = checked_name(typed, "the campaign’s name")
    other = _named(session, name)
    if other is not None and other.id != campaign_id:
        raise UserError(f"There is already a campaign called “{other.name}”.")
    return name


def name_after_file(instance: Instance, file_name: str) -> str:
    stem = PurePosixPath(file_name).stem.replace("_", " ").strip()
    return unused_name(instance, stem or "Campaign")


def unused_name(instance: Instance, wanted: str) -> str:
    with instance.db.read() as session:
        name, number = wanted, 1
        while _named(session, name):
            number += 1
            name = f"{wanted} {number}"
        return name


def describe(instance: Instance, campaign_id: int, name: str, instructions: str) -> None:
    with instance.db.write() as session:
        campaign = load(session, campaign_id)
        campaign.name = available_name(session, name, campaign_id)
        campaign.instructions = checked_text(instructions, "the instructions")
        if campaign.key != name_key(campaign.name):
            campaign.key = name_key(campaign.name)
            campaign.domain_id = domain_named(session, campaign.name).id
            campaign.revision += 1


def set_collection(instance: Instance, campaign_id: int, wanted: Collection) -> None:
    if wanted.stop_confidence is not None and wanted.fewest_answers > wanted.most_answers:
        raise UserError("The fewest answers a task cannot be more than the most.")
    with instance.db.write() as session:
        campaign = load(session, campaign_id)
        smaller_budget = wanted.budget and wanted.budget < (campaign.budget or float("inf"))
        if smaller_budget or wanted.most_answers < campaign.most_answers:
            # An answer on an expired lease is taken only if there is still room for it.
            session.exec(
                update(Lease).where(col(Lease.campaign_id) == campaign_id).values(expired=True)
            )
            campaign.revision += 1
        if (wanted.policy, wanted.method) != (campaign.policy, campaign.method):
            campaign.revision += 1
        campaign.sqlmodel_update(asdict(wanted))


def set_state(instance: Instance, campaign_id: int, state: CampaignState) -> None:
    with instance.db.write() as session:
        load(session, campaign_id).state = state


def replace_join_link(instance: Instance, campaign_id: int) -> None:
    with instance.db.write() as session:
        load(session, campaign_id).join_token = new_token()


def _named(session: Session, name: str) -> Campaign | None:
    return session.exec(select(Campaign).where(Campaign.key == name_key(name))).first()
