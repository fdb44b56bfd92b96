"""Finding campaigns and free names for them, and invalidating their engines."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from sqlalchemy import ColumnElement, func
from sqlmodel import Session, col, select

from crowdsift.algorithms.core.names import name_key
from crowdsift.app.errors import NO_SUCH_CAMPAIGN, InvalidValues, NotFound
from crowdsift.app.instance import Instance
from crowdsift.app.models import Answer, Campaign, CampaignState, Membership
from crowdsift.app.services.common.names import checked_name


@dataclass(frozen=True)
class Summary:
    campaign: Campaign
    answers: int
    workers: int


def load(session: Session, campaign_id: int) -> Campaign:
    campaign = session.get(Campaign, campaign_id)
    if campaign is None or campaign.state == CampaignState.HIDDEN:
        raise NotFound(NO_SUCH_CAMPAIGN)
    return campaign


def invalidate(campaign: Campaign) -> None:
    """Marks the campaign's engine as out of date, so that it is rebuilt once this write commits.

    Call it with any change to what the engine holds, other than an answer, a lease or a skip.
    """
    campaign.revision += 1


def get(instance: Instance, campaign_id: int) -> Campaign:
    with instance.db.read() as session:
        return load(session, campaign_id)


def named(instance: Instance, name: str) -> Campaign:
    with instance.db.read() as session:
        campaign = _named(session, name)
    if campaign is None:
        raise NotFound(f"There is no campaign “{name}”. “crowdsift campaign list” shows them all.")
    return campaign


def summaries(instance: Instance, *which: ColumnElement[bool]) -> list[Summary]:
    """The campaigns, newest first, with their counts."""
    answers = select(func.count()).where(Answer.campaign_id == Campaign.id).scalar_subquery()
    workers = select(func.count()).where(Membership.campaign_id == Campaign.id).scalar_subquery()
    query = select(Campaign, answers, workers).where(Campaign.state != CampaignState.HIDDEN, *which)
    with instance.db.read() as session:
        return [Summary(*row) for row in session.exec(query.order_by(col(Campaign.id).desc()))]


def summary(instance: Instance, campaign_id: int) -> Summary:
    if not (found := summaries(instance, col(Campaign.id) == campaign_id)):
        raise NotFound(NO_SUCH_CAMPAIGN)
    return found[0]


def find(instance: Instance, name: str | None, older_than: int) -> list[Summary]:
    """The campaigns with that name and older than that id, as far as either is given."""
    which = [] if name is None else [col(Campaign.key) == name_key(name)]
    if older_than:
        which.append(col(Campaign.id) < older_than)
    return summaries(instance, *which)


def count_answers(session: Session, campaign: Campaign) -> int:
    return session.exec(select(func.count()).where(Answer.campaign_id == campaign.id)).one()


def available_name(session: Session, typed: str, campaign_id: int | None = None) -> str:
    name = checked_name(typed, "the campaign’s name")
    other = _named(session, name)
    if other is not None and other.id != campaign_id:
        raise InvalidValues({"name": f"There is already a campaign called “{other.name}”."})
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


def _named(session: Session, name: str) -> Campaign | None:
    return session.exec(select(Campaign).where(Campaign.key == name_key(name))).first()
