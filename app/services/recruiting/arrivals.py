"""A participant opens the study link. Nothing is stored about them until they consent."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from sqlalchemy import func
from sqlmodel import Session, col, select

from crowdsift.algorithms.core.phrases import phrase
from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import (
    Campaign,
    CampaignState,
    Ending,
    Membership,
    Phase,
    Platform,
    ScreeningMode,
    Source,
    Study,
    Submission,
    Worker,
)
from crowdsift.app.models.workers import STOPPED
from crowdsift.app.services.common import two_studies
from crowdsift.app.services.recruiting import studies
from crowdsift.app.services.recruiting.studies import CompletionPage
from crowdsift.app.services.tasks import labels, learning_tasks
from crowdsift.app.services.workers import identities, members, submissions
from crowdsift.app.services.workers.submissions import PlatformIds

# A platform sends someone new for whoever times out, and there must be a place for them.
PLACE_HELD_SECONDS = 3600
# Such an id is safe in a bonus list, an address and a spreadsheet.
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._@+-]{0,99}")


@dataclass(frozen=True)
class Arrival:
    """Where opening the study link leads a participant.

    With neither a token nor a completion, they are yet to be asked for consent.
    """

    campaign: Campaign
    study: Study
    participant_id: str
    token: str | None = None
    completion: CompletionPage | None = None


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

    ids = PlatformIds(*(_given(query, name).casefold() for name in ("STUDY_ID", "SESSION_ID")))

    def sent_back(ending: Ending, terms: Study = study, stopped: bool = False) -> Arrival:
        completion = replace(studies.completion(terms, ending, participant_id), stopped=stopped)
        return Arrival(campaign, study, participant_id, completion=completion)

    with instance.db.write() if consent or ids.submission else instance.db.read() as session:
        worker = identities.recruited_worker(session, source, key)
        known = members.membership_of(session, campaign.id, worker.id) if worker else None
        if known and known.phase == Phase.IMPORTED:
            known = None
        if known and (resumed := _resumed(session, campaign, known, ids)):
            if resumed.replaced and submissions.current(session, known).code_shown:
                return sent_back(Ending.NO_WORK)
            if resumed.ending and resumed is not submissions.current(session, known):
                resumed.code_shown = True
                terms = two_studies.terms_of(session, campaign, study, resumed)
                return sent_back(resumed.ending, terms, resumed.stopped)
            return Arrival(campaign, study, participant_id, known.token)
        if known and (known.phase in STOPPED or known.excluded):
            return sent_back(Ending.NO_WORK)
        if campaign.state == CampaignState.PAUSED:
            raise UserError(phrase("This study is paused. Please open the link again later."))
        now = instance.clock()
        if not has_work or not _has_place(session, campaign, study, known, ids, now):
            return sent_back(Ending.NO_WORK)
        if not known and _lacks_learning_tasks(session, campaign):
            raise UserError(phrase("This study is not ready yet. Please tell the researcher."))
        if consent is None:
            return Arrival(campaign, study, participant_id)
        if not consent:
            return sent_back(Ending.NO_CONSENT)
        worker = worker or identities.add(session, source, key, participant_id)
        worker.source = source
        membership = members.enrol(instance, session, campaign, worker)
        if known:
            submissions.begin(session, membership, True, now)
        submissions.go_on_under(session, submissions.current(session, membership), ids)
        membership.seen_at = now
        return Arrival(campaign, study, participant_id, membership.token)


def _resumed(
    session: Session, campaign: Campaign, membership: Membership, ids: PlatformIds
) -> Submission | None:
    """The submission that a known participant comes back to. None if they begin another.

    One piece of work earns one code, so new ids take it over only until that code is shown.
    """
    current = submissions.current(session, membership)
    if not ids.submission:
        return current
    for submission in submissions.of_worker(session, membership):
        if submission.submission_id == ids.submission:
            return submission
    in_other = two_studies.is_other_study(session, campaign, membership, current, ids.study)
    if current.code_shown or in_other:
        return None
    submissions.go_on_under(session, current, ids)
    return current


def _study(session: Session, token: str) -> tuple[Campaign, Study]:
    query = select(Campaign, Study).join(Study).where(Study.token == token)
    found = session.exec(query.where(Campaign.state != CampaignState.HIDDEN)).first()
    if found is None:
        raise NotFound(
            phrase("This study link does not work any more. Please tell the researcher.")
        )
    return found


def _given(query: Mapping[str, str], parameter: str) -> str:
    """The id under that name in a link. Blank for anything else, such as a placeholder."""
    values = (value for name, value in query.items() if name.casefold() == parameter.casefold())
    given = next(values, "").strip()
    return given if _ID.fullmatch(given) else ""


def _participant_id(study: Study, query: Mapping[str, str]) -> str:
    given = _given(query, studies.id_parameter(study))
    if given in ("", "PARTICIPANT_ID"):
        raise UserError(
            phrase(
                "This link lacks your participant id. Please open the study from the site where "
                "you found it."
            )
        )
    return given


def _has_work(instance: Instance, campaign: Campaign, study: Study) -> bool:
    if campaign.state == CampaignState.CLOSED or campaign.has_team:
        return False
    with labels.state_of(instance, campaign) as state:
        return not study.quota or state.engine.wants_answers


def _lacks_learning_tasks(session: Session, campaign: Campaign) -> bool:
    trains = campaign.screening != ScreeningMode.NONE
    return trains and not learning_tasks.learning_tasks(session, campaign.id)


def _has_place(
    session: Session,
    campaign: Campaign,
    study: Study,
    known: Membership | None,
    ids: PlatformIds,
    now: float,
) -> bool:
    if two_studies.is_on(session, campaign):
        if known:  # The cut alone chooses who comes to the second study.
            return two_studies.is_invited(session, campaign, known, ids.study)
        if two_studies.has_rounds(session, campaign):
            return False
    return study.accepting and not _is_full(session, study, now)


def _is_full(session: Session, study: Study, now: float) -> bool:
    if study.cap is None:
        return False
    completed = select(func.count()).where(
        Submission.campaign_id == study.campaign_id, Submission.ending == Ending.COMPLETED
    )
    under_way = (
        select(func.count())
        .select_from(Membership)
        .join(Worker)
        .where(Membership.campaign_id == study.campaign_id, Worker.source != Source.IN_HOUSE)
        .where(col(Membership.ending).is_(None), ~col(Membership.phase).in_(STOPPED))
        .where(col(Membership.seen_at) > now - PLACE_HELD_SECONDS)
    )
    return session.exec(completed).one() + session.exec(under_way).one() >= study.cap
