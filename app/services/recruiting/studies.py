"""A campaign's study: its settings, its link, and the way back to the platform."""

import re
import secrets
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Ending, Platform, ScreeningMode, Study
from crowdsift.app.models.base import new_token
from crowdsift.app.services import campaigns
from crowdsift.app.services.names import checked_text

PROLIFIC_PARAMETER = "PROLIFIC_PID"
PROLIFIC_COMPLETION_URL = "https://app.prolific.com/submissions/complete?cc={code}"
NOT_WITH_ROUNDS = (
    "Paid participants cannot wait for rounds, so a campaign cannot have both. "
    "Rolling screening decides on each of them at once."
)
_WEB_ADDRESS = re.compile(r"https?://[^\s/?#]+\S*")
_CODE_LETTERS = "ACDEFHJKLMNPRTWXY3479"  # None looks like another.


@dataclass(frozen=True)
class Farewell:
    ending: Ending
    code: str
    url: str
    platform: Platform


def find(instance: Instance, campaign_id: int) -> Study | None:
    with instance.db.read() as session:
        return session.get(Study, campaign_id)


def draft(campaign_id: int) -> Study:
    """What the form offers first."""
    study = Study(campaign_id=campaign_id)
    for ending in Ending:
        setattr(study, f"{ending}_code", "".join(secrets.choice(_CODE_LETTERS) for _ in range(8)))
    return study


def save(instance: Instance, campaign_id: int, settings: dict[str, Any]) -> None:
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        study = session.get(Study, campaign_id) or Study(campaign_id=campaign_id)
        study.sqlmodel_update(settings)
        study.consent = checked_text(study.consent, "the consent text")
        if campaign.rehearsal:
            raise UserError("A rehearsal takes no real participants.")
        if study.accepting and campaign.screening == ScreeningMode.ROUNDS:
            raise UserError(NOT_WITH_ROUNDS)
        if study.completion_url and not _WEB_ADDRESS.fullmatch(study.completion_url):
            raise UserError("The completion address must be a full one, starting with https://.")
        if study.completed_code == study.no_consent_code:
            raise UserError(
                "Declining would earn the completion code. Give the two different codes."
            )
        session.add(study)


def replace_link(instance: Instance, campaign_id: int) -> None:
    with instance.db.write() as session:
        if study := session.get(Study, campaign_id):
            study.token = new_token()


def id_parameter(study: Study) -> str:
    return PROLIFIC_PARAMETER if study.platform == Platform.PROLIFIC else study.id_parameter


def query_to_paste(study: Study) -> str:
    """Ends in the placeholder that the platform replaces with a participant's id."""
    placeholder = "{{%PROLIFIC_PID%}}" if study.platform == Platform.PROLIFIC else "PARTICIPANT_ID"
    return f"?{id_parameter(study)}={placeholder}"


def farewell(study: Study, ending: Ending, participant_id: str) -> Farewell:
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
    return Farewell(ending, code, url, study.platform)
