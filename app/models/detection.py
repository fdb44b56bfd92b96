from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field, SQLModel

from crowdsift.app.models.base import belongs_to


class DomainSetup(SQLModel, table=True):
    """What a campaign's domains were last detected with."""

    campaign_id: int = belongs_to("campaign", primary_key=True)
    subjects: str = ""  # As typed.
    glossary: list[dict[str, Any]] = Field(default_factory=list, sa_type=JSON)


class Detection(SQLModel, table=True):
    """A task's domain vector. The task holds its heaviest domain; without this row, for certain."""

    __table_args__ = (Index(None, "campaign_id", "has_evidence", "confidence"),)

    task_id: int = belongs_to("task", primary_key=True)
    campaign_id: int = belongs_to("campaign")
    vector: list[tuple[int, float]] = Field(sa_type=JSON)  # (domain id, weight)
    confidence: float
    has_evidence: bool
    terms: list[tuple[str, str]] = Field(sa_type=JSON)  # (term, the domain it points to)
