"""The tasks most worth an expert's minute."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from sqlalchemy import func
from sqlmodel import Session, col, select

from crowdsift.algorithms.doubts import gold_doubt, is_split, label_doubt
from crowdsift.algorithms.overlap import Status
from crowdsift.app.instance import Instance
from crowdsift.app.live.model import counted_answers
from crowdsift.app.models import Answer, Campaign, Flag, Gold, Task
from crowdsift.app.services import labels
from crowdsift.app.services.cards import Card, card_for

# Nobody reviews more at a sitting, and the next ones move up as these are decided.
LEAST_SURE_CONSIDERED = 1000
FLAGGED_FIRST = 2.0


@dataclass(frozen=True)
class Doubt:
    task_id: int
    worth: float
    reason: str


@dataclass(frozen=True)
class Case:
    doubt: Doubt
    card: Card
    label_id: int | None
    votes: Counter[int]
    notes: list[str]


def doubts(instance: Instance, campaign: Campaign, current: labels.Labels) -> list[Doubt]:
    with labels.model_of(instance, campaign) as model:
        qualities = {worker: rated.overall for worker, rated in model.engine.qualities().items()}
    gold = select(Gold.task_id).where(Gold.campaign_id == campaign.id)
    flags = select(Flag.task_id, func.count()).join(Task).group_by(col(Flag.task_id))
    flags = flags.where(Flag.campaign_id == campaign.id, ~col(Task.retired))
    flags = flags.outerjoin(Gold, col(Gold.task_id) == Flag.task_id)
    flags = flags.where(func.coalesce(Gold.ruled_at, 0) < Flag.raised_at)
    with instance.db.read() as session:
        known = set(session.exec(gold))
        found = [
            doubt
            for doubt in _label_doubts(session, campaign, current)
            if doubt.task_id not in known
        ]
        found += _gold_doubts(session, campaign, current, qualities)
        by_task = {doubt.task_id: doubt for doubt in found if doubt.worth}
        for task_id, count in session.exec(flags):
            by_task[task_id] = Doubt(task_id, FLAGGED_FIRST + count, "An annotator flagged it.")
    return sorted(by_task.values(), key=lambda doubt: (-doubt.worth, doubt.task_id))


def case_of(instance: Instance, campaign: Campaign, current: labels.Labels, doubt: Doubt) -> Case:
    notes = select(Flag.note).where(Flag.task_id == doubt.task_id, Flag.note != "")
    with instance.db.read() as session:
        return Case(
            doubt,
            card_for(session, doubt.task_id),
            current.of(doubt.task_id).choice_id,
            _votes(session, campaign, [doubt.task_id])[doubt.task_id],
            list(session.exec(notes)),
        )


def tasks_of(instance: Instance, listed: list[Doubt]) -> list[Task]:
    with instance.db.read() as session:
        return [session.get_one(Task, doubt.task_id) for doubt in listed]


def _label_doubts(session: Session, campaign: Campaign, current: labels.Labels) -> list[Doubt]:
    standing, places = current.standing, current.inferred
    is_open = (standing.status[places] == Status.OPEN) & (not standing.budget_spent)
    # A task that is open only because it has yet to be answered enough is nobody's worry.
    worrying = ~is_open | (standing.answers[places] > 1)
    order = np.lexsort((standing.confidence[places], is_open))
    order = order[worrying[order]][:LEAST_SURE_CONSIDERED]
    tasks = {standing.tasks[places[at]]: bool(is_open[at]) for at in order}
    votes = _votes(session, campaign, list(tasks))
    found = []
    for task_id, still_open in tasks.items():
        label = current.of(task_id)
        confidence, backing = label.confidence or 0.0, votes[task_id][label.choice_id or 0]
        split = is_split(backing, label.answers)
        reason = f"The label is {confidence:.0%} sure"
        reason += f", on a split vote ({backing} of {label.answers})." if split else "."
        found.append(Doubt(task_id, label_doubt(confidence, split, still_open), reason))
    return found


def _gold_doubts(
    session: Session, campaign: Campaign, current: labels.Labels, qualities: dict[int, float]
) -> list[Doubt]:
    rows = session.exec(
        select(Gold.task_id, Gold.choice_id, Answer.choice_id, Answer.worker_id)
        .join(Answer, col(Answer.task_id) == Gold.task_id)
        .where(Gold.campaign_id == campaign.id, col(Gold.ruled_at).is_(None))
        .where(counted_answers(campaign.id))
    )
    given: dict[tuple[int, int], list[tuple[int, float]]] = defaultdict(list)
    for task_id, gold, choice, worker in rows:
        if task_id in current.choices and worker in qualities:
            given[task_id, gold].append((choice, qualities[worker]))
    reason = "Good annotators contradict its gold answer."
    return [
        Doubt(task_id, gold_doubt(gold, answers, len(current.choices[task_id])), reason)
        for (task_id, gold), answers in given.items()
    ]


def _votes(session: Session, campaign: Campaign, tasks: list[int]) -> dict[int, Counter[int]]:
    query = select(Answer.task_id, Answer.choice_id).where(col(Answer.task_id).in_(tasks))
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    for task_id, choice_id in session.exec(query.where(counted_answers(campaign.id))):
        votes[task_id][choice_id] += 1
    return votes
