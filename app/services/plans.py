"""Plans: running one, reading it back, and applying an option to a campaign."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from sqlalchemy import func
from sqlmodel import col, select

from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Gold, Job, ScreeningMode, Task
from crowdsift.app.services import campaigns, gold, runs
from crowdsift.app.services.background import Progress
from crowdsift.app.services.choices import choices_of
from crowdsift.app.services.training import setup
from crowdsift.simulator.planning.plan import Option, Plan, make_plan
from crowdsift.simulator.planning.request import PlanRequest

KIND = "plan"


@dataclass(frozen=True)
class Saved:
    job: Job
    plan: Plan
    crowd_note: str
    entered: dict[str, Any]  # What the form held, to start the next plan from.

    @classmethod
    def of(cls, job: Job) -> "Saved | None":
        if job.result is None:
            return None
        return cls(job, Plan.from_json(job.result["plan"]), job.result["note"], job.result["form"])


def start(
    instance: Instance,
    request: PlanRequest,
    crowd_name: str,
    crowd_note: str,
    entered: dict[str, Any],
    campaign_id: int | None,
) -> Job:
    def compute(executor: Executor, progress: Progress) -> dict[str, Any]:
        plan = make_plan(request, executor, progress)
        return {"plan": plan.to_json(), "note": crowd_note, "form": entered}

    aim = f"${request.budget:,.0f}" if request.aim is None else f"{request.aim:.0%}"
    title = f"{request.tasks:,} tasks, {crowd_name}, {aim}"
    return runs.start(instance, KIND, title, compute, campaign_id)


def finished(instance: Instance, job_id: int) -> Saved:
    if saved := Saved.of(runs.get(instance, job_id, KIND)):
        return saved
    raise NotFound("That plan has not finished.")


def size_of(instance: Instance, campaign: Campaign) -> dict[str, int]:
    """How many tasks there are to label, and how many choices the first has."""
    in_use = (Task.within(campaign), ~col(Task.retired))
    known = select(Gold.task_id).where(Gold.campaign_id == campaign.id)
    with instance.db.read() as session:
        tasks = session.exec(select(func.count()).where(*in_use, ~col(Task.id).in_(known))).one()
        first = session.exec(select(Task).where(*in_use).limit(1)).first()
        return {"tasks": max(tasks, 1), "choices": len(choices_of(session, first)) if first else 2}


def option_of(options: Sequence[Option], number: int | None) -> Option:
    if number is None or not 0 <= number < len(options):
        raise UserError("This plan has no such option.")
    return options[number]


def apply(instance: Instance, campaign_id: int, option: Option, check_rate: float) -> int:
    """Returns how many gold tasks the campaign still lacks for it."""
    campaign, design = campaigns.get(instance, campaign_id), option.design
    training: dict[str, Any] = {"screening": ScreeningMode.NONE}
    if design.keep is not None:
        training = {
            "screening": ScreeningMode.ROUNDS,
            "candidates": option.candidates,
            "keep": design.keep,
            "training_budget": None,
        }
    elif design.learning_tasks:
        training = {"screening": ScreeningMode.TRAIN, "learning_tasks": design.learning_tasks}
    training |= {"batch_size": design.batch_size, "check_rate": check_rate}
    # First, as it alone can be refused: rounds may have begun.
    setup.configure(instance, campaign_id, setup.Training.of(campaign, **training))
    overlap = design.overlap
    collection = campaigns.Collection(
        fewest_answers=overlap.fewest,
        most_answers=overlap.most or option.workers,
        stop_confidence=overlap.confidence,
        budget=None,
        policy=design.policy,
        method=design.method,
        lease_minutes=campaign.lease_minutes,
    )
    campaigns.set_collection(instance, campaign_id, collection)
    gold.set_starters(instance, campaign_id, design.starters)
    return max(option.gold_needed - gold.split(instance, campaign).total(), 0)
