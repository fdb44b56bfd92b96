"""Writes new tasks in chunks that nobody sees, then shows them in one transaction."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import insert
from sqlmodel import Session, col, select

from crowdsift.algorithms.names import name_key
from crowdsift.app.files.task_rows import TaskRow
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, CampaignState, Choice, Gold, Task
from crowdsift.app.models.campaigns import USUAL_CONFIDENCE
from crowdsift.app.services import campaigns, cleanup, gold
from crowdsift.app.services.background import Progress
from crowdsift.app.services.choices import own_choices
from crowdsift.app.services.domains import domain_named
from crowdsift.app.services.importing.changes import Changes, NewTask, compare
from crowdsift.app.services.importing.updates import apply_update

CHUNK = 1000
# Neither our lock nor SQLite's is fair: without a pause, waiting annotators would starve.
PAUSE_SECONDS = 0.02

# More work for the transaction that shows the tasks.
Finish = Callable[[Session, Campaign], None]
# A task's id, its right choice's id unless that is shared, and that choice's text.
NewGold = tuple[int, int | None, str]


def create_campaign(
    instance: Instance,
    name: str,
    rows: Sequence[TaskRow],
    shared_choices: Sequence[str],
    progress: Progress = lambda share: None,
    finish: Finish | None = None,
    while_hidden: Callable[[Campaign], None] = lambda campaign: None,
    **settings: Any,
) -> tuple[Campaign, Changes]:
    settings.setdefault("stop_confidence", USUAL_CONFIDENCE)

    def reveal(session: Session) -> Campaign:
        stored = session.get_one(Campaign, campaign.id)
        stored.key = name_key(campaigns.available_name(session, name))
        stored.state = CampaignState.OPEN
        return stored

    with instance.import_lock():
        with instance.db.write() as session:
            name = campaigns.available_name(session, name)
            domain = domain_named(session, name)
            campaign = Campaign(
                name=name, domain_id=domain.id, created_at=instance.clock(), **settings
            )
            session.add(campaign)
            session.flush()
            _add_shared_choices(session, campaign, shared_choices)
        with instance.db.read() as session:
            changes = compare(session, None, rows, name)
        golden = _write_hidden(instance, campaign, changes, progress)
        while_hidden(campaign)
        return _show(instance, changes, golden, reveal, finish), changes


def add_tasks(
    instance: Instance,
    campaign_id: int,
    rows: Sequence[TaskRow],
    shared_choices: Sequence[str],
    file_name: str,
    progress: Progress = lambda share: None,
) -> Changes:
    with instance.import_lock():
        cleanup.remove_unseen_rows(instance)
        with instance.db.read() as session:
            campaign = campaigns.load(session, campaign_id)
            changes = compare(session, campaign, rows, file_name)
        if changes.new or changes.updates:
            apply_changes(instance, campaign, changes, shared_choices, progress)
        return changes


def apply_changes(
    instance: Instance,
    campaign: Campaign,
    changes: Changes,
    shared_choices: Sequence[str],
    progress: Progress,
    finish: Finish | None = None,
) -> None:
    """The caller holds the import lock. `shared_choices` are for a campaign that has none yet."""

    def reveal(session: Session) -> Campaign:
        stored = campaigns.load(session, campaign.id)
        if not own_choices(session, campaign.id, None):
            _add_shared_choices(session, stored, shared_choices)
        return stored

    _show(instance, changes, _write_hidden(instance, campaign, changes, progress), reveal, finish)


def _write_hidden(
    instance: Instance, campaign: Campaign, changes: Changes, progress: Progress
) -> list[NewGold]:
    golden: list[NewGold] = []
    for start in range(0, len(changes.new), CHUNK):
        chunk = changes.new[start : start + CHUNK]
        media = [_store_media(instance, new.row) for new in chunk]
        with instance.db.write() as session:
            golden += _insert(session, campaign, campaign.size + start, chunk, media)
        progress((start + len(chunk)) / len(changes.new))
        time.sleep(PAUSE_SECONDS)
    return golden


def _show(
    instance: Instance,
    changes: Changes,
    golden: list[NewGold],
    reveal: Callable[[Session], Campaign],
    finish: Finish | None,
) -> Campaign:
    media = [_store_media(instance, change.row) for change in changes.updates]
    with instance.db.write() as session:
        campaign = reveal(session)
        campaign.size += len(changes.new)
        shared = {choice.text: choice.id for choice in own_choices(session, campaign.id, None)}
        _insert_all(
            session,
            Gold,
            [
                {"campaign_id": campaign.id, "task_id": task_id, "choice_id": own or shared[text]}
                for task_id, own, text in golden
            ],
        )
        for change, stored_media in zip(changes.updates, media, strict=True):
            apply_update(session, change, stored_media)
        if finish:
            finish(session, campaign)
        gold.share_out(session, campaign)
    return campaign


def _insert(
    session: Session,
    campaign: Campaign,
    first_position: int,
    chunk: Sequence[NewTask],
    media: Sequence[str | None],
) -> list[NewGold]:
    names = dict.fromkeys(new.row.domain for new in chunk)
    domains = {name: domain_named(session, name).id if name else None for name in names}
    tasks = [
        {
            "campaign_id": campaign.id,
            "position": first_position + offset,
            "name": new.name,
            "fingerprint": new.fingerprint,
            "domain_id": domains[new.row.domain],
            "media": media[offset],
            "media_name": new.row.media.name if new.row.media else None,
            "text": new.row.text,
            "explanation": new.row.explanation,
            "extra": new.row.extra,
        }
        for offset, new in enumerate(chunk)
    ]
    _insert_all(session, Task, tasks)
    inserted = select(Task.id).where(
        Task.campaign_id == campaign.id, Task.position >= first_position
    )
    ids = session.exec(inserted.order_by(col(Task.position))).all()
    rows = dict(zip(ids, (new.row for new in chunk), strict=True))
    choices = [
        {"campaign_id": campaign.id, "task_id": task_id, "position": position, "text": text}
        for task_id, row in rows.items()
        for position, text in enumerate(row.choices)
    ]
    _insert_all(session, Choice, choices)
    golden = {task_id: row.gold for task_id, row in rows.items() if row.gold}
    offered = session.exec(select(Choice).where(col(Choice.task_id).in_(golden)))
    own = {(choice.task_id, choice.text): choice.id for choice in offered}
    return [(task_id, own.get((task_id, text)), text) for task_id, text in golden.items()]


def _insert_all(session: Session, table: type[Any], rows: list[dict[str, Any]]) -> None:
    if rows:
        session.connection().execute(insert(table), rows)


def _store_media(instance: Instance, row: TaskRow) -> str | None:
    return instance.media.add(row.media.read(), row.media.suffix) if row.media else None


def _add_shared_choices(session: Session, campaign: Campaign, texts: Sequence[str]) -> None:
    for position, text in enumerate(texts):
        session.add(Choice(campaign_id=campaign.id, position=position, text=text))
