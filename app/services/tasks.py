"""One task: its answers, and the owner's corrections to it."""

from dataclasses import dataclass

from sqlalchemy import delete, func, update
from sqlmodel import Session, col, select

from crowdsift.algorithms.names import name_key
from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import (
    Answer,
    Campaign,
    Detection,
    Domain,
    Flag,
    Gold,
    Lease,
    Skip,
    Task,
    Worker,
)
from crowdsift.app.services import campaigns, choices, gold, labels
from crowdsift.app.services.cards import Card, card_for, load_task
from crowdsift.app.services.domains import give_domain
from crowdsift.app.services.names import checked_name, checked_text


@dataclass(frozen=True)
class Detail:
    task: Task
    card: Card
    has_own_choices: bool
    domain: str
    detection: Detection | None
    gold: Gold | None
    label: labels.Label
    probabilities: dict[int, float]
    answers: list[tuple[Answer, Worker]]
    flags: list[tuple[Flag, Worker]]
    skips: int


@dataclass(frozen=True)
class Correction:
    text: str
    explanation: str
    domain: str
    gold_choice_id: int | None
    renamed_choices: dict[int, str]
    added_choice: str


def detail(instance: Instance, campaign: Campaign, task_id: int) -> Detail:
    current = labels.current(instance, campaign)
    with labels.model_of(instance, campaign) as model:
        probabilities = model.engine.probabilities(task_id) if task_id in model.choices else {}
    answers = select(Answer, Worker).join(Worker).where(Answer.task_id == task_id)
    flags = select(Flag, Worker).join(Worker).where(Flag.task_id == task_id)
    with instance.db.read() as session:
        task = load_task(session, campaign, task_id)
        return Detail(
            task=task,
            card=card_for(session, task.id),
            has_own_choices=bool(choices.own_choices(session, campaign.id, task_id)),
            domain=_domain_name(session, task),
            detection=session.get(Detection, task_id),
            gold=session.get(Gold, task_id),
            label=current.of(task_id, task.retired),
            probabilities=probabilities,
            answers=list(session.exec(answers.order_by(col(Answer.id)))),
            flags=list(session.exec(flags)),
            skips=session.exec(select(func.count()).where(Skip.task_id == task_id)).one(),
        )


def correct(instance: Instance, campaign_id: int, task_id: int, wanted: Correction) -> None:
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        task = load_task(session, campaign, task_id)
        text = checked_text(wanted.text, "a task’s text")
        if not text.strip() and not task.media:
            raise UserError("A task needs some text.")
        if text != task.text.replace("\r\n", "\n"):
            task.text = text
        task.explanation = checked_text(wanted.explanation, "an explanation")
        domain = wanted.domain.strip() and checked_name(wanted.domain, "a domain’s name")
        choices.edit(session, campaign, task_id, wanted.renamed_choices, wanted.added_choice)
        known = session.get(Gold, task_id)
        moved = name_key(domain) != name_key(_domain_name(session, task))
        if moved:
            give_domain(session, task, domain)
        if moved or wanted.gold_choice_id != (known and known.choice_id):
            gold.set_answer(session, task, wanted.gold_choice_id)
            gold.share_out(session, campaign)


def set_retired(instance: Instance, campaign_id: int, task_id: int, retired: bool) -> None:
    """A retired task keeps its answers, but is neither offered nor labelled."""
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        load_task(session, campaign, task_id).retired = retired
        session.exec(update(Lease).where(col(Lease.task_id) == task_id).values(expired=True))
        gold.share_out(session, campaign)


def dismiss_flags(instance: Instance, campaign: Campaign, task_id: int) -> None:
    with instance.db.write() as session:
        task = load_task(session, campaign, task_id)
        session.exec(delete(Flag).where(col(Flag.task_id) == task.id))


def _domain_name(session: Session, task: Task) -> str:
    return session.get_one(Domain, task.domain_id).name if task.domain_id else ""
