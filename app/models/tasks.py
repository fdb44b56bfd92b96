from enum import StrEnum, auto
from typing import Any

from sqlalchemy import JSON, ColumnElement, Index, UniqueConstraint, and_
from sqlmodel import Field, SQLModel, col

from crowdsift.app.models.base import NEVER_REUSE_IDS, Numbered, belongs_to, optional_json
from crowdsift.app.models.campaigns import Campaign


class Task(Numbered, table=True):
    __table_args__ = (
        UniqueConstraint("campaign_id", "name"),
        # Covers the engine's load and the task list's filters, which then read no text.
        Index(None, "campaign_id", "position", "retired", "domain_id"),
        NEVER_REUSE_IDS,
    )

    campaign_id: int = belongs_to("campaign")
    position: int
    name: str  # The id in the lab's file, or a running number.
    fingerprint: str | None = None  # Recognises a row without an id when it is imported again.
    retired: bool = False
    domain_id: int | None = Field(default=None, foreign_key="domain.id")
    media: str | None = None  # Its name in the media store.
    media_name: str | None = None  # Its name in the upload, which may give the answer away.
    text: str = ""
    explanation: str = ""
    extra: dict[str, str] = Field(default_factory=dict, sa_type=JSON)
    fields: Any = optional_json()  # What it shows, where that is more than one text or file.
    # The codebook's version at which it was left finished. It is not asked later questions.
    finished_in: int | None = None

    @classmethod
    def within(cls, campaign: Campaign) -> ColumnElement[bool]:
        """Selects a campaign's tasks, leaving out those of an unfinished import."""
        return and_(col(cls.campaign_id) == campaign.id, col(cls.position) < campaign.size)


class Choice(Numbered, table=True):
    __table_args__ = (Index(None, "campaign_id", "task_id"), NEVER_REUSE_IDS)

    campaign_id: int = belongs_to("campaign")
    # None for the choices shared by all tasks that have none of their own.
    task_id: int | None = belongs_to("task", default=None, index=True)
    position: int
    text: str
    # What it was called before, so that the lab's older files still match.
    former_texts: list[str] | None = optional_json()

    # For a question of a codebook or questionnaire; see `algorithms.questions.base.CodedChoice`.
    question_id: int | None = None
    code: str = ""
    definition: str = ""
    exclusive: bool = False
    added_in: int = 1
    retired_in: int | None = None

    @classmethod
    def plain(cls, campaign_id: int) -> ColumnElement[bool]:
        """Selects the choices of a campaign without a codebook, and none of its questionnaire."""
        return and_(col(cls.campaign_id) == campaign_id, col(cls.question_id).is_(None))


class GoldRole(StrEnum):
    STARTER = auto()
    LEARNING = auto()
    CHECK = auto()
    AUDIT = auto()
    ADJUDICATED = auto()


# Known before workers answer, and so usable for teaching and testing them.
KNOWN_AHEAD = (GoldRole.LEARNING, GoldRole.STARTER, GoldRole.CHECK)
# Not picked for being instructive or hard, and so usable for calibration.
FAIR_SAMPLE = (GoldRole.STARTER, GoldRole.CHECK, GoldRole.AUDIT)


class Gold(SQLModel, table=True):
    __table_args__ = (Index(None, "campaign_id", "role", "rank"),)

    task_id: int = belongs_to("task", primary_key=True)
    campaign_id: int = belongs_to("campaign")
    # None with a codebook, where `Known` holds the values and this row only the task's role.
    choice_id: int | None = Field(default=None, foreign_key="choice.id", index=True)
    role: GoldRole = GoldRole.CHECK
    rank: int = 0  # The order in which workers get the gold of one role.

    # Set by an adjudication or audit: the task's label or gold answer until then.
    replaced_choice_id: int | None = Field(default=None, foreign_key="choice.id", index=True)
    ruled_by: str | None = None
    ruled_at: float | None = None
    reason: str = ""
