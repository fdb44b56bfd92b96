"""What language models were told and when, for the report."""

from dataclasses import dataclass

from sqlalchemy import func
from sqlmodel import Session, col, select

from crowdsift.app.models import Predictor, Prompt, PromptRun, Reply
from crowdsift.app.storage.predictions import examples_of


@dataclass(frozen=True)
class PromptUse:
    predictor_id: int
    name: str  # The model's name in the campaign.
    model: str  # Its name at the address.
    url: str
    text: str
    sends_images: bool
    first_at: float
    last_at: float
    valid: int  # Replies.
    failed: int
    examples: int


def prompts_used(session: Session, campaign_id: int) -> list[PromptUse]:
    """Each prompt that got a valid reply, oldest first."""
    examples = examples_of(session, campaign_id)
    valid = func.count().filter(col(Reply.problem) == "")
    query = (
        select(col(Predictor.id).label("predictor_id"), Predictor.name, Prompt.model, Prompt.url)
        .add_columns(col(Prompt.text), col(Prompt.sends_images))
        .add_columns(func.min(Reply.at).label("first_at"), func.max(Reply.at).label("last_at"))
        .add_columns(valid.label("valid"), (func.count() - valid).label("failed"))
        .join_from(Predictor, Prompt)
        .join(PromptRun)
        .join(Reply)
        .where(col(Predictor.campaign_id) == campaign_id)
        .group_by(col(Prompt.id))
        .having(valid > 0)
    )
    rows = session.connection().execute(query.order_by(col(Prompt.id)))
    return [PromptUse(**row._asdict(), examples=len(examples.get(row[0], ()))) for row in rows]
