"""Uploading, downloading and removing a model's predictions."""

from flask import flash, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import counted, quoted
from crowdsift.app.files.tables.encodings import ENCODINGS
from crowdsift.app.files.tasks.predicted import ModelOptions
from crowdsift.app.models import JobState
from crowdsift.app.services.campaigns.exporting.prediction_exports import prediction_table
from crowdsift.app.services.importing.answers.answer_files import uploaded_files
from crowdsift.app.services.importing.predictions import from_files
from crowdsift.app.services.predictions import holdings
from crowdsift.app.views.common.pages import (
    campaign,
    campaign_pages,
    go_to,
    instance,
    posted_id,
    send_table,
    sent_files,
)
from crowdsift.app.views.common.refusals import refusal_flashed, refusal_shown_on

pages = campaign_pages("prediction_files", __name__)


@pages.app_template_global()
def held_models() -> list[holdings.HeldModel]:
    return holdings.held_models(instance(), campaign())


@pages.app_template_global()
def predictions_on(task_id: int) -> list[holdings.Said]:
    return holdings.said_of(instance(), campaign(), task_id)


@pages.route("/models/upload", methods=["GET", "POST"])
def upload() -> ResponseReturnValue:
    def page(refusal: str | None = None) -> str:
        return render_template("predictions/upload.html", problem=refusal, encodings=ENCODINGS)

    if request.method != "POST":
        return page()
    typed = {name: text.strip() or None for name, text in request.form.items()}
    options = ModelOptions(typed.get("model"), typed.get("label"), "skip_invalid" in typed)
    reading = from_files.PredictionReading(options, *map(typed.get, ("task", "sheet", "encoding")))
    with refusal_shown_on(page):
        job = from_files.start(instance(), campaign().id, uploaded_files(sent_files()), reading)
        if job.state == JobState.FAILED:
            raise UserError(job.message)
    return go_to("jobs.watch", job_id=job.id)


@pages.get("/models/predictions.<format>")
def download(format: str) -> ResponseReturnValue:
    table = prediction_table(instance(), campaign())
    return send_table(f"{campaign().name} predictions", table.columns, table.rows, format)


@pages.post("/models/remove")
def remove() -> ResponseReturnValue:
    seen = request.form.get("predictions", 0, type=int)
    with refusal_flashed():
        gone = holdings.remove(instance(), campaign().id, posted_id("model"), seen)
        predictions = counted(gone.predictions, "prediction")
        flash(f"Removed {quoted(gone.predictor.name)} and its {predictions}.")
    return go_to("models.show")
