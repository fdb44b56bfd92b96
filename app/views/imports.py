"""Uploading tasks, checking how they will be read, and importing them."""

from flask import Blueprint, flash, g, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug import Response

from crowdsift.app.errors import UserError
from crowdsift.app.files.task_columns import TaskColumns
from crowdsift.app.models import JobState
from crowdsift.app.services import background, campaigns, held_answers, uploads
from crowdsift.app.services.background import Outcome, Progress
from crowdsift.app.services.importing import answer_files, from_file
from crowdsift.app.services.importing.from_file import Reading
from crowdsift.app.views.common import as_id, from_htmx, go_to, instance, sent_files

pages = Blueprint("imports", __name__)


@pages.before_request
def load_campaign() -> None:
    """With `into`, the upload goes to that campaign; without, it starts a new one."""
    g.campaign_id = request.args.get("into", type=as_id)
    if g.campaign_id:
        g.campaign = campaigns.get(instance(), g.campaign_id)


@pages.route("/uploads", methods=["GET", "POST"])
def upload() -> ResponseReturnValue:
    if request.method == "GET":
        return render_template("owner/upload.html")
    try:
        upload_id = uploads.save(instance(), sent_files())
    except UserError as error:
        return render_template("owner/upload.html", problem=str(error)), 400
    return _to_answers(upload_id) or go_to(".check", upload_id=upload_id, into=g.campaign_id)


@pages.route("/uploads/<upload_id>", methods=["GET", "POST"])
def check(upload_id: str) -> ResponseReturnValue:
    # Which of a workbook's sheets is meant is known only now.
    picks_sheet = request.method == "GET" and "sheet" in request.args
    if picks_sheet and "holds" not in request.args and (moved := _to_answers(upload_id)):
        return moved
    reading = _reading(upload_id)
    name = request.form.get("name")
    if name is None:
        name = campaigns.name_after_file(instance(), min(reading.path.iterdir()).name)
    problem = None
    if request.form.get("do") == "import":
        job = background.start(instance(), "import", "Importing tasks", _importer(name, reading))
        if job.state != JobState.FAILED:
            return go_to("jobs.watch", job_id=job.id)
        problem = job.message
    page = render_template(
        "owner/import_outcome.html" if from_htmx() else "owner/import.html",
        preview=from_file.preview(instance(), reading, g.campaign_id),
        name=name,
        problem=problem,
    )
    return page, 400 if problem else 200


def _to_answers(upload_id: str) -> Response | None:
    """Hands the upload over to the import of answers, if that is what it holds."""
    folder, sheet = uploads.folder_of(instance(), upload_id), request.args.get("sheet")
    if not (files := answer_files.answers_among_tasks(folder, sheet)):
        return None
    uploads.discard(folder)
    flash("The upload holds people’s answers, so it is read as answers.")
    held = held_answers.hold(instance(), files)
    return go_to("answer_imports.check", upload_id=held, into=g.campaign_id, sheet=sheet)


def _reading(upload_id: str) -> Reading:
    form = request.form
    columns = None
    if "id" in form:
        columns = TaskColumns(
            text=tuple(form.getlist("text")),
            choices=tuple(form.getlist("choice_columns")),
            **{
                key: form.get(key) or None
                for key in ("id", "media", "gold", "explanation", "domain")
            },
        )
    folder = uploads.folder_of(instance(), upload_id)
    return Reading(folder, request.args.get("sheet"), columns, form.get("choices"))


def _importer(name: str, reading: Reading) -> background.Work:
    lab, campaign_id = instance(), g.campaign_id

    def work(progress: Progress) -> Outcome:
        if campaign_id:
            changes = from_file.add_tasks(lab, campaign_id, reading, progress)
            outcome = Outcome(campaign_id, str(changes))
        else:
            made, changes = from_file.create_campaign(lab, name, reading, progress)
            outcome = Outcome(made.id, str(changes))
        uploads.discard(reading.path)
        return outcome

    return work
