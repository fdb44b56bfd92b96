"""A campaign's labels and qualities, as its engine has them now."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
from sqlalchemy import func
from sqlmodel import col, select

from crowdsift.algorithms.assignment.overlap import Status
from crowdsift.algorithms.core.arrays import Ints
from crowdsift.algorithms.engine.codebook import CodebookLabelling
from crowdsift.algorithms.engine.live import LiveLabelling
from crowdsift.algorithms.engine.routing import Standing
from crowdsift.algorithms.engine.sheet import LabelSheet
from crowdsift.app.instance import Instance
from crowdsift.app.live.state import EngineState, counted_answers
from crowdsift.app.models import (
    Answer,
    Campaign,
    Gold,
    GoldRole,
    Known,
    KnownSource,
    Membership,
    Task,
)
from crowdsift.app.models.workers import AT_WORK
from crowdsift.app.services.tasks import team_sheet
from crowdsift.app.services.tasks.team_labels import TeamLabels, read_team
from crowdsift.app.storage.coding import as_codebook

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
    """Where a task stands. With a codebook it has no choice, and its least sure confidence."""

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
    sheet: LabelSheet | None = None  # With a codebook, each question's labels.
    team: TeamLabels | None = None  # With a team, the verdicts that all the rest follows.

    @cached_property
    def _places(self) -> dict[int, int]:
        return {task: place for place, task in enumerate(self.standing.tasks)}

    @cached_property
    def inferred(self) -> Ints:
        """The places of the tasks whose label comes from the crowd, or from models."""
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
        status = (self.team.status if self.team else self.decided).get(task_id, status)
        answers, index = int(standing.answers[place]), standing.label_index[place]
        if index < 0:
            return Label(None, None, answers, status)
        choice_id = None if self.sheet else self.choices[task_id][index]
        return Label(choice_id, float(standing.confidence[place]), answers, status)


@contextmanager
def state_of(instance: Instance, campaign: Campaign) -> Iterator[EngineState]:
    """Lends out a campaign's engine.

    Annotators wait while this is open, so only copy things out.
    """
    live = instance.live(campaign.id)
    live.prepare(campaign)
    with live.if_loaded() as state:
        known = state and isinstance(state.engine, CodebookLabelling) and state.engine.codebook
    if (known.version if known else 0) < campaign.codebook_version:
        live.refresh()  # An older engine would not know the questions that the caller has.
    with live.use(campaign) as state:
        yield state


def are_behind(instance: Instance, campaign: Campaign) -> bool:
    """Whether the labels await a new engine, or a fit under models, which takes a while."""
    with state_of(instance, campaign) as state:
        awaits_fit = campaign.weighs_models and state.engine.unfitted > 0
        return awaits_fit or state.revision < campaign.revision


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
        sheet = state.engine.sheet() if isinstance(state.engine, CodebookLabelling) else None
    if sheet:
        decided = _decided_in_full(instance, campaign, standing)
    found = Labels(standing, state.choices, decided, spent, retired_answers, sheet)
    return _of_team(instance, campaign, found) if campaign.has_team else found


def _of_team(instance: Instance, campaign: Campaign, modelled: Labels) -> Labels:
    """Puts what the coders agree on, or what was decided, in place of the model's labels."""
    standing, sheet = modelled.standing, modelled.sheet
    model = team_sheet.model_of(standing, modelled.choices, sheet)
    with instance.db.read() as session:
        codebook = sheet.codebook if sheet else as_codebook(session, campaign)
        team = read_team(session, campaign, codebook, model)
    if sheet:
        sheet = team_sheet.team_sheet(sheet, team)
        standing = team_sheet.coded_standing(standing, sheet)
        return replace(modelled, standing=standing, sheet=sheet, team=team)

    def chances(tasks: list[int]) -> list[dict[int, float]]:
        with instance.live(campaign.id).use(campaign) as state:
            engine = state.engine if isinstance(state.engine, LiveLabelling) else None
            return [engine.probabilities(t) if engine and t in state.choices else {} for t in tasks]

    standing = team_sheet.plain_standing(standing, modelled.choices, team, chances)
    return replace(modelled, standing=standing, team=team)


def _decided_in_full(instance: Instance, campaign: Campaign, standing: Standing) -> dict[int, str]:
    """The tasks of a codebook that need no answers because the owner has decided them."""
    sources = select(Known.task_id, Known.source).where(Known.campaign_id == campaign.id)
    sources = sources.where(Known.source != KnownSource.GOLD).order_by(col(Known.source))
    closed = set(compress(standing.tasks, standing.status == Status.GOLD))
    with instance.db.read() as session:
        return {
            task: DECIDED_WORDS[
                GoldRole.AUDIT if source == KnownSource.AUDIT else GoldRole.ADJUDICATED
            ]
            for task, source in session.exec(sources)
            if task in closed
        }
