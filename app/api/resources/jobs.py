"""Watching and cancelling long work."""

from flask import Response, abort
from flask_openapi3.models.tag import Tag
from pydantic import BaseModel, Field

from crowdsift.app.api.job_replies import shown
from crowdsift.app.api.routing import instance, reply, routes
from crowdsift.app.api.schemas import LARGEST_ID, Job
from crowdsift.app.services.common import jobs

TAGS = [Tag(name="Jobs")]


class JobPath(BaseModel):
    job_id: int = Field(ge=0, le=LARGEST_ID, description="The job’s `id`.")


@routes.get("/jobs/<id:job_id>", tags=TAGS, responses={200: Job})
def get_job(path: JobPath) -> Response:
    """Show a job.

    Ask again until its `state` is no longer `running`.
    """
    return reply(shown(jobs.get(instance(), path.job_id)))


@routes.delete("/jobs/<id:job_id>", tags=TAGS, responses={200: Job})
def cancel_job(path: JobPath) -> Response:
    """Cancel a job.

    A cancelled import stores nothing. The reply is 409 if it is too late.
    """
    if not jobs.cancel(instance(), path.job_id):
        abort(409, "It was too late to cancel: the work was already done, or being saved.")
    return reply(shown(jobs.get(instance(), path.job_id)))
