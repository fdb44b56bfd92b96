"""A campaign's training settings, and what they would take."""

from dataclasses import asdict, dataclass, fields
from typing import Any

from sqlalchemy import exists
from sqlmodel import Session, col, select

from crowdsift.algorithms.selection.rounds import Plan
from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import (
    Answer,
    AnswerPhase,
    Campaign,
    Decision,
    Membership,
    Phase,
    RoundState,
    ScreeningMode,
    Study,
)
from crowdsift.app.models.workers import AT_WORK
from crowdsift.app.services import campaigns, gold
from crowdsift.app.services.recruiting.studies import NOT_WITH_ROUNDS
from crowdsift.app.services.training import syllabus
from crowdsift.app.services.training.phases import Registrar, entry_phase
from crowdsift.app.services.training.standings import in_phase

FIXED_BY_ROUNDS = ("keep", "training_budget", "batch_size")


@dataclass(frozen=True)
class Training:
    screening: ScreeningMode
    batch_size: int
    learning_tasks: int
    candidates: int
    keep: int
    training_budget: int | None
    round_hours: float | None
    review_cuts: bool
    target_accuracy: float | None
    screening_confidence: float
    check_rate: float

    @classmethod
    def of(cls, campaign: Campaign, **changes: Any) -> "Training":
        return cls(**{field.name: getattr(campaign, field.name) for field in fields(cls)} | changes)


@dataclass(frozen=True)
class Needs:
    plan: Plan | None
    gold_needed: int
    gold_there: int
    problem: str | None = None

    @property
    def gold_missing(self) -> int:
        return max(self.gold_needed - self.gold_there, 0)


def needs_of(instance: Instance, campaign: Campaign, candidates: int) -> Needs:
    there = gold.split(instance, campaign).total()
    if campaign.screening == ScreeningMode.NONE:
        return Needs(None, 0, there)
    if campaign.screening != ScreeningMode.ROUNDS:
        return Needs(None, campaign.learning_tasks, there)
    if candidates <= campaign.keep:
        return Needs(None, 0, there, "There must be more candidates than you keep.")
    try:
        plan = syllabus.plan_for(campaign, candidates)
    except ValueError as error:
        return Needs(None, 0, there, str(error))
    return Needs(plan, plan.gold_needed, there)


def needs_if(instance: Instance, campaign: Campaign, wanted: Training) -> Needs:
    imagined = Campaign(**campaign.model_dump() | asdict(wanted))
    return needs_of(instance, imagined, wanted.candidates)


def configure(instance: Instance, campaign_id: int, wanted: Training) -> None:
    if wanted.screening == ScreeningMode.ROLLING and wanted.target_accuracy is None:
        raise UserError("Rolling screening needs a target accuracy.")
    if problem := needs_if(instance, campaigns.get(instance, campaign_id), wanted).problem:
        raise UserError(problem)
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        _check_against_rounds(session, campaign, wanted)
        study = session.get(Study, campaign_id)
        if study and study.accepting and wanted.screening == ScreeningMode.ROUNDS:
            raise UserError(NOT_WITH_ROUNDS)
        mode_changed = campaign.screening != wanted.screening
        campaign.sqlmodel_update(asdict(wanted))
        if mode_changed:
            registrar = Registrar(instance, session, campaign)
            phase = entry_phase(session, campaign)
            for membership in _yet_to_pass(session, campaign):
                registrar.move(membership, phase)
        gold.share_out(session, campaign)


def _check_against_rounds(session: Session, campaign: Campaign, wanted: Training) -> None:
    rounds = syllabus.rounds_of(session, campaign.id)
    if not rounds:
        return
    if wanted.screening != ScreeningMode.ROUNDS:
        if rounds[-1].state != RoundState.CLOSED:
            raise UserError("Close the rounds before you choose another way to screen.")
    elif campaign.screening == wanted.screening and any(
        getattr(campaign, name) != getattr(wanted, name) for name in FIXED_BY_ROUNDS
    ):
        raise UserError("Once the rounds begin, the number kept, budget and batch size are fixed.")


def _yet_to_pass(session: Session, campaign: Campaign) -> list[Membership]:
    """Whoever has been admitted, or has done real work, stays at work."""
    worked = exists().where(
        col(Answer.campaign_id) == campaign.id,
        col(Answer.worker_id) == Membership.worker_id,
        col(Answer.phase) == AnswerPhase.WORK,
    )
    decided = exists().where(
        col(Decision.campaign_id) == campaign.id, col(Decision.worker_id) == Membership.worker_id
    )
    idle = select(Membership).where(
        Membership.campaign_id == campaign.id, col(Membership.phase).in_(AT_WORK), ~worked, ~decided
    )
    waiting = in_phase(session, campaign, Phase.CANDIDATE, Phase.RESERVE, Phase.TRAINING)
    return [*waiting, *session.exec(idle)]
