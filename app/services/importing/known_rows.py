"""Adds an import's members, gold and answers.

A choice is given by its place among its task's, which no edit changes, and which is known before
the choice has an id. The SQL is plain, as every moment of this holds the write lock.
"""

from collections.abc import Collection
from typing import Any

from sqlalchemy import delete, exists, update
from sqlmodel import Session, col, select

from crowdsift.app.live.history import copy_history
from crowdsift.app.models import (
    Answer,
    AnswerPhase,
    Campaign,
    Choice,
    GoldRole,
    Lease,
    Membership,
    Phase,
    Worker,
)
from crowdsift.app.services.importing.known_values import add_known

# Someone may have answered, or been erased, since the import was prepared.
_ANSWER = (
    "INSERT INTO answer (task_id, worker_id, choice_id, given_at, seconds, campaign_id, phase)"
    " SELECT ?1, id, ?3, ?4, ?5, ?6, ?7 FROM worker WHERE id = ?2"
    " ON CONFLICT (task_id, worker_id) DO NOTHING"
)
_GOLD = (
    "INSERT INTO gold (task_id, choice_id, campaign_id, role, rank) VALUES (?1, ?2, ?3, ?4, 0)"
    " ON CONFLICT (task_id) DO UPDATE SET choice_id = ?2 WHERE ?5"
)


def add_members(session: Session, campaign: Campaign, rows: list[Any]) -> None:
    """Makes workers members of the campaign. Rows are (worker id, the time of joining)."""
    joined = dict(rows)
    member = exists().where(
        col(Membership.campaign_id) == campaign.id, col(Membership.worker_id) == Worker.id
    )
    new = sorted(session.exec(select(Worker.id).where(col(Worker.id).in_(joined), ~member)))
    session.add_all(
        Membership(
            campaign_id=campaign.id, worker_id=key, phase=Phase.IMPORTED, joined_at=joined[key]
        )
        for key in new
    )
    copy_history(session, campaign.id, new)


def add_gold(session: Session, campaign: Campaign, rows: list[Any]) -> None:
    """Stores known answers.

    Rows are (task id, choice or responses, whether it replaces gold that the task has).
    """
    if campaign.has_codebook:
        add_known(session, campaign, rows)
        return
    offered = choice_ids(session, campaign, {task for task, *_ in rows})
    values = [
        (task, offered[task][choice], campaign.id, GoldRole.CHECK.name, replaces)
        for task, choice, replaces in rows
    ]
    session.connection().exec_driver_sql(_GOLD, values)


def add_answers(session: Session, campaign: Campaign, rows: list[Any]) -> None:
    """Stores imported answers. Rows are (task id, worker id, choice, time, seconds)."""
    offered = choice_ids(session, campaign, {task for task, *_ in rows})
    ours = (campaign.id, AnswerPhase.IMPORTED.name)
    values = [
        (task, worker, offered[task][choice], at, seconds, *ours)
        for task, worker, choice, at, seconds in rows
    ]
    session.connection().exec_driver_sql(_ANSWER, values)
    take_back_leases(session, offered)


def take_back_leases(session: Session, task_ids: Collection[int]) -> None:
    """Updates the leases on tasks that have got imported answers."""
    on_these = col(Lease.task_id).in_(task_ids)
    # Nobody can answer a task twice, so one that is on its annotator's screen is taken back.
    answered = exists().where(
        col(Answer.task_id) == Lease.task_id, col(Answer.worker_id) == Lease.worker_id
    )
    session.exec(delete(Lease).where(on_these, answered))
    # An answer on an expired lease is taken only if there is still room for it.
    at_work = col(Lease.phase) == AnswerPhase.WORK
    session.exec(update(Lease).where(on_these, at_work).values(expired=True))


def choice_ids(
    session: Session, campaign: Campaign, tasks: Collection[int]
) -> dict[int, list[int]]:
    """The ids of each task's choices, in their order."""
    listed: dict[int | None, list[int]] = {}
    query = select(Choice.task_id, Choice.id).where(Choice.plain(campaign.id))
    for which in (col(Choice.task_id).is_(None), col(Choice.task_id).in_(tasks)):
        rows = session.connection().execute(query.where(which).order_by(col(Choice.position)))
        for task, choice in rows:
            listed.setdefault(task, []).append(choice)
    return {task: listed.get(task) or listed[None] for task in tasks}
