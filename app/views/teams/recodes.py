"""Sending tasks back to be recoded, and following each round."""

from flask import flash, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import counted
from crowdsift.app.services.teams import recode_progress, sending_back
from crowdsift.app.services.teams.sending_back import Selection, Which
from crowdsift.app.views.common.pages import campaign, campaign_pages, go_to, instance, posted_id
from crowdsift.app.views.common.refusals import refusal_shown_on

pages = campaign_pages("recodes", __name__)


@pages.get("/recodes")
def show(problem: str | None = None) -> str:
    progress = recode_progress.progress(instance(), campaign())
    return render_template("teams/recodes.html", progress=progress, problem=problem)


@pages.post("/recodes")
def send() -> ResponseReturnValue:
    """Says what the selection comes to, and sends it once the owner has agreed to just that."""
    form = request.form
    if form.get("do") == "edit":
        return show()
    which = form.get("which", Which.CONFLICTS, type=Which)
    selection = Selection(which, form.getlist("question", type=int), form.get("tasks", ""))
    with refusal_shown_on(show):
        sending = sending_back.plan(instance(), campaign().id, selection)

    def page(problem: str | None = None) -> str:
        return render_template("teams/recodes_check.html", sending=sending, problem=problem)

    if "agreed" not in form:
        return page()
    with refusal_shown_on(page):
        if form["agreed"] != sending.digest:
            raise UserError(sending_back.STALE)
        withdraw = {"withdraw": True, "keep": False}.get(form.get("decisions", ""))
        number = sending_back.send(instance(), sending, form.get("note", ""), withdraw=withdraw)
    flash(f"Round {number} has begun, with {counted(len(sending.pairs), 'recode')}.")
    return go_to(".show")


@pages.post("/recodes/call-off")
def call_off() -> ResponseReturnValue:
    count = recode_progress.call_off(
        instance(), campaign().id, posted_id("round"), posted_id("last")
    )
    flash(f"Called off {counted(count, 'recode')}." if count else "Nothing was left to call off.")
    return go_to(".show")
