from enum import StrEnum, auto
from typing import Any

from sqlalchemy import Index, UniqueConstraint
from sqlmodel import Field, SQLModel

from crowdsift.app.models.base import NEVER_REUSE_IDS, Numbered, belongs_to, optional_json


class AnswerPhase(StrEnum):
    LEARNING = auto()
    STARTER = auto()
    WORK = auto()
    CHECK = auto()
    IMPORTED = auto()


class Encounter(Numbered):
    """Something between one worker and one task."""

    campaign_id: int = belongs_to("campaign")
    task_id: int = belongs_to("task")
    worker_id: int = belongs_to("worker")


class Answer(Encounter, table=True):
    __table_args__ = (
        UniqueConstraint("task_id", "worker_id"),
        Index(None, "campaign_id", "worker_id"),
        NEVER_REUSE_IDS,
    )

    # None with a codebook, where the answer has a `Response` for each question.
    choice_id: int | None = Field(default=None, foreign_key="choice.id", index=True)
    phase: AnswerPhase
    given_at: float
    seconds: float | None = None
    version: int = 0  # Of the codebook that it was given to.
    swapped: bool | None = None  # Whether a pair's column `b` stood first, where that is known.
    # By question id, the version of a multi-select that was not asked again as `version` rose.
    kept_versions: dict[str, int] | None = optional_json()


class Revision(Numbered, table=True):
    """The choice or responses that an answer had before its worker changed it."""

    __table_args__ = NEVER_REUSE_IDS

    answer_id: int = belongs_to("answer", index=True)
    earlier_choice_id: int | None = Field(default=None, foreign_key="choice.id", index=True)
    earlier_responses: dict[str, Any] | None = optional_json()  # By question id.
    revised_at: float
    round: int | None = None  # Of the recode that changed it; None if the worker went back.
    earlier_version: int | None = None  # Of the codebook.
    earlier_kept_versions: dict[str, int] | None = optional_json()


class Amendment(Numbered, table=True):
    """An answer's latest change that is no revision, for programs that pull what has changed."""

    __table_args__ = NEVER_REUSE_IDS

    answer_id: int = belongs_to("answer", unique=True)


class Lease(Encounter, table=True):
    """A task on a worker's screen. Forms and media addresses name the lease, never the task.

    It is deleted when answered, so a second submit finds nothing. An expired one is kept, so
    that a late answer can still be placed.
    """

    __table_args__ = (
        UniqueConstraint("task_id", "worker_id"),
        Index(None, "campaign_id", "worker_id"),
        NEVER_REUSE_IDS,
    )

    phase: AnswerPhase
    issued_at: float
    expires_at: float
    expired: bool = False
    fingerprint: str | None = None  # Of the card as shown. A changed card gets a new lease.


class Skip(Encounter, table=True):
    __table_args__ = (
        UniqueConstraint("task_id", "worker_id"),
        Index(None, "campaign_id", "worker_id"),
    )

    # What Back needs. Skips from the first storage format have neither, and are final.
    phase: AnswerPhase | None = None
    after_answer_id: int | None = None  # The worker's latest answer at the time, or 0.


class Briefing(SQLModel, table=True):
    """Which instructions a member last read."""

    membership_id: int = belongs_to("membership", primary_key=True)
    fingerprint: str


class Flag(Encounter, table=True):
    __table_args__ = (UniqueConstraint("task_id", "worker_id"), Index(None, "campaign_id"))

    note: str
    raised_at: float
