"""Applies a changed row to its task."""

from sqlalchemy import update
from sqlmodel import Session, col, select

from crowdsift.app.errors import UserError
from crowdsift.app.models import Answer, Choice, Gold, Revision, Task
from crowdsift.app.services import gold
from crowdsift.app.services.choices import choices_of, own_choices
from crowdsift.app.services.domains import give_domain
from crowdsift.app.services.importing.changes import Update


def apply_update(session: Session, change: Update, media: str | None) -> None:
    task, row = session.get_one(Task, change.task_id), change.row
    if "text" in change.parts:
        task.text = row.text
    if "media" in change.parts:
        task.media, task.media_name = media, row.media.name if row.media else None
    if "explanation" in change.parts:
        task.explanation = row.explanation
    if "domain" in change.parts and row.domain:
        give_domain(session, task, row.domain)
    task.extra = task.extra | row.extra
    if "choices" in change.parts:
        _replace_choices(session, task, change)
    if "gold" in change.parts:
        ids = {choice.text: choice.id for choice in choices_of(session, task)}
        gold.set_answer(session, task, ids[row.gold or ""])


def _replace_choices(session: Session, task: Task, change: Update) -> None:
    """Answers follow their choice's text, also between shared choices and the task's own."""
    before = choices_of(session, task)
    own = {choice.text: choice for choice in before if choice.task_id}
    after = {}
    for position, text in enumerate(change.row.choices):
        after[text] = own.get(text) or Choice(
            campaign_id=task.campaign_id, task_id=task.id, text=text, position=position
        )
        after[text].position = position
    session.add_all(after.values())
    session.flush()
    after = after or {c.text: c for c in own_choices(session, task.campaign_id, None)}
    if change.row.gold:
        gold_row = session.get(Gold, task.id)
        if gold_row is not None:
            gold_row.choice_id = after[change.row.gold].id
    for old in before:
        successor = after.get(old.text)
        if successor is old:
            continue
        _move_references(session, task, old, successor)
        if old.task_id:
            session.delete(old)


def _move_references(session: Session, task: Task, old: Choice, new: Choice | None) -> None:
    answers = select(Answer.id).where(Answer.task_id == task.id)
    for table, column, of_task in (
        (Answer, col(Answer.choice_id), col(Answer.task_id) == task.id),
        (Gold, col(Gold.choice_id), col(Gold.task_id) == task.id),
        (Gold, col(Gold.replaced_choice_id), col(Gold.task_id) == task.id),
        (Revision, col(Revision.earlier_choice_id), col(Revision.answer_id).in_(answers)),
    ):
        moving = update(table).where(of_task, column == old.id).values({column: (new or old).id})
        if session.exec(moving).rowcount and new is None:
            raise UserError(f"“{old.text}” of task {task.name} was chosen during the import.")
