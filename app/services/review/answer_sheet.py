"""A campaign's answers under labels that can be compared from task to task."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, func
from sqlmodel import Session, col, select

from crowdsift.app.models import Answer, Campaign, Choice, Gold, Task
from crowdsift.app.services.domains import domain_names


@dataclass(frozen=True)
class Sheet:
    answers: list[tuple[int, int, str]]  # (task, worker, label), in the order given.
    seconds: list[float | None]
    gold: dict[int, str]
    domain_of: dict[int, str]
    label_of: dict[int, str]  # By choice id.
    shared: list[str]
    all_shared: bool

    def order(self, campaign: Campaign) -> list[str] | None:
        return self.shared if campaign.ordered_choices and self.all_shared else None


def read_sheet(session: Session, campaign: Campaign, which: ColumnElement[bool]) -> Sheet:
    """A task's own choices go by their position, as in an exam."""
    connection, names = session.connection(), domain_names(session)
    choices = connection.execute(
        select(Choice.id, Choice.task_id, Choice.position, Choice.text)
        .where(Choice.campaign_id == campaign.id)
        .order_by(col(Choice.task_id), col(Choice.position))
    ).all()
    label_of = {key: f"Choice {at + 1}" if task else text for key, task, at, text in choices}
    shared = [text for _, task, _, text in choices if task is None]
    tasks = select(Task.id, func.coalesce(Task.domain_id, campaign.domain_id))
    domain_of = {
        task: names[domain]
        for task, domain in connection.execute(
            tasks.where(Task.within(campaign), ~col(Task.retired))
        )
    }
    answers, seconds = [], []
    for task, worker, choice, took in connection.execute(
        select(Answer.task_id, Answer.worker_id, Answer.choice_id, Answer.seconds)
        .where(which)
        .order_by(col(Answer.id))
    ):
        if task in domain_of:
            answers.append((task, worker, label_of[choice]))
            seconds.append(took)
    known = select(Gold.task_id, Gold.choice_id).where(Gold.campaign_id == campaign.id)
    gold = {task: label_of[choice] for task, choice in session.exec(known) if task in domain_of}
    return Sheet(answers, seconds, gold, domain_of, label_of, shared, len(shared) == len(choices))
