"""Applies changed rows to their tasks."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import bindparam, delete, update
from sqlmodel import Session, col, select

from crowdsift.app.models import Answer, Campaign, Choice, Detection, Gold, Revision, Task
from crowdsift.app.services.common.domains import domain_named
from crowdsift.app.services.importing.changes import Update, choices_in_use
from crowdsift.app.services.importing.content import Store, content_of
from crowdsift.app.services.tasks.choices import choices_of, own_choices
from crowdsift.app.storage.plain_sql import plain_sql


def as_row(change: Update, store: Store, gold: int | None) -> dict[str, Any]:
    """What `apply_updates` needs of a change, fit for JSON. `gold` is a choice's place."""
    row = change.row
    shown = {} if {"text", "media", "fields"}.isdisjoint(change.parts) else content_of(row, store)
    parts: dict[str, dict[str, Any]] = {
        "text": {"text": row.text, "fields": shown.get("fields")},
        "media": shown,
        "fields": shown | {"extra": change.extra},
        "explanation": {"explanation": row.explanation},
        "domain": {"domain": row.domain},
        "extra": {"extra": change.extra},
        "choices": {"choices": row.choices, "gold": gold},
    }
    values = {name: value for part in change.parts for name, value in parts.get(part, {}).items()}
    return values and values | {"task": change.task_id}


def apply_updates(session: Session, _campaign: Campaign, rows: list[Any]) -> None:
    names = dict.fromkeys(row["domain"] for row in rows if "domain" in row)
    domains = {name: domain_named(session, name).id for name in names}
    moved = [row["task"] for row in rows if "domain" in row]
    session.exec(delete(Detection).where(col(Detection.task_id).in_(moved)))
    alike: dict[frozenset[str], list[dict[str, Any]]] = defaultdict(list)
    for row in map(dict, rows):
        if "domain" in row:
            row["domain_id"] = domains[row.pop("domain")]
        if "choices" in row:
            task = session.get_one(Task, row["task"])
            _replace_choices(session, task, row.pop("choices"), row.pop("gold"))
        if len(row) > 1:
            alike[frozenset(row)].append(row)
    for values in alike.values():
        session.connection().execute(update(Task).where(col(Task.id) == bindparam("task")), values)


def _replace_choices(session: Session, task: Task, texts: Sequence[str], gold: int | None) -> None:
    """Gives a task its new choices.

    Answers follow their choice's text, also between shared choices and the task's own.
    """
    before, shared = choices_of(session, task), own_choices(session, task.campaign_id, None)
    in_use = choices_in_use(session, task.id, with_gold=gold is None)
    offered = list(texts) or [choice.text for choice in shared]
    # One that someone chose while the import ran stays, so that their answer does.
    if chosen := [c.text for c in before if c.id in in_use and c.text not in offered]:
        texts = [*offered, *chosen]
    own = {choice.text: choice for choice in before if choice.task_id}
    after = {}
    for position, text in enumerate(texts):
        after[text] = own.get(text) or Choice(
            campaign_id=task.campaign_id, task_id=task.id, text=text, position=position
        )
        after[text].position = position
    session.add_all(after.values())
    session.flush()
    after = after or {choice.text: choice for choice in shared}
    if gold is not None and (known := session.get(Gold, task.id)):
        known.choice_id = list(after.values())[gold].id
    for old in before:
        successor = after.get(old.text)
        if successor is old:
            continue
        if successor and old.id in in_use:
            _move_references(session, task, old, successor)
        _move_predictions(session, task, old, successor)
        if old.task_id:
            session.delete(old)


def _move_predictions(session: Session, task: Task, old: Choice, new: Choice | None) -> None:
    """A prediction follows its choice's text, and goes if the task no longer offers that."""
    these = "WHERE task_id = ? AND value = ?"
    if new:
        plain_sql(session, f"UPDATE prediction SET value = ? {these}", new.id, task.id, old.id)
    else:
        plain_sql(session, f"DELETE FROM prediction {these}", task.id, old.id)


def _move_references(session: Session, task: Task, old: Choice, new: Choice) -> None:
    answers = select(Answer.id).where(Answer.task_id == task.id)
    for table, column, of_task in (
        (Answer, col(Answer.choice_id), col(Answer.task_id) == task.id),
        (Gold, col(Gold.choice_id), col(Gold.task_id) == task.id),
        (Gold, col(Gold.replaced_choice_id), col(Gold.task_id) == task.id),
        (Revision, col(Revision.earlier_choice_id), col(Revision.answer_id).in_(answers)),
    ):
        session.exec(update(table).where(of_task, column == old.id).values({column: new.id}))
