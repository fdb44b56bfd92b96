"""Writes new tasks in chunks that nobody sees, then commits them with the rest of their import."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from sqlalchemy import insert
from sqlmodel import Session, col, select

from crowdsift.algorithms.core.names import name_key
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files.predictions.checking import Checked
from crowdsift.app.files.problems import BadRows
from crowdsift.app.files.tables.references import Search
from crowdsift.app.files.tasks.rows import TaskRow
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, CampaignState, Choice, Task, Way
from crowdsift.app.models.campaigns import USUAL_CONFIDENCE
from crowdsift.app.models.imports import StepKind
from crowdsift.app.services.common import campaigns, ways
from crowdsift.app.services.common.domains import domain_named
from crowdsift.app.services.common.jobs import Progress
from crowdsift.app.services.common.setting_rules import check_settings
from crowdsift.app.services.importing import cleanup, steps, updates
from crowdsift.app.services.importing.changes import Changes, NewTask, compare
from crowdsift.app.services.importing.content import content_of, guessed_formats
from crowdsift.app.services.importing.known_values import renumbered
from crowdsift.app.services.importing.media_checks import check_media
from crowdsift.app.services.importing.with_predictions import prediction_steps
from crowdsift.app.services.tasks import dealing
from crowdsift.app.services.tasks.choices import own_choices
from crowdsift.app.storage.codebooks import write_codebook
from crowdsift.app.storage.responses import encoded

CHUNK = 250
CHOICE_UPDATES_PER_STEP = 10
CHECK_AGAIN = "Nothing was imported: check the tasks again."
QUESTIONS_CHANGED = "The campaign’s questions changed meanwhile. Nothing was imported: try again."

# Makes further steps, once the new tasks have their ids.
MoreSteps = Callable[[Campaign], list[steps.Step]]


def create_campaign(
    instance: Instance,
    name: str,
    rows: Sequence[TaskRow],
    shared_choices: Sequence[str],
    progress: Progress = lambda share: None,
    more_steps: MoreSteps = lambda campaign: [],
    codebook: Codebook | None = None,
    formats: Mapping[str, str] | None = None,
    search: Search | None = None,
    predictions: Checked | None = None,
    **settings: Any,
) -> tuple[Campaign, Changes]:
    """Makes a campaign, with its codebook if it has one. It stays hidden until all is written."""
    settings.setdefault("stop_confidence", USUAL_CONFIDENCE)
    asked = Campaign(**settings)
    check_settings(asked.model_dump())
    settings = ways.defaults_of(Way(asked.way), asked.most_answers) | settings

    def reveal(session: Session) -> Campaign:
        stored = session.get_one(Campaign, campaign.id)
        stored.key = name_key(campaigns.available_name(session, name))
        stored.state = CampaignState.OPEN
        return stored

    with cleanup.importing(instance):
        with instance.db.write() as session:
            name = campaigns.available_name(session, name)
            domain = domain_named(session, name)
            campaign = Campaign(
                name=name, domain_id=domain.id, created_at=instance.clock(), **settings
            )
            session.add(campaign)
            session.flush()
            saved = codebook and write_codebook(session, campaign, codebook)
        if codebook and saved:
            rows = [
                replace(row, known=renumbered(row.known, codebook, saved)) if row.known else row
                for row in rows
            ]
        with instance.db.read() as session:
            changes = compare(session, None, rows, shared_choices, formats=formats, search=search)
        if predictions:
            more_steps = partial(prediction_steps, instance, changes, predictions, codebook)
        apply_changes(instance, campaign, changes, shared_choices, progress, more_steps, reveal)
        return campaigns.get(instance, campaign.id), changes


def add_tasks(
    instance: Instance,
    campaign_id: int,
    rows: Sequence[TaskRow],
    shared_choices: Sequence[str],
    file_name: str,
    progress: Progress = lambda share: None,
    as_new: bool = False,
    most_replaced: int | None = None,
    codebook: Codebook | None = None,
    formats: Mapping[str, str] | None = None,
    search: Search | None = None,
    predictions: Checked | None = None,
) -> Changes:
    """Adds and updates tasks.

    `most_replaced` is how many the owner was shown as replaced, and `codebook` the one by which
    the rows were read.
    """
    with cleanup.importing(instance):
        with instance.db.read() as session:
            campaign = campaigns.load(session, campaign_id)
            if campaign.codebook_version != (codebook.version if codebook else 0):
                raise UserError(QUESTIONS_CHANGED)
            changes = compare(session, campaign, rows, shared_choices, as_new, formats, search)
            stored = [choice.text for choice in own_choices(session, campaign_id, None)]
        # The rows were read before the lock, and their gold is stored by its place among these.
        if stored and stored[: len(shared_choices)] != list(shared_choices):
            raise UserError(f"The campaign’s choices changed meanwhile. {CHECK_AGAIN}")
        if most_replaced is not None and len(changes.replacements) > most_replaced:
            raise UserError(f"This would replace more tasks than the preview showed. {CHECK_AGAIN}")
        if changes.obstacles:
            raise BadRows(file_name, changes.obstacles)
        if predictions:
            more_steps = partial(prediction_steps, instance, changes, predictions, codebook)
            apply_changes(instance, campaign, changes, shared_choices, progress, more_steps)
        elif changes.any:
            apply_changes(instance, campaign, changes, shared_choices, progress)
        return changes


def apply_changes(
    instance: Instance,
    campaign: Campaign,
    changes: Changes,
    shared_choices: Sequence[str],
    progress: Progress,
    more_steps: MoreSteps = lambda campaign: [],
    reveal: Callable[[Session], Campaign] | None = None,
) -> None:
    """Writes an import's new and changed tasks.

    The caller holds the import lock. `shared_choices` are the campaign's, or will be.
    """

    def show(session: Session) -> Campaign:
        stored = reveal(session) if reveal else campaigns.load(session, campaign.id)
        if stored.codebook_version != campaign.codebook_version:
            raise UserError(QUESTIONS_CHANGED)
        dealing.check_import(session, stored, len(changes.new), any_own_choices)
        stored.size += len(changes.new)
        stored.field_formats = (guessed | (stored.field_formats or {}) | changes.formats) or None
        if search := changes.search:
            stored.searches = (stored.searches or {}) | {search.digest: search.records}
            stored.duplicates += changes.duplicates
        if not own_choices(session, campaign.id, None):
            _add_shared_choices(session, stored, shared_choices)
        return stored

    rows = [new.row for new in changes.new]
    changed = (change.row for change in changes.updates if "choices" in change.parts)
    any_own_choices = any(row.choices for row in (*rows, *changed))
    guessed = {} if changes.formats else guessed_formats(rows)
    rows += [change.row for change in changes.updates if "media" in change.parts]
    checked = 0.3 if any(row.supplied for row in rows) else 0.0
    check_media(rows, lambda share: progress(checked * share))
    added = _write_hidden(
        instance, campaign, changes.new, lambda share: progress(checked + (0.7 - checked) * share)
    )
    planned = _task_steps(instance, changes, added, shared_choices) + more_steps(campaign)
    steps.store(instance, campaign.id, planned, lambda share: progress(0.7 + 0.3 * share))
    steps.commit(instance, campaign.id, show)


def _write_hidden(
    instance: Instance, campaign: Campaign, new: Sequence[NewTask], progress: Progress
) -> list[int]:
    """Inserts the new tasks where no page shows them yet, and returns their ids."""
    content, ids = [], list[int]()
    for task in new:
        kept = {"media": task.kept_media, "media_name": task.kept_media_name}
        content.append(content_of(task.row, instance.media.add) | (kept if task.kept_media else {}))
        if task.row.supplied:
            progress(0.9 * len(content) / len(new))

    def insert_some(session: Session) -> bool:
        some = slice(len(ids), len(ids) + CHUNK)
        ids.extend(_insert(session, campaign, campaign.size + len(ids), new[some], content[some]))
        return len(ids) < len(new)

    done = 0.9 if any(task.row.supplied for task in new) else 0.0
    instance.db.write_in_chunks(
        insert_some, lambda: progress(done + (1 - done) * len(ids) / len(new))
    )
    return ids


def _task_steps(
    instance: Instance, changes: Changes, added: list[int], shared: Sequence[str]
) -> list[steps.Step]:
    def gold_of(row: TaskRow) -> int | None:
        return (row.choices or shared).index(row.gold) if row.gold else None

    changed = [
        values
        for change in changes.updates
        if (values := updates.as_row(change, instance.media.add, gold_of(change.row)))
    ]
    golden = [
        (task, new.row)
        for task, new in zip(added, changes.new, strict=True)
        if new.row.gold or new.row.known
    ]
    golden += [(change.task_id, change.row) for change in changes.updates if "gold" in change.parts]
    gold = ((task, encoded(row.known) or gold_of(row), True) for task, row in golden)
    slow = any("choices" in values for values in changed)
    return [
        *steps.of_kind(StepKind.UPDATES, changed, CHOICE_UPDATES_PER_STEP if slow else CHUNK),
        *steps.of_kind(StepKind.GOLD, gold, CHUNK),
    ]


def _insert(
    session: Session,
    campaign: Campaign,
    first_position: int,
    chunk: Sequence[NewTask],
    content: Sequence[dict[str, Any]],
) -> Sequence[int]:
    names = dict.fromkeys(new.row.domain for new in chunk)
    domains = {name: domain_named(session, name).id if name else None for name in names}
    tasks = [
        {
            "campaign_id": campaign.id,
            "position": first_position + offset,
            "name": new.name,
            "fingerprint": new.fingerprint,
            "domain_id": domains[new.row.domain],
            **content[offset],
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
    return ids


def _insert_all(session: Session, table: type[Any], rows: list[dict[str, Any]]) -> None:
    if rows:
        session.connection().execute(insert(table), rows)


def _add_shared_choices(session: Session, campaign: Campaign, texts: Sequence[str]) -> None:
    for position, text in enumerate(texts):
        session.add(Choice(campaign_id=campaign.id, position=position, text=text))
