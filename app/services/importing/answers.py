"""Stores answers from a file in a campaign, with the tasks and gold that come with them."""

import time
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from sqlalchemy import delete, exists
from sqlmodel import Session, col, select

from crowdsift.app.files.answers import FileAnswers
from crowdsift.app.instance import Instance
from crowdsift.app.models import Answer, AnswerPhase, Campaign, Gold, Lease, Membership, Phase, Task
from crowdsift.app.priority import giving_way
from crowdsift.app.services import campaigns, cleanup, identities
from crowdsift.app.services.background import Progress
from crowdsift.app.services.choices import choices_by_task
from crowdsift.app.services.importing import writing
from crowdsift.app.services.importing.answer_changes import AnswerChanges, compare_answers
from crowdsift.app.services.importing.changes import Changes, NewTask
from crowdsift.app.services.importing.export_tasks import ExportTasks

ANSWERS_PER_CHUNK = 5000

Places = dict[str, tuple[int, dict[str, int]]]  # By a task's name: its id, and its choices' ids.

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
    made, _ = writing.create_campaign(
        instance,
        name,
        changes.tasks,
        changes.shared_choices,
        progress,
        finish=partial(_mark_gold, changes),
        while_hidden=partial(_store_in_chunks, instance, changes),
        **settings,
    )
    _build_history(instance, made)
    return made, changes


def _build_history(instance: Instance, campaign: Campaign) -> None:
    """A fit writes the workers' records, which other campaigns read."""
    instance.live(campaign.id).request_refresh()


def _store(
    instance: Instance, changes: AnswerChanges, session: Session, campaign: Campaign
) -> None:
    """In a campaign that people can see, the answers must all arrive in one transaction."""
    now = instance.clock()
    workers = _enrol(session, campaign.id, _worker_names(changes), now)
    if rows := list(_rows(changes, campaign, workers, _places(session, campaign), now)):
        session.connection().exec_driver_sql(_INSERT, rows)
    _mark_gold(changes, session, campaign)
    # Nobody can answer a task twice, so one that is on its annotator's screen is taken back.
    answered = exists().where(
        col(Answer.task_id) == Lease.task_id, col(Answer.worker_id) == Lease.worker_id
    )
    session.exec(delete(Lease).where(col(Lease.campaign_id) == campaign.id, answered))


def _store_in_chunks(instance: Instance, changes: AnswerChanges, hidden: Campaign) -> None:
    now, names = instance.clock(), _worker_names(changes)
    with instance.db.write() as session:
        workers = _enrol(session, hidden.id, names, now)
    with instance.db.read() as session:
        rows = _rows(changes, hidden, workers, _places(session, hidden), now)
    while chunk := list(islice(rows, ANSWERS_PER_CHUNK)):
        with instance.db.write() as session:
            session.connection().exec_driver_sql(_INSERT, chunk)
        time.sleep(writing.PAUSE_SECONDS)


def _places(session: Session, campaign: Campaign) -> Places:
    """Hidden tasks too. Under the import lock, they can only be this import's."""
    tasks = select(Task.name, Task.id).where(Task.campaign_id == campaign.id)
    choices = choices_by_task(session, campaign.id)
    return {
        name: (key, choices.get(key) or choices[None])
        for name, key in giving_way(session.exec(tasks))
    }


def _rows(
    changes: AnswerChanges, campaign: Campaign, workers: dict[str, int], places: Places, now: float
) -> Iterator[tuple[object, ...]]:
    campaign_id, phase = campaign.id, AnswerPhase.IMPORTED.name
    for (task, worker), (choice, (seconds, at)) in changes.new.items():
        task_id, offered = places[task]
        yield task_id, workers[worker], offered[choice], at or now, seconds, campaign_id, phase


def _mark_gold(changes: AnswerChanges, session: Session, campaign: Campaign) -> None:
    if not changes.gold:
        return
    places = _places(session, campaign)
    marked = set(session.exec(select(Gold.task_id).where(Gold.campaign_id == campaign.id)))
    for task, choice in changes.gold.items():
        task_id, offered = places[task]
        if task_id not in marked:
            session.add(Gold(task_id=task_id, campaign_id=campaign.id, choice_id=offered[choice]))


def _worker_names(changes: AnswerChanges) -> list[str]:
    return list(dict.fromkeys(worker for _, worker in changes.new))


def _enrol(session: Session, campaign_id: int, names: list[str], now: float) -> dict[str, int]:
    workers = identities.imported_workers(session, campaign_id, names)
    members = select(Membership.worker_id).where(Membership.campaign_id == campaign_id)
    ids = {name: worker.id for name, worker in workers.items()}
    session.add_all(
        Membership(campaign_id=campaign_id, worker_id=key, phase=Phase.IMPORTED, joined_at=now)
        for key in sorted(set(ids.values()).difference(session.exec(members)))
    )
    return ids
