"""Gold that is slipped in among the work."""

from random import Random

from sqlalchemy import func
from sqlmodel import col, select

from crowdsift.algorithms.selection.rolling import clearly_below
from crowdsift.app.models import Answer, AnswerPhase, Decision, Gold, GoldRole, Outcome
from crowdsift.app.services.work.desk import Desk


def check_due(desk: Desk, answered: int, next_task_id: int) -> int | None:
    """The gold task to give instead of the next one, if any."""
    # Seeded, so that reloading gains nothing.
    draw = Random(f"{desk.campaign.created_at} {desk.worker.id} {answered} {next_task_id}")
    if draw.random() >= desk.campaign.check_rate:
        return None
    unseen = desk.unseen_gold(GoldRole.CHECK)
    return draw.choice(unseen) if unseen else None


def suspend_if_failing(desk: Desk) -> None:
    """Only the checks since the last decision count, so being admitted again is a fresh start."""
    target = desk.campaign.target_accuracy
    if target is None:
        return
    decided = select(func.max(Decision.made_at)).where(
        Decision.campaign_id == desk.campaign.id, Decision.worker_id == desk.worker.id
    )
    results = desk.session.exec(
        select(col(Answer.choice_id) == Gold.choice_id)
        .join(Gold, col(Gold.task_id) == Answer.task_id)
        .where(Answer.campaign_id == desk.campaign.id, Answer.worker_id == desk.worker.id)
        .where(Answer.phase == AnswerPhase.CHECK)
        .where(Answer.given_at > (desk.session.exec(decided).one() or 0))
    ).all()
    if clearly_below(sum(results), len(results), target):
        score = f"{sum(results)} of {len(results)} hidden checks right"
        desk.decide(Outcome.SUSPENDED, f"{score}, clearly below the target of {target:.0%}.")
