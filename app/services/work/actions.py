"""Starting, answering, skipping and flagging. Each returns the worker's next step."""

from collections.abc import Callable

from sqlmodel import select

from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import (
    AnswerPhase,
    CampaignState,
    Flag,
    Skip,
    Task,
)
from crowdsift.app.services.choices import choices_of
from crowdsift.app.services.names import checked_text
from crowdsift.app.services.work import leasing, records
from crowdsift.app.services.work.checks import suspend_if_failing
from crowdsift.app.services.work.desk import Desk, find_seat, open_desk
from crowdsift.app.services.work.records import OwnLease
from crowdsift.app.services.work.steps import Step, confirmed, next_step

ALREADY_DONE = "That task was already done or withdrawn. If you had answered it, that is saved."
TOO_LATE = "That task stopped needing answers while it was open, so yours was not kept."
CLOSED = "The campaign has closed, so that was not saved."


def start(instance: Instance, token: str) -> Step:
    with open_desk(instance, token) as desk:
        desk.membership.briefed = True
        step = next_step(desk)
    return confirmed(instance, step)


def read_feedback(instance: Instance, token: str, last_answer_id: int) -> Step:
    """Names what was on the page, so that an old tab cannot skip newer feedback."""
    with open_desk(instance, token) as desk:
        membership = desk.membership
        read = min(last_answer_id, membership.revealed_through)
        membership.read_through = max(membership.read_through, read)
        step = next_step(desk)
    return confirmed(instance, step)


def answer(
    instance: Instance, token: str, lease_id: int, choice_id: int, seconds: float | None = None
) -> Step:
    """`seconds` is for a simulated worker, who does not take the time that they stand for."""

    def store(desk: Desk, lease: OwnLease) -> str | None:
        check_choice(desk, lease.task_id, choice_id)
        if lease.expired and not _has_room(desk, lease):
            desk.end(lease)
            return TOO_LATE
        took = seconds or desk.now - lease.issued_at
        records.add_answer(desk.session, desk.membership, lease, choice_id, desk.now, took)
        desk.model.record(desk.worker.id, lease.task_id, choice_id, lease.phase)
        desk.end(lease)
        if lease.phase == AnswerPhase.CHECK:
            suspend_if_failing(desk)
        return None

    return _on_lease(instance, token, lease_id, store)


def skip(instance: Instance, token: str, lease_id: int) -> Step:
    def store(desk: Desk, lease: OwnLease) -> None:
        if lease.phase == AnswerPhase.LEARNING:
            raise UserError("Practice tasks cannot be skipped. Give your best guess.")
        desk.end(lease)
        desk.session.add(Skip(**desk.encounter(lease.task_id)))
        desk.model.skip(desk.worker.id, lease.task_id)

    return _on_lease(instance, token, lease_id, store)


def flag(instance: Instance, token: str, lease_id: int, note: str) -> Step:
    def store(desk: Desk, lease: OwnLease) -> str:
        flag = desk.session.exec(
            select(Flag).where(Flag.task_id == lease.task_id, Flag.worker_id == desk.worker.id)
        ).first() or Flag(**desk.encounter(lease.task_id))
        flag.note, flag.raised_at = checked_text(note, "a note").strip(), desk.now
        desk.session.add(flag)
        return "Flagged, thank you. Now answer the task or skip it."

    return _on_lease(instance, token, lease_id, store)


def put_back(instance: Instance, token: str) -> None:
    """Frees the task on the worker's screen for others."""
    with open_desk(instance, token) as desk:
        if held := leasing.held(desk):
            desk.end(held)


def leased_media(instance: Instance, token: str, lease_id: int) -> str | None:
    with instance.db.read() as session:
        lease = records.lease_by_id(session, find_seat(session, token).membership, lease_id)
        if lease is None:
            raise NotFound("That task is not open for you.")
        return session.get_one(Task, lease.task_id).media


def check_choice(desk: Desk, task_id: int, choice_id: int) -> None:
    if choice_id not in desk.model.choices.get(task_id, ()):
        task = desk.session.get_one(Task, task_id)
        if choice_id not in {choice.id for choice in choices_of(desk.session, task)}:
            raise UserError("That is not one of this task’s choices. Please choose again.")


def _on_lease(
    instance: Instance, token: str, lease_id: int, act: Callable[[Desk, OwnLease], str | None]
) -> Step:
    with open_desk(instance, token) as desk:
        lease = records.lease_by_id(desk.session, desk.membership, lease_id)
        if desk.campaign.state == CampaignState.CLOSED:
            notice: str | None = CLOSED
        else:
            notice = act(desk, lease) if lease else ALREADY_DONE
        step = next_step(desk, notice)
    return confirmed(instance, step)


def _has_room(desk: Desk, lease: OwnLease) -> bool:
    if desk.session.get_one(Task, lease.task_id).retired:
        return False
    return lease.phase != AnswerPhase.WORK or desk.model.has_room(lease.task_id)
