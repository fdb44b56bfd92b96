"""Gold by question, in a campaign with a codebook."""

from collections.abc import Mapping

from sqlalchemy import update
from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.base import Responses, Value
from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Gold, Known, KnownSource, Lease, Task
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.tasks.cards import Card, card_for, load_task
from crowdsift.app.services.tasks.gold import assign_roles
from crowdsift.app.services.tasks.known_forms import BadFields, Fields, KnownForm, form_for
from crowdsift.app.services.tasks.learning_tasks import taught_tasks
from crowdsift.app.storage.responses import read_known


def gold_form(instance: Instance, card: Card) -> KnownForm | None:
    """The form that holds a task's gold; None without a codebook."""
    with instance.db.read() as session:
        return form_for(card.codebook, _gold_of(session, card)) if card.codebook else None


def mark(
    instance: Instance, campaign_id: int, task_id: int, sent: Fields, *, may_be_blank: bool = True
) -> None:
    """Makes a task's gold what the form holds: a question left blank has none."""
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        task = load_task(session, campaign, task_id)
        card = card_for(session, task.id)
        if card.codebook is None:
            raise UserError("This campaign has no codebook. Reload the page and try again.")
        before = _gold_of(session, card)
        form = form_for(card.codebook, before)
        after = form.read(sent)
        asked = [question.id for question in form.codebook.active]
        if asked and not after and not may_be_blank:
            raise BadFields({asked[0]: "Answer this question or another, or skip the task."})
        # Retired questions keep their gold, unless no other is left to make the task gold.
        values = {id: after.get(id) for id in (asked if after else _gold_ids(session, task))}
        set_gold(session, task, values)
        if before.keys() - after.keys():
            # Gold has no cap, so more people may hold it than it now has room for.
            session.exec(update(Lease).where(col(Lease.task_id) == task.id).values(expired=True))
        assign_roles(session, campaign)


def set_gold(session: Session, task: Task, values: Mapping[int, Value]) -> None:
    """Sets a task's gold for these questions; None takes it away. Call `assign_roles` afterwards.

    The task has a `Gold` row, which holds its role, while any question has gold.
    """
    rows = {row.question_id: row for row in session.exec(select(Known).filter_by(task_id=task.id))}
    for question_id, value in values.items():
        row = rows.get(question_id)
        if value is None:
            if row is not None and row.source == KnownSource.GOLD:
                session.delete(rows.pop(question_id))
        elif row is not None and row.source == KnownSource.GOLD:
            row.value = value
        else:
            rows[question_id] = session.merge(
                Known(
                    task_id=task.id,
                    question_id=question_id,
                    campaign_id=task.campaign_id,
                    value=value,
                )
            )
    gold = session.get(Gold, task.id)
    if any(row.source == KnownSource.GOLD for row in rows.values()):
        session.add(gold or Gold(task_id=task.id, campaign_id=task.campaign_id))
    elif gold is not None:
        if task.id in taught_tasks(session, task.campaign_id):
            raise UserError(
                "This task is used in training, so it cannot become work. Retire it instead."
            )
        session.delete(gold)


def _gold_of(session: Session, card: Card) -> Responses:
    assert card.codebook is not None
    gold = (Known.task_id == card.task_id, Known.source == KnownSource.GOLD)
    return read_known(session, card.codebook, *gold).get(card.task_id, {})


def _gold_ids(session: Session, task: Task) -> list[int]:
    query = select(Known.question_id).filter_by(task_id=task.id, source=KnownSource.GOLD)
    return list(session.exec(query))
