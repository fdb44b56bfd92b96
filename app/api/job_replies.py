"""A job, as the API shows it."""

from typing import Any, cast

from flask import Response, url_for

from crowdsift.app import models
from crowdsift.app.api.routing import reply
from crowdsift.app.api.schemas import Error, Job, Problem
from crowdsift.app.models import JobState
from crowdsift.app.services.common import jobs

_STATUSES = {jobs.BAD_INPUT: 400, jobs.BAD_STORAGE: 507}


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
    """The reply to a request that started a job. One that has failed already is an error."""
    described = shown(job)
    # What failed after its commit is stored all the same, which no error's status would say.
    if described.error and job.progress < jobs.COMMITTED:
        cause = (job.result or {}).get("cause", "")
        return reply(Error(error=described.error), _STATUSES.get(cause, 500))
    response = reply(described, 202)
    response.location = url_for("v1.get_job", job_id=job.id)
    return response
