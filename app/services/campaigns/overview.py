"""How far a campaign has come."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from sqlalchemy import func
from sqlmodel import Session, col, select

from crowdsift.algorithms.assignment.overlap import Status
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Flag, GoldRole, Membership
from crowdsift.app.models.workers import STOPPED
from crowdsift.app.services.campaigns import forecasts
from crowdsift.app.services.common.campaigns import count_answers
from crowdsift.app.services.review.audit import QuestionAccuracy, by_question, calibrating_audits
from crowdsift.app.services.tasks import gold, labels, team_labels
from crowdsift.app.services.tasks.choices import own_choices
from crowdsift.app.services.workers.pauses import Pause, pauses_in

ACTIVE_SECONDS = 120
CONFIDENCE_EDGES = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1.0)


@dataclass(frozen=True)
class Overview:
    by_status: dict[str, int]
    to_label: int
    answers: int
    answers_to_go: int
    spent: int
    calibrated_on: int
    calibrating_audits: int
    budget_spent: bool
    closed_by_model: int
    unanswered_labels: int  # Labels from models alone.
    workers: int
    active_workers: int
    paused: list[Pause]
    flagged: int
    gold: Counter[GoldRole]
    by_confidence: dict[str, int]
    by_label: dict[str, int]
    by_question: list[QuestionAccuracy]  # With a codebook, for the questions with a right answer.
    is_behind: bool  # The latest changes are still being worked in.


def overview(instance: Instance, campaign: Campaign) -> Overview:
    is_behind = labels.are_behind(instance, campaign)
    current = labels.current(instance, campaign)
    standing = current.standing
    by_status = _count_statuses(current)
    left_out = by_status[team_labels.GOLD] + by_status.get(team_labels.UNSAMPLED, 0)
    histogram, _ = np.histogram(standing.confidence[current.inferred], CONFIDENCE_EDGES)
    bands = zip(CONFIDENCE_EDGES, CONFIDENCE_EDGES[1:], histogram.tolist(), strict=False)
    members = select(func.count()).where(Membership.campaign_id == campaign.id)
    recently = col(Membership.seen_at) > instance.clock() - ACTIVE_SECONDS
    may_work = col(Membership.phase).not_in(STOPPED)
    flagged = select(func.count(col(Flag.task_id).distinct())).where(
        Flag.campaign_id == campaign.id
    )
    gold_split = gold.split(instance, campaign)
    questions = by_question(instance, campaign, current)
    with instance.db.read() as session:
        return Overview(
            by_status=by_status,
            to_label=sum(by_status.values()) - left_out,
            answers=count_answers(session, campaign),
            answers_to_go=forecasts.answers_to_go(campaign, current),
            spent=current.spent,
            calibrated_on=standing.calibrated_on,
            calibrating_audits=calibrating_audits(current),
            budget_spent=standing.budget_spent,
            closed_by_model=int(standing.closed_by_model.sum()),
            unanswered_labels=int((standing.modelled & (standing.answers == 0)).sum()),
            workers=session.exec(members).one(),
            active_workers=session.exec(members.where(recently, may_work)).one(),
            paused=list(pauses_in(session, campaign.id).values()),
            flagged=session.exec(flagged).one(),
            gold=gold_split,
            by_confidence={f"{100 * low:.0f}–{high:.0%}": n for low, high, n in bands},
            by_label={} if current.sheet else _count_shared_labels(session, campaign, current),
            by_question=questions,
            is_behind=is_behind,
        )


def _count_statuses(current: labels.Labels) -> dict[str, int]:
    """The tasks by status. One that was decided counts as settled."""
    if current.team:
        found = Counter(current.team.status.values())
        found[team_labels.SETTLED] += sum(found.pop(w, 0) for w in labels.DECIDED_WORDS.values())
        words = (team_labels.SETTLED, team_labels.CONFLICT, *labels.STATUS_WORDS.values())
        return {word: found[word] for word in (*words, team_labels.UNSAMPLED)}
    counts = np.bincount(current.standing.status, minlength=len(Status))
    decided = min(len(current.decided), counts[Status.GOLD])
    counts[[Status.GOLD, Status.SETTLED]] += (-decided, decided)
    return {word: int(counts[status]) for status, word in labels.STATUS_WORDS.items()}


def _count_shared_labels(
    session: Session, campaign: Campaign, current: labels.Labels
) -> dict[str, int]:
    shared = own_choices(session, campaign.id, None)
    if not shared:
        return {}
    tasks, indices = current.standing.tasks, current.standing.label_index.tolist()
    # Decided and audited tasks have labels too, and leaving them out would skew the rest.
    places = current.inferred.tolist() + [
        at for at, task in enumerate(tasks) if task in current.decided and indices[at] >= 0
    ]
    counts = Counter(current.choices[tasks[place]][indices[place]] for place in places)
    return {choice.text: counts[choice.id] for choice in shared}
