"""Keeps gold in step with a changed codebook."""

from typing import Any

from sqlalchemy import delete, func, insert, literal
from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.base import Question, Value
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import counted, quoted
from crowdsift.app.models import AnswerPhase, Campaign, Gold, Known, KnownSource, Lease, Task
from crowdsift.app.models.tasks import KNOWN_AHEAD
from crowdsift.app.services.tasks import gold
from crowdsift.app.services.tasks.learning_tasks import taught_tasks
from crowdsift.app.storage.coding import ONLY_QUESTION


def check_still_possible(session: Session, campaign: Campaign, question: Question) -> None:
    """Refuses a question on which annotators could no longer give some task's gold."""
    is_plain = question.id == ONLY_QUESTION
    value: Any = col(Gold.choice_id if is_plain else Known.value)
    query = select(value, func.count(), func.min(Task.name))
    query = query.join_from(Gold if is_plain else Known, Task)
    if is_plain:
        query = query.where(Gold.campaign_id == campaign.id, col(Gold.role).in_(KNOWN_AHEAD))
    else:
        query = query.where(Known.question_id == question.id, Known.source == KnownSource.GOLD)
    for stored, tasks, example in session.exec(query.where(~col(Task.retired)).group_by(value)):
        known = question.from_json(stored)
        if not _can_be_given(question, known):
            raise UserError(
                f"{quoted(question.to_words(known))} is the gold for {quoted(question.name)} in "
                f"{counted(tasks, 'task')}, such as {quoted(example)}, and nobody could give it "
                "any more. Change that gold first, or retire those tasks."
            )


def follow(session: Session, campaign: Campaign, before: Codebook, after: Codebook) -> None:
    """Keeps as gold tasks just those with gold for a question that is asked and marked.

    The values stay, so a question that comes back brings its gold tasks back. A task that
    someone was given to learn from keeps its role, as always.
    """
    marked = _marked(after)
    if _marked(before) == marked & before.by_id.keys():
        return
    covered = select(Known.task_id).distinct()
    covered = covered.where(col(Known.question_id).in_(marked), Known.source == KnownSource.GOLD)
    ours = select(Gold.task_id).where(Gold.campaign_id == campaign.id)
    taught = taught_tasks(session, campaign.id)
    idle = ours.where(~col(Gold.task_id).in_(covered), ~col(Gold.task_id).in_(taught))
    given_as_gold = (col(Lease.task_id).in_(idle), col(Lease.phase) != AnswerPhase.WORK)
    session.exec(delete(Lease).where(*given_as_gold))
    session.exec(delete(Gold).where(col(Gold.task_id).in_(idle)))
    missing = covered.where(~col(Known.task_id).in_(ours)).add_columns(literal(campaign.id))
    session.exec(insert(Gold).from_select(["task_id", "campaign_id"], missing))
    gold.assign_roles(session, campaign)


def _marked(codebook: Codebook) -> set[int]:
    return {question.id for question in codebook.active if question.has_right_answer}


def _can_be_given(question: Question, value: Value) -> bool:
    try:
        question.from_form(question.to_form(value))
    except ValueError:
        return False
    return True
