"""A campaign's labels and qualities, as its engine has them now."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sqlalchemy import func
from sqlmodel import col, select

from crowdsift.algorithms.assignment.overlap import Status
from crowdsift.algorithms.core.arrays import Ints
from crowdsift.algorithms.engine.routing import Standing
from crowdsift.app.instance import Instance
from crowdsift.app.live.state import EngineState, counted_answers
from crowdsift.app.models import Answer, Campaign, Gold, GoldRole, Membership, Task
from crowdsift.app.models.workers import AT_WORK

# Counted back from the latest visit, so that the picture holds still once everyone has left.
PRESENT_SECONDS = 30 * 60

STATUS_WORDS = {
    Status.SETTLED: "settled",
    Status.OPEN: "open",
    Status.NEEDS_WORKER: "needs another annotator",
    Status.UNSURE: "unsure",
    Status.GOLD: "gold",
}
RETIRED = "retired"
DECIDED_WORDS = {GoldRole.ADJUDICATED: "adjudicated", GoldRole.AUDIT: "audited"}


@dataclass(frozen=True)
class Label:
    choice_id: int | None
    confidence: float | None
    answers: int
    status: str


@dataclass(frozen=True)
class Labels:
    standing: Standing
    choices: dict[int, tuple[int, ...]]
    decided: dict[int, str]
    spent: int
    retired_answers: dict[int, int]  # By task. The engine does not hold them.

    @cached_property
    def _places(self) -> dict[int, int]:
        return {task: place for place, task in enumerate(self.standing.tasks)}

    @cached_property
    def inferred(self) -> Ints:
        """The places of the tasks whose label comes from the crowd."""
        standing = self.standing
        return np.flatnonzero((standing.label_index >= 0) & (standing.status != Status.GOLD))

    def of(self, task_id: int, retired: bool = False) -> Label:
        place = self._places.get(task_id)
        if retired:
            return Label(None, None, self.retired_answers.get(task_id, 0), RETIRED)
        if place is None:
            return Label(None, None, 0, STATUS_WORDS[Status.OPEN])
        standing = self.standing
        status = STATUS_WORDS[Status(standing.status[place])]
        status = self.decided.get(task_id, status)
        if standing.label_index[place] < 0:
            return Label(None, None, 0, status)
        choice_id = self.choices[task_id][standing.label_index[place]]
        confidence = float(standing.confidence[place])
        return Label(choice_id, confidence, int(standing.answers[place]), status)


@contextmanager
def state_of(instance: Instance, campaign: Campaign) -> Iterator[EngineState]:
    """Lends out a campaign's engine.

    Annotators wait while this is open, so only copy things out.
    """
    live = instance.live(campaign.id)
    live.prepare(campaign)
    with live.use(campaign) as state:
        yield state


def current(instance: Instance, campaign: Campaign) -> Labels:
    visits = select(Membership.worker_id, Membership.seen_at).where(
        Membership.campaign_id == campaign.id, col(Membership.phase).in_(AT_WORK)
    )
    visits = visits.where(~col(Membership.excluded))
    roles = select(Gold.task_id, Gold.role).join(Task).where(~col(Task.retired))
    roles = roles.where(Gold.campaign_id == campaign.id, col(Gold.role).in_(DECIDED_WORDS))
    retired = select(Task.id).where(Task.within(campaign), Task.retired)
    kept = select(Answer.task_id, func.count()).group_by(col(Answer.task_id))
    kept = kept.where(col(Answer.task_id).in_(retired), counted_answers(campaign.id))
    with instance.db.read() as session:
        retired_answers = dict(session.exec(kept).all())
        decided = {task: DECIDED_WORDS[GoldRole(role)] for task, role in session.exec(roles)}
        seen = {worker: seen_at or 0.0 for worker, seen_at in session.exec(visits)}
    since = max(seen.values(), default=0.0) - PRESENT_SECONDS
    present = [worker for worker, seen_at in seen.items() if seen_at >= since]
    with state_of(instance, campaign) as state:
        standing = state.engine.standing(present)
        spent = standing.spent + state.unseen_spending
        return Labels(standing, state.choices, decided, spent, retired_answers)
