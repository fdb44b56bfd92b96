"""Long work that the owner starts from a page, and can then watch or cancel."""

import time
from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, func, update
from sqlmodel import col, select

from crowdsift.app.db import STORAGE_FAILURES, storage_trouble
from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Job, JobState

# Most jobs end within this, and then need no progress page.
BRIEF_SECONDS = 1.5
NOTE_EVERY_SECONDS = 0.5
# Jobs share their threads with refits and deadlines, which must always find one free.
MOST_AT_ONCE = 4

Progress = Callable[[float], None]


class Cancelled(Exception):
    """Raised by a job's `Progress` to end its work."""


@dataclass(frozen=True)
class Outcome:
    campaign_id: int | None
    message: str = ""
    result: dict[str, Any] | None = None


Work = Callable[[Progress], Outcome]


def start(
    instance: Instance, kind: str, title: str, work: Work, campaign_id: int | None = None
) -> Job:
    with instance.db.write() as session:
        running = select(func.count()).where(Job.state == JobState.RUNNING)
        if session.exec(running).one() >= MOST_AT_ONCE:
            raise UserError(f"{MOST_AT_ONCE} jobs are running already. Wait for one, or cancel it.")
        job = Job(kind=kind, title=title, campaign_id=campaign_id, started_at=instance.clock())
        session.add(job)
    noted_at = 0.0

    def progress(share: float) -> None:
        nonlocal noted_at
        if instance.closed.is_set():
            raise Cancelled
        if time.monotonic() - noted_at >= NOTE_EVERY_SECONDS:
            noted_at = time.monotonic()
            if not _note(instance, job.id, progress=share):
                raise Cancelled

    def run() -> None:
        try:
            outcome = work(progress)
        except Cancelled:
            return
        except UserError as error:
            _note(instance, job.id, state=JobState.FAILED, message=str(error))
        except STORAGE_FAILURES as error:
            _note(instance, job.id, state=JobState.FAILED, message=storage_trouble(error))
            raise
        except Exception:
            message = "It failed; the server’s log says why."
            _note(instance, job.id, state=JobState.FAILED, message=message)
            raise
        else:
            _note(instance, job.id, state=JobState.DONE, **vars(outcome))

    wait([instance.runner.submit(run)], BRIEF_SECONDS)
    return get(instance, job.id)


def get(instance: Instance, job_id: int) -> Job:
    with instance.db.read() as session:
        job = session.get(Job, job_id)
    if job is None:
        raise NotFound("There is no such job.")
    return job


def latest(instance: Instance, kind: str, campaign_id: int) -> Job | None:
    query = select(Job).where(Job.kind == kind, Job.campaign_id == campaign_id)
    with instance.db.read() as session:
        return session.exec(query.order_by(col(Job.id).desc()).limit(1)).first()


def cancel(instance: Instance, job_id: int) -> None:
    _note(instance, job_id, state=JobState.CANCELLED, message="It was cancelled.")


def forget(instance: Instance, job_id: int) -> None:
    with instance.db.write() as session:
        session.exec(delete(Job).where(col(Job.id) == job_id))


def fail_interrupted(instance: Instance) -> None:
    message = "The server stopped before this was done. Please start it again."
    with instance.db.write() as session:
        running = update(Job).where(col(Job.state) == JobState.RUNNING)
        session.exec(running.values(state=JobState.FAILED, message=message))


def _note(instance: Instance, job_id: int, **values: object) -> bool:
    """False if the job has been cancelled or deleted."""
    running = update(Job).where(col(Job.id) == job_id, col(Job.state) == JobState.RUNNING)
    with instance.db.write() as session:
        return bool(session.exec(running.values(**values)).rowcount)
