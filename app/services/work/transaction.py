"""One worker's turn: a write transaction together with their campaign's engine."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session

from crowdsift.algorithms.core.phrases import phrase
from crowdsift.algorithms.screening.estimate import Estimate
from crowdsift.app.errors import NotFound
from crowdsift.app.instance import Instance
from crowdsift.app.live.state import EngineState
from crowdsift.app.models import (
    Campaign,
    CampaignState,
    GoldRole,
    Membership,
    Outcome,
    Phase,
    Worker,
)
from crowdsift.app.models.answers import Encounter
from crowdsift.app.services.tasks.cards import Card, card_for
from crowdsift.app.services.work import first_answers, records
from crowdsift.app.services.workers.phases import PhaseChanges
from crowdsift.app.storage.plain_sql import Loader, plain_sql

# Noting every request would add a write to each.
SEEN_EVERY_SECONDS = 30

_MEMBERSHIP, _CAMPAIGN, _WORKER = Loader(Membership), Loader(Campaign), Loader(Worker)
_CONTEXT = (
    f"SELECT {_MEMBERSHIP.columns}, {_CAMPAIGN.columns}, {_WORKER.columns} FROM membership"
    " JOIN campaign ON campaign.id = campaign_id JOIN worker ON worker.id = worker_id"
    " WHERE token = ? AND state != ? AND phase != ?"
)


@dataclass(frozen=True)
class WorkerContext:
    membership: Membership
    campaign: Campaign
    worker: Worker

    def owns(self, row: Encounter) -> bool:
        return (row.campaign_id, row.worker_id) == (self.campaign.id, self.worker.id)


@dataclass(frozen=True)
class WorkTransaction(WorkerContext):
    instance: Instance
    session: Session
    state: EngineState
    now: float

    def encounter(self, task_id: int) -> dict[str, Any]:
        return {"campaign_id": self.campaign.id, "task_id": task_id, "worker_id": self.worker.id}

    def card(self, task_id: int) -> Card:
        """A task to answer. If a team's coder gets it again, it asks only what is new."""
        card = card_for(self.session, task_id, self.worker.id)
        if self.campaign.has_team:
            return first_answers.only_new(self.session, card, self.worker.id)
        return card

    def end(self, lease: records.OwnLease) -> None:
        self.state.release(self.worker.id, lease.task_id)
        records.delete_lease(self.session, lease)

    def decide(self, outcome: Outcome, reason: str, estimate: Estimate | None = None) -> None:
        changes = PhaseChanges(self.instance, self.session, self.campaign)
        changes.decide(self.membership, outcome, reason, estimate)

    def unseen_gold(self, role: GoldRole) -> list[int]:
        return records.unseen_gold(self.session, self.membership, role)


def find_context(session: Session, token: str) -> WorkerContext:
    """Loads the worker, membership and campaign behind a personal link.

    Must be the session's first look at these rows.
    """
    rows = plain_sql(session, _CONTEXT, token, CampaignState.HIDDEN.name, Phase.IMPORTED.name)
    if not rows:
        raise NotFound(
            phrase("This personal link does not work any more. Ask the organiser for a new one.")
        )
    cells = iter(rows[0])
    return WorkerContext(
        _MEMBERSHIP.take(session, cells),
        _CAMPAIGN.take(session, cells),
        _WORKER.take(session, cells),
    )


@contextmanager
def work_transaction(
    instance: Instance, token: str, *, present: bool = True
) -> Iterator[WorkTransaction]:
    """Opens a turn. Unless the worker is `present`, it does not count as having seen them."""
    while True:
        with instance.group_commit.write() as session:
            context = find_context(session, token)
            live = instance.live(context.campaign.id)
            if live.is_ready(context.campaign):
                now = instance.clock()
                if present and now - (context.membership.seen_at or 0) > SEEN_EVERY_SECONDS:
                    context.membership.seen_at = now
                with live.use(context.campaign) as state:
                    yield WorkTransaction(
                        context.membership,
                        context.campaign,
                        context.worker,
                        instance,
                        session,
                        state,
                        now,
                    )
                    refit_due = state.engine.refit_due
                break
        live.prepare(context.campaign)
    if refit_due:
        live.request_refresh()
