"""What the members said in a campaign's questionnaire."""

from dataclasses import dataclass

from sqlmodel import Session, select

from crowdsift.algorithms.questions.base import Cell, Question, Responses
from crowdsift.app.models import Campaign, Membership, Profile
from crowdsift.app.storage.codebooks import load_questionnaire
from crowdsift.app.storage.responses import decoded


@dataclass(frozen=True)
class Profiles:
    questions: list[Question]  # With the retired ones that have responses.
    by_worker: dict[int, Responses]


def read_profiles(session: Session, campaign: Campaign) -> Profiles:
    questionnaire = load_questionnaire(session, campaign)
    if questionnaire is None:
        return Profiles([], {})
    stored = select(Membership.worker_id, Profile.responses).join(Profile)
    by_worker = {
        worker: decoded(questionnaire, responses)
        for worker, responses in session.exec(stored.where(Membership.campaign_id == campaign.id))
    }
    answered = set[int]().union(*by_worker.values())
    questions = [q for q in questionnaire.questions if not q.retired or q.id in answered]
    return Profiles(questions, by_worker)


def response_cells(questions: list[Question], responses: Responses) -> list[Cell]:
    """A cell for each question, as exports write it. One without a response is blank."""
    return [q.to_cell(responses[q.id]) if q.id in responses else None for q in questions]
