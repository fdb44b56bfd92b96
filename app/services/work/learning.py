"""A worker's way through their learning tasks, batch by batch."""

from dataclasses import dataclass

from sqlmodel import col, select

from crowdsift.algorithms.screening.practice import feedback_due
from crowdsift.algorithms.screening.rolling import Rolling, Verdict
from crowdsift.app.models import (
    Answer,
    AnswerPhase,
    Outcome,
    Phase,
    RoundState,
    ScreeningMode,
)
from crowdsift.app.services.common.marking import score_of
from crowdsift.app.services.tasks import learning_tasks
from crowdsift.app.services.training.standings import estimate_of, own_history
from crowdsift.app.services.work.transaction import WorkTransaction

WOULD_HAVE = {
    Verdict.ADMIT: "they would have been admitted",
    Verdict.REJECT: "they would have been cut",
    Verdict.CONTINUE: "their training would have gone on",
}


@dataclass(frozen=True)
class TrainingBlock:
    """The learning tasks before the next decision: a round's, or all of them."""

    left: list[int]
    total: int
    round_number: int | None = None


def advance(transaction: WorkTransaction) -> TrainingBlock:
    """Reveals a finished batch, and outside rounds decides on the worker if it is time."""
    campaign, membership = transaction.campaign, transaction.membership
    answers = _own_answers(transaction)
    block = _block(transaction, answers)
    hidden = [
        answer.id
        for answer in answers
        if answer.phase == AnswerPhase.LEARNING and answer.id > membership.revealed_through
    ]
    batch_ended = feedback_due(len(hidden), campaign.batch_size, len(block.left))
    if hidden and batch_ended:
        membership.revealed_through = hidden[-1]
    if batch_ended and campaign.screening != ScreeningMode.ROUNDS:
        _judge(transaction, block)
    return block


def _own_answers(transaction: WorkTransaction) -> list[Answer]:
    query = select(Answer).where(
        Answer.campaign_id == transaction.campaign.id, Answer.worker_id == transaction.worker.id
    )
    return list(transaction.session.exec(query.order_by(col(Answer.id))))


def _block(transaction: WorkTransaction, answers: list[Answer]) -> TrainingBlock:
    campaign, session = transaction.campaign, transaction.session
    answered = {answer.task_id for answer in answers}
    if transaction.membership.phase != Phase.TRAINING:
        tasks = learning_tasks.first_study_tasks(session, campaign)
        return TrainingBlock([task for task in tasks if task not in answered], len(tasks))
    if campaign.screening == ScreeningMode.ROUNDS:
        round = learning_tasks.rounds_of(session, campaign.id)[-1]
        tasks = learning_tasks.live_tasks(session, round) if round.state == RoundState.OPEN else []
        left = [task for task in tasks if task not in answered]
        return TrainingBlock(left, len(tasks), round.number_in_group)
    done = sum(answer.phase == AnswerPhase.LEARNING for answer in answers)
    unseen = [
        task for task in learning_tasks.learning_tasks(session, campaign.id) if task not in answered
    ]
    left = unseen[: max(campaign.learning_tasks - done, 0)]
    return TrainingBlock(left, done + len(left))


def _judge(transaction: WorkTransaction, block: TrainingBlock) -> None:
    campaign, session, worker_id = transaction.campaign, transaction.session, transaction.worker.id
    results = list(learning_tasks.marks_of(session, campaign.id, worker_id)[worker_id].values())
    admits_all = campaign.screening == ScreeningMode.TRAIN or campaign.target_accuracy is None
    if not results:
        # Their opinions may have hidden all the gold. Else there is none yet, so they wait.
        if admits_all and campaign.has_codebook and block.total and not block.left:
            transaction.decide(Outcome.ADMITTED, "Finished training, with nothing to mark.")
        return
    score = f"{score_of(results)} right"
    if admits_all:
        if not block.left:
            estimate = estimate_of(session, campaign, worker_id)
            transaction.decide(Outcome.ADMITTED, f"Finished training with {score}.", estimate)
        return
    assert campaign.target_accuracy is not None
    rule = Rolling(
        campaign.target_accuracy,
        campaign.screening_confidence,
        len(results) + len(block.left),  # An answer whose gold was retired has no mark.
        campaign.batch_size,
        learning_tasks.usual_choices(session, campaign.id),
    )
    history = own_history(session, campaign, worker_id)
    verdict, estimate = rule.judge(results, history)
    if verdict != Verdict.CONTINUE:
        passed = verdict == Verdict.ADMIT
        reason = (
            f"{'Clearly' if block.left else 'At the last learning task, more likely'} "
            f"{'above' if passed else 'below'} the target of {rule.target:.0%}; {score}."
        )
        if history and (without := rule.judge(results, {})[0]) != verdict:
            reason += f" History decided it: on training answers alone, {WOULD_HAVE[without]}."
        transaction.decide(Outcome.ADMITTED if passed else Outcome.CUT, reason, estimate)
