"""What a worker sees next."""

from concurrent.futures import wait
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from functools import partial

from crowdsift.app.instance import Instance
from crowdsift.app.live.campaign import PATIENCE_SECONDS
from crowdsift.app.models import (
    AnswerPhase,
    CampaignState,
    GoldRole,
    Phase,
)
from crowdsift.app.models.workers import AT_WORK
from crowdsift.app.services.cards import Card, card_for
from crowdsift.app.services.recruiting.studies import Farewell
from crowdsift.app.services.work import learning, leasing, records
from crowdsift.app.services.work.desk import Desk, Seat, open_desk
from crowdsift.app.services.work.participation import Participation, participation_of, send_back


class Screen(StrEnum):
    INSTRUCTIONS = auto()
    TASK = auto()
    WAITING = auto()
    FINISHED = auto()
    PAUSED = auto()
    CLOSED = auto()
    FEEDBACK = auto()
    BETWEEN_ROUNDS = auto()
    CANDIDATE = auto()
    RESERVE = auto()
    CUT = auto()
    SUSPENDED = auto()
    REMOVED = auto()
    FAREWELL = auto()


TRAINED = "Your training is over. These are the real tasks."
LAST_SCREENS = (Screen.FINISHED, Screen.CLOSED, Screen.CUT, Screen.SUSPENDED, Screen.REMOVED)


@dataclass(frozen=True)
class Step:
    screen: Screen
    seat: Seat
    answered: int
    latest_answer_id: int
    remaining: int = 0
    card: Card | None = None
    lease_id: int | None = None
    stretch: learning.Stretch | None = None
    feedback: learning.Feedback | None = None
    farewell: Farewell | None = None
    notice: str | None = None
    # The next refit may find that some label is less sure than it seemed.
    may_reopen: bool = False

    @property
    def updates_itself(self) -> bool:
        waits = (Screen.WAITING, Screen.PAUSED, Screen.CANDIDATE, Screen.BETWEEN_ROUNDS)
        return self.screen in (*waits, Screen.RESERVE)

    @property
    def can_go_back(self) -> bool:
        answering = self.screen in (Screen.TASK, Screen.WAITING, Screen.FINISHED, Screen.PAUSED)
        return answering and self.latest_answer_id > self.seat.membership.revealed_through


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
        return next_step(desk, step.notice, refitted=True)


def next_step(desk: Desk, notice: str | None = None, *, refitted: bool = False) -> Step:
    participation = participation_of(desk)
    step = _step(desk, notice, participation)
    if participation and step.screen in LAST_SCREENS and (refitted or not step.may_reopen):
        return replace(step, screen=Screen.FAREWELL, farewell=send_back(desk, participation))
    return step


def _step(desk: Desk, notice: str | None, participation: Participation | None) -> Step:
    campaign, membership = desk.campaign, desk.membership
    answered, latest_id = records.count_and_latest_answer(desk.session, membership)
    step = partial(
        Step,
        seat=Seat(membership, campaign, desk.worker),
        answered=answered,
        latest_answer_id=latest_id,
        notice=notice,
    )
    if membership.ending:
        return step(Screen.FINISHED)
    if campaign.state != CampaignState.OPEN:
        return step(Screen(campaign.state))
    if membership.excluded:
        return step(Screen.REMOVED)
    if not membership.briefed:
        if campaign.instructions.strip():
            return step(Screen.INSTRUCTIONS)
        membership.briefed = True
    stretch = learning.advance(desk) if membership.phase == Phase.TRAINING else None
    if feedback := learning.unread_feedback(desk):
        return step(Screen.FEEDBACK, feedback=feedback)
    if stretch and membership.phase == Phase.TRAINING:
        if not stretch.left:
            return step(Screen.BETWEEN_ROUNDS, stretch=stretch)
        lease = leasing.held(desk) or leasing.lease(desk, stretch.left[0], AnswerPhase.LEARNING)
        card = card_for(desk.session, lease.task_id)
        return step(Screen.TASK, card=card, lease_id=lease.id, stretch=stretch)
    if membership.phase not in AT_WORK:
        return step(Screen(membership.phase))
    return _work_step(desk, step(Screen.TASK), participation)


def _work_step(desk: Desk, step: Step, participation: Participation | None) -> Step:
    if participation and not participation.left:
        return replace(step, screen=Screen.FINISHED)
    starters = []
    if desk.membership.phase == Phase.STARTERS:
        if not participation or participation.may_get_starters:
            starters = desk.unseen_gold(GoldRole.STARTER)
        if not starters:
            desk.membership.phase = Phase.WORK
    lease = leasing.held(desk)
    if not lease and starters:
        lease = leasing.lease(desk, starters[0], AnswerPhase.STARTER)
    engine = desk.model.engine
    if lease := lease or leasing.lease_work(desk, step.answered):
        remaining = max(len(starters) + engine.remaining_for(desk.worker.id), 1)
        if participation:
            remaining = min(remaining, participation.left)
        card = card_for(desk.session, lease.task_id)
        just_trained = 0 < step.latest_answer_id == desk.membership.revealed_through
        notice = step.notice or (TRAINED if just_trained else None)
        return replace(step, remaining=remaining, card=card, lease_id=lease.id, notice=notice)
    # A paid participant is not kept waiting, unpaid, for a task that someone else may drop.
    blocked = not participation and engine.blocked_by_leases(desk.worker.id)
    if blocked or desk.model.revision < desk.campaign.revision:
        return replace(step, screen=Screen.WAITING)
    return replace(step, screen=Screen.FINISHED, may_reopen=engine.may_reopen)
