"""Gives a campaign's engine its models' predictions, and the owner's rule for using them."""

from sqlmodel import Session

from crowdsift.algorithms.engine.codebook import CodebookLabelling
from crowdsift.algorithms.engine.guidance import Learner
from crowdsift.algorithms.engine.live import LiveLabelling
from crowdsift.algorithms.engine.part_clues import PredictedValue
from crowdsift.app.models import Campaign
from crowdsift.app.storage.predictions import examples_of, read_predictions


def use_models(
    session: Session,
    campaign: Campaign,
    engine: LiveLabelling | CodebookLabelling,
    learner: Learner | None,
) -> None:
    """Refits the engine under its priors. The `learner` adds the text."""
    if not campaign.weighs_models:
        return
    codebook = engine.codebook if isinstance(engine, CodebookLabelling) else None
    examples = examples_of(session, campaign.id)
    predictions = (
        PredictedValue(row.task_id, row.predictor_id, row.question_id, row.value)
        for row in read_predictions(session, campaign.id, codebook)
        # A model that was shown the answer would earn trust that it does not deserve.
        if row.task_id not in examples.get(row.predictor_id, ())
    )
    if isinstance(engine, CodebookLabelling):
        engine.use_models(predictions, learner)
    else:
        engine.use_models(((p.task, p.model, p.value) for p in predictions), learner)
    engine.set_model_rule(campaign.model_rule)
