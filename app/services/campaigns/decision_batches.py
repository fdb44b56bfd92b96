"""Stores a table of adjudications in any campaign: all of them, or none."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

from sqlalchemy import update
from sqlalchemy.dialects.sqlite import insert
from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.base import CodedChoice, Question, Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.single import Single
from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import quoted
from crowdsift.app.files.tables.table import Table
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Gold, GoldRole, Known, KnownSource, Lease, Task
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.review.final_labels import with_labels
from crowdsift.app.services.tasks.choices import choices_by_task
from crowdsift.app.services.tasks.conflicts import Outdated
from crowdsift.app.services.tasks.known_forms import form_for
from crowdsift.app.services.tasks.labels import Labels
from crowdsift.app.services.tasks.task_labels import questions_on
from crowdsift.app.services.tasks.verdicts import Basis
from crowdsift.app.services.teams import meeting_decisions as sheets
from crowdsift.app.services.teams.meeting_decisions import Entry
from crowdsift.app.storage.coding import ONLY_NAME, ONLY_QUESTION, as_codebook

TRIES = 3
TASKS_AT_ONCE = 2000
_BASES: dict[str, Basis] = {
    GoldRole.ADJUDICATED: Basis.ADJUDICATED,
    GoldRole.AUDIT: Basis.AUDITED,
    KnownSource.ADJUDICATION: Basis.ADJUDICATED,
    KnownSource.AUDIT: Basis.AUDITED,
}


@dataclass(frozen=True)
class Counts:
    decided: int
    unchanged: int
    blank: int


@dataclass(frozen=True)
class _Standing:
    """What one task has until now, by question id."""

    labels: Responses
    known: dict[int, tuple[Basis, str]]  # Where a label is not the crowd's: its source and reason.


def decide(instance: Instance, campaign_id: int, table: Table, who: str) -> Counts:
    """Checks the rows outside the write lock, and again if the campaign changed meanwhile."""
    for _ in range(TRIES):
        campaign = campaigns.get(instance, campaign_id)
        try:
            return (_for_team if campaign.has_team else _for_crowd)(instance, campaign, table, who)
        except Outdated:
            continue
    raise UserError("Nothing was stored, since the campaign keeps changing. Try again.")


def _for_team(instance: Instance, campaign: Campaign, table: Table, who: str) -> Counts:
    plan = sheets.preview(instance, campaign, table)
    stored = sheets.store_plan(instance, campaign, plan, plan.state, who)
    return Counts(stored, plan.unchanged, plan.blank)


def _for_crowd(instance: Instance, first: Campaign, table: Table, who: str) -> Counts:
    with with_labels(instance, first.id) as (session, campaign, current):
        codebook, own = _questions(session, campaign)
        entries, problems = sheets.read_entries(session, campaign, codebook, table, own)
        by_task = sheets.by_task(entries, problems)
        standings = _standings(session, campaign, current, list(by_task))
        retired = set(session.exec(select(Task.id).where(Task.within(campaign), Task.retired)))
    asked, changes, unchanged = form_for(codebook, {}).codebook, [], 0
    for task, theirs in by_task.items():
        now = standings[task]
        labels = now.labels | {entry.question.id: entry.value for entry in theirs}
        shown = {question.id for question in asked.shown(labels)}
        for entry in theirs:
            if _changes_nothing(entry, now):
                unchanged += 1
            elif task in retired:
                problems[entry.place] = f"Task {quoted(entry.task)} is retired."
            elif problem := _obstacle(entry, now, shown):
                problems[entry.place] = problem
            else:
                changes.append(entry)
    sheets.check(table, problems, len(changes))
    if changes:
        with instance.db.write() as session:
            latest = campaigns.load(session, campaign.id)
            if latest.revision != campaign.revision or latest.has_team:
                raise Outdated
            _store(session, latest, changes, standings, who, instance.clock())
        instance.live(campaign.id).request_refresh()
    return Counts(len(changes), unchanged, len(table.rows) - len(entries))


def _questions(session: Session, campaign: Campaign) -> tuple[Codebook, dict[int, Question]]:
    """The codebook, and the question of each task that has choices of its own."""
    codebook = as_codebook(session, campaign)
    if campaign.has_codebook:
        return codebook, {}
    only = Single(ONLY_QUESTION, ONLY_NAME)
    own: dict[int, Question] = {
        task: replace(only, choices=tuple(CodedChoice(id, text) for text, id in choices.items()))
        for task, choices in choices_by_task(session, campaign.id).items()
        if task is not None
    }
    return codebook if codebook.questions else Codebook((only,), 0), own


def _standings(
    session: Session, campaign: Campaign, current: Labels, tasks: list[int]
) -> dict[int, _Standing]:
    found: dict[int, _Standing] = defaultdict(lambda: _Standing({}, {}))
    if sheet := current.sheet:
        for start in range(0, len(tasks), TASKS_AT_ONCE):
            some = tasks[start : start + TASKS_AT_ONCE]
            for task, each in questions_on(session, campaign, sheet.codebook, sheet, some).items():
                for one in each:
                    if (value := one.value if one.known else one.crowd_value) is not None:
                        found[task].labels[one.question.id] = value
                    if one.known:
                        basis = _BASES.get(one.known.source, Basis.GOLD)
                        found[task].known[one.question.id] = basis, one.known.reason
        return found
    for task in tasks:
        found[task].labels[ONLY_QUESTION] = current.of(task).choice_id
    for gold in session.connection().execute(select(Gold).filter_by(campaign_id=campaign.id)):
        known = _BASES.get(gold.role, Basis.GOLD), gold.reason
        found[gold.task_id] = _Standing({ONLY_QUESTION: gold.choice_id}, {ONLY_QUESTION: known})
    return found


def _changes_nothing(entry: Entry, now: _Standing) -> bool:
    if (known := now.known.get(entry.question.id)) is None:
        return False
    same_reason = known[0] != Basis.ADJUDICATED or entry.reason in ("", known[1])
    return same_reason and now.labels.get(entry.question.id) == entry.value


def _obstacle(entry: Entry, now: _Standing, shown: Collection[int]) -> str | None:
    question = entry.question
    if question.id in now.known and (problem := sheets.CLOSED.get(now.known[question.id][0])):
        return problem
    if question.id not in shown:
        return sheets.CLOSED[Basis.HIDDEN]
    return sheets.retired_choice(entry, now.labels.get(question.id))


def _store(
    session: Session,
    campaign: Campaign,
    changes: list[Entry],
    standings: dict[int, _Standing],
    who: str,
    now: float,
) -> None:
    """A decision that takes another's place keeps what that one replaced."""
    rows = []
    for entry in changes:
        replaced = standings[entry.task_id].labels.get(entry.question.id)
        row = {"task_id": entry.task_id, "campaign_id": campaign.id, "reason": entry.reason}
        row |= {"ruled_by": who, "ruled_at": now}
        if campaign.has_codebook:
            row |= {"question_id": entry.question.id, "source": KnownSource.ADJUDICATION}
            rows.append(row | {"value": entry.value, "replaced": replaced})
        else:
            row |= {"role": GoldRole.ADJUDICATED}
            rows.append(row | {"choice_id": entry.value, "replaced_choice_id": replaced})
    adding = insert(Known if campaign.has_codebook else Gold)
    renewed = ("value" if campaign.has_codebook else "choice_id", "ruled_by", "ruled_at", "reason")
    again = {name: adding.excluded[name] for name in renewed}
    key = list(adding.table.primary_key)
    session.connection().execute(adding.on_conflict_do_update(index_elements=key, set_=again), rows)
    if not campaign.has_codebook:
        decided = col(Lease.task_id).in_([entry.task_id for entry in changes])
        session.exec(update(Lease).where(decided).values(expired=True))
    campaigns.invalidate(campaign)
