"""Stores answers from a file in a campaign, with the tasks and gold that come with them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from sqlalchemy import delete, exists
from sqlmodel import Session, col, select

from crowdsift.app.files.answers import FileAnswers
from crowdsift.app.instance import Instance
from crowdsift.app.models import Answer, AnswerPhase, Campaign, Gold, Lease, Membership, Phase, Task
from crowdsift.app.services import campaigns, cleanup, identities
from crowdsift.app.services.background import Progress
from crowdsift.app.services.choices import choices_by_task
from crowdsift.app.services.importing import writing
from crowdsift.app.services.importing.answer_changes import AnswerChanges, compare_answers
from crowdsift.app.services.importing.changes import Changes, NewTask
from crowdsift.app.services.importing.export_tasks import ExportTasks

# Plain SQL, as every moment of this holds the write lock. A person may have answered meanwhile.
_INSERT = (
    "INSERT INTO answer (task_id, worker_id, choice_id, given_at, seconds, campaign_id, phase) "
    "VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (task_id, worker_id) DO NOTHING"
)


def add_answers(
    instance: Instance,
    campaign_id: int,
    read: FileAnswers,
    progress: Progress = lambda share: None,
    *,
    choices: Sequence[str] = (),
    text: Sequence[str] = (),
) -> AnswerChanges:
    """`choices` and the columns of `text` are for the tasks that have to be made."""
    export = ExportTasks(read, text)
    with instance.import_lock():
        cleanup.remove_unseen_rows(instance)
        with instance.db.read() as session:
            campaign = campaigns.load(session, campaign_id)
            changes = compare_answers(session, campaign, read, export, choices)
        if not (changes.new or changes.gold):
            return changes
        progress(0)
        tasks = Changes([NewTask(row, row.id or "", None) for row in changes.tasks])
        store = partial(_store, instance, changes)
        writing.apply_changes(instance, campaign, tasks, changes.shared_choices, progress, store)
    _build_history(instance, campaign)
    return changes


def create_campaign(
    instance: Instance,
    name: str,
    read: FileAnswers,
    progress: Progress = lambda share: None,
    *,
    choices: Sequence[str] = (),
    text: Sequence[str] = (),
    **settings: Any,
) -> tuple[Campaign, AnswerChanges]:
    with instance.db.read() as session:
        changes = compare_answers(session, None, read, ExportTasks(read, text), choices)
    store = partial(_store, instance, changes)
    made, _ = writing.create_campaign(
        instance, name, changes.tasks, changes.shared_choices, progress, store, **settings
    )
    _build_history(instance, made)
    return made, changes


def _build_history(instance: Instance, campaign: Campaign) -> None:
    """A fit writes the workers' records, which other campaigns read."""
    instance.live(campaign.id).request_refresh()


def _store(
    instance: Instance, changes: AnswerChanges, session: Session, campaign: Campaign
) -> None:
    now, campaign_id = instance.clock(), campaign.id
    workers = _enrol(session, campaign_id, list(dict.fromkeys(w for _, w in changes.new)), now)
    tasks = dict(session.exec(select(Task.name, Task.id).where(Task.within(campaign))).all())
    choices = choices_by_task(session, campaign_id)
    offered = {name: choices.get(key) or choices[None] for name, key in tasks.items()}
    phase = AnswerPhase.IMPORTED.name
    rows = [
        (
            tasks[task],
            workers[worker],
            offered[task][choice],
            at or now,
            seconds,
            campaign_id,
            phase,
        )
        for (task, worker), (choice, (seconds, at)) in changes.new.items()
    ]
    if rows:
        session.connection().exec_driver_sql(_INSERT, rows)
    marked = set(session.exec(select(Gold.task_id).where(Gold.campaign_id == campaign_id)))
    session.add_all(
        Gold(task_id=tasks[task], campaign_id=campaign_id, choice_id=offered[task][choice])
        for task, choice in changes.gold.items()
        if tasks[task] not in marked
    )
    # Nobody can answer a task twice, so one that is on its annotator's screen is taken back.
    answered = exists().where(
        col(Answer.task_id) == Lease.task_id, col(Answer.worker_id) == Lease.worker_id
    )
    session.exec(delete(Lease).where(col(Lease.campaign_id) == campaign_id, answered))


def _enrol(session: Session, campaign_id: int, names: list[str], now: float) -> dict[str, int]:
    workers = identities.imported_workers(session, campaign_id, names)
    members = select(Membership.worker_id).where(Membership.campaign_id == campaign_id)
    ids = {name: worker.id for name, worker in workers.items()}
    session.add_all(
        Membership(campaign_id=campaign_id, worker_id=key, phase=Phase.IMPORTED, joined_at=now)
        for key in sorted(set(ids.values()).difference(session.exec(members)))
    )
    return ids
