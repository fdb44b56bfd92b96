"""Makes a campaign with its tasks, questions, team and settings: all of it, or nothing."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from sqlalchemy import exists, update
from sqlmodel import col, select

from crowdsift.app.advice import Place, advising_for
from crowdsift.app.errors import InvalidValues
from crowdsift.app.files.choices import checked_choices
from crowdsift.app.files.tables.sent_rows import SentRows, called_a_batch
from crowdsift.app.instance import Instance
from crowdsift.app.models import Answer, Campaign, CampaignState, Job, JobState
from crowdsift.app.services.campaigns import named_settings
from crowdsift.app.services.campaigns.deletion import delete_campaign
from crowdsift.app.services.campaigns.team_campaigns import NewTeam, new_team
from crowdsift.app.services.common import campaigns, jobs, postponed
from crowdsift.app.services.common.jobs import JobResult, Progress
from crowdsift.app.services.importing import from_rows, writing
from crowdsift.app.services.importing.from_rows import TaskOptions
from crowdsift.app.services.importing.imports import NewCampaign
from crowdsift.app.services.importing.outcomes import outcome
from crowdsift.app.services.importing.uploaded_codebooks import read_noting
from crowdsift.app.services.teams import allocation

TITLE = "Making a campaign"


@dataclass(frozen=True)
class Wanted:
    name: str
    tasks: SentRows | None = None  # None makes a campaign that gets its tasks later.
    options: TaskOptions = field(default_factory=TaskOptions)
    codebook: SentRows | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)  # As `named_settings` takes them.
    team: Sequence[str] | None = None
    design: Mapping[str, Any] = field(default_factory=dict)


def start(instance: Instance, wanted: Wanted) -> Job:
    """Starts the job that makes it. What is wrong apart from the tasks is refused at once."""
    with instance.db.read() as session:
        name = campaigns.available_name(session, wanted.name)
    settings = dict(wanted.settings)
    team = _team(wanted, settings)
    named_settings.differences(Campaign(name=name, domain_id=0, created_at=0), settings)
    if wanted.options.show and wanted.tasks is None:
        raise InvalidValues({"show": "Name the columns to show when you send the tasks."})
    choices, codebook, notes = checked_choices(wanted.options.choices), None, list[str]()
    if wanted.codebook is not None:
        if choices:
            raise InvalidValues({"choices": "With a codebook, the choices are its questions’."})
        with called_a_batch():
            codebook, notes = read_noting(wanted.codebook.table("codebook.json"))

    @advising_for(Place.API)
    def work(progress: Progress) -> JobResult:
        if wanted.tasks is None:
            made, changes = writing.create_campaign(instance, name, [], choices, codebook=codebook)
            campaign_id = made.id
        else:
            into = NewCampaign(name, codebook=codebook)
            campaign_id, changes = from_rows.import_tasks(
                instance, into, wanted.tasks, wanted.options, progress
            )
        with deleted_if_refused(instance, campaign_id):
            if team:
                allocation.set_up(instance, campaign_id, *team)
            named_settings.change(instance, campaign_id, settings)
        return outcome(campaign_id, changes, notes)

    return jobs.start(instance, "import", TITLE, partial(from_rows.as_batch, work))


def undo_interrupted(instance: Instance) -> None:
    """Deletes each campaign whose tasks were stored, but perhaps not its team and settings.

    One that has answers is in use, and stays.
    """
    cut_short = select(Campaign.id).join(Job, col(Job.campaign_id) == Campaign.id)
    cut_short = cut_short.where(
        Job.kind == "import",
        Job.title == TITLE,
        Job.state == JobState.RUNNING,
        Campaign.state != CampaignState.HIDDEN,
        ~exists().where(col(Answer.campaign_id) == Campaign.id),
    )
    with instance.db.read() as session:
        found = session.exec(cut_short).all()
    for campaign_id in found:
        _undo(instance, campaign_id)


@contextmanager
def deleted_if_refused(instance: Instance, campaign_id: int) -> Iterator[None]:
    """Deletes a campaign that was just made, if the rest of its setup is refused or fails."""
    try:
        yield
    except Exception:
        postponed.write(instance, partial(_undo, instance, campaign_id))
        raise


def _undo(instance: Instance, campaign_id: int) -> None:
    with instance.db.write() as session:
        # Its job must outlive it to say why, and has saved nothing after all.
        its_job = update(Job).where(col(Job.campaign_id) == campaign_id)
        session.exec(its_job.values(campaign_id=None, progress=0))
        name = campaigns.load(session, campaign_id).name
    delete_campaign(instance, campaign_id, name)


def _team(wanted: Wanted, settings: dict[str, Any]) -> NewTeam | None:
    """The team, if one is wanted. Its design takes the answers a task out of the `settings`."""
    if wanted.team is not None:
        return new_team(wanted.team, settings.pop("answers_per_task", None), wanted.design)
    if wanted.design:
        raise InvalidValues({name: f"{name} needs a team." for name in wanted.design})
    return None
