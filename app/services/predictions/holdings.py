"""The models whose predictions a campaign holds: listing them, and removing one."""

from dataclasses import dataclass

from filelock import Timeout
from sqlalchemy import delete, func
from sqlmodel import Session, col, select

from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.files.problems import quoted
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Job, JobState, Prediction, Predictor, PredictorKind
from crowdsift.app.models.imports import import_under_way
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.tasks.choices import own_choices
from crowdsift.app.storage.codebooks import load_codebook
from crowdsift.app.storage.predictions import predictors_of, read_predictions

ROWS_PER_STEP = 2_000
PATIENCE_SECONDS = 2
IMPORTING = "An import is under way. Remove the model when it is done."


@dataclass(frozen=True)
class HeldModel:
    predictor: Predictor
    predictions: int
    tasks: int


@dataclass(frozen=True)
class Said:
    """One prediction, in words."""

    model: str
    question: str  # Empty without a codebook.
    label: str
    confidence: float | None
    rationale: str


def held_models(instance: Instance, campaign: Campaign) -> list[HeldModel]:
    with instance.db.read() as session:
        return [_held(session, predictor) for predictor in predictors_of(session, campaign.id)]


def said_of(instance: Instance, campaign: Campaign, task_id: int) -> list[Said]:
    """What each model says of one task."""
    with instance.db.read() as session:
        codebook = load_codebook(session, campaigns.load(session, campaign.id))
        models = {predictor.id: predictor.name for predictor in predictors_of(session, campaign.id)}
        lists = (own_choices(session, campaign.id, task) for task in (None, task_id))
        texts = {choice.id: choice.text for own in lists for choice in own}
        said = []
        for row in read_predictions(
            session, campaign.id, codebook, col(Prediction.task_id) == task_id
        ):
            question = codebook.by_id[row.question_id] if codebook else None
            if label := question.to_words(row.value) if question else texts.get(row.value):
                name = question.name if question else ""
                said.append(Said(models[row.predictor_id], name, label, *row[4:]))
        return said


def remove(instance: Instance, campaign_id: int, predictor_id: int, seen: int) -> HeldModel:
    """Deletes a model and its predictions, of which the owner was shown `seen`.

    If it is cut off, doing it again finishes it.
    """
    its = col(Prediction.predictor_id) == predictor_id

    def delete_some(session: Session) -> bool:
        some = select(Prediction.task_id).where(its).limit(ROWS_PER_STEP)
        campaign = campaigns.load(session, campaign_id)
        campaigns.invalidate(campaign)
        if session.exec(delete(Prediction).where(its, col(Prediction.task_id).in_(some))).rowcount:
            campaign.models_changed_at = instance.clock()
            return True
        session.exec(delete(Predictor).where(col(Predictor.id) == predictor_id))
        left = select(Prediction.task_id).join(Predictor).filter_by(campaign_id=campaign_id)
        campaign.has_predictions = session.exec(left.limit(1)).first() is not None
        return False

    try:
        turn = instance.import_lock().acquire(PATIENCE_SECONDS)
    except Timeout:
        raise UserError(IMPORTING) from None
    with turn:
        with instance.db.read() as session:
            held = _removable(session, campaign_id, predictor_id, seen)
        instance.db.write_in_chunks(delete_some)
    return held


def _removable(session: Session, campaign_id: int, predictor_id: int, seen: int) -> HeldModel:
    predictor = session.get(Predictor, predictor_id)
    if predictor is None or predictor.campaign_id != campaign_id:
        raise NotFound("This model has been removed already.")
    if import_under_way(session, campaign_id):
        raise UserError(IMPORTING)
    asking = select(Job.id).filter_by(
        campaign_id=campaign_id, kind="predict", state=JobState.RUNNING
    )
    if predictor.kind == PredictorKind.CHAT and session.exec(asking).first():
        raise UserError("A language model is being asked. Stop that first.")
    if (held := _held(session, predictor)).predictions > seen:
        raise UserError(
            f"{quoted(predictor.name)} has got more predictions meanwhile, so nothing was removed."
        )
    return held


def _held(session: Session, predictor: Predictor) -> HeldModel:
    counts = select(func.count(), func.count(col(Prediction.task_id).distinct()))
    return HeldModel(
        predictor, *session.exec(counts.where(Prediction.predictor_id == predictor.id)).one()
    )
