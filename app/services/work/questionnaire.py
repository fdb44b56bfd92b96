"""The questions that each annotator is asked once, before any task."""

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.models import Profile
from crowdsift.app.models.workers import STOPPED
from crowdsift.app.services.work.answering import Draft, Fields
from crowdsift.app.services.work.transaction import WorkTransaction
from crowdsift.app.storage.codebooks import load_questionnaire
from crowdsift.app.storage.plain_sql import plain_sql
from crowdsift.app.storage.responses import encoded
from crowdsift.app.translations import DECIMAL_COMMA


def due(transaction: WorkTransaction) -> Codebook | None:
    """The questionnaire, if there is one and the worker has yet to answer it."""
    campaign, membership = transaction.campaign, transaction.membership
    if not campaign.questionnaire_version or membership.phase in STOPPED:
        return None
    answered = "SELECT 1 FROM profile WHERE membership_id = ?"
    if plain_sql(transaction.session, answered, membership.id):
        return None
    questionnaire = load_questionnaire(transaction.session, campaign)
    return questionnaire if questionnaire and questionnaire.active else None


def store(transaction: WorkTransaction, questionnaire: Codebook, sent: Fields) -> Draft | None:
    """Stores the worker's responses, or returns the form with its faults."""
    decimal_comma = transaction.campaign.language in DECIMAL_COMMA
    responses, problems = questionnaire.read_form(sent, decimal_comma=decimal_comma)
    if problems:
        return Draft(sent, problems)
    transaction.session.add(
        Profile(
            membership_id=transaction.membership.id,
            responses=encoded(responses),
            given_at=transaction.now,
        )
    )
    return None
