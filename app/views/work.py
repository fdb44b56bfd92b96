"""An annotator's own pages. They are plain forms; htmx only spares the page loads."""

from flask import Blueprint, flash, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.services.work import actions, revisions, steps
from crowdsift.app.views.common import as_id, from_htmx, go_to, instance, posted_id, send_media
from crowdsift.app.views.join import remember

pages = Blueprint("work", __name__, url_prefix="/work/<token>")


@pages.get("")
def desk(token: str) -> ResponseReturnValue:
    step = steps.current_step(instance(), token)
    if not from_htmx() and not step.seat.worker.is_recruited:
        remember(token)
    return _render("work/step.html", step=step, seat=step.seat)


@pages.post("/start")
def start(token: str) -> ResponseReturnValue:
    return _after(actions.start(instance(), token))


@pages.post("/continue")
def read_feedback(token: str) -> ResponseReturnValue:
    return _after(actions.read_feedback(instance(), token, posted_id("through")))


@pages.post("/answer")
def answer(token: str) -> ResponseReturnValue:
    return _after(actions.answer(instance(), token, posted_id("lease"), posted_id("choice")))


@pages.post("/skip")
def skip(token: str) -> ResponseReturnValue:
    return _after(actions.skip(instance(), token, posted_id("lease")))


@pages.post("/flag")
def flag(token: str) -> ResponseReturnValue:
    return _after(actions.flag(instance(), token, posted_id("lease"), request.form.get("note", "")))


@pages.get("/back")
def look_back(token: str) -> ResponseReturnValue:
    earlier = revisions.look_back(instance(), token, request.args.get("to", type=as_id))
    return _render("work/earlier.html", earlier=earlier, seat=earlier.seat)


@pages.post("/back")
def revise(token: str) -> ResponseReturnValue:
    return _after(revisions.revise(instance(), token, posted_id("answer"), posted_id("choice")))


@pages.get("/leases/<id:lease_id>/media")
def leased_media(token: str, lease_id: int) -> ResponseReturnValue:
    return send_media(actions.leased_media(instance(), token, lease_id))


@pages.get("/answers/<id:answer_id>/media")
def answered_media(token: str, answer_id: int) -> ResponseReturnValue:
    return send_media(revisions.answered_media(instance(), token, answer_id))


def _after(step: steps.Step) -> ResponseReturnValue:
    if from_htmx():
        return _render("work/step.html", step=step, seat=step.seat)
    if step.notice:
        flash(step.notice)
    return go_to(".desk", token=step.seat.membership.token)


def _render(fragment: str, **context: object) -> str:
    page = fragment if from_htmx() else "work/page.html"
    return render_template(page, fragment=fragment, **context)
