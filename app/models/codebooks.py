from enum import StrEnum, auto
from typing import Any

from sqlalchemy import JSON, Column
from sqlmodel import Field, SQLModel

from crowdsift.app.models.base import NEVER_REUSE_IDS, Numbered, belongs_to, optional_json


class QuestionRow(Numbered, table=True):
    """A stored question. `algorithms.questions.base.Question` says what its columns mean."""

    __tablename__ = "question"
    __table_args__ = NEVER_REUSE_IDS

    campaign_id: int = belongs_to("campaign", index=True)
    in_questionnaire: bool = False  # Asked once of each member, and not of each task.
    position: int
    name: str
    type: str
    prompt: str = ""
    definition: str = ""
    required: bool = True
    opinion: bool = False
    show_if: list[int] | None = optional_json()  # The ids of choices of one earlier question.
    least: float | None = None
    most: float | None = None
    tolerance: float | None = None
    added_in: int = 1
    retired: bool = False
    former_names: list[str] | None = optional_json()


class Response(SQLModel, table=True):
    """What one answer says to one question. A blank or hidden question has no row."""

    __table_args__ = {"sqlite_with_rowid": False}

    answer_id: int = belongs_to("answer", primary_key=True)
    # No foreign key: its index would cost a page write for each response, and a question is
    # deleted only with its campaign.
    question_id: int = Field(primary_key=True)
    value: Any = Field(sa_column=Column(JSON, nullable=False))


class KnownSource(StrEnum):
    GOLD = auto()
    ADJUDICATION = auto()
    AUDIT = auto()


class Known(SQLModel, table=True):
    """The right response to one question of one task."""

    task_id: int = belongs_to("task", primary_key=True)
    question_id: int = belongs_to("question", primary_key=True, index=True)
    campaign_id: int = belongs_to("campaign", index=True)
    value: Any = Field(sa_column=Column(JSON, nullable=False))
    source: KnownSource = KnownSource.GOLD

    # Set by an adjudication or audit: the question's label or gold value until then.
    replaced: Any = optional_json()
    ruled_by: str | None = None
    ruled_at: float | None = None
    reason: str = ""


class Profile(SQLModel, table=True):
    """A member's responses to the campaign's questionnaire, by question id."""

    membership_id: int = belongs_to("membership", primary_key=True)
    responses: dict[str, Any] = Field(sa_type=JSON)
    given_at: float
