"""What is stored for each question, and so must not be lost."""

from collections import Counter
from collections.abc import Iterable

from sqlmodel import Session, select

from crowdsift.app.models import Campaign, Gold, Membership, Profile
from crowdsift.app.services.common.campaigns import count_answers
from crowdsift.app.storage.coding import ONLY_QUESTION
from crowdsift.app.storage.plain_sql import plain_sql

_RESPONSES = "FROM answer CROSS JOIN response ON answer_id = answer.id WHERE campaign_id = ?1"
_IS_USED = (
    "SELECT EXISTS (SELECT 1 FROM known WHERE question_id = ?2)"
    f" OR EXISTS (SELECT 1 {_RESPONSES} AND question_id = ?2)"
    " OR EXISTS (SELECT 1 FROM revision WHERE json_type(earlier_responses, ?3) IS NOT NULL)"
    " OR EXISTS (SELECT 1 FROM predictor CROSS JOIN prediction ON predictor_id = predictor.id"
    " WHERE campaign_id = ?1 AND question_id = ?2)"
)


def response_counts(session: Session, campaign: Campaign, questionnaire: bool) -> Counter[int]:
    """How many responses each question has, by its id."""
    if questionnaire:
        given = select(Profile.responses).join(Membership)
        profiles = session.exec(given.where(Membership.campaign_id == campaign.id))
        return Counter(int(question) for responses in profiles for question in responses)
    if not campaign.has_codebook:
        return Counter({ONLY_QUESTION: count_answers(session, campaign)})
    counts = f"SELECT question_id, count(*) {_RESPONSES} GROUP BY question_id"
    return Counter(dict(plain_sql(session, counts, campaign.id)))


def in_use(
    session: Session, campaign: Campaign, questionnaire: bool, among: Iterable[int]
) -> set[int]:
    """Those of the questions with a response, an earlier one, a known value or a prediction."""
    if questionnaire:
        return set(among).intersection(response_counts(session, campaign, True))
    if not campaign.has_codebook:
        gold = session.exec(select(Gold.task_id).where(Gold.campaign_id == campaign.id).limit(1))
        is_used = campaign.has_predictions or gold.first() or count_answers(session, campaign)
        return set(among) if is_used else set()
    return {q for q in among if plain_sql(session, _IS_USED, campaign.id, q, f'$."{q}"')[0][0]}
