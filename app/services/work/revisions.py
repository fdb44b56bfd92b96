"""Going back to a recent task: to change its answer, or to answer it after a skip."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlmodel import Session, col, select

from crowdsift.algorithms.core.phrases import phrase
from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.live.state import Said
from crowdsift.app.models import Answer, AnswerPhase, CampaignState, Skip, Task
from crowdsift.app.models.workers import AT_WORK, STOPPED
from crowdsift.app.services.tasks.cards import CHANGED, Card, card_for
from crowdsift.app.services.work import actions, answering, first_answers, leasing, room, timing
from crowdsift.app.services.work.answering import Draft, Given
from crowdsift.app.services.work.participation import participation_of
from crowdsift.app.services.work.steps import Step, confirmed, next_step
from crowdsift.app.services.work.transaction import (
    WorkerContext,
    WorkTransaction,
    find_context,
    work_transaction,
)
from crowdsift.app.storage.fields import media_file

REVISABLE_ANSWERS = 20
NO_ROOM = phrase("That task no longer needs an answer, so yours was not kept.")
FINAL_IN_TEAM = phrase(
    "Only your last %(count)s answers can be changed, and only until their task is "
    "decided or sent back, or the codebook changes. The organiser can send a task back to you.",
    count=REVISABLE_ANSWERS,
)


class Turn(NamedTuple):
    """Names one of a worker's answers or skips."""

    id: int
    skipped: bool = False


@dataclass(frozen=True)
class EarlierTask:
    context: WorkerContext
    turn: Turn
    card: Card
    choice_id: int | None
    steps_back: int
    older: Turn | None
    newer: Turn | None
    draft: Draft
    notice: str | None = None


def look_back(instance: Instance, token: str, turn: Turn | None = None) -> EarlierTask:
    """A recent task; without a turn, the latest."""
    with instance.db.read() as session:
        return _earlier(session, find_context(session, token), turn)


def earlier_media(instance: Instance, token: str, turn: Turn, field: int | None) -> str | None:
    with instance.db.read() as session:
        context = find_context(session, token)
        row = session.get(Skip, turn.id) if turn.skipped else session.get(Answer, turn.id)
        if row is None or not context.owns(row):
            raise NotFound(phrase("You were given no such task."))
        return media_file(session.get_one(Task, row.task_id), field)


def revise(
    instance: Instance, token: str, turn: Turn, given: Given, shown: str | None = None
) -> Step | EarlierTask:
    """Answers a recent task anew. If its card is no longer the one `shown`, it comes back."""
    with work_transaction(instance, token) as transaction:
        if turn.skipped and transaction.session.get(Skip, turn.id) is None:
            notice: str | None = actions.ALREADY_DONE
        else:
            earlier = _earlier(transaction.session, transaction, turn)
            if earlier.card.differs_from(shown):
                draft = answering.kept(given)
                return replace(
                    earlier, notice=CHANGED, draft=draft if any(draft) else earlier.draft
                )
            said = answering.read(earlier.card, given, transaction.campaign.language)
            if isinstance(said, Draft):
                return replace(earlier, draft=said)
            timing.count(transaction)
            notice = (_answer_skipped if turn.skipped else _change_answer)(
                transaction, turn.id, earlier.card, said
            )
        step = next_step(transaction, notice)
    return confirmed(instance, step)


def _change_answer(
    transaction: WorkTransaction, answer_id: int, card: Card, said: Said
) -> str | None:
    answer = transaction.session.get_one(Answer, answer_id)
    counted = card.codebook is not None or answer.choice_id in card.choices
    if not counted and not room.can_count_again(transaction, answer.task_id):
        return NO_ROOM
    return (
        phrase("Your answer was changed.")
        if answering.change(transaction, answer, card, said)
        else None
    )


def _answer_skipped(transaction: WorkTransaction, skip_id: int, card: Card, said: Said) -> str:
    skip = transaction.session.get_one(Skip, skip_id)
    participation = participation_of(transaction)
    if participation and not participation.left:
        return NO_ROOM
    # Under a budget, the place kept for their next task may be the only one left.
    if transaction.campaign.budget is not None:
        leasing.let_go(transaction)
    phase = room.phase_if_room(
        transaction, skip.task_id, skip.phase or AnswerPhase.WORK, held=False
    )
    if phase is None:
        return NO_ROOM
    transaction.session.delete(skip)
    answering.add(transaction, card, phase, said, took=None)
    return phrase("Your answer to the task that you had skipped was saved.")


def _earlier(session: Session, context: WorkerContext, turn: Turn | None) -> EarlierTask:
    recent = _recent(session, context)
    if context.campaign.has_team and (turn not in recent if turn else not recent):
        raise UserError(FINAL_IN_TEAM)
    place = _place(recent, turn)
    turn = recent[place]
    row = session.get_one(Skip, turn.id) if turn.skipped else session.get_one(Answer, turn.id)
    card = card_for(session, row.task_id, context.worker.id)
    if context.campaign.has_team:
        card = first_answers.only_new(session, card, context.worker.id, going_back=not turn.skipped)
    return EarlierTask(
        context,
        turn,
        card,
        choice_id=row.choice_id if isinstance(row, Answer) else None,
        steps_back=place + 1,
        older=recent[place + 1] if place + 1 < len(recent) else None,
        newer=recent[place - 1] if place else None,
        draft=answering.prefilled(session, card, context.worker.id),
    )


def check_may_revise(context: WorkerContext) -> None:
    membership = context.membership
    if context.campaign.state == CampaignState.CLOSED:
        raise UserError(actions.CLOSED)
    is_outside = context.campaign.has_team and not membership.in_team
    if membership.phase in STOPPED or membership.excluded or membership.ending or is_outside:
        raise UserError(phrase("Your answers can no longer be changed."))


def _recent(session: Session, context: WorkerContext) -> list[Turn]:
    """The turns that the worker can go back to, latest first."""
    check_may_revise(context)
    membership = context.membership
    answers = select(Answer.id).where(
        Answer.campaign_id == context.campaign.id,
        Answer.worker_id == context.worker.id,
        Answer.id > membership.revealed_through,
        Answer.phase != AnswerPhase.IMPORTED,
    )
    answers = answers.order_by(col(Answer.id).desc()).limit(REVISABLE_ANSWERS)
    if context.campaign.has_team:
        last = col(Answer.id).in_(session.exec(answers).all())
        answers = answers.where(last, first_answers.can_change(context.campaign))
    turns = {(answer_id, 0): Turn(answer_id) for answer_id in session.exec(answers)}
    if membership.phase in AT_WORK:
        skips = select(Skip).where(
            Skip.campaign_id == context.campaign.id,
            Skip.worker_id == context.worker.id,
            col(Skip.after_answer_id) >= membership.revealed_through,
        )
        for skip in session.exec(skips.order_by(col(Skip.id).desc()).limit(REVISABLE_ANSWERS)):
            turns[skip.after_answer_id or 0, skip.id] = Turn(skip.id, skipped=True)
    # Skips do not shorten the way back through the answers.
    ordered = [turns[moment] for moment in sorted(turns, reverse=True)]
    answered = [place for place, turn in enumerate(ordered) if not turn.skipped]
    return ordered[: answered[-1] + 1] if len(answered) == REVISABLE_ANSWERS else ordered


def _place(recent: list[Turn], turn: Turn | None) -> int:
    if not recent:
        raise UserError(phrase("You have no answer that can still be changed."))
    if turn is None:
        return 0
    if turn not in recent:
        raise UserError(
            phrase(
                "Only your last %(count)s answers can be changed, and none after feedback.",
                count=REVISABLE_ANSWERS,
            )
        )
    return recent.index(turn)
