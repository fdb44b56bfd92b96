"""One worker's turn: a write transaction together with their campaign's engine."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import bindparam, exists
from sqlmodel import Session, col, select

from crowdsift.algorithms.selection.estimate import Estimate
from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.live.model import Model
from crowdsift.app.models import (
    Answer,
    Campaign,
    CampaignState,
    Gold,
    GoldRole,
    Membership,
    Outcome,
    Phase,
    Skip,
    Task,
    Worker,
)
from crowdsift.app.services.training.phases import Registrar
from crowdsift.app.services.work import records

# Noting every request would add a write to each.
SEEN_EVERY_SECONDS = 30
MOST_GOLD_LISTED = 1000

_SEAT = (
    select(Membership, Campaign, Worker)
    .join(Campaign, col(Campaign.id) == Membership.campaign_id)
    .join(Worker, col(Worker.id) == Membership.worker_id)
    .where(Membership.token == bindparam("token"), Campaign.state != CampaignState.HIDDEN)
    .where(Membership.phase != Phase.IMPORTED)
)


@dataclass(frozen=True)
class Seat:
    membership: Membership
    campaign: Campaign
    worker: Worker

    def owns(self, answer: Answer) -> bool:
        return (answer.campaign_id, answer.worker_id) == (self.campaign.id, self.worker.id)


@dataclass(frozen=True)
class Desk(Seat):
    instance: Instance
    session: Session
    model: Model
    now: float

    def encounter(self, task_id: int) -> dict[str, Any]:
        return {"campaign_id": self.campaign.id, "task_id": task_id, "worker_id": self.worker.id}

    def end(self, lease: records.OwnLease) -> None:
        self.model.release(self.worker.id, lease.task_id)
        records.delete_lease(self.session, lease)

    def decide(self, outcome: Outcome, reason: str, estimate: Estimate | None = None) -> None:
        registrar = Registrar(self.instance, self.session, self.campaign)
        registrar.decide(self.membership, outcome, reason, estimate)

    def unseen_gold(self, role: GoldRole) -> list[int]:
        unseen = (
            ~exists().where(
                col(seen.task_id) == Gold.task_id, col(seen.worker_id) == self.worker.id
            )
            for seen in (Answer, Skip)
        )
        query = select(Gold.task_id).join(Task).where(~col(Task.retired), *unseen)
        query = query.where(Gold.campaign_id == self.campaign.id, Gold.role == role)
        return list(self.session.exec(query.order_by(col(Gold.rank)).limit(MOST_GOLD_LISTED)))


def find_seat(session: Session, token: str) -> Seat:
    row = session.exec(_SEAT, params={"token": token}).first()
    if row is None:
        raise NotFound(
            "This personal link does not work any more. Ask the organiser for a new one."
        )
    return Seat(*row)


@contextmanager
def open_desk(instance: Instance, token: str) -> Iterator[Desk]:
    """Raise any UserError before touching the engine: it cannot be rolled back."""
    while True:
        live = None
        try:
            with instance.db.write() as session:
                seat = find_seat(session, token)
                live = instance.live(seat.campaign.id)
                if ready := live.is_ready(seat.campaign):
                    now = instance.clock()
                    if now - (seat.membership.seen_at or 0) > SEEN_EVERY_SECONDS:
                        seat.membership.seen_at = now
                    with live.use(seat.campaign) as model:
                        yield Desk(
                            seat.membership,
                            seat.campaign,
                            seat.worker,
                            instance,
                            session,
                            model,
                            now,
                        )
                        refit_due = model.engine.refit_due
        except Exception as error:
            if live is not None and not isinstance(error, UserError):
                live.distrust()
            raise
        if ready:
            break
        live.prepare(seat.campaign)
    if refit_due:
        live.request_refresh()
