"""The owner's own answers to a codebook's questions, in review or in an audit."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import func
from sqlmodel import Session, select

from crowdsift.algorithms.questions.base import Question, Responses
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Known, KnownSource
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.common.edits import digest
from crowdsift.app.services.tasks import labels
from crowdsift.app.services.tasks.cards import card_for, load_task
from crowdsift.app.services.tasks.known_forms import Fields, KnownForm, filled, form_for
from crowdsift.app.services.tasks.task_labels import TaskQuestion, questions_on


@dataclass(frozen=True)
class OpenTask:
    """One task's questions, as they stand before the owner answers."""

    task_id: int
    questions: dict[int, TaskQuestion]
    review_form: KnownForm  # Holds the labels.
    audit_form: KnownForm  # Blank, and without what is known already.

    @property
    def all_to_decide(self) -> list[int]:
        """The questions that decide the whole task: those required, and those with a label."""
        asked = (self.questions[question.id] for question in self.review_form.codebook.active)
        return [o.question.id for o in asked if o.question.required or o.value is not None]

    @property
    def votes(self) -> Counter[int]:
        """By choice, the responses that hold it."""
        return sum((one.counts for one in self.questions.values()), Counter())

    def named(self, ids: Collection[int]) -> list[Question]:
        return [one.question for id, one in self.questions.items() if id in ids]


def open_task(
    instance: Instance, campaign: Campaign, current: labels.Labels, task_id: int
) -> OpenTask:
    with instance.db.read() as session:
        codebook = card_for(session, load_task(session, campaign, task_id).id).codebook
        assert codebook is not None
        found = questions_on(session, campaign, codebook, current.sheet, [task_id])[task_id]
    values = {
        one.question.id: one.value for one in found if one.value is not None and one.label.applies
    }
    settled = {one.question.id: one.value for one in found if one.known}
    return OpenTask(
        task_id,
        {one.question.id: one for one in found},
        form_for(codebook, values),
        form_for(codebook, {}, settled),
    )


def digests(form: KnownForm) -> dict[str, str]:
    """What a review form holds when it is shown, so that what the owner changed can be told."""
    return {f"q{q.id}": digest(filled(form.prefilled.get(q.id, ()))) for q in form.codebook.active}


def decided_in(sent: Fields, asked: Collection[int], seen: Mapping[str, str]) -> Fields:
    """The fields of the questions that the owner was asked to decide, or has changed."""
    changed = (id for id, fields in sent.items() if digest(filled(fields)) != seen.get(f"q{id}"))
    return {id: sent.get(id, ()) for id in (*asked, *changed)}


def adjudicate(
    instance: Instance,
    campaign: Campaign,
    task_id: int,
    sent: Fields,
    decided: Collection[int],
    owner: str,
) -> None:
    """Stores the owner's answers to the `decided` questions as their labels.

    The others only say which follow-ups are in view.
    """
    task = open_task(instance, campaign, labels.current(instance, campaign), task_id)
    values = task.review_form.read(sent, needed=decided)
    values = {id: value for id, value in values.items() if id in decided}
    _store(instance, campaign, task, values, KnownSource.ADJUDICATION, owner)


def audit(instance: Instance, campaign: Campaign, task_id: int, sent: Fields, owner: str) -> None:
    """Stores the owner's blind answers beside the crowd's labels, which they replace."""
    task = open_task(instance, campaign, labels.current(instance, campaign), task_id)
    form = task.audit_form
    values = form.read(sent, needed=[q.id for q in form.codebook.active if q.required])
    _store(instance, campaign, task, values, KnownSource.AUDIT, owner)


def undo_latest(session: Session, campaign: Campaign, task_id: int) -> None:
    """Takes back the owner's latest decision on a task. Gold returns to what it was."""
    latest = select(func.max(Known.ruled_at)).where(Known.task_id == task_id).scalar_subquery()
    rows = select(Known).where(Known.task_id == task_id, Known.ruled_at == latest)
    for row in session.exec(rows).all():
        if row.source == KnownSource.GOLD:
            row.value = row.value if row.replaced is None else row.replaced
            row.replaced = row.ruled_by = row.ruled_at = None
        else:
            session.delete(row)
        campaigns.invalidate(campaign)


def _store(
    instance: Instance,
    campaign: Campaign,
    task: OpenTask,
    values: Responses,
    source: KnownSource,
    owner: str,
) -> None:
    """A value that was known already keeps its source, and what it first replaced."""
    if not values:
        return
    with instance.db.write() as session:
        campaign, now, rows = campaigns.load(session, campaign.id), instance.clock(), []
        for question_id, value in values.items():
            row = session.get(Known, (task.task_id, question_id))
            if row is None:
                row = Known(
                    task_id=task.task_id,
                    question_id=question_id,
                    campaign_id=campaign.id,
                    value=value,
                    source=source,
                    replaced=task.questions[question_id].crowd_value,
                )
            elif row.ruled_at is None:
                row.replaced = row.value
            row.value, row.ruled_by, row.ruled_at = value, owner, now
            rows.append(row)
        session.add_all(rows)
        campaigns.invalidate(campaign)
        with instance.live(campaign.id).if_loaded() as state:
            if state is not None:
                state.follow_known(task.task_id, rows, campaign.revision)
    instance.live(campaign.id).request_refresh()
