"""A worker's way through their learning tasks, batch by batch."""

from dataclasses import dataclass

from sqlmodel import col, select

from crowdsift.algorithms.selection.rolling import Rolling, Verdict
from crowdsift.app.models import Answer, AnswerPhase, Gold, Outcome, RoundState, ScreeningMode, Task
from crowdsift.app.services.cards import Card, card_for
from crowdsift.app.services.training import syllabus
from crowdsift.app.services.training.rounds import live_tasks
from crowdsift.app.services.training.standings import estimate_of, own_history
from crowdsift.app.services.work.desk import Desk


@dataclass(frozen=True)
class Stretch:
    """The learning tasks before the next decision: a round's, or all of them."""

    left: list[int]
    total: int
    round_number: int | None = None


@dataclass(frozen=True)
class Lesson:
    answer: Answer
    card: Card
    right_choice_id: int
    explanation: str


@dataclass(frozen=True)
class Feedback:
    lessons: list[Lesson]
    results: list[bool]  # Of all their learning tasks so far.


def advance(desk: Desk) -> Stretch:
    """Reveals a finished batch, and outside rounds decides on the worker if it is time."""
    campaign, membership = desk.campaign, desk.membership
    answers = _own_answers(desk)
    stretch = _stretch(desk, answers)
    hidden = [
        answer.id
        for answer in answers
        if answer.phase == AnswerPhase.LEARNING and answer.id > membership.revealed_through
    ]
    batch_ended = len(hidden) >= campaign.batch_size or not stretch.left
    if hidden and batch_ended:
        membership.revealed_through = hidden[-1]
    if batch_ended and campaign.screening != ScreeningMode.ROUNDS:
        _judge(desk, stretch)
    return stretch


def unread_feedback(desk: Desk) -> Feedback | None:
    membership, session = desk.membership, desk.session
    if membership.read_through >= membership.revealed_through:
        return None
    lessons, results = [], []
    for answer in _own_answers(desk):
        if answer.phase != AnswerPhase.LEARNING or answer.id > membership.revealed_through:
            continue
        right_choice_id = session.get_one(Gold, answer.task_id).choice_id
        results.append(answer.choice_id == right_choice_id)
        if answer.id > membership.read_through:
            task = session.get_one(Task, answer.task_id)
            lessons.append(
                Lesson(answer, card_for(session, task.id), right_choice_id, task.explanation)
            )
    return Feedback(lessons, results) if lessons else None


def _own_answers(desk: Desk) -> list[Answer]:
    query = select(Answer).where(
        Answer.campaign_id == desk.campaign.id, Answer.worker_id == desk.worker.id
    )
    return list(desk.session.exec(query.order_by(col(Answer.id))))


def _stretch(desk: Desk, answers: list[Answer]) -> Stretch:
    campaign, session = desk.campaign, desk.session
    answered = {answer.task_id for answer in answers}
    if campaign.screening == ScreeningMode.ROUNDS:
        round = syllabus.rounds_of(session, campaign.id)[-1]
        tasks = live_tasks(session, round) if round.state == RoundState.OPEN else []
        return Stretch([task for task in tasks if task not in answered], len(tasks), round.number)
    done = sum(answer.phase == AnswerPhase.LEARNING for answer in answers)
    unseen = [
        task for task in syllabus.learning_tasks(session, campaign.id) if task not in answered
    ]
    left = unseen[: max(campaign.learning_tasks - done, 0)]
    return Stretch(left, done + len(left))


def _judge(desk: Desk, stretch: Stretch) -> None:
    campaign, session, worker_id = desk.campaign, desk.session, desk.worker.id
    results = list(syllabus.marks_of(session, campaign.id, worker_id)[worker_id].values())
    if not results:
        return  # There is no gold to learn from yet, so they wait.
    score = f"{sum(results)} of {len(results)} right"
    if campaign.screening == ScreeningMode.TRAIN or campaign.target_accuracy is None:
        if not stretch.left:
            estimate = estimate_of(session, campaign, worker_id)
            desk.decide(Outcome.ADMITTED, f"Finished training with {score}.", estimate)
        return
    rule = Rolling(
        campaign.target_accuracy,
        campaign.screening_confidence,
        stretch.total,
        campaign.batch_size,
        syllabus.usual_choices(session, campaign.id),
    )
    verdict, estimate = rule.judge(results, own_history(session, campaign, worker_id))
    if verdict != Verdict.CONTINUE:
        passed = verdict == Verdict.ADMIT
        reason = (
            f"{'Clearly' if stretch.left else 'At the last learning task, more likely'} "
            f"{'above' if passed else 'below'} the target of {rule.target:.0%}; {score}."
        )
        desk.decide(Outcome.ADMITTED if passed else Outcome.CUT, reason, estimate)
