"""Carries out an import in steps, so that it is all or nothing and yet holds up nobody.

The steps are stored first, where they change nothing. One transaction then commits the import and
begins on them, which is the end of a small one. A large one goes on in further transactions.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from sqlmodel import Session, col, select

from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, CampaignState
from crowdsift.app.models.imports import ImportStep, StepKind, import_under_way
from crowdsift.app.services.common import campaigns, jobs
from crowdsift.app.services.common.jobs import Progress
from crowdsift.app.services.importing import (
    coded_rows,
    known_rows,
    prediction_rows,
    recode_rows,
    updates,
)
from crowdsift.app.services.tasks import gold

Item = TypeVar("Item")
Step = tuple[StepKind, list[Any]]


def _add_answers(session: Session, campaign: Campaign, rows: list[Any]) -> None:
    add = coded_rows.add_answers if campaign.has_codebook else known_rows.add_answers
    add(session, campaign, rows)


_ACTIONS: dict[StepKind, Callable[[Session, Campaign, list[Any]], None]] = {
    StepKind.MEMBERS: known_rows.add_members,
    StepKind.UPDATES: updates.apply_updates,
    StepKind.GOLD: known_rows.add_gold,
    StepKind.ANSWERS: _add_answers,
    StepKind.RECODES: recode_rows.add_recodes,
    StepKind.PREDICTIONS: prediction_rows.add_predictions,
    StepKind.FINISH: lambda session, campaign, _: gold.assign_roles(session, campaign),
}


def chunked(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])


def of_kind(kind: StepKind, rows: Iterable[Any], size: int) -> list[Step]:
    return [(kind, chunk) for chunk in chunked(rows, size)]


def store(instance: Instance, campaign_id: int, steps: list[Step], progress: Progress) -> None:
    """Stores the steps. The caller holds the import lock."""
    left = steps[::-1]

    def store_one(session: Session) -> bool:
        kind, rows = left.pop()
        session.add(ImportStep(campaign_id=campaign_id, kind=kind, rows=rows))
        session.flush()
        return bool(left)

    if left:
        instance.db.write_in_chunks(store_one, lambda: progress(1 - len(left) / len(steps)))


def commit(instance: Instance, campaign_id: int, first: Callable[[Session], Campaign]) -> None:
    """Runs `first` in the transaction that commits the import, and then every stored step."""
    committed = False

    def step(session: Session) -> bool:
        nonlocal committed
        if not committed:
            jobs.commit(session, campaign_id)
            campaigns.invalidate(first(session))
            session.add(ImportStep(campaign_id=campaign_id, kind=StepKind.FINISH, rows=[]))
            committed = True
        return _take_step(campaign_id, session)

    instance.db.write_in_chunks(step)


def carry_out(instance: Instance, campaign_id: int) -> None:
    """Finishes a committed import, beside whoever else is at it."""
    with instance.db.read() as session:
        if not import_under_way(session, campaign_id):
            return
    instance.db.write_in_chunks(partial(_take_step, campaign_id))


def wait_for_refit(instance: Instance, campaign: Campaign) -> None:
    """Finishes any committed import, and waits for a full fit of every answer so far."""
    carry_out(instance, campaign.id)
    if campaign.weighs_text:
        instance.live(campaign.id).text.wait()
    instance.live(campaign.id).refresh()


def carry_out_all(instance: Instance) -> None:
    with instance.db.read() as session:
        importing = session.exec(select(ImportStep.campaign_id).distinct()).all()
    for campaign_id in importing:
        carry_out(instance, campaign_id)


@contextmanager
def whole_view(instance: Instance, campaign_id: int) -> Iterator[tuple[Session, Campaign]]:
    """A read in which the campaign exists, and holds all of each import or none of it."""
    while True:
        with instance.db.read() as session:
            campaign = campaigns.load(session, campaign_id)
            if not import_under_way(session, campaign_id):
                yield session, campaign
                return
        carry_out(instance, campaign_id)


def _take_step(campaign_id: int, session: Session) -> bool:
    """Carries out the next stored step. Returns whether more are left."""
    campaign = session.get(Campaign, campaign_id)
    if campaign is None or campaign.state == CampaignState.HIDDEN:
        return False  # It was deleted meanwhile, and its steps go with it.
    if not import_under_way(session, campaign_id):
        return False
    stored = select(ImportStep).where(ImportStep.campaign_id == campaign_id)
    step = session.exec(stored.order_by(col(ImportStep.id)).limit(1)).one()
    _ACTIONS[step.kind](session, campaign, step.rows)
    session.delete(step)
    return step.kind != StepKind.FINISH
