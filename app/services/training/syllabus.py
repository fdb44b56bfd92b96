"""Which learning tasks there are, and how workers did on them."""

from collections import defaultdict
from collections.abc import Collection

from sqlmodel import Session, col, select

from crowdsift.algorithms.selection.rounds import Plan, plan_rounds
from crowdsift.app.models import (
    Answer,
    AnswerPhase,
    Campaign,
    Gold,
    GoldRole,
    Lease,
    Round,
    ScreeningMode,
    Task,
)
from crowdsift.app.services.choices import choices_of

# {worker: {task: whether they were right}}, each worker's in the order answered.
Marks = dict[int, dict[int, bool]]


def rounds_of(session: Session, campaign_id: int) -> list[Round]:
    query = select(Round).where(Round.campaign_id == campaign_id).order_by(col(Round.number))
    return list(session.exec(query))


def learning_tasks(session: Session, campaign_id: int) -> list[int]:
    query = select(Gold.task_id).where(
        Gold.campaign_id == campaign_id, Gold.role == GoldRole.LEARNING
    )
    return list(session.exec(query.order_by(col(Gold.rank))))


def taught_tasks(session: Session, campaign_id: int) -> set[int]:
    """Those that someone has been given to learn from, or is about to be."""
    taught = {task for round in rounds_of(session, campaign_id) for task in round.task_ids}
    for table in (Answer, Lease):
        given = select(table.task_id).join(Gold, col(Gold.task_id) == table.task_id)
        given = given.where(Gold.campaign_id == campaign_id, table.phase == AnswerPhase.LEARNING)
        taught.update(session.exec(given.distinct()))
    return taught


def plan_for(campaign: Campaign, candidates: int) -> Plan:
    return plan_rounds(
        candidates, campaign.keep, budget=campaign.training_budget, batch_size=campaign.batch_size
    )


def learning_tasks_wanted(session: Session, campaign: Campaign) -> int:
    if campaign.screening != ScreeningMode.ROUNDS:
        return 0 if campaign.screening == ScreeningMode.NONE else campaign.learning_tasks
    rounds = rounds_of(session, campaign.id)
    try:
        return plan_for(
            campaign, len(rounds[0].entrants) if rounds else campaign.candidates
        ).gold_needed
    except ValueError:
        return 0


def usual_choices(session: Session, campaign_id: int) -> int:
    """How many choices a learning task has, which sets the accuracy of guessing."""
    tasks = learning_tasks(session, campaign_id)
    return len(choices_of(session, session.get_one(Task, tasks[0]))) if tasks else 2


def marks_of(session: Session, campaign_id: int, worker_id: int | None = None) -> Marks:
    query = (
        select(Answer.worker_id, Answer.task_id, col(Answer.choice_id) == Gold.choice_id)
        .join(Gold, col(Gold.task_id) == Answer.task_id)
        .where(Gold.campaign_id == campaign_id, Answer.phase == AnswerPhase.LEARNING)
        .order_by(col(Answer.id))
    )
    if worker_id is not None:
        query = query.where(Answer.campaign_id == campaign_id, Answer.worker_id == worker_id)
    marks: Marks = defaultdict(dict)
    for worker, task, right in session.exec(query):
        marks[worker][task] = right
    return marks


def results_in(round: Round, marks: Marks, workers: Collection[int]) -> dict[int, list[bool]]:
    tasks = set(round.task_ids)
    return {
        worker: [right for task, right in marks[worker].items() if task in tasks]
        for worker in workers
    }


def batch_scores(results: list[bool], batch_size: int) -> list[tuple[int, int]]:
    batches = (results[at : at + batch_size] for at in range(0, len(results), batch_size))
    return [(sum(batch), len(batch)) for batch in batches]
