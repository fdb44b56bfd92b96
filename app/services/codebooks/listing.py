"""What the pages about a campaign's questions show."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import func
from sqlmodel import col, select

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, CodebookVersion, Membership, Profile
from crowdsift.app.services.codebooks import changes, conversion, reopening, usage, versions


@dataclass(frozen=True)
class Listing:
    codebook: Codebook
    responses: Counter[int]  # By question id.
    obstacle: str | None = None  # Why the campaign cannot get a codebook.
    left_out: reopening.Cost | None = None
    members: int = 0
    members_asked: int = 0  # Those with responses to the questionnaire.
    versions: Sequence[CodebookVersion] = ()
    behind: int = 0  # A team's answers from before the latest revision.


def questions_of(instance: Instance, campaign: Campaign, questionnaire: bool) -> Codebook:
    with instance.db.read() as session:
        return changes.stored(session, campaign, questionnaire)


def listing(instance: Instance, campaign: Campaign, questionnaire: bool) -> Listing:
    with instance.db.read() as session:
        codebook = changes.stored(session, campaign, questionnaire)
        responses = usage.response_counts(session, campaign, questionnaire)
        if not questionnaire:
            left_out = reopening.cost_of_left_out(session, campaign, codebook)
            return Listing(
                *(codebook, responses, conversion.obstacle(session, campaign), left_out),
                versions=versions.versions_of(session, campaign),
                behind=versions.answers_behind(session, campaign) if campaign.has_team else 0,
            )
        both = select(func.count(), func.count(col(Profile.given_at))).select_from(Membership)
        both = both.outerjoin(Profile).where(Membership.campaign_id == campaign.id)
        members, asked = session.exec(both).one()
        return Listing(codebook, responses, members=members, members_asked=asked)
