"""What a worker sees next."""

from collections.abc import Sequence
from concurrent.futures import wait
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from functools import partial

from crowdsift.algorithms.core.phrases import chained, phrase
from crowdsift.algorithms.engine.routing import Idle
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.instance import Instance
from crowdsift.app.live.campaign import PATIENCE_SECONDS
from crowdsift.app.models import (
    AnswerPhase,
    CampaignState,
    CodebookVersion,
    GoldRole,
    Phase,
)
from crowdsift.app.models.workers import AT_WORK, STOPPED, WAITING
from crowdsift.app.services.recruiting.studies import CompletionPage
from crowdsift.app.services.tasks import dealt
from crowdsift.app.services.tasks.cards import Card
from crowdsift.app.services.work import (
    answering,
    briefing,
    dealt_work,
    learning,
    leasing,
    news,
    questionnaire,
    recode_cards,
    records,
    timing,
)
from crowdsift.app.services.work.checks import checks_from
from crowdsift.app.services.work.feedback import Feedback, unread_feedback
from crowdsift.app.services.work.participation import (
    Participation,
    carry_on,
    end,
    end_if_decided,
    may_carry_on,
    participation_of,
    send_back,
)
from crowdsift.app.services.work.transaction import (
    WorkerContext,
    WorkTransaction,
    find_context,
    work_transaction,
)


class Screen(StrEnum):
    INSTRUCTIONS = auto()
    QUESTIONNAIRE = auto()
    CHANGES = auto()
    RECODE = auto()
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
    COMPLETION = auto()
    NOT_IN_TEAM = auto()


TRAINED = phrase("Your training is over. These are the real tasks.")
LOOK_AGAIN = phrase("This task changed since you last saw it. Please look again.")
NEW_QUESTIONS = phrase("You did this task before a question was added. Your answers are filled in.")
ONLY_NEW = phrase("You did this task before a question was added, so only what is new is asked.")
LAST_SCREENS = (
    Screen.FINISHED,
    Screen.CLOSED,
    Screen.CUT,
    Screen.SUSPENDED,
    Screen.REMOVED,
    Screen.NOT_IN_TEAM,
)
WORK_SCREENS = (Screen.TASK, Screen.RECODE)
PAID_SCREENS = (
    *(Screen.INSTRUCTIONS, Screen.QUESTIONNAIRE, Screen.CHANGES, Screen.FEEDBACK),
    *WORK_SCREENS,
)


@dataclass(frozen=True)
class Step:
    screen: Screen
    context: WorkerContext
    answered: int
    latest_answer_id: int
    skipped: int = 0
    latest_skip_after: int = -1  # The id of the answer that the latest skip followed.
    remaining: int = 0
    share: dealt.Share | None = None  # In a team, of the tasks that were dealt to them.
    card: Card | None = None
    lease_id: int | None = None
    questionnaire: Codebook | None = None
    news: Sequence[CodebookVersion] = ()
    recode: recode_cards.RecodeCard | None = None
    draft: answering.Draft = answering.BLANK
    training: learning.TrainingBlock | None = None
    feedback: Feedback | None = None
    completion: CompletionPage | None = None
    notice: str | None = None
    # The next refit may find that some label is less sure than it seemed.
    may_reopen: bool = False
    instructions_changed: bool = False
    may_carry_on: bool = False  # Despite their code.

    @property
    def instructions_fingerprint(self) -> str:
        return briefing.fingerprint_of(self.context.campaign.instructions)

    @property
    def must_look_again(self) -> bool:
        """Whether the notice says that the card has changed, which must not be missed."""
        return "look again" in (self.notice or "")

    @property
    def is_last(self) -> bool:
        """Whether nothing more is expected of the worker, unless the owner changes something."""
        return self.screen in LAST_SCREENS

    @property
    def updates_itself(self) -> bool:
        waits = (Screen.WAITING, Screen.PAUSED, Screen.CANDIDATE, Screen.BETWEEN_ROUNDS)
        return self.is_last or self.screen in (*waits, Screen.RESERVE)

    @property
    def can_go_back(self) -> bool:
        answering = self.screen in (Screen.TASK, Screen.WAITING, Screen.FINISHED, Screen.PAUSED)
        revealed = self.context.membership.revealed_through
        skipped = self.context.membership.phase in AT_WORK and self.latest_skip_after >= revealed
        return answering and (skipped or self.latest_answer_id > revealed)


def current_step(instance: Instance, token: str, *, polled: bool = False) -> Step:
    with work_transaction(instance, token) as transaction:
        step = next_step(transaction, polled=polled)
    return confirmed(instance, step, polled=polled)


def polled_step(instance: Instance, token: str, showing: Screen) -> Step:
    """The step for a page that asks by itself whether anything has changed.

    A last screen may stay open for days, so it is no sign of presence and asks for no refit.
    """
    if showing not in LAST_SCREENS:
        return current_step(instance, token, polled=True)
    with work_transaction(instance, token, present=False) as transaction:
        return next_step(transaction, polled=True)


def is_still_stopped(instance: Instance, token: str, showing: Screen) -> bool:
    """Whether that screen still holds, where this takes neither the engine nor a write."""
    with instance.db.read() as session:
        context = find_context(session, token)
    if context.campaign.state != CampaignState.OPEN:
        return showing == Screen(context.campaign.state)
    if context.membership.excluded:
        return showing == Screen.REMOVED
    if context.campaign.has_team and not context.membership.in_team:
        return showing == Screen.NOT_IN_TEAM
    return context.membership.phase in STOPPED and showing == Screen(context.membership.phase)


def confirmed(instance: Instance, step: Step, *, polled: bool = False) -> Step:
    """Refits before a last screen and looks again, since the refit may reopen tasks."""
    if not step.may_reopen:
        return step
    refit = instance.live(step.context.campaign.id).request_refresh()
    if not wait([refit], PATIENCE_SECONDS).done:
        return replace(step, screen=Screen.WAITING)
    with work_transaction(instance, step.context.membership.token) as transaction:
        return next_step(transaction, step.notice, refitted=True, polled=polled)


def next_step(
    transaction: WorkTransaction,
    notice: str | None = None,
    *,
    refitted: bool = False,
    polled: bool = False,
) -> Step:
    """Works out the screen, and keeps the worker's clock and outcome in step with it."""
    participation = participation_of(transaction)
    if participation and not participation.submission.code_shown:
        carry_on(transaction, participation)
    step = _step(transaction, notice, participation)
    if transaction.membership.in_team and not step.share:
        step = replace(step, share=dealt_work.share_shown(transaction))
    if step.screen in PAID_SCREENS:
        timing.start(transaction, unattended=polled)
    else:
        timing.stop(transaction)
    if step.screen in WORK_SCREENS and briefing.has_changed(transaction):
        announced = replace(step, screen=Screen.INSTRUCTIONS, instructions_changed=True)
        return replace(announced, card=None, lease_id=None)
    if participation and step.screen == Screen.FEEDBACK:
        end_if_decided(transaction, participation)
    if participation and step.screen in LAST_SCREENS and (refitted or not step.may_reopen):
        step = replace(
            step, screen=Screen.COMPLETION, completion=send_back(transaction, participation)
        )
        return replace(step, may_carry_on=may_carry_on(transaction, participation))
    return step


def _step(
    transaction: WorkTransaction, notice: str | None, participation: Participation | None
) -> Step:
    campaign, membership = transaction.campaign, transaction.membership
    answered, latest_id = records.count_and_latest_answer(transaction.session, membership)
    skipped, latest_skip_after = records.count_and_latest_skip(transaction.session, membership)
    shown_to = WorkerContext(membership, campaign, transaction.worker)
    step = partial(
        Step,
        context=shown_to,
        answered=answered,
        latest_answer_id=latest_id,
        skipped=skipped,
        latest_skip_after=latest_skip_after,
        notice=notice,
    )
    if membership.ending:
        has_code = participation and participation.submission.code_shown
        last = None if has_code else unread_feedback(transaction)
        return step(Screen.FEEDBACK if last else Screen.FINISHED, feedback=last)
    if campaign.state != CampaignState.OPEN:
        return step(Screen(campaign.state))
    if membership.excluded:
        return step(Screen.REMOVED)
    if campaign.has_team and not membership.in_team:
        return step(Screen.NOT_IN_TEAM)
    if not membership.briefed:
        if campaign.instructions.strip():
            return step(Screen.INSTRUCTIONS)
        briefing.mark_read(transaction)
    if asked := questionnaire.due(transaction):
        return step(Screen.QUESTIONNAIRE, questionnaire=asked)
    if membership.phase not in STOPPED and (unread := news.unread(transaction)):
        return step(Screen.CHANGES, news=unread)
    in_first_study = participation and participation.screening and membership.phase in WAITING
    training = (
        learning.advance(transaction)
        if in_first_study or membership.phase == Phase.TRAINING
        else None
    )
    if participation and in_first_study and training and not training.left:
        end(transaction, participation)
        return _step(transaction, notice, participation)
    if feedback := unread_feedback(transaction):
        return step(Screen.FEEDBACK, feedback=feedback)
    if training and (in_first_study or membership.phase == Phase.TRAINING):
        if not training.left:
            return step(Screen.BETWEEN_ROUNDS, training=training)
        offer = leasing.held(transaction) or leasing.lease(
            transaction, training.left[0], AnswerPhase.LEARNING
        )
        return _showing(step(Screen.TASK, training=training), offer)
    if membership.phase not in AT_WORK:
        return step(Screen(membership.phase))
    if recode := recode_cards.due(transaction.session, shown_to):
        return step(Screen.RECODE, recode=recode)
    return _work_step(transaction, step(Screen.TASK), participation)


def _work_step(
    transaction: WorkTransaction, step: Step, participation: Participation | None
) -> Step:
    if participation and not participation.left:
        return replace(step, screen=Screen.FINISHED)
    starters = []
    if transaction.membership.phase == Phase.STARTERS:
        if not participation or participation.may_get_starters:
            starters = transaction.unseen_gold(GoldRole.STARTER)
        if not starters:
            transaction.membership.phase = Phase.WORK
    offer = leasing.held(transaction)
    if not offer and starters:
        offer = leasing.lease(transaction, starters[0], AnswerPhase.STARTER)
    engine = transaction.state.engine
    checks = checks_from(transaction, step.answered + step.skipped + len(starters))
    has_team = transaction.campaign.has_team
    lease_next = dealt_work.lease_next if has_team else leasing.lease_work
    if offer := offer or lease_next(transaction, checks):
        work = engine.remaining_for(transaction.worker.id)
        remaining = max(len(starters) + work + checks.among(work), 1)
        if participation:
            remaining = min(remaining, participation.left)
        just_trained = 0 < step.latest_answer_id == transaction.membership.revealed_through
        notice = step.notice or (TRAINED if just_trained else None)
        draft = answering.prefilled(transaction.session, offer.card, transaction.worker.id)
        if not has_team:
            notice = joined(notice, NEW_QUESTIONS if draft.sent else None)
        elif records.has_answered(transaction.session, offer.card.task_id, transaction.worker.id):
            notice = joined(notice, ONLY_NEW)
        if has_team:
            step = replace(step, share=dealt_work.share_shown(transaction, starters, checks))
            if dealt_work.was_skipped(transaction, offer.card.task_id):
                notice = joined(notice, dealt_work.SKIPPED_EARLIER)
        return _showing(replace(step, remaining=remaining, notice=notice, draft=draft), offer)
    if has_team:
        return replace(step, screen=Screen.FINISHED)
    # A paid participant is not kept waiting, unpaid, for a task that someone else may drop.
    idle = engine.when_idle(transaction.worker.id, can_wait=not participation)
    if idle == Idle.WAIT or transaction.state.revision < transaction.campaign.revision:
        return replace(step, screen=Screen.WAITING)
    return replace(step, screen=Screen.FINISHED, may_reopen=idle == Idle.REFIT)


def _showing(step: Step, offer: leasing.Offer) -> Step:
    notice = joined(LOOK_AGAIN if offer.changed else None, step.notice)
    return replace(step, card=offer.card, lease_id=offer.lease.id, notice=notice)


def joined(*notices: str | None) -> str | None:
    return chained(filter(None, notices)) if any(notices) else None
