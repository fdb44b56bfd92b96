"""A coder's work in a team: the tasks that were dealt to them, whatever the router would want."""

from collections.abc import Sequence

from crowdsift.algorithms.core.phrases import phrase
from crowdsift.app.models import AnswerPhase
from crowdsift.app.services.tasks import dealt
from crowdsift.app.services.work import leasing
from crowdsift.app.services.work.checks import Checks
from crowdsift.app.services.work.transaction import WorkTransaction
from crowdsift.app.storage.plain_sql import plain_sql

SKIPPED_EARLIER = phrase(
    "You skipped this task earlier, and it is still yours. If you cannot answer it, flag it."
)

_SKIP = "FROM skip WHERE task_id = ? AND worker_id = ?"
_GOLD_DONE = (
    "SELECT count(*) FROM gold WHERE campaign_id = ?1 AND EXISTS (SELECT 1 FROM answer"
    " WHERE task_id = gold.task_id AND worker_id = ?2 AND phase IN ('STARTER', 'CHECK'))"
    " AND NOT EXISTS (SELECT 1 FROM allocation WHERE task_id = gold.task_id AND worker_id = ?2)"
)


def lease_next(transaction: WorkTransaction, checks: Checks) -> leasing.Offer | None:
    task_id = dealt.next_task(transaction.session, transaction.campaign.id, transaction.worker.id)
    if task_id is None:
        return None
    if check := checks.due():
        return leasing.lease(transaction, check, AnswerPhase.CHECK)
    return leasing.lease(transaction, task_id, AnswerPhase.WORK)


def share_shown(
    transaction: WorkTransaction, starters: Sequence[int] = (), checks: Checks | None = None
) -> dealt.Share:
    """A coder's progress, with their gold counted in so that no hidden check stands out."""
    session, theirs = transaction.session, (transaction.campaign.id, transaction.worker.id)
    share = dealt.share_of(session, *theirs)
    [(gold,)] = plain_sql(session, _GOLD_DONE, *theirs)
    ahead = sum(not dealt.is_dealt(session, task, transaction.worker.id) for task in starters)
    ahead += checks.among(share.left) if checks else 0
    return dealt.Share(share.done + gold, share.tasks + gold + ahead)


def was_skipped(transaction: WorkTransaction, task_id: int) -> bool:
    return bool(plain_sql(transaction.session, f"SELECT 1 {_SKIP}", task_id, transaction.worker.id))


def forget_skip(transaction: WorkTransaction, task_id: int) -> None:
    """Removes any skip of a task that has come back, and is now answered or skipped again."""
    if transaction.campaign.has_team:
        plain_sql(transaction.session, f"DELETE {_SKIP}", task_id, transaction.worker.id)
