"""Uploading tasks, checking how they will be read, and importing them."""

from flask import Blueprint, g, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.errors import UserError
from crowdsift.app.files.task_columns import TaskColumns
from crowdsift.app.models import JobState
from crowdsift.app.services import background, campaigns, uploads
from crowdsift.app.services.background import Outcome, Progress
from crowdsift.app.services.importing import from_file
from crowdsift.app.services.importing.from_file import Reading
from crowdsift.app.views.common import as_id, from_htmx, go_to, instance

pages = Blueprint("imports", __name__)


@pages.before_request
def load_campaign() -> None:
    """With `into`, the tasks go to that campaign; without, they start a new one."""
    g.campaign_id = request.args.get("into", type=as_id)
    if g.campaign_id:
        g.campaign = campaigns.get(instance(), g.campaign_id)


@pages.route("/uploads", methods=["GET", "POST"])
def upload() -> ResponseReturnValue:
    if request.method == "GET":
        return render_template("owner/upload.html")
    files = [
        (file.filename, file.stream) for file in request.files.getlist("files") if file.filename
    ]
    try:
        return go_to(".check", upload_id=uploads.save(instance(), files), into=g.campaign_id)
    except UserError as error:
        return render_template("owner/upload.html", problem=str(error)), 400


@pages.route("/uploads/<upload_id>", methods=["GET", "POST"])
def check(upload_id: str) -> ResponseReturnValue:
    reading = _reading(upload_id)
    name = request.form.get("name")
    if name is None:
        name = campaigns.unused_name(instance(), uploads.suggested_name(reading.path))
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
