"""What a rehearsal's pay comes to for the whole campaign."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import func
from sqlmodel import col, select

from crowdsift.algorithms.assignment.overlap import Status
from crowdsift.app.instance import Instance
from crowdsift.app.models import Answer, AnswerPhase, Campaign
from crowdsift.app.services.planning.coded_plans import tasks_without_work
from crowdsift.app.services.tasks import gold, labels
from crowdsift.app.storage.codebooks import load_codebook


@dataclass(frozen=True)
class WholeCost:
    tasks_rehearsed: int
    tasks: int
    once: float  # Training and starter gold, however many tasks follow.
    work: float  # In the rehearsal, with its hidden checks.
    unfinished: int  # Rehearsed tasks that still lack answers, whose pay is not in the total.

    @property
    def total(self) -> float:
        return self.once + self.work * self.tasks / self.tasks_rehearsed


def whole_cost(instance: Instance, copy: Campaign) -> WholeCost | None:
    """Scales a rehearsal's pay up to the whole campaign.

    None if the size of the original is not known, or the copy has nothing to label.
    """
    rehearsed = tasks_to_label(instance, copy)
    if copy.tasks_left_out is None or not rehearsed:
        return None
    is_work = col(Answer.phase).in_((AnswerPhase.WORK, AnswerPhase.CHECK))
    seconds = select(func.total(Answer.seconds)).where(Answer.campaign_id == copy.id)
    with instance.db.read() as session:
        once, work = (session.exec(seconds.where(part)).one() for part in (~is_work, is_work))
    price = copy.hourly_pay / 3600
    unfinished = unfinished_tasks(labels.current(instance, copy))
    return WholeCost(
        rehearsed, rehearsed + copy.tasks_left_out, once * price, work * price, unfinished
    )


def tasks_to_label(instance: Instance, copy: Campaign) -> int:
    """All but the gold. With a codebook, gold for only some questions is work too."""
    with instance.db.read() as session:
        if codebook := load_codebook(session, copy):
            return copy.size - len(tasks_without_work(session, copy, codebook))
    return copy.size - gold.split(instance, copy).total()


def unfinished_tasks(current: labels.Labels) -> int:
    return int(np.isin(current.standing.status, (Status.OPEN, Status.NEEDS_WORKER)).sum())
