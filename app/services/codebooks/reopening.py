"""Whether finished tasks are asked a question that came later, and what that would take."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import func, update
from sqlmodel import Session, col, select

from crowdsift.algorithms.assignment.overlap import Status
from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Answer, AnswerPhase, Campaign, Gold, GoldRole, Task
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.tasks import labels
from crowdsift.app.storage.plain_sql import plain_sql

PACE_FROM = 2000  # The latest answers that the time for one is taken from.


@dataclass(frozen=True)
class Cost:
    """Roughly what asking finished tasks some more questions would take."""

    questions: Sequence[Question]
    tasks: Sequence[int]
    answers: int
    seconds: float | None  # None until an answer has been timed or planned.
    pay: float | None


def cost_of_adding(
    instance: Instance, campaign: Campaign, questions: Sequence[Question]
) -> Cost | None:
    """What reopening would take if these questions were added. None if no task is finished."""
    with instance.db.read() as session:
        answered = select(Answer.id).where(Answer.campaign_id == campaign.id).limit(1)
        if not questions or session.exec(answered).first() is None:
            return None
    current = labels.current(instance, campaign)
    status, tasks = current.standing.status, current.standing.tasks
    by_crowd = np.isin(status, (Status.SETTLED, Status.UNSURE))
    if not by_crowd.any() and not current.decided:
        return None
    finished = [tasks[at] for at in np.flatnonzero(by_crowd | (status == Status.GOLD))]
    usual = float(current.standing.answers[by_crowd].mean()) if by_crowd.any() else 0.0
    with instance.db.read() as session:
        # A learning task is asked only what it has gold for, so it never reopens.
        learning = select(Gold.task_id).filter_by(campaign_id=campaign.id, role=GoldRole.LEARNING)
        finished = sorted(set(finished).difference(session.exec(learning)))
        return _cost(session, campaign, questions, finished, usual) if finished else None


def cost_of_left_out(session: Session, campaign: Campaign, codebook: Codebook) -> Cost | None:
    """What reopening would take now. None if every task is asked every question."""
    is_older = col(Task.finished_in) < codebook.newest_asked(None)
    behind = (Task.within(campaign), ~col(Task.retired), is_older)
    tasks = session.exec(select(Task.id, Task.finished_in).where(*behind)).all()
    if not tasks:
        return None
    oldest = min(version or 0 for _, version in tasks)
    questions = [question for question in codebook.active if question.added_in > oldest]
    theirs = col(Answer.task_id).in_(select(Task.id).where(*behind))
    given = select(func.count()).where(theirs, Answer.phase == AnswerPhase.WORK)
    usual = session.exec(given).one() / len(tasks)
    return _cost(session, campaign, questions, [task for task, _ in tasks], usual)


def leave_finished(session: Session, tasks: Sequence[int], version: int) -> None:
    """Spares these tasks the questions that are added after that version."""
    statement = (
        "UPDATE task SET finished_in = ?"
        " WHERE finished_in IS NULL AND id IN (SELECT value FROM json_each(?))"
    )
    plain_sql(session, statement, version, json.dumps(tasks))


def reopen(instance: Instance, campaign_id: int, version: int) -> None:
    """Asks every task every question of the codebook, whose `version` the owner has seen."""
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        if campaign.codebook_version != version:
            raise UserError("The questions have changed since you saw that cost. Look again.")
        reopen_in(session, campaign)


def reopen_in(session: Session, campaign: Campaign) -> None:
    left = (col(Task.campaign_id) == campaign.id, col(Task.finished_in).is_not(None))
    if session.exec(update(Task).where(*left).values(finished_in=None)).rowcount:
        campaigns.invalidate(campaign)


def _cost(
    session: Session,
    campaign: Campaign,
    questions: Sequence[Question],
    tasks: Sequence[int],
    usual: float,
) -> Cost:
    """Under a stopping rule, a new label is taken to need the `usual` answers of those so far."""
    each: float = campaign.most_answers
    if campaign.stop_confidence is not None:
        needs = [usual if q.is_inferred else campaign.fixed_answers for q in questions]
        each = min(max(campaign.fewest_answers, *needs), each)
    answers = round(each * len(tasks))
    timed = select(Answer.seconds).where(Answer.campaign_id == campaign.id)
    timed = timed.where(col(Answer.seconds) > 0).order_by(col(Answer.id).desc()).limit(PACE_FROM)
    times = session.exec(timed).all()
    pace = float(np.median(np.array(times))) if times else campaign.planned_seconds
    if not pace:
        return Cost(questions, tasks, answers, None, None)
    seconds = pace * answers
    return Cost(questions, tasks, answers, seconds, campaign.hourly_pay * seconds / 3600)
