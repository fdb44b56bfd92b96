"""One worker's turn: a write transaction together with their campaign's engine."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session

from crowdsift.algorithms.selection.estimate import Estimate
from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.live.model import Model
from crowdsift.app.models import (
    Answer,
    Campaign,
    CampaignState,
    GoldRole,
    Membership,
    Outcome,
    Phase,
    Worker,
)
from crowdsift.app.plain_sql import Loader, plain_sql
from crowdsift.app.services.training.phases import Registrar
from crowdsift.app.services.work import records

# Noting every request would add a write to each.
SEEN_EVERY_SECONDS = 30

_MEMBERSHIP, _CAMPAIGN, _WORKER = Loader(Membership), Loader(Campaign), Loader(Worker)
_SEAT = (
    f"SELECT {_MEMBERSHIP.columns}, {_CAMPAIGN.columns}, {_WORKER.columns} FROM membership"
    " JOIN campaign ON campaign.id = campaign_id JOIN worker ON worker.id = worker_id"
    " WHERE token = ? AND state != ? AND phase != ?"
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
        return records.unseen_gold(self.session, self.membership, role)


def find_seat(session: Session, token: str) -> Seat:
    """Must be the session's first look at these rows."""
    rows = plain_sql(session, _SEAT, token, CampaignState.HIDDEN.name, Phase.IMPORTED.name)
    if not rows:
        raise NotFound(
            "This personal link does not work any more. Ask the organiser for a new one."
        )
    cells = iter(rows[0])
    return Seat(
        _MEMBERSHIP.take(session, cells),
        _CAMPAIGN.take(session, cells),
        _WORKER.take(session, cells),
    )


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
