"""A participant opens the study link. Nothing is stored about them until they consent."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import and_, func, or_
from sqlmodel import Session, col, select

from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import (
    Campaign,
    CampaignState,
    Ending,
    Membership,
    Phase,
    Platform,
    Source,
    Study,
    Worker,
)
from crowdsift.app.models.workers import STOPPED
from crowdsift.app.services import identities, labels, members
from crowdsift.app.services.recruiting import studies
from crowdsift.app.services.recruiting.studies import Farewell

# A platform sends someone new for whoever times out, and there must be a place for them.
PLACE_HELD_SECONDS = 3600
# Such an id is safe in a bonus list, an address and a spreadsheet.
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._@+-]{0,99}")


@dataclass(frozen=True)
class Arrival:
    """With neither a token nor a farewell, they are yet to be asked for consent."""

    campaign: Campaign
    study: Study
    participant_id: str
    token: str | None = None
    farewell: Farewell | None = None


def arrive(
    instance: Instance, study_token: str, query: Mapping[str, str], consent: bool | None = None
) -> Arrival:
    with instance.db.read() as session:
        campaign, study = _study(session, study_token)
    participant_id = _participant_id(study, query)
    source = Source.PROLIFIC if study.platform == Platform.PROLIFIC else Source.PLATFORM
    # Two platforms may both count their people from 1, but seldom under one parameter.
    key = participant_id if source == Source.PROLIFIC else f"{study.id_parameter}={participant_id}"
    key = key.casefold()
    has_work = _has_work(instance, campaign, study)

    def sent_back(ending: Ending) -> Arrival:
        farewell = studies.farewell(study, ending, participant_id)
        return Arrival(campaign, study, participant_id, farewell=farewell)

    with instance.db.write() if consent else instance.db.read() as session:
        worker = identities.recruited_worker(session, source, key)
        known = members.membership_of(session, campaign.id, worker.id) if worker else None
        if known and known.phase != Phase.IMPORTED:
            return Arrival(campaign, study, participant_id, known.token)
        if campaign.state == CampaignState.PAUSED:
            raise UserError("This study is paused. Please open the link again later.")
        if not has_work or _is_full(session, study, instance.clock()):
            return sent_back(Ending.NO_WORK)
        if consent is None:
            return Arrival(campaign, study, participant_id)
        if not consent:
            return sent_back(Ending.NO_CONSENT)
        worker = worker or identities.add(session, source, key, participant_id)
        worker.source = source
        membership = members.enrol(instance, session, campaign, worker)
        membership.seen_at = membership.joined_at
        return Arrival(campaign, study, participant_id, membership.token)


def _study(session: Session, token: str) -> tuple[Campaign, Study]:
    query = select(Campaign, Study).join(Study).where(Study.token == token)
    found = session.exec(query.where(Campaign.state != CampaignState.HIDDEN)).first()
    if found is None:
        raise NotFound("This study link does not work any more. Please tell the researcher.")
    return found


def _participant_id(study: Study, query: Mapping[str, str]) -> str:
    parameter = studies.id_parameter(study).casefold()
    given = next((value for name, value in query.items() if name.casefold() == parameter), "")
    if not _ID.fullmatch(given := given.strip()) or given == "PARTICIPANT_ID":
        raise UserError(
            "This link lacks your participant id. Please open the study from the site where you "
            "found it."
        )
    return given


def _has_work(instance: Instance, campaign: Campaign, study: Study) -> bool:
    if not study.accepting or campaign.state == CampaignState.CLOSED:
        return False
    with labels.model_of(instance, campaign) as model:
        return not study.quota or model.engine.wants_answers


def _is_full(session: Session, study: Study, now: float) -> bool:
    if study.cap is None:
        return False
    under_way = and_(
        col(Membership.ending).is_(None),
        ~col(Membership.phase).in_(STOPPED),
        col(Membership.seen_at) > now - PLACE_HELD_SECONDS,
    )
    places = (
        select(func.count())
        .select_from(Membership)
        .join(Worker)
        .where(Membership.campaign_id == study.campaign_id, Worker.source != Source.IN_HOUSE)
        .where(or_(col(Membership.ending) == Ending.COMPLETED, under_way))
    )
    return session.exec(places).one() >= study.cap
