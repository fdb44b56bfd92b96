"""An annotator's own pages. They are plain forms; htmx only spares the page loads."""

from flask import Blueprint, flash, g, render_template, request, url_for
from flask.typing import ResponseReturnValue

from crowdsift.app.services.work import actions, recoding, revisions, steps
from crowdsift.app.services.work.answering import Given
from crowdsift.app.services.work.recode_cards import RecodeCard
from crowdsift.app.services.work.revisions import EarlierTask, Turn
from crowdsift.app.services.work.transaction import WorkerContext
from crowdsift.app.views.common.pages import (
    as_id,
    from_htmx,
    go_to,
    instance,
    posted_id,
    posted_responses,
    send_media,
)
from crowdsift.app.views.common.translation import translated
from crowdsift.app.views.work.join import remember

pages = Blueprint("work", __name__, url_prefix="/work/<token>")


@pages.get("")
def current(token: str) -> ResponseReturnValue:
    if showing := request.args.get("showing", type=steps.Screen):
        return _poll(token, showing)
    step = steps.current_step(instance(), token)
    if not from_htmx() and not step.context.worker.is_recruited:
        remember(token)
    return _render("work/step.html", step=step, context=step.context)


@pages.post("/start")
def start(token: str) -> ResponseReturnValue:
    return _after(actions.start(instance(), token, request.form.get("shown")))


@pages.post("/questionnaire")
def questionnaire(token: str) -> ResponseReturnValue:
    sent, version = posted_responses(), posted_id("version")
    return _after(actions.answer_questionnaire(instance(), token, sent, version))


@pages.post("/continue")
def read_feedback(token: str) -> ResponseReturnValue:
    return _after(actions.read_feedback(instance(), token, posted_id("through")))


@pages.post("/carry-on")
def carry_on(token: str) -> ResponseReturnValue:
    return _after(actions.go_back_to_work(instance(), token))


@pages.post("/answer")
def answer(token: str) -> ResponseReturnValue:
    return _after(actions.answer(instance(), token, posted_id("lease"), _given(), note=_note()))


@pages.post("/skip")
def skip(token: str) -> ResponseReturnValue:
    return _after(actions.skip(instance(), token, posted_id("lease"), _note()))


@pages.post("/flag")
def flag(token: str) -> ResponseReturnValue:
    return _after(actions.flag(instance(), token, posted_id("lease"), _note(), posted_responses()))


@pages.post("/changes")
def read_changes(token: str) -> ResponseReturnValue:
    return _after(recoding.read_changes(instance(), token, posted_id("version")))


@pages.post("/recode")
def recode(token: str) -> ResponseReturnValue:
    shown, again = request.form.get("shown"), "again" in request.form
    then = recoding.recode(instance(), token, posted_id("recode"), _given(), shown, again=again)
    if isinstance(then, RecodeCard):
        return _render("work/recode.html", recode=then, context=then.context)
    return _after(then)


@pages.get("/back")
def look_back(token: str) -> ResponseReturnValue:
    row_id = request.args.get("to", type=as_id)
    before = request.args.get("before", type=as_id)
    if not row_id and (done := recoding.look_back(instance(), token, before)):
        return _render("work/recode.html", recode=done, context=done.context)
    turn = Turn(row_id, "skipped" in request.args) if row_id else None
    earlier = revisions.look_back(instance(), token, turn)
    return _render("work/earlier.html", earlier=earlier, context=earlier.context)


@pages.post("/back")
def revise(token: str) -> ResponseReturnValue:
    skipped = "skip" in request.form
    turn = Turn(posted_id("skip" if skipped else "answer"), skipped)
    then = revisions.revise(instance(), token, turn, _given(), request.form.get("shown"))
    if isinstance(then, EarlierTask):
        return _render("work/earlier.html", earlier=then, context=then.context)
    return _after(then)


@pages.get("/leases/<id:lease_id>/media")
def leased_media(token: str, lease_id: int) -> ResponseReturnValue:
    return send_media(actions.leased_media(instance(), token, lease_id, _field()))


@pages.get("/answers/<id:answer_id>/media")
def answered_media(token: str, answer_id: int) -> ResponseReturnValue:
    return send_media(revisions.earlier_media(instance(), token, Turn(answer_id), _field()))


@pages.get("/skips/<id:skip_id>/media")
def skipped_media(token: str, skip_id: int) -> ResponseReturnValue:
    return send_media(
        revisions.earlier_media(instance(), token, Turn(skip_id, skipped=True), _field())
    )


def _poll(token: str, showing: steps.Screen) -> ResponseReturnValue:
    """Answers a page that asks whether anything has changed.

    An unchanged page is left alone, with its notice and its focus.
    """
    if from_htmx() and steps.is_still_stopped(instance(), token, showing):
        return "", 204
    step = steps.polled_step(instance(), token, showing)
    if from_htmx() and step.screen == showing and not step.training:
        return "", 204
    return _render("work/step.html", step=step, context=step.context)


def _given() -> Given:
    return posted_id("choice") if "choice" in request.form else posted_responses()


def _field() -> int | None:
    return request.args.get("field", type=int)


def _note() -> str:
    return request.form.get("note", "")


def _after(step: steps.Step) -> ResponseReturnValue:
    if from_htmx() or any(step.draft):  # A redirect would lose what the form holds.
        return _render("work/step.html", step=step, context=step.context)
    _flash_notice(step)
    return go_to(".current", token=step.context.membership.token)


def _flash_notice(step: steps.Step) -> None:
    if step.notice:
        flash(translated(step.notice), "warning" if step.must_look_again else "message")


def _render(fragment: str, context: WorkerContext, **shown: object) -> ResponseReturnValue:
    g.language = context.campaign.language
    if request.headers.get("HX-Target", "").endswith("#desk"):
        return _load_afresh(shown.get("step"))
    page = fragment if from_htmx() else "work/page.html"
    return render_template(page, fragment=fragment, context=context, **shown)


def _load_afresh(step: object) -> ResponseReturnValue:
    """Replaces a page of the first release, whose styles and scripts do not fit today's cards."""
    if isinstance(step, steps.Step):
        _flash_notice(step)
    if request.method == "GET":
        return "", {"HX-Redirect": request.script_root + request.full_path.rstrip("?")}
    return "", {"HX-Redirect": url_for(".current", **(request.view_args or {}))}
