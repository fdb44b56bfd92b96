"""Long work that the owner starts from a page, and can then watch or cancel."""

import time
from collections.abc import Callable
from concurrent.futures import wait
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Update, and_, delete, func, update
from sqlmodel import Session, col, select

from crowdsift.app.errors import Busy, NotFound, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Job, JobState
from crowdsift.app.services.common import postponed
from crowdsift.app.services.common.refusals import details
from crowdsift.app.storage.failures import STORAGE_FAILURES, storage_trouble

# Most jobs end within this, and then need no progress page.
BRIEF_SECONDS = 1.5
NOTE_EVERY_SECONDS = 0.5
# Jobs share their threads with refits and deadlines, which must always find one free.
MOST_AT_ONCE = 4
SIMULATION = "rehearsal"  # The kind of job that plays a rehearsal or a demo.

COMMITTED = 1.0  # The progress of a job that can no longer be cancelled.
_COMMITTED_IMPORT = and_(col(Job.kind) == "import", col(Job.progress) == COMMITTED)
BAD_INPUT, BAD_STORAGE = "input", "storage"  # The `cause` in the result of a failed import.

Progress = Callable[[float], None]

_running_job: ContextVar[int | None] = ContextVar("running_job", default=None)


class Cancelled(Exception):
    """Raised by a job's `Progress` to end its work."""


@dataclass(frozen=True)
class JobResult:
    campaign_id: int | None
    message: str = ""
    result: dict[str, Any] | None = None


Work = Callable[[Progress], JobResult]


def start(
    instance: Instance, kind: str, title: str, work: Work, campaign_id: int | None = None
) -> Job:
    with instance.db.write() as session:
        job = add(instance, session, kind, title, campaign_id)
    return launch(instance, job, work)


def add(
    instance: Instance, session: Session, kind: str, title: str, campaign_id: int | None
) -> Job:
    """Adds a job's row within the caller's write. `launch` it once that is committed."""
    running = select(func.count()).where(Job.state == JobState.RUNNING)
    if session.exec(running).one() >= MOST_AT_ONCE:
        raise Busy(f"{MOST_AT_ONCE} jobs are running already. Wait for one, or cancel it.")
    job = Job(kind=kind, title=title, campaign_id=campaign_id, started_at=instance.clock())
    session.add(job)
    session.flush()
    return job


def launch(instance: Instance, job: Job, work: Work) -> Job:
    noted_at = 0.0

    def progress(share: float) -> None:
        nonlocal noted_at
        if instance.closed.is_set():
            raise Cancelled
        if time.monotonic() - noted_at >= NOTE_EVERY_SECONDS:
            noted_at = time.monotonic()
            if not _note(instance, job.id, progress=min(share, 0.99)):
                raise Cancelled

    def run() -> None:
        outer = _running_job.set(job.id)
        try:
            outcome = work(progress)
        except Cancelled:
            return
        except UserError as error:
            # The pages of other kinds take any result as a sign of success.
            found = {"cause": BAD_INPUT, **details(error)}
            _fail(instance, job.id, str(error), found if job.kind == "import" else None)
        except STORAGE_FAILURES as error:
            found = {"cause": BAD_STORAGE}
            _fail(instance, job.id, storage_trouble(error), found if job.kind == "import" else None)
            raise
        except Exception:
            _fail(instance, job.id, "It failed; the server’s log says why.")
            raise
        else:
            ending = {"state": JobState.DONE, **vars(outcome)}
            postponed.write(instance, lambda: _note(instance, job.id, **ending))
        finally:
            _running_job.reset(outer)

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


def commit(session: Session, campaign_id: int) -> None:
    """Ends a cancelled job, or else makes it too late to cancel, together with this write.

    The job must report no progress afterwards. Outside a job this does nothing.
    """
    if (job_id := _running_job.get()) is not None:
        passing = _while_running(job_id).values(progress=COMMITTED, campaign_id=campaign_id)
        if not session.exec(passing).rowcount:
            raise Cancelled


def cancel(instance: Instance, job_id: int) -> bool:
    """Stops a job. False if it was too late, and the job did or will do all its work."""
    stopping = _while_running(job_id).where(col(Job.progress) < COMMITTED)
    with instance.db.write() as session:
        session.exec(stopping.values(state=JobState.CANCELLED, message="It was cancelled."))
        job = session.get(Job, job_id)
        return job is None or (job.state != JobState.DONE and job.progress < COMMITTED)


def forget(instance: Instance, job_id: int) -> None:
    with instance.db.write() as session:
        session.exec(delete(Job).where(col(Job.id) == job_id))


def fail_interrupted(instance: Instance) -> None:
    message = "The server stopped before this was done. Please start it again."
    with instance.db.write() as session:
        running = update(Job).where(col(Job.state) == JobState.RUNNING)
        # Its steps are stored, and are carried out at the start.
        resumed = running.where(_COMMITTED_IMPORT)
        session.exec(resumed.values(state=JobState.DONE, message="The import is complete."))
        session.exec(running.values(state=JobState.FAILED, message=message))


def _fail(
    instance: Instance, job_id: int, message: str, found: dict[str, Any] | None = None
) -> None:
    failing = _while_running(job_id).values(state=JobState.FAILED, result=found)
    saved = f"{message} The import was already saved, and the server finishes it by itself."

    def write() -> None:
        with instance.db.write() as session:
            session.exec(failing.where(_COMMITTED_IMPORT).values(message=saved))
            session.exec(failing.values(message=message))

    postponed.write(instance, write)


def _note(instance: Instance, job_id: int, **values: object) -> bool:
    """Updates a running job's row. False if the job has been cancelled or deleted."""
    with instance.db.write() as session:
        return bool(session.exec(_while_running(job_id).values(**values)).rowcount)


def _while_running(job_id: int) -> Update:
    return update(Job).where(col(Job.id) == job_id, col(Job.state) == JobState.RUNNING)
