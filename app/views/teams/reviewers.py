"""Who may decide a campaign's conflicts without being an owner."""

from flask import flash, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.services.admin import reviewers
from crowdsift.app.views.common.pages import campaign, campaign_pages, go_to, instance
from crowdsift.app.views.common.refusals import refusal_shown_on

pages = campaign_pages("reviewers", __name__)


@pages.get("/reviewers")
def show(problem: str | None = None) -> str:
    listed = reviewers.of_campaign(instance(), campaign().id)
    return render_template("teams/reviewers.html", reviewers=listed, problem=problem)


@pages.post("/reviewers")
def add() -> ResponseReturnValue:
    with refusal_shown_on(show):
        reviewers.add(instance(), campaign().id, request.form.get("name", ""))
    return go_to(".show")


@pages.post("/reviewers/<id:owner_id>/remove")
def remove(owner_id: int) -> ResponseReturnValue:
    reviewers.remove(instance(), campaign().id, owner_id)
    flash("They are removed, and logged out. Their decisions stay.")
    return go_to(".show")


@pages.post("/reviewers/<id:owner_id>/reset")
def reset_password(owner_id: int) -> ResponseReturnValue:
    reviewers.reset_password(instance(), campaign().id, owner_id)
    return go_to(".show")
