"""Deciding a team's conflicts. Reviewers may use every route here, so it holds nothing else."""

from collections.abc import Mapping
from typing import Any

from flask import flash, g, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import counted
from crowdsift.app.files.tables.encodings import ENCODINGS
from crowdsift.app.services.campaigns.exporting.export_table import Export, marked
from crowdsift.app.services.importing import uploads
from crowdsift.app.services.tasks import cards
from crowdsift.app.services.tasks.conflicts import Outdated
from crowdsift.app.services.tasks.known_forms import BadFields
from crowdsift.app.services.teams import decisions, disputes, meeting_decisions, meeting_sheet
from crowdsift.app.views.common.pages import (
    as_id,
    campaign,
    campaign_pages,
    go_to,
    instance,
    posted_responses,
    send_media,
    send_table,
    sent_files,
)
from crowdsift.app.views.common.refusals import refusal_shown_on

pages = campaign_pages("conflicts", __name__)


@pages.before_request
def require_team() -> ResponseReturnValue | None:
    return None if campaign().has_team else go_to("team.show")


@pages.get("/conflicts")
def show(problem: str | None = None) -> str:
    pile, page = request.args.get("pile", ""), request.args.get("page", 1, type=int)
    found = disputes.listing(instance(), campaign(), _only(), pile, page)
    return render_template("teams/conflicts.html", found=found, last=_last(), problem=problem)


@pages.route("/conflicts/<id:task_id>", methods=["GET", "POST"])
def decide(task_id: int) -> ResponseReturnValue:
    if request.method != "POST":
        return _case_page(task_id)
    shown, reason = _shown(task_id), request.form.get("reason", "")
    try:
        first = decisions.decide(
            instance(), campaign(), shown, posted_responses(), reason, g.owner.name
        )
    except UserError as error:
        return _case_page(task_id, str(error), error.problems if type(error) is BadFields else {})
    if first:
        flash(f"{first} had just decided the same. Their decision and reason stand.")
    context: dict[str, Any] = {"question": _only(), "last": task_id, "last_on": shown.question_id}
    if after := disputes.next_open(instance(), campaign(), task_id, shown.question_id, _only()):
        return go_to(".decide", task_id=after.task_id, on=after.question.id, **context)
    return go_to(".show", **context)


@pages.post("/conflicts/<id:task_id>/undo")
def undo(task_id: int) -> ResponseReturnValue:
    shown = _shown(task_id)
    try:
        decisions.undo(instance(), campaign(), shown)
        flash("The decision is undone.")
    except Outdated as error:
        flash(str(error), "problem")
    return go_to(".decide", task_id=task_id, on=shown.question_id, question=_only())


@pages.get("/conflicts/<id:task_id>/media")
def media(task_id: int) -> ResponseReturnValue:
    card = cards.card_of(instance(), campaign(), task_id)
    return send_media(card.media_file(request.args.get("field", type=int)))


@pages.get("/conflicts/sheet.<format>")
def download(format: str) -> ResponseReturnValue:
    table = marked(campaign(), Export(*meeting_sheet.sheet(instance(), campaign(), _only())))
    return send_table(f"{campaign().name} conflicts", table.columns, table.rows, format)


@pages.post("/conflicts/sheets")
def upload_sheet() -> ResponseReturnValue:
    with refusal_shown_on(show):
        return go_to(".check_sheet", upload_id=uploads.save(instance(), sent_files()[:1]))


@pages.route("/conflicts/sheets/<upload_id>", methods=["GET", "POST"])
def check_sheet(upload_id: str) -> ResponseReturnValue:
    folder = uploads.folder_of(instance(), upload_id)
    table, plan, problem = None, None, None
    try:
        table = meeting_decisions.uploaded_table(folder, request.args.get("encoding") or None)
        if request.method == "POST":
            seen = request.form.get("state", "")
            stored = meeting_decisions.apply(instance(), campaign(), table, seen, g.owner.name)
            uploads.discard(folder)
            flash(f"Stored {counted(stored, 'decision')}." if stored else "Nothing had to change.")
            return go_to(".show")
        plan = meeting_decisions.preview(instance(), campaign(), table)
    except Outdated as error:
        flash(str(error), "problem")
        return go_to(".check_sheet", upload_id=upload_id, encoding=request.args.get("encoding"))
    except UserError as error:
        problem = str(error)
    page = render_template(
        "teams/conflict_sheet.html", table=table, plan=plan, refusal=problem, encodings=ENCODINGS
    )
    return page, 400 if problem else 200


def _only() -> int | None:
    """The question that the person keeps to, if any."""
    return request.args.get("question", type=as_id)


def _shown(task_id: int) -> decisions.Shown:
    form = request.form
    question_id = form.get("on", -1, type=int)
    return decisions.Shown(task_id, question_id, form.get("state", ""), form.get("shown"))


def _last() -> object:
    """The decision that led to this page, so that it can be undone from here."""
    task_id, on = request.args.get("last", type=as_id), request.args.get("last_on", type=int)
    return task_id and disputes.decision_by(instance(), campaign(), task_id, on, g.owner.name)


def _case_page(
    task_id: int, problem: str | None = None, problems: Mapping[int, str] | None = None
) -> ResponseReturnValue:
    on = request.values.get("on", type=int)
    case = disputes.case(instance(), campaign(), task_id, on, _only())
    if case is None:
        flash(problem or "Coders do not differ on that task.", "problem" if problem else "message")
        return go_to(".show", question=_only())
    # What was typed is kept only for the question that it was typed for.
    is_retry = problem is not None and case.dispute.question.id == on
    page = render_template(
        "teams/conflict.html",
        case=case,
        last=_last(),
        problem=problem,
        problems=problems or {},
        sent=posted_responses() if is_retry else None,
        longest_reason=decisions.LONGEST_REASON,
    )
    return page, 400 if problem else 200
