"""Uploading tasks, checking how they will be read, and importing them."""

from dataclasses import replace
from typing import Any

from flask import Blueprint, flash, g, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug import Response

from crowdsift.app.demo.designs import design_named
from crowdsift.app.files.tables.encodings import ENCODINGS
from crowdsift.app.files.tasks import predicted
from crowdsift.app.files.tasks.columns import TaskColumns
from crowdsift.app.files.tasks.fields import SIDE_NAMES
from crowdsift.app.files.tasks.formats import FORMATS, TEXT_FORMATS
from crowdsift.app.files.tasks.predicted import ModelOptions
from crowdsift.app.models import JobState, Way
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.designs.files import codebook_file
from crowdsift.app.services.importing import from_file, from_uploads, uploaded_codebooks, uploads
from crowdsift.app.services.importing.imports import NewCampaign
from crowdsift.app.services.importing.task_files import Reading
from crowdsift.app.services.tasks import layouts
from crowdsift.app.views.common.pages import as_id, from_htmx, go_to, instance, sent_files
from crowdsift.app.views.common.refusals import refusal_shown_on
from crowdsift.app.views.importing import redraws

pages = Blueprint("imports", __name__)


@pages.before_request
def load_campaign() -> None:
    """Finds the campaign that an upload is for.

    With `into`, the upload goes to that campaign; without, it starts a new one.
    """
    g.campaign_id = request.args.get("into", type=as_id)
    if g.campaign_id:
        g.campaign = campaigns.get(instance(), g.campaign_id)


@pages.url_defaults
def carry_way(_endpoint: str, values: dict[str, Any]) -> None:
    """Keeps the choice of who will answer in the addresses of a new campaign's upload."""
    if request.blueprint in ("imports", "answer_imports") and chosen_way() != Way.COLLEAGUES:
        values.setdefault("way", chosen_way().value)


def chosen_way() -> Way:
    return request.form.get("way", type=Way) or request.args.get("way", Way.COLLEAGUES, type=Way)


@pages.route("/uploads", methods=["GET", "POST"])
def upload() -> ResponseReturnValue:
    key = None if g.campaign_id else request.args.get("design")
    design = design_named(key) if key else None

    def page(problem: str | None = None) -> str:
        shown = layouts.text_formats(g.campaign) if g.campaign_id else {}
        return render_template(
            "importing/upload.html",
            problem=problem,
            design=design,
            way=design.way if design and "way" not in request.values else chosen_way(),
            shown=shown,
            formats=TEXT_FORMATS,
        )

    if request.method == "GET":
        return page()
    with refusal_shown_on(page):
        files = sent_files()
        if files and not g.campaign_id:
            files, codebook = uploaded_codebooks.set_apart(files, sent_files("codebook"))
            if design and not codebook:
                files += uploaded_codebooks.to_adapt(codebook_file(design))
            else:
                files += uploaded_codebooks.hidden_files(codebook, "build" in request.form)
        upload_id = uploads.save(instance(), files)
    return _to_answers(upload_id) or go_to(".check", upload_id=upload_id, into=g.campaign_id)


@pages.post("/uploads/formats")
def save_formats() -> ResponseReturnValue:
    layouts.set_formats(instance(), g.campaign_id or 0, _posted_formats())
    flash("Saved how the columns are shown.")
    return go_to(".upload", into=g.campaign_id)


@pages.route("/uploads/<upload_id>", methods=["GET", "POST"])
def check(upload_id: str) -> ResponseReturnValue:
    # Which sheet or encoding is meant, and so what the file holds, is known only now.
    reads_again = request.method == "GET" and request.args.keys() & {"sheet", "encoding"}
    if reads_again and "holds" not in request.args and (moved := _to_answers(upload_id)):
        return moved
    reading, progress = _reading(upload_id), redraws.supersede(upload_id)
    name = request.form.get("name")
    if name is None:
        first = min(reading.path.iterdir(), key=lambda path: (path.name.startswith("."), path))
        name = campaigns.name_after_file(instance(), first.name)
    codebook, codebook_notes = uploaded_codebooks.codebook_in(reading.path)
    problem = None
    wants_import = request.form.get("do") in ("import", "add")
    if wants_import and "labels_in" in request.form and "labels" not in request.form:
        problem = f"Say first what the labels in “{request.form['labels_in']}” are."
    elif wants_import:
        as_new, most_replaced = request.form["do"] == "add", request.form.get("replacing", type=int)
        into = g.campaign_id or NewCampaign(name, {"way": chosen_way()}, codebook)
        job = from_uploads.start_tasks(instance(), into, reading, as_new, most_replaced)
        if job.state != JobState.FAILED:
            return go_to("jobs.watch", job_id=job.id)
        problem = job.message
    page = render_template(
        "importing/import_redraw.html" if from_htmx() else "importing/import.html",
        preview=from_file.preview(instance(), reading, g.campaign_id, progress, codebook),
        codebook_notes=codebook_notes,
        formats=FORMATS,
        side_names=SIDE_NAMES,
        encodings=ENCODINGS,
        name=name,
        problem=problem,
    )
    return page, 400 if problem else 200


def _to_answers(upload_id: str) -> Response | None:
    """Hands the upload over to the import of answers, if that is what it holds."""
    sheet, encoding = request.args.get("sheet"), request.args.get("encoding")
    if not (
        held := from_uploads.move_to_answers(instance(), upload_id, g.campaign_id, sheet, encoding)
    ):
        return None
    flash("The upload holds people’s answers, so it is read as answers.")
    return go_to(
        "answer_imports.check", upload_id=held, into=g.campaign_id, sheet=sheet, encoding=encoding
    )


def _reading(upload_id: str) -> Reading:
    form = request.form
    columns = None
    if "id" in form:
        is_gold = form.get("labels", predicted.GOLD) == predicted.GOLD
        left_out = ("", *(() if is_gold else (form.get("labels_in"), form.get("reasons_in"))))
        chosen = {name: column for name, column in form.items() if column not in left_out}
        columns = TaskColumns(
            text=tuple(form.getlist("text")),
            choices=tuple(form.getlist("choice_columns")),
            id=form.get("id") or None,
            media=form.get("media") or None,
            gold=chosen.get("gold"),
            explanation=chosen.get("explanation"),
            domain=form.get("domain") or None,
            question_gold=_posted_gold(),
        )
    folder = uploads.folder_of(instance(), upload_id)
    sheet, encoding = request.args.get("sheet"), request.args.get("encoding")
    reading = Reading(
        folder, sheet, columns, form.get("choices"), encoding, None, _posted_formats()
    )
    if form.get("labels") != predicted.MODEL:
        return reading
    options = ModelOptions(form.get("model", "").strip() or None, None, "skip_invalid" in form)
    return replace(reading, predictions=options)


def _posted_formats() -> dict[str, str]:
    form = request.form
    return dict(zip(form.getlist("format_of"), form.getlist("format"), strict=False))


def _posted_gold() -> dict[str, int]:
    """The columns that were chosen as gold, each with its question's id."""
    form = request.form
    chosen = zip(form.getlist("gold_column"), form.getlist("gold_for", type=int), strict=False)
    return {column: question for column, question in chosen if column}
