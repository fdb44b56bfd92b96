"""Starting, answering, skipping and flagging. Each returns the worker's next step."""

from collections.abc import Callable
from dataclasses import replace

from sqlmodel import select

from crowdsift.algorithms.core.phrases import phrase
from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import (
    AnswerPhase,
    CampaignState,
    Flag,
    Skip,
    Task,
)
from crowdsift.app.services.common.names import checked_text
from crowdsift.app.services.tasks.cards import CHANGED
from crowdsift.app.services.work import (
    answering,
    briefing,
    dealt_work,
    leasing,
    questionnaire,
    records,
    room,
    timing,
)
from crowdsift.app.services.work.answering import Draft, Fields, Given
from crowdsift.app.services.work.participation import carry_on, participation_of
from crowdsift.app.services.work.records import OwnLease
from crowdsift.app.services.work.steps import Step, confirmed, joined, next_step
from crowdsift.app.services.work.transaction import WorkTransaction, find_context, work_transaction
from crowdsift.app.storage.fields import media_file

ALREADY_DONE = phrase(
    "That task was already done, changed or withdrawn. Any earlier answer to it is saved."
)
TOO_LATE = phrase("That task stopped needing answers while it was open, so yours was not kept.")
CLOSED = phrase("The campaign has closed, so that was not saved.")
FLAG_SAVED = phrase("Your flag was saved.")
QUESTIONS_CHANGED = phrase("These questions changed while they were open. Please look again.")

Effect = str | Draft | None  # Of an action on a lease: a notice, or a form with faults.


def start(instance: Instance, token: str, shown: str | None = None) -> Step:
    """Goes on from the instructions. `shown` is the fingerprint of those that were on the page."""
    with work_transaction(instance, token) as transaction:
        if briefing.has_changed(transaction):
            _restart_held_task(transaction)
        briefing.mark_read(transaction, shown)
        timing.count(transaction)
        step = next_step(transaction)
    return confirmed(instance, step)


def answer_questionnaire(instance: Instance, token: str, sent: Fields, version: int) -> Step:
    """Stores the responses to that version of the questionnaire, unless some are stored already."""
    with work_transaction(instance, token) as transaction:
        asked, notice, draft = questionnaire.due(transaction), None, None
        if asked and transaction.campaign.state != CampaignState.CLOSED:
            timing.count(transaction)
            if asked.version == version:
                draft = questionnaire.store(transaction, asked, sent)
            else:
                notice, draft = QUESTIONS_CHANGED, answering.kept(sent)
            _restart_held_task(transaction)
        step = next_step(transaction, notice)
    return replace(step, draft=draft) if draft and step.questionnaire else confirmed(instance, step)


def read_feedback(instance: Instance, token: str, last_answer_id: int) -> Step:
    """Marks feedback as read.

    Names what was on the page, so that an old tab cannot skip newer feedback.
    """
    with work_transaction(instance, token) as transaction:
        membership = transaction.membership
        read = min(last_answer_id, membership.revealed_through)
        membership.read_through = max(membership.read_through, read)
        timing.count(transaction)
        step = next_step(transaction)
    return confirmed(instance, step)


def go_back_to_work(instance: Instance, token: str) -> Step:
    """Resumes a participant's work.

    For a participant who has a code, and whom the owner has since let back in.
    """
    with work_transaction(instance, token) as transaction:
        if participation := participation_of(transaction):
            carry_on(transaction, participation)
        step = next_step(transaction)
    return confirmed(instance, step)


def answer(
    instance: Instance,
    token: str,
    lease_id: int,
    given: Given,
    seconds: float | None = None,
    note: str = "",
) -> Step:
    """Stores an answer if its card is unchanged and its task has room, and any note as a flag.

    A form with faults comes back, holding what was sent. `seconds` is for a simulated worker, who
    does not take the time that they stand for.
    """

    def store(transaction: WorkTransaction, lease: OwnLease) -> Effect:
        card = transaction.card(lease.task_id)
        if card.differs_from(lease.fingerprint):
            return _show_again(transaction, lease)
        if lease.fingerprint is None and not (isinstance(given, int) and given in card.choices):
            # A lease from the first storage format has no fingerprint, so the card may differ.
            return _show_again(transaction, lease)
        said = answering.read(card, given, transaction.campaign.language)
        phase = _phase_if_room(transaction, lease)
        if phase is not None and isinstance(said, Draft):
            if lease.expired:
                leasing.lease_again(transaction, lease, phase)
            return said
        transaction.end(lease)
        if phase is None or isinstance(said, Draft):
            return TOO_LATE
        dealt_work.forget_skip(transaction, lease.task_id)
        answering.add(transaction, card, phase, said, seconds or transaction.now - lease.issued_at)
        return None

    return _on_lease(instance, token, lease_id, store, note, answering.kept(given))


def skip(instance: Instance, token: str, lease_id: int, note: str = "") -> Step:
    def store(transaction: WorkTransaction, lease: OwnLease) -> str | None:
        if lease.phase == AnswerPhase.LEARNING:
            raise UserError(phrase("Practice tasks cannot be skipped. Give your best guess."))
        if transaction.card(lease.task_id).differs_from(lease.fingerprint):
            return _show_again(transaction, lease)
        transaction.end(lease)
        dealt_work.forget_skip(transaction, lease.task_id)
        _, latest_id = records.count_and_latest_answer(transaction.session, transaction.membership)
        transaction.session.add(
            Skip(
                **transaction.encounter(lease.task_id), phase=lease.phase, after_answer_id=latest_id
            )
        )
        transaction.state.skip(transaction.worker.id, lease.task_id)
        return None

    return _on_lease(instance, token, lease_id, store, note)


def flag(
    instance: Instance, token: str, lease_id: int, note: str, sent: Fields | None = None
) -> Step:
    """Flags a task, whose form goes on holding what was `sent`."""

    def store(transaction: WorkTransaction, lease: OwnLease) -> str:
        _raise_flag(transaction, lease, note)
        return phrase("Flagged, thank you. Now answer the task or skip it.")

    return _on_lease(instance, token, lease_id, store, draft=answering.kept(sent or {}))


def put_back(instance: Instance, token: str) -> None:
    """Frees the task on the worker's screen for others."""
    with work_transaction(instance, token) as transaction:
        if held := records.held_lease(transaction.session, transaction.membership):
            transaction.end(held)


def leased_media(instance: Instance, token: str, lease_id: int, field: int | None) -> str | None:
    with instance.db.read() as session:
        lease = records.lease_by_id(session, find_context(session, token).membership, lease_id)
        if lease is None:
            raise NotFound(phrase("That task is not open for you."))
        return media_file(session.get_one(Task, lease.task_id), field)


def _on_lease(
    instance: Instance,
    token: str,
    lease_id: int,
    act: Callable[[WorkTransaction, OwnLease], Effect],
    note: str = "",
    draft: Draft = answering.BLANK,
) -> Step:
    """Acts on a lease. If its task is then shown again, the form holds the `draft`."""
    with work_transaction(instance, token) as transaction:
        lease = records.lease_by_id(transaction.session, transaction.membership, lease_id)
        if lease:
            timing.count(transaction)
        if transaction.campaign.state == CampaignState.CLOSED:
            notice: str | None = CLOSED
        elif lease is None:
            notice = ALREADY_DONE
        else:
            if flagged := bool(note.strip()):
                _raise_flag(transaction, lease, note)
            effect = act(transaction, lease)
            draft, notice = (effect, None) if isinstance(effect, Draft) else (draft, effect)
            notice = joined(notice, FLAG_SAVED if flagged else None)
        step = next_step(transaction, notice)
    if lease and step.card and step.card.task_id == lease.task_id and any(draft):
        step = replace(step, draft=draft)
    return confirmed(instance, step)


def _restart_held_task(transaction: WorkTransaction) -> None:
    """Starts the held task's clock again, since time spent on another screen is not its own."""
    if offer := leasing.held(transaction):
        leasing.lease(transaction, offer.lease.task_id, offer.lease.phase)


def _raise_flag(transaction: WorkTransaction, lease: OwnLease, note: str) -> None:
    flag = transaction.session.exec(
        select(Flag).where(Flag.task_id == lease.task_id, Flag.worker_id == transaction.worker.id)
    ).first() or Flag(**transaction.encounter(lease.task_id))
    flag.note, flag.raised_at = checked_text(note, "a note", "note").strip(), transaction.now
    transaction.session.add(flag)


def _show_again(transaction: WorkTransaction, lease: OwnLease) -> str:
    phase = _phase_if_room(transaction, lease)
    if phase is None:
        transaction.end(lease)
        return TOO_LATE
    leasing.lease_again(transaction, lease, phase)
    return CHANGED


def _phase_if_room(transaction: WorkTransaction, lease: OwnLease) -> AnswerPhase | None:
    return room.phase_if_room(transaction, lease.task_id, lease.phase, held=not lease.expired)
