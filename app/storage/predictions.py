"""Reads and writes models' predictions, for campaigns with a codebook and without."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sqlalchemy import ColumnElement, String, type_coerce
from sqlmodel import Session, col, select

from crowdsift.algorithms.core.names import name_key
from crowdsift.algorithms.questions.base import Value
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.models import Campaign, Example, Prediction, Predictor, PredictorKind
from crowdsift.app.storage.coding import ONLY_QUESTION
from crowdsift.app.storage.responses import value_reader


class Predicted(NamedTuple):
    """One prediction. Without a codebook, it gives a choice for `ONLY_QUESTION`."""

    predictor_id: int
    task_id: int
    question_id: int
    value: Value
    confidence: float | None = None
    rationale: str = ""


def predictors_of(session: Session, campaign_id: int) -> list[Predictor]:
    """The campaign's models, in the order in which they were added."""
    query = select(Predictor).where(Predictor.campaign_id == campaign_id)
    return list(session.exec(query.order_by(col(Predictor.id))))


def predictor_named(
    session: Session, campaign: Campaign, name: str, kind: PredictorKind, now: float
) -> Predictor:
    """The campaign's model of that name, which is added within the caller's write if it is new."""
    key = name_key(name)
    found = session.exec(select(Predictor).filter_by(campaign_id=campaign.id, key=key)).first()
    if found is None:
        found = Predictor(campaign_id=campaign.id, name=name, key=key, kind=kind, added_at=now)
        campaign.has_predictions = True
        session.add_all((found, campaign))
        session.flush()
    return found


def write_predictions(session: Session, rows: Iterable[Predicted]) -> None:
    """Stores predictions, each in place of the same model's earlier one."""
    session.flush()
    driver: sqlite3.Connection = session.info["driver"]
    driver.executemany(
        "INSERT OR REPLACE INTO prediction"
        " (predictor_id, task_id, question_id, value, confidence, rationale)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        (
            row if isinstance(row.value, int | float) else row._replace(value=json.dumps(row.value))
            for row in rows
        ),
    )


def read_predictions(
    session: Session, campaign_id: int, codebook: Codebook | None, *where: ColumnElement[bool]
) -> Iterator[Predicted]:
    """The campaign's predictions that fit their question, by model and then by task.

    Give no codebook for a campaign that has none, since its tasks may have choices of their own.
    """
    ours = select(Predictor.id).where(Predictor.campaign_id == campaign_id)
    keys = select(Prediction.predictor_id, Prediction.task_id, Prediction.question_id)
    query = keys.add_columns(
        type_coerce(Prediction.value, String), col(Prediction.confidence), col(Prediction.rationale)
    ).where(col(Prediction.predictor_id).in_(ours), *where)
    readers = {q.id: value_reader(q) for q in codebook.questions} if codebook else {}
    for model, task, question, stored, *rest in session.connection().execute(
        query.order_by(col(Prediction.predictor_id), col(Prediction.task_id))
    ):
        read = readers.get(question) if codebook else int if question == ONLY_QUESTION else None
        if read and (value := read(stored)) is not None:
            yield Predicted(model, task, question, value, *rest)


def examples_of(session: Session, campaign_id: int) -> dict[int, set[int]]:
    """By model, the tasks whose answers it was shown."""
    query = select(Example.predictor_id, Example.task_id).join(Predictor)
    shown: dict[int, set[int]] = defaultdict(set)
    for model, task in session.exec(query.where(Predictor.campaign_id == campaign_id)):
        shown[model].add(task)
    return dict(shown)
