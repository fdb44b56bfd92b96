"""The one thing that a campaign's owner should do next, worked out from what has happened."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlmodel import Session, select

from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import (
    Campaign,
    CampaignState,
    JobState,
    Membership,
    Phase,
    RoundState,
    ScreeningMode,
    Study,
    Way,
)
from crowdsift.app.models.workers import STOPPED
from crowdsift.app.report.model_source import ENOUGH_AUDITS
from crowdsift.app.services.campaigns.overview import Overview
from crowdsift.app.services.common import campaigns, jobs, two_studies
from crowdsift.app.services.review.audit import audited_tasks
from crowdsift.app.services.review.audit_sample import frame_of
from crowdsift.app.services.tasks import labels, learning_tasks, team_labels
from crowdsift.app.services.tasks.kinds import QuestionKinds, kinds_of
from crowdsift.app.services.teams import allocation
from crowdsift.app.services.teams.progress import progress_of
from crowdsift.app.services.training import setup
from crowdsift.app.services.training.standings import waiting

OPTIONAL = (
    *("instructions", "team", "gold", "training", "plan", "model"),
    *("budget", "more_people", "doubtful", "audit"),
)


class Step(NamedTuple):
    """A step by its name, with the numbers that its wording needs."""

    name: str
    have: int = 0
    need: int = 0

    @property
    def is_optional(self) -> bool:
        return self.name in OPTIONAL


def next_step(instance: Instance, campaign: Campaign, now: Overview) -> Step:
    """The first step that is neither done nor skipped, or "done"."""
    skipped = campaign.skipped_steps or ()
    steps = _steps_left(instance, campaign, now)
    return next((step for step in steps if step.name not in skipped), Step("done"))


def skip(instance: Instance, campaign_id: int, name: str) -> None:
    if name not in OPTIONAL:
        raise UserError("That step cannot be skipped.")
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        campaign.skipped_steps = sorted({*(campaign.skipped_steps or ()), name})


def bring_back(instance: Instance, campaign_id: int) -> None:
    with instance.db.write() as session:
        campaigns.load(session, campaign_id).skipped_steps = None


def _steps_left(instance: Instance, campaign: Campaign, now: Overview) -> Iterator[Step]:
    """In order, and lazily, so that only the steps up to the next one cost anything."""
    kinds = kinds_of(instance, campaign)
    if not now.to_label:
        yield Step("tasks")
    if kinds.codebook and not kinds.every:
        yield Step("questions")
    if campaign.has_team:
        left = progress_of(instance, campaign).tasks.left or now.answers_to_go
    else:
        left = now.by_status["open"]
    is_over = now.budget_spent or (campaign.state == CampaignState.CLOSED and now.answers)
    if conflicts := now.by_status.get(team_labels.CONFLICT):
        yield Step("conflicts", conflicts)
    if campaign.rehearsal:
        job = jobs.latest(instance, jobs.SIMULATION, campaign.id)
        if left and job and job.state == JobState.RUNNING:
            yield Step("simulating", left)
    else:
        if not now.answers:
            yield from _preparation(instance, campaign, now, kinds)
        if left and not is_over:
            yield from _collection(instance, campaign, now, kinds, left)
        if left and now.budget_spent and campaign.state != CampaignState.CLOSED:
            yield Step("budget", left)
    yield from _checks(instance, campaign, now, kinds)


def _preparation(
    instance: Instance, campaign: Campaign, now: Overview, kinds: QuestionKinds
) -> Iterator[Step]:
    if not campaign.instructions:
        yield Step("instructions")
    if campaign.has_team:
        return
    untrained = campaign.screening == ScreeningMode.NONE
    if campaign.way == Way.COLLEAGUES:
        with instance.db.read() as session:
            recruits = session.get(Study, campaign.id) is not None
        if untrained and not (now.workers or recruits or allocation.obstacle(instance, campaign)):
            yield Step("team")
    elif campaign.way == Way.CROWD and kinds.can_have_gold and untrained:
        if now.gold.total() < min(campaign.learning_tasks, now.to_label):
            yield Step("gold", now.gold.total(), campaign.learning_tasks)
        yield Step("training")


def _collection(
    instance: Instance, campaign: Campaign, now: Overview, kinds: QuestionKinds, left: int
) -> Iterator[Step]:
    if campaign.way == Way.MODEL and not campaign.uses_models:
        yield Step("model")
    with instance.db.read() as session:
        recruits = session.get(Study, campaign.id) is not None
        in_rounds = _rounds_step(session, campaign)
        has_rounds = two_studies.has_rounds(session, campaign)
        members = select(Membership.phase).where(Membership.campaign_id == campaign.id)
        phases = set(session.exec(members.distinct())) - {Phase.IMPORTED}
    if kinds.can_have_gold and not now.spent and not has_rounds:
        joined = in_rounds.have if in_rounds and in_rounds.name == "start_rounds" else 0
        needs = setup.needs_of(instance, campaign, joined or campaign.candidates)
        if needs.gold_missing:
            yield Step("training_gold", needs.gold_there, needs.gold_needed)
    is_unplanned = campaign.way == Way.CROWD and campaign.planned_for is None
    if is_unplanned and not (campaign.has_team or now.answers or now.workers):
        yield Step("plan")
    if campaign.state != CampaignState.OPEN:
        yield Step("reopen")
    if in_rounds and now.workers:
        yield in_rounds
    if phases and phases <= {*STOPPED, Phase.RESERVE} and not campaign.has_team:
        yield Step("nobody_left", left)
    if not phases or not (now.answers or now.active_workers):
        yield Step("links" if campaign.has_team else "study" if recruits else "link")
    yield Step("wait", left)


def _rounds_step(session: Session, campaign: Campaign) -> Step | None:
    """What the rounds ask of the owner, until they are over."""
    if campaign.screening != ScreeningMode.ROUNDS:
        return None
    if rounds := learning_tasks.rounds_of(session, campaign.id):
        return None if rounds[-1].state == RoundState.CLOSED else Step("rounds")
    if two_studies.is_on(session, campaign):
        return Step("rounds")
    joined = len(waiting(session, campaign))
    return Step("start_rounds" if joined > campaign.keep else "candidates", joined, campaign.keep)


def _checks(
    instance: Instance, campaign: Campaign, now: Overview, kinds: QuestionKinds
) -> Iterator[Step]:
    stuck = now.by_status["needs another annotator"]
    if (doubtful := stuck + now.by_status["unsure"]) and not campaign.has_team:
        can_invite = stuck and not campaign.rehearsal and campaign.state != CampaignState.CLOSED
        if can_invite and (now.workers < campaign.overlap.fewest or not kinds.has_confidence):
            yield Step("more_people", stuck)
        if kinds.has_confidence:
            yield Step("doubtful", doubtful, stuck if can_invite else 0)
    # A team publishes its agreement, and needs an audit only to judge a model.
    needs_audit = kinds.can_have_gold and (campaign.uses_models or not campaign.has_team)
    if not needs_audit or campaign.rehearsal:
        return
    if (audited := audited_tasks(instance, campaign)) < ENOUGH_AUDITS:
        current = labels.current(instance, campaign)
        with instance.db.read() as session:
            drawable = int(frame_of(session, campaign, current).drawable.sum())
        if drawable:
            yield Step("audit", audited, min(ENOUGH_AUDITS, audited + drawable))
