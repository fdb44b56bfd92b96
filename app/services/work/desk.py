"""One worker's turn: a write transaction together with their campaign's engine."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.live.model import Model
from crowdsift.app.models import Campaign, CampaignState, Lease, Membership, Worker

# Noting every request would add a write to each.
SEEN_EVERY_SECONDS = 30

_SEAT = (
    select(Membership, Campaign, Worker)
    .join(Campaign, col(Campaign.id) == Membership.campaign_id)
    .join(Worker, col(Worker.id) == Membership.worker_id)
    .where(Membership.token == bindparam("token"), Campaign.state != CampaignState.HIDDEN)
)


@dataclass(frozen=True)
class Seat:
    membership: Membership
    campaign: Campaign
    worker: Worker


@dataclass(frozen=True)
class Desk(Seat):
    session: Session
    model: Model
    now: float

    def encounter(self, task_id: int) -> dict[str, Any]:
        return {"campaign_id": self.campaign.id, "task_id": task_id, "worker_id": self.worker.id}

    def end(self, lease: Lease) -> None:
        self.model.release(lease)
        self.session.delete(lease)


def find_seat(session: Session, token: str) -> Seat:
    row = session.exec(_SEAT, params={"token": token}).first()
    if row is None:
        raise NotFound(
            "This personal link does not work any more. Ask the organiser for a new one."
        )
    return Seat(*row)


def own_lease(session: Session, seat: Seat, lease_id: int) -> Lease | None:
    lease = session.get(Lease, lease_id)
    if lease and (lease.campaign_id, lease.worker_id) == (seat.campaign.id, seat.worker.id):
        return lease
    return None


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
                        yield Desk(seat.membership, seat.campaign, seat.worker, session, model, now)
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
