from enum import StrEnum, auto
from typing import Any

from sqlalchemy import JSON, Column, UniqueConstraint
from sqlmodel import Field, SQLModel

from crowdsift.app.models.base import NEVER_REUSE_IDS, Numbered, belongs_to


class PredictorKind(StrEnum):
    FILE = auto()
    CHAT = auto()


class Predictor(Numbered, table=True):
    """A model whose predictions a campaign holds. It is never a worker."""

    __table_args__ = (UniqueConstraint("campaign_id", "key"), NEVER_REUSE_IDS)

    campaign_id: int = belongs_to("campaign")
    name: str
    key: str
    kind: PredictorKind = PredictorKind.FILE
    added_at: float


class Prediction(SQLModel, table=True):
    """What one model says to one question of one task, in the form of a response."""

    __table_args__ = {"sqlite_with_rowid": False}

    predictor_id: int = belongs_to("predictor", primary_key=True)
    task_id: int = belongs_to("task", primary_key=True, index=True)
    question_id: int = Field(primary_key=True)  # Without a codebook, `ONLY_QUESTION`.
    value: Any = Field(sa_column=Column(JSON, nullable=False))
    confidence: float | None = None
    rationale: str = ""


class Example(SQLModel, table=True):
    """A task whose answer a model was shown, and which so counts in none of its scores."""

    predictor_id: int = belongs_to("predictor", primary_key=True)
    task_id: int = belongs_to("task", primary_key=True, index=True)
