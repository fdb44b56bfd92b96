"""A coder's part in a revision: reading what changed, and recoding what was sent back."""

from dataclasses import replace

from crowdsift.algorithms.core.phrases import phrase
from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.live.state import Coded
from crowdsift.app.models import Answer, Recode
from crowdsift.app.services.tasks.cards import CHANGED
from crowdsift.app.services.work import answering, leasing, news, recode_cards, timing
from crowdsift.app.services.work.actions import ALREADY_DONE
from crowdsift.app.services.work.answering import Draft, Given
from crowdsift.app.services.work.recode_cards import RecodeCard
from crowdsift.app.services.work.revisions import check_may_revise
from crowdsift.app.services.work.steps import Step, confirmed, next_step
from crowdsift.app.services.work.transaction import (
    WorkerContext,
    WorkTransaction,
    find_context,
    work_transaction,
)
from crowdsift.app.storage.amendments import amend

FINAL = phrase("That recode can no longer be changed.")


def read_changes(instance: Instance, token: str, version: int) -> Step:
    """Goes on from the screen that told the changes up to that version."""
    with work_transaction(instance, token) as transaction:
        news.mark_read(transaction, version)
        step = _go_on(transaction, None)
    return confirmed(instance, step)


def recode(
    instance: Instance,
    token: str,
    recode_id: int,
    given: Given,
    shown: str | None,
    *,
    again: bool = False,
) -> Step | RecodeCard:
    """Stores a recode, or with `again` changes a recent one. A form with faults comes back."""
    with work_transaction(instance, token) as transaction:
        session, notice = transaction.session, None
        check_may_revise(transaction)
        row = session.get(Recode, recode_id)
        if row is None or not _is_theirs(transaction, row) or (row.done_at and not again):
            notice = ALREADY_DONE
        elif again and row not in recode_cards.recent(session, transaction):
            notice = FINAL
        else:
            card = recode_cards.card_of(session, transaction, row)
            if not card.card.differs_from(shown):
                if faulty := _store(transaction, card, given):
                    return replace(card, draft=faulty)
                notice = phrase("Your recode was changed.") if again else None
            else:
                notice = CHANGED
        step = _go_on(transaction, notice)
    return confirmed(instance, step)


def look_back(instance: Instance, token: str, before: int | None = None) -> RecodeCard | None:
    """The latest recode, if it was the coder's last work, or the one done before another."""
    with instance.db.read() as session:
        context = find_context(session, token)
        if not context.campaign.has_team:
            return None
        check_may_revise(context)
        recent = recode_cards.recent(session, context)
        ids = [row.id for row in recent]
        if before is not None and before not in ids[:-1]:
            raise UserError(FINAL)
        if not (rest := recent[ids.index(before) + 1 :] if before else recent):
            return None
        return replace(recode_cards.card_of(session, context, rest[0]), can_go_back=len(rest) > 1)


def _store(transaction: WorkTransaction, card: RecodeCard, given: Given) -> Draft | None:
    said = answering.read(card.card, given, transaction.campaign.language)
    if isinstance(said, Draft):
        return said
    if isinstance(said, Coded):
        said = said._replace(version=card.version)
    answering.change(transaction, card.answer, card.card, said, card.recode.round)
    if card.recode.done_at is None:
        card.recode.done_at = transaction.now
        amend(transaction.session, Answer.id == card.answer.id)
    return None


def _go_on(transaction: WorkTransaction, notice: str | None) -> Step:
    if transaction.campaign.has_team:  # No other campaign has these screens.
        timing.count(transaction)
        # Time on them is not that of a task that the coder may still hold.
        leasing.let_go(transaction)
    return next_step(transaction, notice)


def _is_theirs(context: WorkerContext, row: Recode) -> bool:
    return (row.campaign_id, row.worker_id) == (context.campaign.id, context.worker.id)
