"""Long work that the owner starts from a page and then watches."""

from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import dataclass

from sqlalchemy import update
from sqlmodel import col

from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Job, JobState

# Most jobs end within this, and then need no progress page.
BRIEF_SECONDS = 1.5

Progress = Callable[[float], None]


@dataclass(frozen=True)
class Outcome:
    campaign_id: int
    message: str


Work = Callable[[Progress], Outcome]


def start(instance: Instance, title: str, work: Work) -> Job:
    with instance.db.write() as session:
        job = Job(title=title, started_at=instance.clock())
        session.add(job)

    def note(**values: object) -> None:
        with instance.db.write() as session:
            session.exec(update(Job).where(col(Job.id) == job.id).values(**values))

    def run() -> None:
        try:
            outcome = work(lambda share: note(progress=share))
        except UserError as error:
            note(state=JobState.FAILED, message=str(error))
        except Exception:
            note(state=JobState.FAILED, message="It failed; the server’s log says why.")
            raise
        else:
            note(state=JobState.DONE, campaign_id=outcome.campaign_id, message=outcome.message)

    wait([instance.runner.submit(run)], BRIEF_SECONDS)
    return get(instance, job.id)


def get(instance: Instance, job_id: int) -> Job:
    with instance.db.read() as session:
        job = session.get(Job, job_id)
    if job is None:
        raise NotFound("There is no such job.")
    return job


def fail_interrupted(instance: Instance) -> None:
    message = "The server stopped before this was done. Nothing was changed; please start it again."
    with instance.db.write() as session:
        running = update(Job).where(col(Job.state) == JobState.RUNNING)
        session.exec(running.values(state=JobState.FAILED, message=message))
