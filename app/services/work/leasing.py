"""Puts a task on a worker's screen."""

from typing import NamedTuple

from crowdsift.app.models import AnswerPhase
from crowdsift.app.services.tasks.cards import Card
from crowdsift.app.services.work import records, room
from crowdsift.app.services.work.checks import Checks
from crowdsift.app.services.work.transaction import WorkTransaction


class Offer(NamedTuple):
    lease: records.OwnLease
    card: Card
    changed: bool = False  # Since the worker last saw it.


def held(transaction: WorkTransaction) -> Offer | None:
    """The task that the worker holds, as it is now. One that has no room left is withdrawn."""
    own = records.held_lease(transaction.session, transaction.membership)
    if own is None:
        return None
    phase = room.phase_if_room(transaction, own.task_id, own.phase, held=True)
    if phase is None:
        transaction.end(own)
        return None
    card = transaction.card(own.task_id)
    if (own.fingerprint, own.phase) == (card.fingerprint, phase):
        return Offer(own, card)
    return lease(transaction, own.task_id, phase)._replace(
        changed=card.differs_from(own.fingerprint)
    )


def lease_work(transaction: WorkTransaction, checks: Checks) -> Offer | None:
    while assigned := transaction.state.engine.assign(transaction.worker.id, 1):
        (task_id,) = assigned
        if not room.can_offer(transaction, task_id):
            transaction.state.skip(transaction.worker.id, task_id)
        elif check := checks.due():
            return lease(transaction, check, AnswerPhase.CHECK)
        else:
            return lease(transaction, task_id, AnswerPhase.WORK)
    return None


def lease(transaction: WorkTransaction, task_id: int, phase: AnswerPhase) -> Offer:
    card = transaction.card(task_id)
    until = transaction.now + 60 * transaction.campaign.lease_minutes
    leased = records.put_lease(
        transaction.session, transaction.membership, card, phase, transaction.now, until
    )
    transaction.state.hold(transaction.worker.id, task_id, phase)
    return Offer(leased, card)


def lease_again(
    transaction: WorkTransaction, earlier: records.OwnLease, phase: AnswerPhase
) -> None:
    """Brings a task back under a new lease, in place of whichever the worker holds."""
    transaction.end(earlier)
    let_go(transaction)
    lease(transaction, earlier.task_id, phase)


def let_go(transaction: WorkTransaction) -> None:
    """Expires the worker's lease. A page that shows it can still answer while there is room."""
    if own := records.held_lease(transaction.session, transaction.membership):
        records.expire_lease(transaction.session, own)
        transaction.state.release(transaction.worker.id, own.task_id)
