"""A job, as the API shows it."""

from typing import Any, cast

from flask import Response, url_for

from crowdsift.app import models
from crowdsift.app.api.routing import reply
from crowdsift.app.api.schemas import Job, Problem
from crowdsift.app.models import JobState


def shown(job: models.Job) -> Job:
    done, failed = job.state == JobState.DONE, job.state == JobState.FAILED
    return Job(
        id=job.id,
        title=job.title,
        state=cast(Any, job.state.value),
        progress=1.0 if done else job.progress,
        campaign_id=job.campaign_id,
        message=job.message,
        # What other jobs keep is for their pages, and may change from one release to the next.
        result=job.result if done and job.kind == "import" else None,
        error=Problem(message=job.message, **(job.result or {})) if failed else None,
    )


def started(job: models.Job) -> Response:
    """The reply to a request that started a job. A quick one has already ended."""
    response = reply(shown(job), 202)
    response.location = url_for("v1.get_job", job_id=job.id)
    return response
