"""A campaign's study: its settings, its link, and the way back to the platform."""

import secrets
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from sqlmodel import Session, col, or_, select

from crowdsift.algorithms.core.rules import problems_in
from crowdsift.app.errors import InvalidValues, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import (
    Campaign,
    Ending,
    Platform,
    PlatformStatus,
    ScreeningMode,
    Study,
    Submission,
)
from crowdsift.app.models.base import new_token
from crowdsift.app.services.common import campaigns, two_studies
from crowdsift.app.services.common.names import checked_text
from crowdsift.app.services.recruiting.study_rules import CODE_NAMES, STUDY_RULES, problems_with
from crowdsift.app.services.tasks import gold

PROLIFIC_PARAMETER = "PROLIFIC_PID"
PROLIFIC_COMPLETION_URL = "https://app.prolific.com/submissions/complete?cc={code}"
_PROLIFIC_QUERY = (
    "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
)
_CODE_LETTERS = "ACDEFHJKLMNPRTWXY3479"  # None looks like another.


@dataclass(frozen=True)
class CompletionPage:
    ending: Ending
    code: str
    url: str
    platform: Platform
    stopped: bool = False  # After paid work had begun.


def find(instance: Instance, campaign_id: int) -> Study | None:
    with instance.db.read() as session:
        return session.get(Study, campaign_id)


def draft(campaign_id: int) -> Study:
    """What the form offers first."""
    return Study(campaign_id=campaign_id).sqlmodel_update({name: new_code() for name in CODE_NAMES})


def new_code() -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(8))


def save(instance: Instance, campaign_id: int, settings: dict[str, Any]) -> None:
    """Makes the campaign's study, or changes those of its settings that are given."""
    if problems := problems_in(settings, STUDY_RULES):
        raise InvalidValues(problems)
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        if campaign.rehearsal:
            raise UserError(f"A {campaign.simulation} takes no real participants.")
        was_in_two = two_studies.is_on(session, campaign)
        study = session.get(Study, campaign_id) or draft(campaign_id)
        study.sqlmodel_update(settings)
        study.consent = checked_text(study.consent, "the consent text", "consent")
        in_two = campaign.screening == ScreeningMode.ROUNDS
        goes_on = was_in_two and study.platform == Platform.PROLIFIC
        if in_two and not goes_on and (obstacle := two_studies.obstacle(session, campaign, study)):
            if study.accepting or was_in_two:
                raise UserError(obstacle)
            in_two = False
        if not in_two:
            study.screening_code = ""
        if problems := problems_with(study, in_two):
            raise InvalidValues(problems)
        session.add(study)
        if study.platform == Platform.PROLIFIC:
            _fill_in_rewards(session, campaign, study)
        if two_studies.is_on(session, campaign) != was_in_two:
            gold.assign_roles(session, campaign)


def _fill_in_rewards(session: Session, campaign: Campaign, study: Study) -> None:
    """Gives the present rewards to the submissions that lack one.

    Prolific pays for each of these codes, so a stored 0 is a reward not yet entered here.
    """
    ours = select(Submission).where(Submission.campaign_id == campaign.id)
    lacking = or_(col(Submission.reward) == 0, col(Submission.platform_reward) == 0)
    for submission in session.exec(ours.where(Submission.recruited, lacking)).all():
        terms = two_studies.terms_of(session, campaign, study, submission)
        if submission.ending and not submission.reward:
            submission.reward = terms.reward_for(submission.ending)
            submission.promised += submission.reward
        if submission.platform_reward == 0:
            approved = submission.platform_status == PlatformStatus.APPROVED
            submission.platform_reward = terms.reward if approved else terms.screen_out_reward


def replace_link(instance: Instance, campaign_id: int) -> None:
    with instance.db.write() as session:
        if study := session.get(Study, campaign_id):
            study.token = new_token()


def id_parameter(study: Study) -> str:
    return PROLIFIC_PARAMETER if study.platform == Platform.PROLIFIC else study.id_parameter


def query_to_paste(study: Study) -> str:
    """The query of the study link. Has the placeholders that the platform replaces with its ids."""
    if study.platform == Platform.PROLIFIC:
        return _PROLIFIC_QUERY
    return f"?{study.id_parameter}=PARTICIPANT_ID"


def completion(study: Study, ending: Ending, participant_id: str) -> CompletionPage:
    code = study.code_for(ending)
    url = study.completion_url
    if study.platform == Platform.PROLIFIC:
        url = url or PROLIFIC_COMPLETION_URL
    # An address without a place for the code grants the credit by itself.
    if not code or ("{code}" not in url and ending != Ending.COMPLETED):
        url = ""
    url = url.replace("{code}", quote(code, safe="")).replace(
        "{id}", quote(participant_id, safe="")
    )
    return CompletionPage(ending, code, url, study.platform)
