"""The tables. Times are seconds since the epoch."""

from crowdsift.app.models.answers import Answer, AnswerPhase, Flag, Lease, Revision, Skip
from crowdsift.app.models.campaigns import Campaign, CampaignState, Domain, ScreeningMode
from crowdsift.app.models.detection import Detection, DomainSetup
from crowdsift.app.models.instance import Job, JobState, Owner, Setting
from crowdsift.app.models.recruiting import Ending, Platform, Study
from crowdsift.app.models.tasks import Choice, Gold, GoldRole, Task
from crowdsift.app.models.training import Decision, Outcome, Round, RoundState
from crowdsift.app.models.workers import Membership, Phase, Record, Source, Worker

__all__ = [
    "Answer",
    "AnswerPhase",
    "Campaign",
    "CampaignState",
    "Choice",
    "Decision",
    "Detection",
    "Domain",
    "DomainSetup",
    "Ending",
    "Flag",
    "Gold",
    "GoldRole",
    "Job",
    "JobState",
    "Lease",
    "Membership",
    "Outcome",
    "Owner",
    "Phase",
    "Platform",
    "Record",
    "Revision",
    "Round",
    "RoundState",
    "ScreeningMode",
    "Setting",
    "Skip",
    "Source",
    "Study",
    "Task",
    "Worker",
]
