"""A campaign's labels and qualities, as its engine has them now."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sqlmodel import col, select

from crowdsift.algorithms.arrays import Ints
from crowdsift.algorithms.live import Standing
from crowdsift.algorithms.overlap import Status
from crowdsift.app.instance import Instance
from crowdsift.app.live.model import Model
from crowdsift.app.models import Campaign, Gold, GoldRole, Membership, Task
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
RULING_WORDS = {GoldRole.ADJUDICATED: "adjudicated", GoldRole.AUDIT: "audited"}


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
    rulings: dict[int, str]
    spent: int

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
        if retired or place is None:
            return Label(None, None, 0, RETIRED if retired else STATUS_WORDS[Status.OPEN])
        standing = self.standing
        status = STATUS_WORDS[Status(standing.status[place])]
        status = self.rulings.get(task_id, status)
        if standing.label_index[place] < 0:
            return Label(None, None, 0, status)
        choice_id = self.choices[task_id][standing.label_index[place]]
        confidence = float(standing.confidence[place])
        return Label(choice_id, confidence, int(standing.answers[place]), status)


@contextmanager
def model_of(instance: Instance, campaign: Campaign) -> Iterator[Model]:
    """Annotators wait while this is open, so only copy things out."""
    live = instance.live(campaign.id)
    live.prepare(campaign)
    with live.use(campaign) as model:
        yield model


def current(instance: Instance, campaign: Campaign) -> Labels:
    visits = select(Membership.worker_id, Membership.seen_at).where(
        Membership.campaign_id == campaign.id, col(Membership.phase).in_(AT_WORK)
    )
    visits = visits.where(~col(Membership.excluded))
    ruled = select(Gold.task_id, Gold.role).join(Task).where(~col(Task.retired))
    ruled = ruled.where(Gold.campaign_id == campaign.id, col(Gold.role).in_(RULING_WORDS))
    with instance.db.read() as session:
        rulings = {task: RULING_WORDS[GoldRole(role)] for task, role in session.exec(ruled)}
        seen = {worker: seen_at or 0.0 for worker, seen_at in session.exec(visits)}
    since = max(seen.values(), default=0.0) - PRESENT_SECONDS
    present = [worker for worker, seen_at in seen.items() if seen_at >= since]
    with model_of(instance, campaign) as model:
        standing = model.engine.standing(present)
        return Labels(standing, model.choices, rulings, standing.spent + model.unseen_spending)


def settle(instance: Instance, campaign: Campaign) -> None:
    """Wait for a full fit of every answer given so far."""
    live = instance.live(campaign.id)
    # The first may be a refresh that was already under way, on an older snapshot.
    for _ in range(2):
        live.request_refresh().result()
