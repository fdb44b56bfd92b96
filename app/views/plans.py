"""The Plan page, by itself or as a campaign's tab."""

from typing import Any

from flask import Blueprint, flash, g, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.errors import UserError
from crowdsift.app.files.answers import UnclearColumns
from crowdsift.app.files.problems import counted, listed
from crowdsift.app.services import campaigns, pilots, plans, runs
from crowdsift.app.services.importing.answer_files import tables_in, uploaded_files
from crowdsift.app.views.common import (
    as_id,
    go_to,
    instance,
    posted_id,
    send_table,
    sent_files,
    uploaded_tables,
)
from crowdsift.app.views.plan_form import USUAL, PlanForm
from crowdsift.simulator.planning.options import Option

pages = Blueprint("plans", __name__, url_prefix="/plans")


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
    problem = None
    if request.method == "GET":
        form = PlanForm(formdata=None, data=_starting_values())
    else:
        form = PlanForm()
        try:
            return go_to(".show", job_id=_start(form))
        except UserError as error:
            problem = str(error)
    jobs = runs.saved(instance(), plans.KIND, g.campaign_id)
    page = render_template(
        "owner/plan_new.html",
        form=form,
        earlier=[(job, plans.Saved.of(job)) for job in jobs],
        pilots=[row for row in _real_campaigns() if row.answers],
        kept_pilot=_earlier_with_file(),
        problem=problem,
    )
    return page, 400 if problem else 200


@pages.get("/<id:job_id>")
def show(job_id: int) -> ResponseReturnValue:
    job = runs.get(instance(), job_id, plans.KIND)
    saved = plans.Saved.of(job)
    if saved is None:
        return render_template("owner/job.html", job=job)
    families: dict[str, list[Option]] = {}
    for option in saved.plan.options:
        families.setdefault(option.family, []).append(option)
    return render_template(
        "owner/plan.html",
        saved=saved,
        drawing=_drawing(families) | {"target": saved.plan.request.aim},
        targets=[] if g.campaign_id else _real_campaigns(),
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
    lines = {f"Plan {saved.job.id}": _worth_their_cost(saved.plan.options) for saved in compared}
    return render_template("owner/plan_compare.html", compared=compared, drawing=_drawing(lines))


@pages.post("/<id:job_id>/apply")
def apply(job_id: int) -> ResponseReturnValue:
    plan = plans.finished(instance(), job_id).plan
    option = plans.option_of(plan.options, request.form.get("option", type=int))
    campaign_id = g.campaign_id or posted_id("to")
    lacking = plans.apply(instance(), campaign_id, option, plan.request.check_rate)
    message = f"Applied: {option.description}. Recruit {counted(option.candidates, 'annotator')}"
    flash(message + (f", and mark {counted(lacking, 'more gold task')}." if lacking else "."))
    return go_to(
        "rehearsals.start", campaign_id=campaign_id, plan=job_id, workers=option.candidates
    )


def _starting_values() -> dict[str, Any]:
    if earlier := request.args.get("like", type=as_id):
        return plans.finished(instance(), earlier).entered
    return USUAL | (plans.size_of(instance(), g.campaign) if g.campaign_id else {})


def _earlier_with_file() -> plans.Saved | None:
    """The plan being changed, if it came from a file. A browser cannot choose that again."""
    job_id = request.args.get("like", type=as_id)
    earlier = plans.finished(instance(), job_id) if job_id else None
    return earlier if earlier and earlier.entered["source"] == "file" else None


def _start(form: PlanForm) -> int:
    if not form.validate():
        raise UserError("Please correct the marked fields.")
    entered = {name: value for name, value in form.data.items() if name != "csrf_token"}
    if entered["source"] == "preset":
        wanted, name, note = form.request(form.described_crowd()), f"{entered['preset']} crowd", ""
    elif entered["source"] == "campaign":
        pilot = pilots.from_campaign(instance(), posted_id("pilot"))
        wanted, name, note = form.request(pilot.crowd, pilot.choices), "pilot crowd", pilot.note
    elif (earlier := _earlier_with_file()) and not (sent_files("answers") or sent_files("gold")):
        before = earlier.plan.request
        wanted = form.request(before.crowd, before.choices, before.seconds)
        name, note = "pilot crowd", earlier.crowd_note
    else:
        read = _uploaded_pilot(entered["label"] or None)
        notes = [read.pilot.note, *read.notes]
        if read.seconds and entered["seconds"] is None:
            notes.append(f"An answer took {read.seconds:g} seconds in the pilot (the median).")
        wanted = form.request(read.pilot.crowd, read.pilot.choices, read.seconds)
        name, note = "pilot crowd", " ".join(notes)
    return plans.start(instance(), wanted, name, note, entered, g.campaign_id).id


def _uploaded_pilot(label: str | None) -> pilots.FilePilot:
    tables = tables_in(uploaded_files(sent_files("answers")), None)
    try:
        return pilots.read_pilot(tables, next(iter(uploaded_tables("gold")), None), label=label)
    except UnclearColumns as error:
        advice = [
            f"Under “Answer column”, type one of {listed(columns)}, and choose the file again."
            if role == "label" and columns
            else f"Give the file a column called “{role}”."
            for role, columns in error.candidates.items()
        ]
        raise UserError("\n".join([str(error).partition("\n")[0], *advice])) from None


def _real_campaigns() -> list[campaigns.Summary]:
    return [row for row in campaigns.summaries(instance()) if not row.campaign.rehearsal]


def _worth_their_cost(options: list[Option]) -> list[Option]:
    """Those that are more accurate than every cheaper one."""
    kept: list[Option] = []
    for option in sorted(options, key=lambda option: option.cost):
        if not kept or option.accuracy > kept[-1].accuracy:
            kept.append(option)
    return kept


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
