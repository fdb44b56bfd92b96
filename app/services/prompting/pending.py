"""Which tasks a model has yet to be asked about, and in what order."""

from hashlib import blake2b

from sqlalchemy import ColumnElement, func
from sqlmodel import Session, col, select

from crowdsift.app.models import (
    Answer,
    Campaign,
    Example,
    Gold,
    GoldRole,
    Known,
    KnownSource,
    Prediction,
    Prompt,
    PromptRun,
    Reply,
    Task,
)


def replies_by(predictor_id: int, trial: bool = False) -> ColumnElement[bool]:
    """Selects a model's replies, or only those in its trials."""
    runs = select(PromptRun.id).join(Prompt).where(Prompt.predictor_id == predictor_id)
    return col(Reply.promptrun_id).in_(runs.where(PromptRun.trial) if trial else runs)


def unanswered(campaign: Campaign, predictor_id: int) -> ColumnElement[bool]:
    """Selects the tasks that have no valid reply from a model."""
    predicted = select(Prediction.task_id).where(Prediction.predictor_id == predictor_id)
    blank = select(Reply.task_id).where(replies_by(predictor_id), Reply.blank)
    lacking = ~col(Task.id).in_(predicted) & ~col(Task.id).in_(blank)
    return Task.within(campaign) & ~col(Task.retired) & lacking


def not_for_trials(session: Session, campaign: Campaign, predictor_id: int) -> set[int]:
    """The examples, and the audit, on which no prompt may be tuned."""
    queries = (
        select(Example.task_id).filter_by(predictor_id=predictor_id),
        select(Gold.task_id).filter_by(campaign_id=campaign.id, role=GoldRole.AUDIT),
        select(Known.task_id).filter_by(campaign_id=campaign.id, source=KnownSource.AUDIT),
    )
    return {task for query in queries for task in session.exec(query)}


def tasks_for(session: Session, campaign: Campaign, predictor_id: int, run: PromptRun) -> list[int]:
    """What is left of a run: new tasks in a shuffled order, then earlier runs' failures.

    A trial starts with the tasks on which it can be compared with people.
    """
    done = set(session.exec(select(Reply.task_id).where(Reply.promptrun_id == run.id)))
    tasks = set(session.exec(select(Task.id).where(unanswered(campaign, predictor_id)))) - done
    asked = select(Reply.task_id, func.max(Reply.id)).where(replies_by(predictor_id))
    last_asked = dict(session.exec(asked.group_by(col(Reply.task_id))).all())
    known: set[int] = set()
    answered: set[int] = set()
    if run.trial:
        tasks -= not_for_trials(session, campaign, predictor_id)
        known.update(session.exec(select(Gold.task_id).filter_by(campaign_id=campaign.id)))
        answered.update(session.exec(select(Answer.task_id).filter_by(campaign_id=campaign.id)))

    def place(task: int) -> tuple[int, bool, bool, bytes]:
        shuffled = blake2b(str(task).encode(), digest_size=8).digest()
        return last_asked.get(task, 0), task not in known, task not in answered, shuffled

    return sorted(tasks, key=place)[: run.limit and max(run.limit - len(done), 0)]
