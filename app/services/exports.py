"""The tables that a lab takes away."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import func
from sqlmodel import col, select

from crowdsift.app.instance import Instance
from crowdsift.app.models import Answer, Campaign, Choice, Membership, Revision, Task, Worker
from crowdsift.app.services import annotators, labels
from crowdsift.app.services.choices import choice_texts
from crowdsift.app.services.domains import domain_names

Cell = str | int | float | None


@dataclass(frozen=True)
class Export:
    columns: list[str]
    rows: list[list[Cell]]


def label_table(instance: Instance, campaign: Campaign) -> Export:
    labels.settle(instance, campaign)
    current = labels.current(instance, campaign)
    with instance.db.read() as session:
        tasks = session.exec(
            select(Task).where(Task.within(campaign)).order_by(col(Task.position))
        ).all()
        texts, domains = choice_texts(session, campaign.id), domain_names(session)
    columns = ["task", "label", "confidence", "answers", "status", "domain", "text", "media"]
    extra = list(dict.fromkeys(column for task in tasks for column in task.extra))
    rows: list[list[Cell]] = []
    for task in tasks:
        label = current.of(task.id, task.retired)
        rows.append(
            [
                task.name,
                texts.get(label.choice_id or 0),
                _rounded(label.confidence, 4),
                label.answers,
                label.status,
                domains[task.domain_id or campaign.domain_id],
                task.text,
                task.media_name,
                *(task.extra.get(column) for column in extra),
            ]
        )
    return Export(_without_clashes(columns, extra), rows)


def answer_table(instance: Instance, campaign: Campaign) -> Export:
    revisions = select(func.count()).where(Revision.answer_id == Answer.id).scalar_subquery()
    named = (col(Task.name), col(Worker.name), col(Choice.text), col(Answer.phase))
    details = (col(Answer.seconds), col(Answer.given_at), revisions, col(Membership.excluded))
    query = (
        select(Answer)
        .with_only_columns(*named, *details)
        .join(Task, col(Task.id) == Answer.task_id)
        .join(Worker, col(Worker.id) == Answer.worker_id)
        .join(Choice, col(Choice.id) == Answer.choice_id)
        .join(Membership, col(Membership.worker_id) == Answer.worker_id)
        .where(col(Answer.campaign_id) == campaign.id, col(Membership.campaign_id) == campaign.id)
        .order_by(col(Answer.id))
    )
    with instance.db.read() as session:
        stored = session.connection().execute(query)
        rows: list[list[Cell]] = [
            [*map(str, names), _rounded(seconds, 2), _timestamp(at), revised, _yes_or_no(excluded)]
            for *names, seconds, at, revised, excluded in stored
        ]
    columns = ["task", "worker", "label", "phase", "seconds", "time", "revisions", "excluded"]
    return Export(columns, rows)


def worker_table(instance: Instance, campaign: Campaign) -> Export:
    labels.settle(instance, campaign)
    roster = annotators.roster(instance, campaign)
    columns = ["worker", "answers", "quality", "gold_right", "gold_answered", "median_seconds"]
    columns += ["skipped", "joined", "phase", "excluded"]
    columns += [f"quality: {name}" for name in roster.domains.values()]
    rows: list[list[Cell]] = []
    for person in roster.annotators:
        by_domain = person.quality.by_domain if person.quality else {}
        rows.append(
            [
                person.worker.name,
                person.answers,
                _rounded(person.quality.overall if person.quality else None, 4),
                person.gold_right,
                person.gold_answered,
                _rounded(person.median_seconds, 2),
                person.skips,
                _timestamp(person.membership.joined_at),
                str(person.membership.phase),
                _yes_or_no(person.membership.excluded),
                *(round(by_domain[d][0], 4) if d in by_domain else None for d in roster.domains),
            ]
        )
    return Export(columns, rows)


def table_of(instance: Instance, campaign: Campaign, kind: str) -> Export:
    table = TABLES[kind](instance, campaign)
    if not campaign.rehearsal:
        return table
    # Wherever the file ends up, it says what it is, and the reader of answers refuses it.
    columns = _without_clashes(["simulated"], table.columns)
    return Export([*columns[1:], columns[0]], [[*row, "yes"] for row in table.rows])


TABLES: dict[str, Callable[[Instance, Campaign], Export]] = {
    "labels": label_table,
    "answers": answer_table,
    "annotators": worker_table,
}


def _without_clashes(ours: list[str], theirs: list[str]) -> list[str]:
    """A lab's own column called `label` or `status` must not pass for ours."""
    columns = list(ours)
    for column in theirs:
        while column.casefold() in (taken.casefold() for taken in columns):
            column = f"input {column}"
        columns.append(column)
    return columns


def _yes_or_no(flag: bool) -> str:
    return "yes" if flag else "no"


def _rounded(number: float | None, digits: int) -> float | None:
    return None if number is None else round(number, digits)


def _timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
