"""Stores imported predictions, a step at a time."""

from typing import Any

from sqlmodel import Session

from crowdsift.app.models import Campaign, PredictorKind
from crowdsift.app.services.importing.known_rows import choice_ids
from crowdsift.app.storage.predictions import Predicted, predictor_named, write_predictions


def add_predictions(session: Session, campaign: Campaign, step: list[Any]) -> None:
    """Stores some of one model's predictions. Without a codebook, a value is a choice's place."""
    name, now, stored = step
    predictor = predictor_named(session, campaign, name, PredictorKind.FILE, now)
    rows = [Predicted(predictor.id, *row) for row in stored]
    if not campaign.has_codebook:
        offered = choice_ids(session, campaign, {row.task_id for row in rows})
        rows = [row._replace(value=offered[row.task_id][row.value]) for row in rows]
    write_predictions(session, rows)
    campaign.models_changed_at = now
    session.add(campaign)
