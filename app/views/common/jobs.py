"""Watching, cancelling and deleting background jobs."""

from flask import Blueprint, flash, render_template
from flask.typing import ResponseReturnValue
from werkzeug import Response

from crowdsift.app.models import JobState
from crowdsift.app.services.common import jobs
from crowdsift.app.views.common.pages import from_htmx, go_back, go_to, instance

pages = Blueprint("jobs", __name__, url_prefix="/jobs/<id:job_id>")

# Where an import leads, by a key of its result.
NEXT_PAGES = {"needs_questions": "codebook.show", "has_predictions": "models.show"}


@pages.get("")
def watch(job_id: int) -> ResponseReturnValue:
    job = jobs.get(instance(), job_id)
    if from_htmx():
        if job.state != JobState.RUNNING:
            return Response(headers={"HX-Refresh": "true"})
        return render_template("common/job_progress.html", job=job)
    if job.state == JobState.DONE and job.campaign_id:
        flash(job.message)
        asked_for = (page for sign, page in NEXT_PAGES.items() if sign in (job.result or {}))
        page = next(asked_for, "campaigns.overview")
        return go_to(page, campaign_id=job.campaign_id)
    return render_template("common/job.html", job=job)


@pages.post("/cancel")
def cancel(job_id: int) -> ResponseReturnValue:
    if not jobs.cancel(instance(), job_id):
        flash("It was too late to cancel: the work was already done, or being saved.")
    return go_back()


@pages.post("/delete")
def delete(job_id: int) -> ResponseReturnValue:
    jobs.forget(instance(), job_id)
    return go_back()
