"""Going back to a recent answer, and changing it."""

from dataclasses import dataclass

from sqlmodel import Session, col, select

from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Answer, AnswerPhase, CampaignState, Revision, Task
from crowdsift.app.models.workers import STOPPED
from crowdsift.app.services.cards import Card, card_for
from crowdsift.app.services.work.actions import CLOSED, check_choice
from crowdsift.app.services.work.desk import Seat, find_seat, open_desk
from crowdsift.app.services.work.steps import Step, confirmed, next_step

REVISABLE_ANSWERS = 20


@dataclass(frozen=True)
class EarlierAnswer:
    seat: Seat
    answer: Answer
    card: Card
    steps_back: int
    older_id: int | None
    newer_id: int | None


def look_back(instance: Instance, token: str, answer_id: int | None = None) -> EarlierAnswer:
    """A recent answer; without an id, the latest."""
    with instance.db.read() as session:
        seat = find_seat(session, token)
        recent = _recent(session, seat)
        place = _place(recent, answer_id)
        answer = session.get_one(Answer, recent[place])
        card = card_for(session, answer.task_id)
    older_id = recent[place + 1] if place + 1 < len(recent) else None
    newer_id = recent[place - 1] if place else None
    return EarlierAnswer(seat, answer, card, place + 1, older_id, newer_id)


def answered_media(instance: Instance, token: str, answer_id: int) -> str | None:
    with instance.db.read() as session:
        seat = find_seat(session, token)
        answer = session.get(Answer, answer_id)
        if answer is None or not seat.owns(answer):
            raise NotFound("You gave no such answer.")
        return session.get_one(Task, answer.task_id).media


def revise(instance: Instance, token: str, answer_id: int, choice_id: int) -> Step:
    with open_desk(instance, token) as desk:
        recent = _recent(desk.session, desk)
        answer = desk.session.get_one(Answer, recent[_place(recent, answer_id)])
        check_choice(desk, answer.task_id, choice_id)
        notice = None
        if answer.choice_id != choice_id:
            desk.session.add(
                Revision(
                    answer_id=answer.id, earlier_choice_id=answer.choice_id, revised_at=desk.now
                )
            )
            answer.choice_id = choice_id
            desk.model.record(answer.worker_id, answer.task_id, choice_id, answer.phase)
            notice = "Your answer was changed."
        step = next_step(desk, notice)
    return confirmed(instance, step)


def _recent(session: Session, seat: Seat) -> list[int]:
    if seat.campaign.state == CampaignState.CLOSED:
        raise UserError(CLOSED)
    if seat.membership.phase in STOPPED or seat.membership.excluded or seat.membership.ending:
        raise UserError("Your answers can no longer be changed.")
    query = select(Answer.id).where(
        Answer.campaign_id == seat.campaign.id,
        Answer.worker_id == seat.worker.id,
        Answer.id > seat.membership.revealed_through,
        Answer.phase != AnswerPhase.IMPORTED,
    )
    return list(session.exec(query.order_by(col(Answer.id).desc()).limit(REVISABLE_ANSWERS)))


def _place(recent: list[int], answer_id: int | None) -> int:
    if not recent:
        raise UserError("You have no answer that can still be changed.")
    if answer_id is None:
        return 0
    if answer_id not in recent:
        raise UserError(
            f"Only your last {REVISABLE_ANSWERS} answers can be changed, and none after feedback."
        )
    return recent.index(answer_id)
