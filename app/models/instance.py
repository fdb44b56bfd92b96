from enum import StrEnum, auto
from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from crowdsift.app.models.base import NEVER_REUSE_IDS, Numbered, belongs_to


class Owner(Numbered, table=True):
    __table_args__ = NEVER_REUSE_IDS

    name: str
    key: str = Field(unique=True)
    password_hash: str | None = None
    setup_token: str | None = Field(default=None, unique=True)
    # Set for a reviewer, who decides that campaign's conflicts and can do nothing else.
    reviews_campaign_id: int | None = None


class Login(SQLModel, table=True):
    """A browser in which an owner is logged in. Only the browser has the token itself."""

    token_hash: str = Field(primary_key=True)
    owner_id: int = belongs_to("owner")


class ApiToken(Numbered, table=True):
    """A program's key to the API. Only the program has the token itself."""

    __table_args__ = NEVER_REUSE_IDS

    name: str
    key: str = Field(unique=True)
    token_hash: str = Field(unique=True)
    read_only: bool
    # Who made it on the Server page. None for one made by command.
    owner_id: int | None = belongs_to("owner", default=None)
    made_at: float
    used_at: float | None = None


class Setting(SQLModel, table=True):
    name: str = Field(primary_key=True)
    value: str


class JobState(StrEnum):
    RUNNING = auto()
    DONE = auto()
    FAILED = auto()
    CANCELLED = auto()


class Job(Numbered, table=True):
    """Long work that the owner started and can watch."""

    __table_args__ = NEVER_REUSE_IDS

    kind: str
    title: str
    campaign_id: int | None = belongs_to("campaign", default=None, index=True)
    state: JobState = JobState.RUNNING
    progress: float = 0.0
    message: str = ""
    started_at: float
    result: dict[str, Any] | None = Field(default=None, sa_type=JSON)
