"""The owner's pages about a campaign's annotators."""

from flask import flash, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import counted
from crowdsift.app.services import erasure, members
from crowdsift.app.services.review import conduct
from crowdsift.app.services.roster import roster_of
from crowdsift.app.services.training import imported_history
from crowdsift.app.views.common import campaign, campaign_pages, from_htmx, go_to, instance

pages = campaign_pages("annotators", __name__)


@pages.get("/annotators")
def everyone() -> ResponseReturnValue:
    if from_htmx():
        return render_template("owner/roster.html", roster=roster_of(instance(), campaign()))
    return _page()


@pages.post("/annotators")
def invite() -> ResponseReturnValue:
    typed = request.form.get("names", "").splitlines()
    names = [name for name in (*request.form.getlist("known"), *typed) if name.strip()]
    members.invite(instance(), campaign().id, names)
    return go_to(".links")


@pages.get("/annotators/links")
def links() -> ResponseReturnValue:
    return render_template("owner/links.html", roster=roster_of(instance(), campaign()))


@pages.post("/annotators/history")
def import_history() -> ResponseReturnValue:
    file = request.files["history"]
    try:
        rows, workers = imported_history.import_history(
            instance(), file.read(), file.filename or ""
        )
    except UserError as error:
        return _page(str(error)), 400
    flash(f"Imported {counted(rows, 'record')} of {counted(workers, 'annotator')}.")
    return go_to(".everyone")


@pages.get("/annotators/<id:worker_id>")
def one(worker_id: int) -> ResponseReturnValue:
    roster = roster_of(instance(), campaign())
    person = roster.only(worker_id)
    return render_template(
        "owner/annotator.html",
        person=person,
        domains=roster.domains,
        conduct=conduct.of_worker(instance(), campaign(), worker_id),
    )


@pages.get("/annotators/warnings")
def warnings() -> ResponseReturnValue:
    return render_template("owner/warnings.html", warned=conduct.warned(instance(), campaign()))


@pages.post("/annotators/<id:worker_id>/excluded")
def set_excluded(worker_id: int) -> ResponseReturnValue:
    excluded = request.form.get("excluded") == "yes"
    members.set_excluded(instance(), campaign().id, worker_id, excluded)
    return go_to(".one", worker_id=worker_id)


@pages.post("/annotators/<id:worker_id>/link")
def reissue_link(worker_id: int) -> ResponseReturnValue:
    members.reissue_link(instance(), campaign().id, worker_id)
    flash("Here is the new link. The old one no longer works.")
    return go_to(".one", worker_id=worker_id)


@pages.post("/annotators/<id:worker_id>/erase")
def erase(worker_id: int) -> ResponseReturnValue:
    erasure.erase(instance(), campaign().id, worker_id, request.form.get("confirmation", ""))
    flash("They are erased, and the labels no longer rest on their answers.")
    return go_to(".everyone")


def _page(problem: str | None = None) -> str:
    return render_template(
        "owner/annotators.html",
        roster=roster_of(instance(), campaign()),
        known=members.known_elsewhere(instance(), campaign().id),
        problem=problem,
    )
