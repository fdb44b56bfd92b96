from enum import StrEnum, auto
from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field, Session, col, select

from crowdsift.app.models.base import Numbered, belongs_to


class StepKind(StrEnum):
    MEMBERS = auto()
    UPDATES = auto()
    GOLD = auto()
    ANSWERS = auto()
    RECODES = auto()
    PREDICTIONS = auto()
    FINISH = auto()


class ImportStep(Numbered, table=True):
    """A small part of an import, stored ahead and deleted as it is carried out.

    Until its import commits it can be dropped. From then on it is carried out, even after a crash.
    """

    __table_args__ = (Index(None, "campaign_id"),)

    campaign_id: int = belongs_to("campaign")
    kind: StepKind
    rows: list[Any] = Field(sa_type=JSON)


def import_under_way(session: Session, campaign_id: int) -> bool:
    """Whether an import has committed, which it does by adding its last step, and is unfinished."""
    steps = select(ImportStep.kind).where(ImportStep.campaign_id == campaign_id)
    return (
        session.exec(steps.order_by(col(ImportStep.id).desc()).limit(1)).first() == StepKind.FINISH
    )
