"""The owner's pages about a campaign's annotators."""

from flask import flash, g, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.files.problems import counted
from crowdsift.app.services.recruiting import payments
from crowdsift.app.services.review import spam_checks
from crowdsift.app.services.training import overrides
from crowdsift.app.services.workers import erasure, history, imported_history, members
from crowdsift.app.services.workers.roster import profile_of, roster_of
from crowdsift.app.views.common.pages import campaign, campaign_pages, from_htmx, go_to, instance
from crowdsift.app.views.common.refusals import refusal_flashed, refusal_shown_on
from crowdsift.app.views.workers.history import pages as history_pages

MOST_NAMES_LISTED = 10

pages = campaign_pages("annotators", __name__)
pages.register_blueprint(history_pages)


@pages.get("/annotators")
def everyone() -> ResponseReturnValue:
    if from_htmx():
        return render_template("workers/roster.html", roster=roster_of(instance(), campaign()))
    return _page()


@pages.post("/annotators")
def invite() -> ResponseReturnValue:
    typed = request.form.get("names", "").splitlines()
    names = [name for name in (*request.form.getlist("known"), *typed) if name.strip()]
    with refusal_shown_on(_page):
        members.invite(instance(), campaign().id, names)
    return go_to(".links")


@pages.get("/annotators/links")
def links() -> ResponseReturnValue:
    return render_template("workers/links.html", roster=roster_of(instance(), campaign()))


@pages.post("/annotators/history")
def import_history() -> ResponseReturnValue:
    file = request.files["history"]
    with refusal_shown_on(_page):
        imported = imported_history.import_history(
            instance(), campaign().id, file.read(), file.filename or ""
        )
    records, workers = counted(imported.records, "record"), counted(imported.workers, "annotator")
    flash(f"Imported {records} of {workers}.")
    if unknown := imported.unknown:
        names = ", ".join(f"“{name.worker.name[:40]}”" for name in unknown[:MOST_NAMES_LISTED])
        more = len(unknown) - MOST_NAMES_LISTED
        flash(
            f"Nobody has joined a campaign as {names}{f' or {more:,} more' if more > 0 else ''}. "
            "A misspelt name can be put right under History from elsewhere."
        )
    return go_to(".history.show" if any(name.near for name in unknown) else ".everyone")


@pages.get("/annotators/<id:worker_id>")
def one(worker_id: int) -> ResponseReturnValue:
    roster = roster_of(instance(), campaign())
    person = roster.only(worker_id)
    return render_template(
        "workers/annotator.html",
        person=person,
        domains=roster.domains,
        checks=spam_checks.of_worker(instance(), campaign(), worker_id),
        profile=profile_of(instance(), campaign(), person.membership),
        history=history.history_of(instance(), campaign(), worker_id),
        unpaid=payments.unpaid_to(instance(), worker_id),
    )


@pages.get("/annotators/warnings")
def warnings() -> ResponseReturnValue:
    return render_template(
        "workers/warnings.html", warned=spam_checks.warned(instance(), campaign())
    )


@pages.post("/annotators/<id:worker_id>/excluded")
def set_excluded(worker_id: int) -> ResponseReturnValue:
    excluded = request.form.get("excluded") == "yes"
    members.set_excluded(instance(), campaign().id, worker_id, excluded)
    return go_to(".one", worker_id=worker_id)


@pages.post("/annotators/<id:worker_id>/resume")
def resume(worker_id: int) -> ResponseReturnValue:
    with refusal_flashed():
        overrides.resume(instance(), campaign().id, worker_id, g.owner.name)
        flash("They can carry on.")
    return go_to(".one", worker_id=worker_id)


@pages.post("/annotators/<id:worker_id>/link")
def reissue_link(worker_id: int) -> ResponseReturnValue:
    members.reissue_link(instance(), campaign().id, worker_id)
    flash("Here is the new link. The old one no longer works.")
    return go_to(".one", worker_id=worker_id)


@pages.post("/annotators/<id:worker_id>/erase")
def erase(worker_id: int) -> ResponseReturnValue:
    flash(erasure.erase(instance(), campaign().id, worker_id, request.form.get("confirmation", "")))
    return go_to(".everyone")


def _page(problem: str | None = None) -> str:
    return render_template(
        "workers/annotators.html",
        roster=roster_of(instance(), campaign()),
        known=members.known_elsewhere(instance(), campaign().id),
        any_history=history.any_to_show(instance(), campaign().id),
        problem=problem,
    )
