"""Plans: running one, and reading it back."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import func
from sqlmodel import col, select

from crowdsift.algorithms.core.rules import OneOf, Range, Rule, problems_in
from crowdsift.app.errors import InvalidValues, NotFound, UserError, bad_values_as_user_errors
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Gold, Job, Task
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.common.jobs import Progress
from crowdsift.app.services.planning import coded_plans, runs
from crowdsift.app.services.planning.pilots import NamedPilot
from crowdsift.app.services.tasks.choices import choices_of
from crowdsift.app.storage.codebooks import load_codebook
from crowdsift.simulator.crowds.crowd import CROWD_RULES, PRESETS, Crowd
from crowdsift.simulator.planning.options import WAYS
from crowdsift.simulator.planning.plan import Option, Plan, make_plan
from crowdsift.simulator.planning.request import REQUEST_RULES, PlanRequest

KIND = "plan"
PRESET_RULES: dict[str, Rule] = {
    "preset": OneOf("kind of crowd", tuple(PRESETS)),
    # Narrower than a crowd's own rule, since 0.9 typed as a percentage is meant as 90.
    "accuracy": Range("Accuracy", 0.01, 0.999, share=True, optional=True),
    **{name: replace(CROWD_RULES[name], optional=True) for name in ("spammers", "dropouts")},
}


@dataclass(frozen=True)
class Saved:
    job: Job
    plan: Plan
    crowd_note: str
    entered: dict[str, Any]  # What the form held, to start the next plan from.
    pilot: str | None  # Its campaign or files, in words. The first format did not keep this.

    @classmethod
    def of(cls, job: Job) -> "Saved | None":
        if job.result is None:
            return None
        result = job.result
        plan = Plan.from_json(result["plan"])
        return cls(job, plan, result["note"], result["form"], result.get("pilot"))

    def pilot_again(self) -> NamedPilot:
        """The crowd that was fitted for this plan, to serve another."""
        before = self.plan.request
        seconds = before.seconds if self.entered["source"] == "file" else None
        if before.questions:
            seconds = None if before.questions.seconds_guessed else before.seconds
        name = self.pilot or f"plan {self.job.id}"
        return NamedPilot(
            name, before.crowd, before.choices, seconds, self.crowd_note, before.model
        )

    def by_family(self) -> dict[str, list[Option]]:
        families: dict[str, list[Option]] = {}
        for option in self.plan.options:
            families.setdefault(option.family, []).append(option)
        return families

    def curves(self) -> dict[str, list[Option]]:
        """What the chart draws: each family or, with a model, the best that each way gives."""
        if self.plan.request.model is None:
            return self.by_family()
        return {way: options for way in WAYS if (options := self.worth_their_cost(way))}

    def worth_their_cost(self, way: str | None = None) -> list[Option]:
        """The options, of one way or of all, that are more accurate than every cheaper one."""
        kept: list[Option] = []
        for option in sorted(self.plan.options, key=lambda option: option.cost):
            if way in (None, option.way) and (not kept or option.accuracy > kept[-1].accuracy):
                kept.append(option)
        return kept


def preset_crowd(preset: str, **changes: Any) -> Crowd:
    """A kind of crowd, with those of the changes that are not None."""
    if problems := problems_in({"preset": preset, **changes}, PRESET_RULES):
        raise InvalidValues(problems)
    given = {name: value for name, value in changes.items() if value is not None}
    return replace(PRESETS[preset], **given)


def checked_request(crowd: Crowd, **values: Any) -> PlanRequest:
    """Builds a `PlanRequest`, or names the fields that it would refuse."""
    if problems := problems_in(values, REQUEST_RULES):
        raise InvalidValues(problems)
    with bad_values_as_user_errors():
        return PlanRequest(crowd=crowd, **values)


def start(
    instance: Instance,
    request: PlanRequest,
    pilot: NamedPilot | None,
    entered: dict[str, Any],
    campaign_id: int | None,
) -> Job:
    name, note = (pilot.name, pilot.note) if pilot else (None, "")

    def compute(executor: Executor, progress: Progress) -> dict[str, Any]:
        plan = make_plan(request, executor, progress)
        return {"plan": plan.to_json(), "note": note, "form": entered, "pilot": name}

    aim = f"${request.budget:,.0f}" if request.aim is None else f"{request.aim:.0%}"
    crowd = f"pilot from {name}" if pilot else f"{entered['preset']} crowd"
    title = f"{request.tasks:,} tasks, {crowd}, {aim}"
    if not request.has_accuracy:
        title = f"{request.tasks:,} tasks, cost only"
    elif request.questions:
        title += f", for “{request.questions.name}”"
    return runs.start(instance, KIND, title, compute, campaign_id)


def finished(instance: Instance, job_id: int) -> Saved:
    if saved := Saved.of(runs.get(instance, job_id, KIND)):
        return saved
    raise NotFound("That plan has not finished.")


def is_outdated(instance: Instance, saved: Saved) -> bool:
    """Whether the questions of a plan's campaign have changed since it was made."""
    if saved.job.campaign_id is None:
        return False
    codebook = coded_plans.codebook_of(instance, campaigns.get(instance, saved.job.campaign_id))
    return not coded_plans.was_made_for(saved.plan.request, codebook)


def real_campaigns(instance: Instance) -> list[campaigns.Summary]:
    """The campaigns that can be a pilot or take a plan's settings: all but the rehearsals."""
    return [row for row in campaigns.summaries(instance) if not row.campaign.rehearsal]


def size_of(instance: Instance, campaign: Campaign) -> dict[str, int]:
    """How many tasks there are to label, and how many choices the first has, if it has its own."""
    in_use = (Task.within(campaign), ~col(Task.retired))
    known = select(Gold.task_id).where(Gold.campaign_id == campaign.id)
    with instance.db.read() as session:
        if codebook := load_codebook(session, campaign):
            tasks = session.exec(select(func.count()).where(*in_use)).one()
            done = coded_plans.tasks_without_work(session, campaign, codebook)
            return {"tasks": max(tasks - len(done), 1)}
        tasks = session.exec(select(func.count()).where(*in_use, ~col(Task.id).in_(known))).one()
        first = session.exec(select(Task).where(*in_use).limit(1)).first()
        return {"tasks": max(tasks, 1), "choices": len(choices_of(session, first)) if first else 2}


def option_of(options: Sequence[Option], number: int | None) -> Option:
    if number is None or not 0 <= number < len(options):
        raise UserError("This plan has no such option.")
    return options[number]
