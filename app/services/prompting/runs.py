"""Starts a run as a job or for a command, and resumes the jobs that a restart cut short."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from sqlmodel import Session, col, select

from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Job, JobState, PromptRun
from crowdsift.app.services.common import campaigns, jobs
from crowdsift.app.services.common.jobs import JobResult, Progress
from crowdsift.app.services.prompting import asking, endpoint, prompts
from crowdsift.app.services.prompting.endpoint import Pace
from crowdsift.app.services.prompting.prompts import Setup

KIND = "predict"
TRIAL_TASKS = 20


def start(
    instance: Instance,
    campaign_id: int,
    predictor_id: int,
    seen: str,
    pace: Pace,
    limit: int | None,
    trial: bool = False,
) -> None:
    """Starts a job, provided that the setup still has the fingerprint that the owner has `seen`."""
    with instance.db.write() as session:
        busy = select(Job).filter_by(kind=KIND, campaign_id=campaign_id, state=JobState.RUNNING)
        if session.exec(busy).first():
            raise UserError("A model is being asked already. Wait for it, or stop it.")
        campaign = campaigns.load(session, campaign_id)
        now = prompts.current(session, campaign, predictor_id)
        if now.setup.fingerprint != seen:
            raise UserError(
                "Nothing was sent, because the address or the prompt changed after you opened "
                "the page. Please look again."
            )
        run = _added(instance, session, campaign, now, pace, TRIAL_TASKS if trial else limit, trial)
        job = jobs.add(instance, session, KIND, f"Asking {now.predictor.name}", campaign_id)
        run.job_id = job.id
    _launch(instance, job, campaign_id, run.id)


def set_up(
    instance: Instance,
    campaign: Campaign,
    url: str,
    model: str,
    text: str | None,
    sends_images: bool | None,
) -> int:
    """Stores a command's setup, and returns its model's id. None keeps what the model had."""
    earlier = prompts.setup_for(instance, campaign, model)
    if earlier and text is None:
        prompts.check_up_to_date(earlier)
    setup = earlier.setup if earlier else Setup(text=prompts.usual_text(instance, campaign))
    given = {"url": url, "model": model, "text": text, "sends_images": sends_images}
    changed = {name: value for name, value in given.items() if value is not None}
    return prompts.save(instance, campaign.id, replace(setup, **changed))  # type: ignore[arg-type]


def run_now(
    instance: Instance,
    campaign_id: int,
    predictor_id: int,
    pace: Pace,
    limit: int | None,
    trial: bool,
    progress: Progress,
    waiting: Callable[[], None],
) -> asking.Outcome:
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        now = prompts.current(session, campaign, predictor_id)
        limit = limit or TRIAL_TASKS if trial else limit
        run = _added(instance, session, campaign, now, pace, limit, trial)
    return asking.carry_out(instance, campaign_id, run.id, progress, waiting)


def interrupted(instance: Instance) -> list[tuple[Job, int]]:
    """At the server's start, each job that was running, and its run's id."""
    query = select(Job, PromptRun.id).join(PromptRun, col(PromptRun.job_id) == Job.id)
    with instance.db.read() as session:
        return list(session.exec(query.where(Job.state == JobState.RUNNING)))


def resume(instance: Instance, job: Job, run_id: int) -> None:
    """Goes on with a run under a new job, as far as the limit that it was given."""
    with suppress(UserError):  # It is then left as a job that the server did not finish.
        with instance.db.write() as session:
            campaign = campaigns.load(session, job.campaign_id or 0)
            again = jobs.add(instance, session, KIND, job.title, campaign.id)
            session.get_one(PromptRun, run_id).job_id = again.id
        _launch(instance, again, campaign.id, run_id)


def _added(
    instance: Instance,
    session: Session,
    campaign: Campaign,
    now: prompts.Current,
    pace: Pace,
    limit: int | None,
    trial: bool,
) -> PromptRun:
    endpoint.check_values(limit=limit, **vars(pace))
    endpoint.check_key()
    prompt = prompts.to_send(instance, session, campaign, now)
    run = PromptRun(prompt_id=prompt.id, trial=trial, limit=limit, **vars(pace))
    session.add(run)
    return run


def _launch(instance: Instance, job: Job, campaign_id: int, run_id: int) -> None:
    def work(progress: Progress) -> JobResult:
        outcome = asking.carry_out(instance, campaign_id, run_id, progress, lambda: progress(0))
        if outcome.stopped:
            raise UserError(str(outcome))
        return JobResult(campaign_id, str(outcome))

    jobs.launch(instance, job, work)
