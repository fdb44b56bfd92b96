"""The owner's pages about a campaign's annotators."""

from flask import flash, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.services import annotators, members
from crowdsift.app.views.common import campaign, campaign_pages, from_htmx, go_to, instance

pages = campaign_pages("annotators", __name__)


@pages.get("/annotators")
def everyone() -> ResponseReturnValue:
    template = "owner/roster.html" if from_htmx() else "owner/annotators.html"
    return render_template(template, roster=annotators.roster(instance(), campaign()))


@pages.post("/annotators")
def invite() -> ResponseReturnValue:
    membership = members.invite(instance(), campaign().id, request.form.get("name", ""))
    return go_to(".one", worker_id=membership.worker_id)


@pages.get("/annotators/<id:worker_id>")
def one(worker_id: int) -> ResponseReturnValue:
    roster = annotators.roster(instance(), campaign())
    person = roster.only(worker_id)
    return render_template("owner/annotator.html", person=person, domains=roster.domains)


@pages.post("/annotators/<id:worker_id>/link")
def reissue_link(worker_id: int) -> ResponseReturnValue:
    members.reissue_link(instance(), campaign().id, worker_id)
    flash("Here is the new link. The old one no longer works.")
    return go_to(".one", worker_id=worker_id)
