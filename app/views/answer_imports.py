"""Uploading answers from other tools, checking how they will be read, and importing them."""

from io import BytesIO

from flask import Blueprint, g, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.errors import UserError
from crowdsift.app.files.choices import split_choices
from crowdsift.app.models import JobState
from crowdsift.app.services import background, campaigns, held_answers, uploads
from crowdsift.app.services.background import Outcome, Progress
from crowdsift.app.services.importing import answer_preview, answers
from crowdsift.app.services.importing.answer_files import AnswerColumns, uploaded_files
from crowdsift.app.services.importing.answer_preview import AnswerReading
from crowdsift.app.views.common import from_htmx, go_to, instance, sent_files
from crowdsift.app.views.imports import load_campaign

pages = Blueprint("answer_imports", __name__, url_prefix="/answer-uploads")
pages.before_request(load_campaign)


@pages.route("", methods=["GET", "POST"])
def upload() -> ResponseReturnValue:
    if request.method == "GET":
        return render_template("owner/answer_upload.html")
    try:
        upload_id = held_answers.hold(instance(), uploaded_files(sent_files()))
    except UserError as error:
        return render_template("owner/answer_upload.html", problem=str(error)), 400
    return go_to(".check", upload_id=upload_id, into=g.campaign_id)


@pages.route("/<upload_id>", methods=["GET", "POST"])
def check(upload_id: str) -> ResponseReturnValue:
    form = request.form
    reading = AnswerReading(
        held_answers.held(instance(), upload_id),
        request.args.get("sheet"),
        AnswerColumns(*(form.get(role) or None for role in ("task", "worker", "label"))),
        form.getlist("text"),
        form.get("choices", ""),
    )
    name, problem = form.get("name"), None
    if name is None:
        name = campaigns.name_after_file(instance(), reading.files[0][0])
    if form.get("do") == "tasks":
        files = ((file_name, BytesIO(data)) for file_name, data in reading.files)
        return go_to(
            "imports.check",
            upload_id=uploads.save(instance(), files),
            into=g.campaign_id,
            sheet=reading.sheet,
            holds="tasks",
        )
    if form.get("do") == "import":
        work = _importer(upload_id, name, reading)
        job = background.start(instance(), "import", "Importing answers", work)
        if job.state != JobState.FAILED:
            return go_to("jobs.watch", job_id=job.id)
        problem = job.message
    preview = answer_preview.preview(instance(), reading, g.campaign_id)
    page = render_template(
        "owner/answer_check.html" if from_htmx() else "owner/answer_import.html",
        preview=preview,
        reading=reading,
        name=name,
        problem=None if preview.problem else problem,
    )
    return page, 400 if problem else 200


def _importer(upload_id: str, name: str, reading: AnswerReading) -> background.Work:
    lab, campaign_id = instance(), g.campaign_id

    def work(progress: Progress) -> Outcome:
        read, choices, text = reading.read(), split_choices(reading.choices), reading.text
        if campaign_id:
            changes = answers.add_answers(
                lab, campaign_id, read, progress, choices=choices, text=text
            )
            outcome = Outcome(campaign_id, str(changes))
        else:
            made, changes = answers.create_campaign(
                lab, name, read, progress, choices=choices, text=text
            )
            outcome = Outcome(made.id, str(changes))
        held_answers.release(lab, upload_id)
        return outcome

    return work
