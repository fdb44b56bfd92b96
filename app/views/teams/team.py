"""The Team page: who codes what, and how far each has come."""

from functools import partial

from flask import flash, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import counted
from crowdsift.app.services.teams import allocation, progress
from crowdsift.app.views.common.pages import campaign, campaign_pages, from_htmx, go_to, instance
from crowdsift.app.views.common.refusals import refusal_flashed, refusal_shown_on
from crowdsift.app.views.teams.design_form import DesignForm

pages = campaign_pages("team", __name__)


@pages.app_template_global()
def team_progress() -> progress.TeamProgress:
    """How far the team of the page's campaign has come."""
    return progress.progress_of(instance(), campaign())


@pages.get("/team")
def show() -> ResponseReturnValue:
    if from_htmx() and campaign().has_team:
        return render_template("teams/coders.html", progress=team_progress())
    return _page()


@pages.post("/team")
def set_up() -> ResponseReturnValue:
    form = DesignForm.showing(None)
    shown = _page if campaign().has_team else partial(_page, form=form)
    with refusal_shown_on(shown), form.checked(merge=False):
        allocation.set_up(instance(), campaign().id, form.typed_names(), form.wanted())
    flash("The tasks are dealt. Send each coder their personal link.")
    return go_to(".show")


@pages.post("/team/preview")
def preview() -> ResponseReturnValue:
    form = DesignForm.showing(allocation.team_of(instance(), campaign().id))
    try:
        if not form.validate():
            raise UserError("The loads will show here once every field holds a number.")
        loads = allocation.preview(instance(), campaign(), form.typed_names(), form.wanted())
    except UserError as error:
        return render_template("teams/loads.html", refusal=str(error))
    return render_template("teams/loads.html", preview=loads)


@pages.post("/team/design")
def redesign() -> ResponseReturnValue:
    form = DesignForm.showing(allocation.team_of(instance(), campaign().id))
    with refusal_shown_on(partial(_page, form=form)), form.checked():
        dealt = allocation.redesign(instance(), campaign().id, form.wanted())
    flash("Saved. The tasks that nobody had begun are dealt again." if dealt else "Saved.")
    return go_to(".show")


@pages.post("/team/sample")
def enlarge() -> ResponseReturnValue:
    with refusal_shown_on(_page):
        added = allocation.enlarge(instance(), campaign().id, request.form.get("size", type=int))
    flash(f"Dealt {counted(added, 'more task')}.")
    return go_to(".show")


@pages.post("/team/coders")
def add_coder() -> ResponseReturnValue:
    with refusal_shown_on(_page):
        allocation.add_coder(instance(), campaign().id, request.form.get("name", ""))
    flash("They are in the team, and have their tasks. Send them their personal link.")
    return go_to(".show")


@pages.get("/team/coders/<id:worker_id>/hand-on")
def confirm_hand_on(worker_id: int) -> ResponseReturnValue:
    with refusal_flashed("problem"):
        gains = allocation.preview_hand_on(instance(), campaign(), worker_id)
        for coder in team_progress().present:
            if coder.worker.id == worker_id:
                return render_template("teams/hand_on.html", coder=coder, gains=gains)
    return go_to(".show")


@pages.post("/team/coders/<id:worker_id>/hand-on")
def hand_on(worker_id: int) -> ResponseReturnValue:
    with refusal_shown_on(_page):
        taken = allocation.hand_on(instance(), campaign().id, worker_id)
    flash(f"They have left the team. The others took {counted(taken, 'task')}.")
    return go_to(".show")


@pages.post("/team/gaps")
def fill_gaps() -> ResponseReturnValue:
    with refusal_shown_on(_page):
        asked = allocation.fill_gaps(instance(), campaign().id)
    flash(f"The team is asked for {counted(asked, 'more answer')}.")
    return go_to(".show")


def _page(problem: str | None = None, form: DesignForm | None = None) -> str:
    if not campaign().has_team:
        return render_template(
            "teams/set_up.html",
            problem=problem,
            form=form or DesignForm.showing(None, formdata=None),
            obstacle=allocation.obstacle(instance(), campaign()),
        )
    now = team_progress()
    return render_template(
        "teams/team.html",
        problem=problem,
        progress=now,
        coverage=progress.coverage_of(instance(), campaign()),
        form=form or DesignForm.showing(now.team, formdata=None),
        refused=form is not None,
    )
