"""The tables. Times are seconds since the epoch."""

from crowdsift.app.models.answers import Answer, AnswerPhase, Flag, Lease, Revision, Skip
from crowdsift.app.models.campaigns import Campaign, CampaignState, Domain
from crowdsift.app.models.instance import Job, JobState, Owner, Setting
from crowdsift.app.models.tasks import Choice, Gold, GoldRole, Task
from crowdsift.app.models.workers import Membership, Phase, Record, Source, Worker

__all__ = [
    "Answer",
    "AnswerPhase",
    "Campaign",
    "CampaignState",
    "Choice",
    "Domain",
    "Flag",
    "Gold",
    "GoldRole",
    "Job",
    "JobState",
    "Lease",
    "Membership",
    "Owner",
    "Phase",
    "Record",
    "Revision",
    "Setting",
    "Skip",
    "Source",
    "Task",
    "Worker",
]
