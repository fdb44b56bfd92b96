"""The Plan page, by itself or as a campaign's tab."""

from dataclasses import replace
from functools import partial
from typing import Any

from flask import Blueprint, flash, g, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.advice import Place, advising_for
from crowdsift.app.errors import UserError
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.importing.answers.answer_files import uploaded_files
from crowdsift.app.services.planning import applying_plans, coded_plans, pilots, plans, runs
from crowdsift.app.services.planning.coded_plans import Subject
from crowdsift.app.services.planning.pilot_models import ModelOptions
from crowdsift.app.views.common.pages import (
    as_id,
    go_to,
    instance,
    posted_id,
    send_table,
    sent_files,
    uploaded_tables,
)
from crowdsift.app.views.common.refusals import refusal_shown_on
from crowdsift.app.views.planning.forms import USUAL, CodedPlanForm, PlanForm
from crowdsift.simulator.planning.options import Option

pages = Blueprint("plans", __name__, url_prefix="/plans")
KEPT_PILOT = "kept"


@pages.before_request
def load_campaign() -> None:
    g.campaign_id = request.args.get("campaign", type=as_id)
    if g.campaign_id:
        g.campaign = campaigns.get(instance(), g.campaign_id)


@pages.url_defaults
def stay_in_campaign(_endpoint: str, values: dict[str, Any]) -> None:
    values.setdefault("campaign", g.get("campaign_id"))


@pages.route("", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    if request.method == "GET":
        return _form_page(_form(_starting_values(), formdata=None))
    form = _form(USUAL)
    with refusal_shown_on(partial(_form_page, form)), form.checked(merge=False):
        return go_to(".show", job_id=_start(form))


def _form(values: dict[str, Any], **options: Any) -> PlanForm:
    codebook = coded_plans.codebook_of(instance(), g.campaign) if g.campaign_id else None
    if codebook is None:
        return PlanForm(data=values, **options)
    fixed = {"fixed_answers": coded_plans.fixed_answers_of(g.campaign, codebook)}
    return CodedPlanForm(codebook, data=USUAL | fixed | values, **options)


def _form_page(form: PlanForm, problem: str | None = None) -> str:
    jobs = runs.saved(instance(), plans.KIND, g.campaign_id)
    changed = _plan_being_changed()
    return render_template(
        "planning/plan_new.html",
        form=form,
        earlier=[(job, plans.Saved.of(job)) for job in jobs],
        changed=changed,
        usual=USUAL,
        **_pilot_choices(changed),
        problem=problem,
    )


@pages.get("/<id:job_id>")
def show(job_id: int) -> ResponseReturnValue:
    job = runs.get(instance(), job_id, plans.KIND)
    saved = plans.Saved.of(job)
    if saved is None:
        return render_template("common/job.html", job=job)
    return render_template(
        "planning/plan.html",
        saved=saved,
        drawing=_drawing(saved.curves()) | {"target": saved.plan.request.aim},
        outdated=plans.is_outdated(instance(), saved),
        targets=[] if g.campaign_id else plans.real_campaigns(instance()),
    )


@pages.get("/<id:job_id>.<format>")
def download(job_id: int, format: str) -> ResponseReturnValue:
    table = plans.finished(instance(), job_id).plan.table()
    return send_table(f"plan {job_id}", table.columns, table.rows, format)


@pages.get("/compare")
def compare() -> ResponseReturnValue:
    ids = request.args.getlist("plan", type=as_id)[: runs.MOST_LISTED]
    if len(ids) < 2:
        raise UserError("Tick at least two finished plans to compare.")
    compared = [plans.finished(instance(), job_id) for job_id in ids]
    forecasts = (saved for saved in compared if saved.plan.request.has_accuracy)
    lines = {f"Plan {saved.job.id}": saved.worth_their_cost() for saved in forecasts}
    return render_template("planning/plan_compare.html", compared=compared, drawing=_drawing(lines))


@pages.post("/<id:job_id>/apply")
def apply(job_id: int) -> ResponseReturnValue:
    plan = plans.finished(instance(), job_id).plan
    option = plans.option_of(plan.options, request.form.get("option", type=int))
    campaign_id = g.campaign_id or posted_id("to")
    applied = applying_plans.apply(instance(), campaign_id, plan.request, option)
    for message in filter(None, (applied.next_steps, applied.changes, applied.budget)):
        flash(message)
    return go_to(
        "rehearsals.start", campaign_id=campaign_id, plan=job_id, workers=option.candidates
    )


def _starting_values() -> dict[str, Any]:
    if earlier := _plan_being_changed():
        return earlier.entered
    return USUAL | (plans.size_of(instance(), g.campaign) if g.campaign_id else {})


def _plan_being_changed() -> plans.Saved | None:
    job_id = request.args.get("like", type=as_id)
    return plans.finished(instance(), job_id) if job_id else None


def _pilot_choices(changed: plans.Saved | None) -> dict[str, Any]:
    """The campaigns that can be the pilot, and the one to start from."""
    answered = [row.campaign for row in plans.real_campaigns(instance()) if row.answers]
    offered = {str(campaign.id): campaign.name for campaign in answered}
    chosen = str(g.campaign_id)
    if changed and changed.entered["source"] == "campaign":
        chosen = str(changed.entered.get("pilot"))
        if chosen not in offered:
            chosen = KEPT_PILOT
            offered = {KEPT_PILOT: f"The same as in plan {changed.job.id}"} | offered
    return {"pilots": offered, "chosen_pilot": request.form.get("pilot", chosen)}


def _start(form: PlanForm) -> int:
    entered = {name: value for name, value in form.data.items() if name != "csrf_token"}
    pilot = _pilot(entered, form.subject())
    if pilot is None:
        wanted = form.request(form.described_crowd())
    else:
        wanted = replace(form.request(pilot.crowd, pilot.choices, pilot.seconds), model=pilot.model)
    return plans.start(instance(), wanted, pilot, entered, g.campaign_id).id


def _pilot(entered: dict[str, Any], subject: Subject | None) -> pilots.NamedPilot | None:
    """The pilot that the form names. A campaign's id is noted in `entered`, for the next plan."""
    if entered["source"] == "preset":
        return None
    name = (entered["model"] or "").strip() or None
    if earlier := _plan_with_same_pilot(entered["source"]):
        if name != ((earlier.entered.get("model") or "").strip() or None):
            raise UserError("To compare another model, choose the pilot and its predictions again.")
        return earlier.pilot_again()
    timed = entered["seconds"] is None
    if entered["source"] == "campaign":
        entered["pilot"] = posted_id("pilot")
        return pilots.of_campaign(instance(), entered["pilot"], subject, timed, ModelOptions(name))
    with advising_for(Place.PLAN_FORM):
        answers, gold = uploaded_files(sent_files("answers")), uploaded_tables("gold")
        label = entered["label"] or None
        models = ModelOptions(name, next(iter(uploaded_tables("predictions")), None))
        return pilots.of_uploads(answers, next(iter(gold), None), label, timed, subject, models)


def _plan_with_same_pilot(source: str) -> plans.Saved | None:
    """The plan being changed, if its fitted crowd is to serve again.

    A browser cannot choose a file again, and a pilot campaign may have been deleted.
    """
    earlier = _plan_being_changed()
    if earlier is None or earlier.entered["source"] != source:
        return None
    if source == "file":
        return None if any(map(sent_files, ("answers", "gold", "predictions"))) else earlier
    return earlier if request.form.get("pilot") == KEPT_PILOT else None


def _drawing(lines: dict[str, list[Option]]) -> dict[str, Any]:
    everything = [option for options in lines.values() for option in options]
    paid = any(option.cost for option in everything)
    series = [
        {
            "label": label,
            "points": [
                {
                    "x": option.cost if paid else option.hours,
                    "y": option.accuracy,
                    "low": option.low,
                    "high": option.high,
                    "note": option.description,
                }
                for option in options
            ],
        }
        for label, options in lines.items()
    ]
    axes = {"x": "Cost ($)" if paid else "Hours of work", "y": "Label accuracy"}
    return {"type": "xy", "percent": True, "money": paid, "series": series, **axes}
