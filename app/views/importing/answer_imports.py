"""Uploading answers from other tools, checking how they will be read, and importing them."""

from typing import Any

from flask import Blueprint, flash, g, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files.codebooks.writer import codebook_table
from crowdsift.app.files.tables.encodings import ENCODINGS
from crowdsift.app.files.tables.table import read_table
from crowdsift.app.models import JobState
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.importing import from_file, from_uploads, uploaded_codebooks
from crowdsift.app.services.importing.answers import answer_preview, held_answers
from crowdsift.app.services.importing.answers.answer_files import AnswerColumns, uploaded_files
from crowdsift.app.services.importing.answers.answer_preview import AnswerReading
from crowdsift.app.services.importing.imports import NewCampaign
from crowdsift.app.views.common.pages import from_htmx, go_to, instance, send_table, sent_files
from crowdsift.app.views.common.refusals import refusal_flashed, refusal_shown_on
from crowdsift.app.views.importing import redraws
from crowdsift.app.views.importing.task_imports import carry_way, chosen_way, load_campaign

pages = Blueprint("answer_imports", __name__, url_prefix="/answer-uploads")
pages.before_request(load_campaign)
pages.url_defaults(carry_way)


@pages.route("", methods=["GET", "POST"])
def upload() -> ResponseReturnValue:
    def page(problem: str | None = None) -> str:
        return render_template("importing/answer_upload.html", problem=problem)

    if request.method == "GET":
        return page()
    with refusal_shown_on(page):
        files, codebook = sent_files(), None
        if not g.campaign_id:
            files, sent = uploaded_codebooks.set_apart(files, sent_files("codebook"))
            codebook = _codebook_in(sent) if sent else None
        upload_id = held_answers.hold(instance(), uploaded_files(files), codebook)
    return go_to(".check", upload_id=upload_id, into=g.campaign_id, recodes=_recodes() or None)


@pages.route("/<upload_id>", methods=["GET", "POST"])
def check(upload_id: str) -> ResponseReturnValue:
    form, reading, progress = request.form, _reading(upload_id), redraws.supersede(upload_id)
    if form.get("do") == "tasks":
        copy = from_uploads.copy_to_tasks(instance(), upload_id)
        return go_to("imports.check", upload_id=copy, holds="tasks", **_place())
    if form.get("do") in ("offered", "plain"):
        offered = reading.offer(instance()) if form["do"] == "offered" else None
        held_answers.set_codebook(instance(), upload_id, offered)
        chosen = {role: form.get(role) or None for role in ("task", "worker")}
        return go_to(".check", upload_id=upload_id, **_place() | chosen | {"into": None})
    name, problem = form.get("name"), None
    if name is None:
        name = campaigns.name_after_file(instance(), reading.files[0][0])
    if form.get("do") == "import" and form.get("read_by", "") != reading.codebook_digest:
        problem = (
            "The questions changed meanwhile, so nothing was imported. Check the answers again."
        )
    elif form.get("do") == "import":
        into = g.campaign_id or NewCampaign(name, {"way": chosen_way()}, reading.codebook)
        job = from_uploads.start_answers(instance(), into, upload_id, reading)
        if job.state != JobState.FAILED:
            return go_to("jobs.watch", job_id=job.id)
        problem = job.message
    preview = answer_preview.preview(instance(), reading, g.campaign_id, progress)
    page = render_template(
        "importing/answer_check.html" if from_htmx() else "importing/answer_import.html",
        preview=preview,
        reading=reading,
        encodings=ENCODINGS,
        name=name,
        problem=None if preview.problem else problem,
        place=_place() | {"upload_id": upload_id},
    )
    return page, 400 if problem else 200


@pages.post("/<upload_id>/codebook")
def upload_codebook(upload_id: str) -> ResponseReturnValue:
    with refusal_flashed("error"):
        if not (sent := sent_files("codebook")):
            raise UserError("Choose a codebook’s file first.")
        held_answers.set_codebook(instance(), upload_id, _codebook_in(sent))
    return go_to(".check", upload_id=upload_id, **_place())


@pages.get("/<upload_id>/codebook.<format>")
def download_codebook(upload_id: str, format: str) -> ResponseReturnValue:
    reading = _reading(upload_id)
    codebook = reading.codebook or reading.offer(instance())
    return send_table("codebook", *codebook_table(codebook), format)


def _reading(upload_id: str) -> AnswerReading:
    form = request.form
    chosen = form if "task" in form else request.args
    if g.campaign_id:
        codebook = from_file.codebook_of(instance(), g.campaign_id)
    else:
        codebook = held_answers.held_codebook(instance(), upload_id)
    return AnswerReading(
        held_answers.held(instance(), upload_id),
        request.args.get("sheet"),
        AnswerColumns(*(chosen.get(role) or None for role in ("task", "worker", "label"))),
        form.getlist("text"),
        "" if codebook else form.get("choices", ""),
        request.args.get("encoding"),
        codebook,
        _recodes(),
    )


def _recodes() -> bool:
    return bool(g.campaign_id and request.args.get("recodes"))


def _place() -> dict[str, Any]:
    """What every address of one upload carries along."""
    kept = ("sheet", "encoding", "recodes")
    return {"into": g.campaign_id} | {key: request.args.get(key) for key in kept}


def _codebook_in(sent: list[uploaded_codebooks.Sent]) -> Codebook:
    [(name, data)] = uploaded_files(sent[:1])
    codebook, notes = uploaded_codebooks.read_noting(read_table(data, name))
    for note in notes:
        flash(note)
    return codebook
