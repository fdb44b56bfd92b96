"""Keeps an old page from overruling gold or an adjudication that it did not show."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.base import Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Gold, Known, Task
from crowdsift.app.services.common.edits import digest
from crowdsift.app.services.tasks.cards import CHANGED, Card, card_for, load_task
from crowdsift.app.services.tasks.known_forms import Fields, filled, form_for
from crowdsift.app.storage.responses import read_known

# Two owners in the review queue see the same task, and may well decide it together.
_ONE_AT_A_TIME = threading.Lock()


class Outdated(UserError):
    """The task, or its right answer, is no longer what the page showed."""


@dataclass(frozen=True)
class KnownAnswer:
    """A right answer for a task, or with no choice an undo. Digests that are None go unchecked."""

    task_id: int
    choice_id: int | None
    seen_card: str | None
    seen_state: str | None
    fields: Fields = field(default_factory=dict)  # With a codebook, in place of the choice.


def state_of(instance: Instance, campaign: Campaign, task_id: int) -> str:
    """A digest of what has been decided about a task, for a form to send back."""
    with instance.db.read() as session:
        return _state(session, campaign, load_task(session, campaign, task_id))


def carry_out(
    instance: Instance, campaign: Campaign, decision: KnownAnswer, action: Callable[[], object]
) -> bool:
    """Runs the action if the task is as its page showed it. False means it was already done."""
    with _ONE_AT_A_TIME:
        with instance.db.read() as session:
            task = load_task(session, campaign, decision.task_id)
            card = card_for(session, task.id)
            outdated = decision.seen_state not in (None, _state(session, campaign, task))
            news = _news(session, task, card, decision) if outdated else None
        if card.differs_from(decision.seen_card):
            raise Outdated(CHANGED)
        if news:
            raise Outdated(f"That was not saved. {news}")
        if not outdated:
            action()
        return not outdated


def _state(session: Session, campaign: Campaign, task: Task) -> str:
    if campaign.has_codebook:
        query = select(Known).where(Known.task_id == task.id).order_by(col(Known.question_id))
        rows = [(row.question_id, row.value, row.ruled_at) for row in session.exec(query)]
        return digest((task.retired, rows, campaign.codebook_version))
    gold = session.get(Gold, task.id)
    return digest((task.retired, gold and (gold.choice_id, gold.ruled_at)))


def _news(session: Session, task: Task, card: Card, decision: KnownAnswer) -> str | None:
    """What has happened to the task, unless it is just what the decision asks for."""
    if task.retired:
        return f"Task {task.name} has been retired in the meantime."
    if card.codebook:
        known = read_known(session, card.codebook, Known.task_id == task.id).get(task.id, {})
        is_done, given = _is_held(card.codebook, known, decision), _in_words(card.codebook, known)
    else:
        gold = session.get(Gold, task.id)
        choice_id = gold.choice_id if gold else None
        is_done = decision.choice_id == choice_id
        given = f"“{card.choices.get(choice_id)}”" if choice_id else ""
    if is_done:
        return None
    if not given:
        return f"Task {task.name} has changed in the meantime, and has no right answer now."
    if card.codebook:
        return f"Task {task.name} has changed in the meantime. Its right answers are now: {given}."
    return f"In the meantime, task {task.name} was given the right answer {given}."


def _is_held(codebook: Codebook, known: Responses, decision: KnownAnswer) -> bool:
    """Whether the task has exactly the decision's values, for the questions that it names."""
    if not decision.fields:
        return not known and decision.choice_id is None
    held = form_for(codebook, known).prefilled
    return all(filled(sent) == filled(held.get(id, ())) for id, sent in decision.fields.items())


def _in_words(codebook: Codebook, known: Responses) -> str:
    return "; ".join(
        f"{q.name} “{q.to_words(known[q.id])}”" for q in codebook.active if q.id in known
    )
