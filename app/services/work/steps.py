"""What a worker sees next."""

from concurrent.futures import wait
from dataclasses import dataclass, replace
from enum import StrEnum, auto

from sqlalchemy import exists, func
from sqlmodel import col, select

from crowdsift.app.instance import Instance
from crowdsift.app.live.campaign import PATIENCE_SECONDS
from crowdsift.app.models import (
    Answer,
    AnswerPhase,
    CampaignState,
    Gold,
    GoldRole,
    Lease,
    Phase,
    Skip,
    Task,
)
from crowdsift.app.services.cards import Card, card_for
from crowdsift.app.services.work.desk import Desk, Seat, open_desk


class Screen(StrEnum):
    INSTRUCTIONS = auto()
    TASK = auto()
    WAITING = auto()
    FINISHED = auto()
    PAUSED = auto()
    CLOSED = auto()


@dataclass(frozen=True)
class Step:
    screen: Screen
    seat: Seat
    answered: int
    remaining: int = 0
    card: Card | None = None
    lease_id: int | None = None
    notice: str | None = None
    # The next refit may find that some label is less sure than it seemed.
    may_reopen: bool = False


def current_step(instance: Instance, token: str) -> Step:
    with open_desk(instance, token) as desk:
        step = next_step(desk)
    return confirmed(instance, step)


def confirmed(instance: Instance, step: Step) -> Step:
    """Nobody is sent away on labels that the model has not yet been refitted to."""
    if not step.may_reopen:
        return step
    refit = instance.live(step.seat.campaign.id).request_refresh()
    if not wait([refit], PATIENCE_SECONDS).done:
        return replace(step, screen=Screen.WAITING)
    with open_desk(instance, step.seat.membership.token) as desk:
        return next_step(desk, step.notice)


def next_step(desk: Desk, notice: str | None = None) -> Step:
    mine = (Answer.campaign_id == desk.campaign.id, Answer.worker_id == desk.worker.id)
    answered = desk.session.exec(select(func.count()).where(*mine)).one()
    seat = Seat(desk.membership, desk.campaign, desk.worker)
    if gate := _gate(desk):
        return Step(gate, seat, answered, notice=notice)
    starters = _starters_left(desk)
    engine = desk.model.engine
    if leased := _held(desk) or _lease_next(desk, starters):
        lease, task = leased
        remaining = len(starters) + engine.remaining_for(desk.worker.id)
        card = card_for(desk.session, task)
        return Step(Screen.TASK, seat, answered, max(remaining, 1), card, lease.id, notice)
    if desk.model.revision < desk.campaign.revision or engine.blocked_by_leases(desk.worker.id):
        return Step(Screen.WAITING, seat, answered, notice=notice)
    may_reopen = desk.campaign.stop_confidence is not None and engine.unfitted > 0
    return Step(Screen.FINISHED, seat, answered, notice=notice, may_reopen=may_reopen)


def _gate(desk: Desk) -> Screen | None:
    if desk.campaign.state != CampaignState.OPEN:
        return Screen(desk.campaign.state)
    if desk.membership.phase == Phase.INSTRUCTIONS:
        if desk.campaign.instructions.strip():
            return Screen.INSTRUCTIONS
        desk.membership.phase = Phase.STARTERS
    return None


def _starters_left(desk: Desk) -> list[int]:
    if desk.membership.phase != Phase.STARTERS:
        return []
    unseen = (
        ~exists().where(col(seen.task_id) == Gold.task_id, col(seen.worker_id) == desk.worker.id)
        for seen in (Answer, Skip)
    )
    left = desk.session.exec(
        select(Gold.task_id)
        .where(Gold.campaign_id == desk.campaign.id, Gold.role == GoldRole.STARTER, *unseen)
        .order_by(col(Gold.rank))
    ).all()
    if not left:
        desk.membership.phase = Phase.WORK
    return list(left)


def _held(desk: Desk) -> tuple[Lease, Task] | None:
    return desk.session.exec(
        select(Lease, Task)
        .join(Task)
        .where(Lease.campaign_id == desk.campaign.id, Lease.worker_id == desk.worker.id)
        .where(~col(Lease.expired))
    ).first()


def _lease_next(desk: Desk, starters: list[int]) -> tuple[Lease, Task] | None:
    if starters:
        return _lease(desk, desk.session.get_one(Task, starters[0]), AnswerPhase.STARTER)
    while assigned := desk.model.engine.assign(desk.worker.id, 1):
        task = desk.session.get_one(Task, assigned[0])
        if _is_current(desk) or _still_wanted(desk, task):
            return _lease(desk, task, AnswerPhase.WORK)
        desk.model.skip(desk.worker.id, task.id)
    return None


def _is_current(desk: Desk) -> bool:
    return desk.model.revision >= desk.campaign.revision


def _still_wanted(desk: Desk, task: Task) -> bool:
    """What an engine from before the latest change may not know."""
    answered_by = desk.session.exec(select(Answer.worker_id).where(Answer.task_id == task.id)).all()
    return not (
        task.retired
        or desk.session.get(Gold, task.id) is not None
        or desk.worker.id in answered_by
        or len(answered_by) >= desk.campaign.most_answers
    )


def _lease(desk: Desk, task: Task, phase: AnswerPhase) -> tuple[Lease, Task]:
    # An expired lease on this task is renewed, as a page left open may still name it.
    lease = desk.session.exec(
        select(Lease).where(Lease.task_id == task.id, Lease.worker_id == desk.worker.id)
    ).first() or Lease(**desk.encounter(task.id))
    lease.phase, lease.expired = phase, False
    lease.issued_at = desk.now
    lease.expires_at = desk.now + 60 * desk.campaign.lease_minutes
    desk.session.add(lease)
    desk.session.flush()
    desk.model.hold(lease)
    return lease, task
