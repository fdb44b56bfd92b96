"""The pages on which a language model is set up, tried and run."""

from dataclasses import replace
from functools import partial

from flask import render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.services.prompting import endpoint, prompts, runs, status
from crowdsift.app.services.prompting.endpoint import Pace
from crowdsift.app.services.prompting.prompts import Setup
from crowdsift.app.views.common.pages import as_id, campaign, campaign_pages, go_to, instance
from crowdsift.app.views.common.refusals import refusal_shown_on
from crowdsift.app.views.prompting.forms import RunForm, SetupForm

pages = campaign_pages("prompting", __name__)


@pages.app_template_global()
def language_models() -> list[tuple[object, object]]:
    return list(status.listed(instance(), campaign().id))


@pages.route("/models/ask", methods=["GET", "POST"])
def show() -> ResponseReturnValue:
    newest = (predictor.id for predictor, _ in status.listed(instance(), campaign().id))
    predictor_id = request.args.get("model", type=as_id) or next(newest, None)
    if predictor_id is None:
        return go_to(".set_up")
    now = status.of(instance(), campaign(), predictor_id)
    form = RunForm(obj=now.pace)
    if request.method != "POST":
        return _run_page(now, form)
    with refusal_shown_on(partial(_run_page, now, form)), form.checked(merge=False):
        values = form.values()
        limit, seen = values.pop("limit"), request.form.get("setup", "")
        trial = "trial" in request.form
        runs.start(instance(), campaign().id, predictor_id, seen, Pace(**values), limit, trial)
    return go_to(".show", model=predictor_id)


@pages.route("/models/prompt", methods=["GET", "POST"])
def set_up() -> ResponseReturnValue:
    usual = prompts.usual_text(instance(), campaign())
    predictor_id = request.args.get("model", type=as_id)
    now = status.of(instance(), campaign(), predictor_id) if predictor_id else None
    setup = now.current.setup if now else Setup(text=usual)
    form = SetupForm(obj=replace(setup, text=usual) if "afresh" in request.args else setup)
    page = partial(_setup_page, now, form)
    if request.method != "POST":
        return page()
    with refusal_shown_on(page), form.checked(merge=False):
        predictor_id = prompts.save(instance(), campaign().id, Setup(**form.values()))
    return go_to(".show", model=predictor_id)


def _run_page(now: status.Status, form: RunForm, problem: str | None = None) -> str:
    return render_template(
        "prompting/run.html",
        status=now,
        form=form,
        problem=problem,
        has_key=bool(endpoint.key()),
        trial_tasks=runs.TRIAL_TASKS,
    )


def _setup_page(now: status.Status | None, form: SetupForm, problem: str | None = None) -> str:
    return render_template(
        "prompting/setup.html", status=now, form=form, problem=problem, has_key=bool(endpoint.key())
    )
