"""Puts a task on a worker's screen."""

from sqlmodel import col, select

from crowdsift.app.models import Answer, AnswerPhase, Gold, Lease, Task
from crowdsift.app.services.work.checks import check_due
from crowdsift.app.services.work.desk import Desk

Leased = tuple[Lease, Task]


def held(desk: Desk) -> Leased | None:
    return desk.session.exec(
        select(Lease, Task)
        .join(Task)
        .where(Lease.campaign_id == desk.campaign.id, Lease.worker_id == desk.worker.id)
        .where(~col(Lease.expired))
    ).first()


def lease_work(desk: Desk, answered: int) -> Leased | None:
    while assigned := desk.model.engine.assign(desk.worker.id, 1):
        task = desk.session.get_one(Task, assigned[0])
        if desk.model.revision < desk.campaign.revision and not _still_wanted(desk, task):
            desk.model.skip(desk.worker.id, task.id)
        elif check := check_due(desk, answered, task.id):
            return lease(desk, check, AnswerPhase.CHECK)
        else:
            return lease(desk, task.id, AnswerPhase.WORK)
    return None


def lease(desk: Desk, task_id: int, phase: AnswerPhase) -> Leased:
    # An expired lease on this task is renewed, as a page left open may still name it.
    leased = desk.session.exec(
        select(Lease).where(Lease.task_id == task_id, Lease.worker_id == desk.worker.id)
    ).first() or Lease(**desk.encounter(task_id))
    leased.phase, leased.expired = phase, False
    leased.issued_at = desk.now
    leased.expires_at = desk.now + 60 * desk.campaign.lease_minutes
    desk.session.add(leased)
    desk.session.flush()
    desk.model.hold(leased)
    return leased, desk.session.get_one(Task, task_id)


def _still_wanted(desk: Desk, task: Task) -> bool:
    """What an engine from before the latest change may not know."""
    answered_by = desk.session.exec(select(Answer.worker_id).where(Answer.task_id == task.id)).all()
    return not (
        task.retired
        or desk.session.get(Gold, task.id) is not None
        or desk.worker.id in answered_by
        or len(answered_by) >= desk.campaign.most_answers
    )
