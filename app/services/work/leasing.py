"""Puts a task on a worker's screen."""

from sqlmodel import select

from crowdsift.app.models import Answer, AnswerPhase, Gold, Task
from crowdsift.app.services.work import records
from crowdsift.app.services.work.checks import check_due
from crowdsift.app.services.work.desk import Desk
from crowdsift.app.services.work.records import OwnLease


def held(desk: Desk) -> OwnLease | None:
    return records.held_lease(desk.session, desk.membership)


def lease_work(desk: Desk, answered: int) -> OwnLease | None:
    while assigned := desk.model.engine.assign(desk.worker.id, 1):
        (task_id,) = assigned
        if desk.model.revision < desk.campaign.revision and not _still_wanted(desk, task_id):
            desk.model.skip(desk.worker.id, task_id)
        elif check := check_due(desk, answered, task_id):
            return lease(desk, check, AnswerPhase.CHECK)
        else:
            return lease(desk, task_id, AnswerPhase.WORK)
    return None


def lease(desk: Desk, task_id: int, phase: AnswerPhase) -> OwnLease:
    until = desk.now + 60 * desk.campaign.lease_minutes
    leased = records.put_lease(desk.session, desk.membership, task_id, phase, desk.now, until)
    desk.model.hold(desk.worker.id, task_id, phase)
    return leased


def _still_wanted(desk: Desk, task_id: int) -> bool:
    """What an engine from before the latest change may not know."""
    answered_by = desk.session.exec(select(Answer.worker_id).where(Answer.task_id == task_id)).all()
    return not (
        desk.session.get_one(Task, task_id).retired
        or desk.session.get(Gold, task_id) is not None
        or desk.worker.id in answered_by
        or len(answered_by) >= desk.campaign.most_answers
    )
