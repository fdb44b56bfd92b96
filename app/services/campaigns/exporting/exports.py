"""The tables that a lab takes away."""

import hmac
from collections.abc import Callable, Iterator, Mapping
from itertools import chain, islice

from sqlmodel import col, select

from crowdsift.algorithms.questions.text import FreeText
from crowdsift.algorithms.results.label_table import free_names
from crowdsift.app.files.tables.writers import Cell
from crowdsift.app.instance import Instance
from crowdsift.app.models import Answer, Campaign, Choice, Flag, Task
from crowdsift.app.services.campaigns.exporting import (
    coded_exports,
    label_sources,
    round_exports,
    team_exports,
)
from crowdsift.app.services.campaigns.exporting.export_table import (
    ANSWER_DETAILS,
    Export,
    Wanted,
    answers_query,
    choices_cell,
    detail_cells,
    every_answer,
    marked,
    rounded,
    timestamp,
    without_clashes,
    yes_or_no,
)
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.common.domains import domain_names
from crowdsift.app.services.importing import steps
from crowdsift.app.services.importing.steps import wait_for_refit
from crowdsift.app.services.recruiting import pay
from crowdsift.app.services.results.profiles import read_profiles, response_cells
from crowdsift.app.services.review.final_labels import with_labels
from crowdsift.app.services.tasks.choices import choice_texts, choices_by_task
from crowdsift.app.services.workers import identities
from crowdsift.app.services.workers.roster import roster_of


def label_table(instance: Instance, campaign: Campaign) -> Export:
    with with_labels(instance, campaign.id) as (session, campaign, current):
        if current.sheet is not None:
            return coded_exports.label_table(session, campaign, current, current.sheet)
        in_order = select(Task).where(Task.within(campaign)).order_by(col(Task.position))
        tasks = list(session.connection().execute(in_order))
        texts, domains = choice_texts(session, campaign.id), domain_names(session)
        own = choices_by_task(session, campaign.id)
    has_own_choices = bool(own.keys() - {None})
    columns = ["task", "label", "confidence", "answers", "status", "domain", "text", "media"]
    extra = list(dict.fromkeys(column for task in tasks for column in task.extra))
    rows: list[list[Cell]] = []
    for task in tasks:
        label = current.of(task.id, task.retired)
        rows.append(
            [
                task.name,
                texts.get(label.choice_id or 0),
                rounded(label.confidence, 4),
                label.answers,
                label.status,
                domains[task.domain_id or campaign.domain_id],
                task.text,
                task.media_name,
                *([choices_cell(list(own.get(task.id, ())))] if has_own_choices else []),
                *(task.extra.get(column) for column in extra),
            ]
        )
    # The name is reserved even where the column is absent, as an import would take it for ours.
    columns = without_clashes([*columns, "choices"], extra)
    if not has_own_choices:
        columns.remove("choices")
    table, ids = Export(columns, rows), [task.id for task in tasks]
    if current.team:
        return team_exports.with_decisions(table, ids, current.team)
    if not campaign.uses_models:
        return table
    return label_sources.with_sources(table, ids, {"source": label_sources.plain_sources(current)})


def answer_table(instance: Instance, campaign: Campaign, wanted: Wanted = every_answer) -> Export:
    if campaign.has_codebook:
        return coded_exports.answer_table(instance, campaign, wanted)
    query = answers_query(campaign.id, col(Choice.text))
    query = query.join(Choice, col(Choice.id) == Answer.choice_id)

    def rows() -> Iterator[list[Cell]]:
        with steps.whole_view(instance, campaign.id) as (session, _):
            found = session.connection().execute(query.where(wanted(session)))
            for task, worker, label, *details in found:
                yield [task, worker, label, *detail_cells(*details)]

    return Export(["task", "worker", "label", *ANSWER_DETAILS], rows())


def worker_table(instance: Instance, campaign: Campaign) -> Export:
    wait_for_refit(instance, campaign)
    roster = roster_of(instance, campaign)
    columns = ["worker", "answers", "quality", "gold_right", "gold_answered", "median_seconds"]
    columns += ["skipped", "joined", "phase", "excluded"]
    columns += [f"quality: {name}" for name in roster.domains.values()]
    rows: list[list[Cell]] = []
    for person in roster.workers:
        by_domain = person.quality.by_domain if person.quality else {}
        rows.append(
            [
                person.worker.id,
                person.answers,
                rounded(person.quality.overall if person.quality else None, 4),
                person.gold_right,
                person.gold_answered,
                rounded(person.median_seconds, 2),
                person.skips,
                timestamp(person.membership.joined_at),
                str(person.membership.phase),
                yes_or_no(person.membership.excluded),
                *(round(by_domain[d][0], 4) if d in by_domain else None for d in roster.domains),
            ]
        )
    return Export(columns, rows)


def flag_table(instance: Instance, campaign: Campaign) -> Export:
    flags = select(Task.name, Flag.worker_id, Flag.note, Flag.raised_at).join(Task)
    flags = flags.where(Flag.campaign_id == campaign.id).order_by(col(Flag.id))
    with steps.whole_view(instance, campaign.id) as (session, _):
        rows: list[list[Cell]] = [
            [task, worker, note, timestamp(at)] for task, worker, note, at in session.exec(flags)
        ]
    return Export(["task", "worker", "note", "time"], rows)


def pay_table(instance: Instance, campaign: Campaign) -> Export:
    columns = ["worker", "outcome", "joined", "finished", "answers", "minutes"]
    columns += ["reward", "reward_per_hour", "owed", "total_per_hour"]
    columns += ["earned", "paid", "unfinished", "study_id", "submission_id"]
    rows: list[list[Cell]] = [
        [
            slip.submission.worker_id,
            slip.outcome,
            timestamp(slip.submission.started_at) if slip.submission.started_at else None,
            timestamp(slip.submission.ended_at) if slip.submission.ended_at else None,
            slip.answers,
            round(slip.seconds / 60, 2),
            slip.reward,
            rounded(slip.hourly(slip.reward), 2),
            slip.owed,
            rounded(slip.hourly(slip.reward + slip.paid + slip.owed), 2),
            slip.earned,
            slip.paid,
            slip.unfinished,
            slip.submission.study_id,
            slip.submission.submission_id,
        ]
        for slip in pay.payslips(instance, campaign)
    ]
    return Export(columns, rows)


def table_of(instance: Instance, campaign: Campaign, kind: str, pseudonyms: bool = False) -> Export:
    return finished(instance, campaign, kind, TABLES[kind](instance, campaign), pseudonyms)


def finished(
    instance: Instance, campaign: Campaign, kind: str, table: Export, pseudonyms: bool
) -> Export:
    """One of `TABLES` with its workers' names, and the columns that only some campaigns have."""
    if kind != "labels":
        # The rows are begun first, so that the names are the newer and cover everyone in them.
        rows = iter(table.rows)
        table = Export(table.columns, chain(list(islice(rows, 1)), rows), table.identifying)
        if kind in ("answers", "annotators") and campaign.questionnaire_version:
            table = _with_profiles(instance, campaign, table)
        if kind == "answers" and campaign.has_team:
            table = round_exports.with_rounds(instance, campaign, table)
        table = _with_names(table, _worker_names(instance, campaign, pseudonyms), pseudonyms)
    return marked(campaign, table)


TABLES: dict[str, Callable[[Instance, Campaign], Export]] = {
    "labels": label_table,
    "answers": answer_table,
    "rounds": round_exports.round_table,
    "annotators": worker_table,
    "flags": flag_table,
    "pay": pay_table,
}


def _worker_names(instance: Instance, campaign: Campaign, pseudonyms: bool) -> dict[Cell, str]:
    """Each worker's name or pseudonym.

    A pseudonym is the same in all of a campaign's exports, and differs between campaigns.
    """
    with instance.db.read() as session:
        members = identities.distinct_names(session, campaigns.load(session, campaign.id).id)
    if not pseudonyms:
        return {worker.id: name for worker, name in members}
    key = f"{instance.secret_key()} pseudonyms {campaign.id}".encode()
    return {w.id: "w-" + hmac.digest(key, b"%d" % w.id, "sha256").hex()[:10] for w, _ in members}


def _with_profiles(instance: Instance, campaign: Campaign, table: Export) -> Export:
    """Adds each worker's responses to the questionnaire, after the other columns."""
    with steps.whole_view(instance, campaign.id) as (session, campaign):
        profiles = read_profiles(session, campaign)
    questions, at = profiles.questions, table.columns.index("worker")
    names = free_names([question.name for question in questions], table.columns)
    cells: dict[Cell, list[Cell]] = {
        worker: response_cells(questions, given) for worker, given in profiles.by_worker.items()
    }
    blank = response_cells(questions, {})
    # What people write about themselves, such as an address, can undo a pseudonym.
    written = {name for name, q in zip(names, questions, strict=True) if isinstance(q, FreeText)}
    return Export(
        [*table.columns, *names],
        ([*row, *cells.get(row[at], blank)] for row in table.rows),
        table.identifying.intersection(table.columns) | written,
    )


def _with_names(table: Export, names: Mapping[Cell, str], pseudonymous: bool) -> Export:
    """Puts names in place of the workers' ids. Whoever was erased meanwhile is left out."""
    at = table.columns.index("worker")
    names = {**names, None: pay.ERASED}  # The pay sheet keeps an erased person's sums.
    rows = ([*row[:at], names[row[at]], *row[at + 1 :]] for row in table.rows if row[at] in names)
    if not pseudonymous:
        return Export(table.columns, rows)
    kept = [place for place, column in enumerate(table.columns) if column not in table.identifying]
    columns = [table.columns[place] for place in kept]
    return Export(columns, ([row[place] for place in kept] for row in rows))
