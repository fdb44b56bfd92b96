from enum import StrEnum, auto
from typing import Any

from sqlalchemy import JSON, Index, UniqueConstraint
from sqlmodel import Field, SQLModel

from crowdsift.algorithms.core.phrases import from_json
from crowdsift.app.models.answers import Encounter
from crowdsift.app.models.base import NEVER_REUSE_IDS, Numbered, belongs_to, optional_json


class TeamDesign(StrEnum):
    EVERYONE = auto()  # Everyone codes everything.
    SHARED = auto()  # A shared set for everyone, and the rest in balanced groups.
    DOUBLE_SHARE = auto()  # One coder a task, and a second for a random share.


class Resolution(StrEnum):
    """What gives the label where coders differ and nobody has decided."""

    DECIDE = auto()  # Nothing does.
    VOTE = auto()
    MODEL = auto()


class Team(SQLModel, table=True):
    """How the tasks of a campaign are dealt to named coders."""

    campaign_id: int = belongs_to("campaign", primary_key=True)
    design: TeamDesign
    shared: int = 0  # With a shared set, its tasks,
    coders_per_task: int = 2  # and how many people code each of the others.
    double_share: float = 0.2
    sample: int | None = None  # How many tasks are drawn at random to be coded, if not all.
    seed: int = 0
    resolution: Resolution = Resolution.DECIDE


class Allocation(Encounter, table=True):
    """A task that was dealt to a coder. It stays once they have answered."""

    __table_args__ = (
        UniqueConstraint("task_id", "worker_id"),
        Index(None, "campaign_id", "worker_id", "rank"),
        Index(None, "campaign_id", "worker_id", "task_id"),  # Counts progress three times as fast.
    )

    rank: int  # Each coder gets their tasks in this order.
    shared: bool = False  # Dealt to everyone, also to whoever joins later.
    coders: int = 0  # Otherwise, how many the task is meant to have.
    at_random: bool = True  # False if it fell to them because they had answered it already.


class CodebookVersion(SQLModel, table=True):
    """What changed with one version of a codebook."""

    campaign_id: int = belongs_to("campaign", primary_key=True)
    version: int = Field(primary_key=True)
    changes: list[str] = Field(sa_type=JSON)  # Sentences for the coders.
    phrases: list[Any] | None = optional_json()  # The same in parts, for other languages.
    note: str = ""
    made_at: float

    @property
    def paragraphs(self) -> list[str]:
        """The changes, as phrases unless they were stored before there were languages."""
        return [from_json(stored) for stored in self.phrases or self.changes]


class RecodeRound(SQLModel, table=True):
    """One sending back of tasks, or one import of recodes. First answers are round 1."""

    campaign_id: int = belongs_to("campaign", primary_key=True)
    number: int = Field(primary_key=True)
    version: int  # Of the codebook when it began.
    note: str = ""
    imported: bool = False
    began_at: float


class Recode(Numbered, table=True):
    """One coder's second look at one task. If it changed their answer, a `Revision` has the old."""

    __table_args__ = (
        UniqueConstraint("task_id", "worker_id", "round"),
        Index(None, "campaign_id", "worker_id"),
        NEVER_REUSE_IDS,
    )

    campaign_id: int = belongs_to("campaign")
    task_id: int = belongs_to("task")
    worker_id: int = belongs_to("worker")
    round: int
    questions: list[int] | None = optional_json()  # Their ids; None for all.
    done_at: float | None = None
