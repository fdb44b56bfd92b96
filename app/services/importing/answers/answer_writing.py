"""Stores answers from a file in a campaign, with the tasks and gold that come with them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from sqlmodel import Session, select

from crowdsift.algorithms.questions.base import Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.files.answers.coded.results import CodedAnswers
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Task
from crowdsift.app.models.imports import StepKind
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.common.jobs import Progress
from crowdsift.app.services.importing import cleanup, steps, writing
from crowdsift.app.services.importing.answers.answer_changes import AnswerChanges, compare_answers
from crowdsift.app.services.importing.answers.answer_files import ReadAnswers
from crowdsift.app.services.importing.answers.coded_changes import CodedChanges, compare_coded
from crowdsift.app.services.importing.answers.export_tasks import ExportTasks
from crowdsift.app.services.importing.changes import Changes, NewTask
from crowdsift.app.services.importing.coded_rows import CodedRow
from crowdsift.app.services.importing.known_values import renumbered
from crowdsift.app.services.workers import identities
from crowdsift.app.storage.codebooks import load_codebook
from crowdsift.app.storage.responses import encoded

ANSWERS_PER_STEP = 1000
RESPONSES_PER_STEP = 3000
WORKERS_PER_STEP = 100

Ids = dict[str, int]  # By name.


def compare(
    session: Session,
    campaign: Campaign | None,
    read: ReadAnswers,
    export: ExportTasks,
    choices: Sequence[str],
) -> AnswerChanges:
    """What importing the answers would change, with a codebook or without."""
    changes = (
        compare_coded(session, campaign, read, export, choices)
        if isinstance(read, CodedAnswers)
        else compare_answers(session, campaign, read, export, choices)
    )
    if campaign and campaign.has_team and changes.differing:
        changes.notes.append(
            "If the file holds a later round, import it as recodes: on the Recodes page, or with "
            "--recodes. First answers are then kept beside it."
        )
    return changes


def add_answers(
    instance: Instance,
    campaign_id: int,
    read: ReadAnswers,
    progress: Progress = lambda share: None,
    *,
    choices: Sequence[str] = (),
    text: Sequence[str] = (),
) -> AnswerChanges:
    """Imports answers into a campaign.

    `choices` and the columns of `text` are for the tasks that have to be made.
    """
    export = ExportTasks(read, text)
    with cleanup.importing(instance):
        with instance.db.read() as session:
            campaign = campaigns.load(session, campaign_id)
            changes = compare(session, campaign, read, export, choices)
        if not changes.stores_anything:
            return changes
        progress(0)
        tasks = Changes([NewTask(row, row.id or "", None) for row in changes.tasks])
        more = partial(_steps, instance, changes)
        writing.apply_changes(instance, campaign, tasks, changes.shared_choices, progress, more)
    _build_history(instance, campaign)
    return changes


def create_campaign(
    instance: Instance,
    name: str,
    read: ReadAnswers,
    progress: Progress = lambda share: None,
    *,
    choices: Sequence[str] = (),
    text: Sequence[str] = (),
    **settings: Any,
) -> tuple[Campaign, AnswerChanges]:
    with instance.db.read() as session:
        changes = compare(session, None, read, ExportTasks(read, text), choices)
    made, _ = writing.create_campaign(
        instance,
        name,
        changes.tasks,
        changes.shared_choices,
        progress,
        partial(_steps, instance, changes),
        read.codebook if isinstance(read, CodedAnswers) else None,
        **settings,
    )
    _build_history(instance, made)
    return made, changes


def _build_history(instance: Instance, campaign: Campaign) -> None:
    """Asks for a fit of the imported answers.

    A fit writes the workers' records, which other campaigns read.
    """
    instance.live(campaign.id).request_refresh()


def _steps(instance: Instance, changes: AnswerChanges, campaign: Campaign) -> list[steps.Step]:
    pairs = changes.additions.keys() if isinstance(changes, CodedChanges) else changes.new.keys()
    now = instance.clock()
    workers = _worker_ids(instance, campaign, list(dict.fromkeys(w for _, w in pairs)))
    # Hidden tasks too. Under the import lock, they can only be this import's.
    named = select(Task.name, Task.id).where(Task.campaign_id == campaign.id)
    with instance.db.read() as session:
        tasks = dict(session.exec(named).all())
        saved = load_codebook(session, campaign)
    members = ((worker, now) for worker in sorted(set(workers.values())))
    if isinstance(changes, CodedChanges) and saved:
        own = _coded_steps(changes, saved, tasks, workers, now)
    else:
        own = _plain_steps(changes, tasks, workers, now)
    return steps.of_kind(StepKind.MEMBERS, members, WORKERS_PER_STEP) + own


def _plain_steps(changes: AnswerChanges, tasks: Ids, workers: Ids, now: float) -> list[steps.Step]:
    offered = changes.offered
    gold = (
        (tasks[task], offered[task].index(right), False) for task, right in changes.gold.items()
    )
    answers = (
        (tasks[task], workers[worker], offered[task].index(choice), at or now, seconds)
        for (task, worker), (choice, (seconds, at)) in changes.new.items()
    )
    return [
        *steps.of_kind(StepKind.GOLD, gold, writing.CHUNK),
        *steps.of_kind(StepKind.ANSWERS, answers, ANSWERS_PER_STEP),
    ]


def _coded_steps(
    changes: CodedChanges, saved: Codebook, tasks: Ids, workers: Ids, now: float
) -> list[steps.Step]:
    read_by = changes.codebook
    is_new = read_by.questions[0].id < 0  # A new campaign's codebook has only now got its ids.

    def stored(responses: Responses) -> dict[str, Any]:
        return encoded(renumbered(responses, read_by, saved) if is_new else responses)

    gold = ((tasks[task], stored(known), False) for task, known in changes.known.items())
    answers = (
        CodedRow(
            *(tasks[task], workers[worker], version),
            *(given.timing.at or now, given.timing.seconds, given.swapped),
            *(stored(responses), adds_to),
        )
        for (task, worker), (given, responses, version, adds_to) in changes.additions.items()
    )
    size = min(ANSWERS_PER_STEP, RESPONSES_PER_STEP // len(saved.questions) + 1)
    return [
        *steps.of_kind(StepKind.GOLD, gold, min(size, writing.CHUNK)),
        *steps.of_kind(StepKind.ANSWERS, answers, size),
    ]


def _worker_ids(instance: Instance, campaign: Campaign, names: list[str]) -> dict[str, int]:
    """Adds the workers who are new. Until they are members of a campaign, no page shows them."""
    with instance.db.read() as session:
        members = identities.distinct_names(session, campaign.id)
    known = {name: worker.id for worker, name in members}
    ids = {name: known[name] for name in names if name in known}
    unknown = [name for name in reversed(names) if name not in known]

    def add_one(session: Session) -> bool:
        name = unknown.pop()
        ids[name] = identities.imported_worker(session, campaign.id, name).id
        return bool(unknown)

    if unknown:
        instance.db.write_in_chunks(add_one)
    return ids
