"""The tasks most worth an expert's minute."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from sqlalchemy import func
from sqlmodel import Session, col, select

from crowdsift.algorithms.assignment.overlap import Status
from crowdsift.algorithms.quality.review_priority import gold_priority, is_split, label_priority
from crowdsift.app.instance import Instance
from crowdsift.app.live.state import counted_answers
from crowdsift.app.models import Answer, Campaign, Flag, Gold, Known, Task
from crowdsift.app.services.review.question_queue import (
    CHOSEN_BY_NOBODY,
    GOLD_CONTRADICTED,
    NOBODY_CHOSE,
    Doubt,
    doubts,
    how_sure,
    least_sure_places,
)
from crowdsift.app.services.review.question_rulings import OpenTask, digests, open_task
from crowdsift.app.services.tasks import labels
from crowdsift.app.services.tasks.cards import Card, card_for

FLAGGED_FIRST = 2.0
FLAGGED = "An annotator flagged it."


@dataclass(frozen=True)
class ReviewItem:
    task_id: int
    worth: float
    reason: str  # With a codebook, only that of a flag.
    doubts: list[Doubt] = field(default_factory=list)  # With a codebook, the gravest first.


@dataclass(frozen=True)
class Case:
    item: ReviewItem
    card: Card
    label_id: int | None
    votes: Counter[int]
    notes: list[str]
    task: OpenTask | None  # With a codebook, its questions.

    @property
    def asked(self) -> list[int]:
        """The questions that the owner is to decide: the doubtful ones, or after a flag all."""
        if self.task and self.item.reason == FLAGGED:
            return self.task.all_to_decide
        return [doubt.question.id for doubt in self.item.doubts]

    @property
    def remarks(self) -> dict[int, str]:
        """By question id: why it is doubted, and for a number what people said."""
        remarks = {doubt.question.id: doubt.reason for doubt in self.item.doubts}
        for id, one in self.task.questions.items() if self.task else ():
            if one.values and one.question.has_right_answer and not one.question.has_choices:
                given = "; ".join(map(one.question.to_words, sorted(one.values)))
                remarks[id] = f"{remarks.get(id, '')} People said: {given}.".strip()
        return remarks

    @property
    def digests(self) -> dict[str, str]:
        return digests(self.task.review_form) if self.task else {}


def review_items(
    instance: Instance, campaign: Campaign, current: labels.Labels
) -> list[ReviewItem]:
    with labels.state_of(instance, campaign) as state:
        qualities = {worker: rated.overall for worker, rated in state.engine.qualities().items()}
    if current.sheet and not any(q.has_right_answer for q in current.sheet.codebook.active):
        return []
    gold = select(Gold.task_id).where(Gold.campaign_id == campaign.id)
    rulings = Known if current.sheet else Gold
    ruled_at = select(func.max(rulings.ruled_at)).where(rulings.task_id == Flag.task_id)
    flags = select(Flag.task_id, func.count()).join(Task).group_by(col(Flag.task_id))
    flags = flags.where(Flag.campaign_id == campaign.id, ~col(Task.retired))
    flags = flags.where(func.coalesce(ruled_at.scalar_subquery(), 0) < Flag.raised_at)
    with instance.db.read() as session:
        if current.sheet:
            found = _by_task(doubts(session, campaign, current, qualities))
        else:
            known, unsure = set(session.exec(gold)), _label_items(session, campaign, current)
            found = [item for item in unsure if item.task_id not in known]
            found += _gold_items(session, campaign, current, qualities)
        by_task = {item.task_id: item for item in found if item.worth}
        for task_id, count in session.exec(flags):
            its_doubts = by_task[task_id].doubts if task_id in by_task else []
            by_task[task_id] = ReviewItem(task_id, FLAGGED_FIRST + count, FLAGGED, its_doubts)
    return sorted(by_task.values(), key=lambda item: (-item.worth, item.task_id))


def case_of(
    instance: Instance, campaign: Campaign, current: labels.Labels, item: ReviewItem
) -> Case:
    notes = select(Flag.note).where(Flag.task_id == item.task_id, Flag.note != "")
    task = open_task(instance, campaign, current, item.task_id) if current.sheet else None
    with instance.db.read() as session:
        return Case(
            item,
            card_for(session, item.task_id),
            current.of(item.task_id).choice_id,
            task.votes if task else _votes(session, campaign, [item.task_id])[item.task_id],
            list(session.exec(notes)),
            task,
        )


def tasks_of(instance: Instance, listed: list[ReviewItem]) -> list[Task]:
    with instance.db.read() as session:
        return [session.get_one(Task, item.task_id) for item in listed]


def _by_task(found: list[Doubt]) -> list[ReviewItem]:
    """A task is shown once, in the place of its most doubtful question."""
    items: dict[int, ReviewItem] = {}
    for doubt in sorted(found, key=lambda doubt: -doubt.worth):
        item = items.setdefault(doubt.task_id, ReviewItem(doubt.task_id, doubt.worth, ""))
        item.doubts.append(doubt)
    return list(items.values())


def _label_items(session: Session, campaign: Campaign, current: labels.Labels) -> list[ReviewItem]:
    standing = current.standing
    is_open = (standing.status == Status.OPEN) & (not standing.budget_spent)
    tasks = {standing.tasks[place]: bool(is_open[place]) for place in least_sure_places(current)}
    votes = _votes(session, campaign, list(tasks))
    found = []
    for task_id, still_open in tasks.items():
        label = current.of(task_id)
        confidence, backing = label.confidence or 0.0, votes[task_id][label.choice_id or 0]
        if not backing:
            found.append(ReviewItem(task_id, CHOSEN_BY_NOBODY, NOBODY_CHOSE))
            continue
        split = is_split(backing, label.answers)
        reason = how_sure(confidence)
        reason += f", on a split vote ({backing} of {label.answers})." if split else "."
        found.append(ReviewItem(task_id, label_priority(confidence, split, still_open), reason))
    return found


def _gold_items(
    session: Session, campaign: Campaign, current: labels.Labels, qualities: dict[int, float]
) -> list[ReviewItem]:
    rows = session.exec(
        select(Gold.task_id, Gold.choice_id, Answer.choice_id, Answer.worker_id)
        .join(Answer, col(Answer.task_id) == Gold.task_id)
        .where(Gold.campaign_id == campaign.id, col(Gold.ruled_at).is_(None))
        .where(counted_answers(campaign.id))
    )
    given: dict[tuple[int, int], list[tuple[int, float]]] = defaultdict(list)
    for task_id, gold, choice, worker in rows:
        if gold and choice and task_id in current.choices and worker in qualities:
            given[task_id, gold].append((choice, qualities[worker]))
    reason = GOLD_CONTRADICTED
    return [
        ReviewItem(task_id, gold_priority(gold, answers, len(current.choices[task_id])), reason)
        for (task_id, gold), answers in given.items()
    ]


def _votes(session: Session, campaign: Campaign, tasks: list[int]) -> dict[int, Counter[int]]:
    query = select(Answer.task_id, Answer.choice_id).where(col(Answer.task_id).in_(tasks))
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    for task_id, choice_id in session.exec(query.where(counted_answers(campaign.id))):
        if choice_id is not None:
            votes[task_id][choice_id] += 1
    return votes
