"""The Overview's counts, for a program to read."""

from dataclasses import dataclass

from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign
from crowdsift.app.services.campaigns.overview import overview
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.importing import steps
from crowdsift.app.services.teams.progress import progress_of as team_progress


@dataclass(frozen=True)
class CoderProgress:
    worker: str
    done: int
    tasks: int


@dataclass(frozen=True)
class Progress:
    state: str
    tasks: int
    to_label: int
    by_status: dict[str, int]
    answers: int
    answers_to_go: int
    budget_spent: bool
    annotators: int
    active_annotators: int
    flagged: int
    team: list[CoderProgress] | None


def progress_of(instance: Instance, campaign: Campaign) -> Progress:
    """Waits for an engine with every import and edit, so that a program sees what it just did.

    New answers alone start no fit, since a program may ask every few seconds.
    """
    steps.carry_out(instance, campaign.id)
    campaign, live = campaigns.get(instance, campaign.id), instance.live(campaign.id)
    with live.if_loaded() as state:
        is_behind = state is None or state.revision < campaign.revision
    if is_behind:
        live.refresh()
    now, team = overview(instance, campaign), None
    if campaign.has_team:
        coders = team_progress(instance, campaign).coders
        team = [CoderProgress(c.worker.name, c.share.done, c.share.tasks) for c in coders]
    return Progress(
        state=campaign.state.value,
        tasks=sum(now.by_status.values()),
        to_label=now.to_label,
        by_status=now.by_status,
        answers=now.answers,
        answers_to_go=now.answers_to_go,
        budget_spent=bool(now.budget_spent),
        annotators=now.workers,
        active_annotators=now.active_workers,
        flagged=now.flagged,
        team=team,
    )
