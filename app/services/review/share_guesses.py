"""A guess at each task's label that owes nothing to the audit, to narrow the audited shares.

The engine's labels will not do, since it learns from audits. This is a plain vote of the answers
from before the audit began, which ends the asking for the tasks that it draws, and of one model.
"""

from collections.abc import Iterator
from statistics import fmean

import numpy as np
from sqlalchemy import func
from sqlmodel import Session, col, select

from crowdsift.algorithms.core.arrays import Floats, Ints
from crowdsift.algorithms.quality.prevalence import favours_audit
from crowdsift.algorithms.questions.base import Question, Value
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.live.state import counted_answers
from crowdsift.app.models import Answer, Campaign, Prediction, Response
from crowdsift.app.storage.predictions import read_predictions

# With fewer answered tasks to tell the models apart, they share their one vote.
FEWEST_TO_PICK_A_MODEL = 30


def guessed_chances(
    session: Session,
    campaign: Campaign,
    codebook: Codebook,
    question: Question,
    tasks: Ints,
    sample: Ints,
    began: float,
) -> Floats:
    """By (choice, task), the share of the votes that hold the choice; NaN where there are none.

    `sample` holds the places, among `tasks`, of the audit's sample.
    """
    place = {task: at for at, task in enumerate(tasks.tolist())}
    row = {choice: at for at, choice in enumerate(question.choice)}
    held, votes = np.zeros((len(row), len(tasks))), np.zeros(len(tasks))

    def add(task: int, value: Value, weight: float) -> None:
        votes[place[task]] += weight
        for choice in row.keys() & question.chosen(value):
            held[row[choice], place[task]] += weight

    for task, value, count in _responses(session, campaign, question, began):
        if task in place:
            add(task, value, count)
    models: dict[int, dict[int, Value]] = {}
    own = codebook if campaign.has_codebook else None
    asked = col(Prediction.question_id) == question.id
    for one in read_predictions(session, campaign.id, own, asked):
        if one.task_id in place:
            models.setdefault(one.predictor_id, {})[one.task_id] = one.value
    answered = {int(tasks[at]): at for at in np.flatnonzero(votes)}

    def backing(said: dict[int, Value]) -> float:
        """The share of people's votes that a model's choices have, where both have spoken."""
        shares = [
            held[row[choice], answered[task]] / votes[answered[task]]
            for task in said.keys() & answered.keys()
            for choice in row.keys() & question.chosen(said[task])
        ]
        return fmean(shares) if len(shares) >= FEWEST_TO_PICK_A_MODEL else 0.0

    backed = {
        model: backing(said)
        for model, said in models.items()
        if not favours_audit(np.isin(tasks, list(said)), sample)
    }
    best = [models[model] for model in backed if backed[model] == max(backed.values())]
    for said in best:
        for task, value in said.items():
            add(task, value, 1 / len(best))
    return held / np.where(votes, votes, np.nan)


def _responses(
    session: Session, campaign: Campaign, question: Question, began: float
) -> Iterator[tuple[int, Value, int]]:
    """How often each task got each response."""
    value = col(Response.value if campaign.has_codebook else Answer.choice_id)
    query = select(Answer.task_id, value, func.count()).select_from(Answer)
    if campaign.has_codebook:
        query = query.join(Response).where(Response.question_id == question.id)
    query = query.where(counted_answers(campaign.id), Answer.given_at <= began)
    for task, stored, count in session.exec(query.group_by(col(Answer.task_id), value)):
        yield task, question.from_json(stored), count
