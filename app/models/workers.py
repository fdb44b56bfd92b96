from enum import StrEnum, auto

from sqlalchemy import Index, UniqueConstraint
from sqlmodel import Field

from crowdsift.app.models.base import NEVER_REUSE_IDS, Numbered, belongs_to, new_token
from crowdsift.app.models.recruiting import Ending


class Source(StrEnum):
    IN_HOUSE = auto()
    PROLIFIC = auto()
    PLATFORM = auto()  # Any other that sends people by a link.
    IMPORT = auto()
    SIMULATED = auto()


class Worker(Numbered, table=True):
    __table_args__ = (UniqueConstraint("source", "key"), NEVER_REUSE_IDS)

    source: Source = Source.IN_HOUSE
    key: str  # Their id at the source.
    name: str

    @property
    def is_recruited(self) -> bool:
        return self.source in (Source.PROLIFIC, Source.PLATFORM)


class Phase(StrEnum):
    CANDIDATE = auto()  # Waits for the first round.
    RESERVE = auto()  # Joined after the rounds began.
    TRAINING = auto()
    STARTERS = auto()
    WORK = auto()
    CUT = auto()
    SUSPENDED = auto()  # By the hidden checks.
    REMOVED = auto()  # By the owner.
    IMPORTED = auto()  # Has not been here; only their answers have.


WAITING = (Phase.CANDIDATE, Phase.RESERVE)
AT_WORK = (Phase.STARTERS, Phase.WORK)
STOPPED = (Phase.CUT, Phase.SUSPENDED, Phase.REMOVED)


class Membership(Numbered, table=True):
    __table_args__ = (UniqueConstraint("campaign_id", "worker_id"), NEVER_REUSE_IDS)

    campaign_id: int = belongs_to("campaign")
    worker_id: int = belongs_to("worker", index=True)
    token: str = Field(default_factory=new_token, unique=True)
    phase: Phase
    excluded: bool = False  # Their answers are kept, but count for nothing.
    in_team: bool = False  # New tasks are dealt to them.
    told_version: int = 0  # The codebook's latest version whose changes they have read.
    briefed: bool = False  # Has been through the instructions.
    # Ids of learning answers: the last whose right answer was shown, and the last read past.
    revealed_through: int = 0
    read_through: int = 0
    joined_at: float
    seen_at: float | None = None
    # How and when a participant's current submission ended. While it is set, they get no work.
    ending: Ending | None = None
    ended_at: float | None = None


class Record(Numbered, table=True):
    """How a worker did in one domain of one campaign, or with no campaign, somewhere else."""

    worker_id: int = belongs_to("worker", index=True)
    campaign_id: int | None = belongs_to("campaign", default=None, index=True)
    domain_id: int = Field(foreign_key="domain.id")
    # The estimate at the end of training, which stands in for the learning answers.
    from_training: bool = False
    correct: float
    total: float


class CopiedRecord(Numbered, table=True):
    """A campaign's own copy of a member's record from elsewhere. Its labels rest on no other."""

    __table_args__ = (Index(None, "campaign_id", "worker_id"),)

    campaign_id: int = belongs_to("campaign")
    worker_id: int = belongs_to("worker", index=True)
    domain_id: int = Field(foreign_key="domain.id")
    earned_in: str | None = None  # The campaign's name when it was copied; None if from a file.
    from_training: bool = False
    corrected: bool = False  # By the owner.
    correct: float
    total: float
