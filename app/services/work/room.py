"""Whether a task can take a worker's answer. The database decides; the engine may be stale."""

from crowdsift.app.models import AnswerPhase
from crowdsift.app.services.tasks import dealt
from crowdsift.app.services.work import records
from crowdsift.app.services.work.transaction import WorkTransaction


def phase_if_room(
    transaction: WorkTransaction, task_id: int, phase: AnswerPhase, *, held: bool
) -> AnswerPhase | None:
    """The phase in which an answer would now be stored, or None if there is no room for it.

    `phase` is the one in which the task was offered, and `held` whether that lease is still live.
    """
    load = _load(transaction, task_id)
    if load.retired or load.answered_by_them:
        return None
    if load.is_gold and (phase != AnswerPhase.WORK or _is_closed_by_gold(transaction, load)):
        return phase
    if phase == AnswerPhase.LEARNING:
        return None
    if transaction.campaign.has_team:
        is_theirs = dealt.is_dealt(transaction.session, task_id, transaction.worker.id)
        return AnswerPhase.WORK if is_theirs else None
    # A starter or check that is no longer gold is ordinary work, for which no place was kept.
    if held and phase == AnswerPhase.WORK:
        room = load.answers < transaction.campaign.most_answers
    else:
        room = _has_free_place(transaction, load) and _is_wanted(transaction, task_id)
    return AnswerPhase.WORK if room else None


def can_offer(transaction: WorkTransaction, task_id: int) -> bool:
    """Checks the engine's pick, so that no task is offered whose answer would be refused."""
    load = _load(transaction, task_id)
    barred = load.retired or _is_closed_by_gold(transaction, load) or load.answered_by_them
    return not barred and _has_free_place(transaction, load)


def can_count_again(transaction: WorkTransaction, task_id: int) -> bool:
    """Whether an answer that does not count, as its choice is gone, may be given one that does."""
    load = _load(transaction, task_id)
    return load.is_gold or transaction.campaign.has_team or _has_free_place(transaction, load)


def _load(transaction: WorkTransaction, task_id: int) -> records.Load:
    coded = transaction.campaign.has_codebook
    return records.load_of(transaction.session, transaction.membership, task_id, coded=coded)


def _is_closed_by_gold(transaction: WorkTransaction, load: records.Load) -> bool:
    """With a codebook, gold may cover only some questions, and the rest are ordinary work."""
    return load.is_gold and not transaction.campaign.has_codebook


def _has_free_place(transaction: WorkTransaction, load: records.Load) -> bool:
    return load.answers + load.held_by_others < transaction.campaign.most_answers


def _is_wanted(transaction: WorkTransaction, task_id: int) -> bool:
    """Whether a task needs another answer.

    The engine also knows whether the label is sure enough, but only while it is current.
    """
    if transaction.state.revision >= transaction.campaign.revision:
        return transaction.state.has_room(task_id)
    budget = transaction.campaign.budget
    return (
        budget is None or records.budget_taken(transaction.session, transaction.membership) < budget
    )
