"""The tables. Times are seconds since the epoch."""

from crowdsift.app.models.answers import (
    Amendment,
    Answer,
    AnswerPhase,
    Briefing,
    Flag,
    Lease,
    Revision,
    Skip,
)
from crowdsift.app.models.campaigns import Campaign, CampaignState, Domain, ScreeningMode, Way
from crowdsift.app.models.codebooks import Known, KnownSource, Profile, QuestionRow, Response
from crowdsift.app.models.detection import Detection, DomainSetup
from crowdsift.app.models.imports import ImportStep
from crowdsift.app.models.instance import ApiToken, Job, JobState, Login, Owner, Setting
from crowdsift.app.models.pay import Payment, PaymentLine, Submission
from crowdsift.app.models.predictions import Example, Prediction, Predictor, PredictorKind
from crowdsift.app.models.prompting import DomainReply, Prompt, PromptRun, Reply
from crowdsift.app.models.recruiting import Ending, Platform, PlatformStatus, Study
from crowdsift.app.models.tasks import Choice, Gold, GoldRole, Task
from crowdsift.app.models.teams import (
    Allocation,
    CodebookVersion,
    Recode,
    RecodeRound,
    Resolution,
    Team,
    TeamDesign,
)
from crowdsift.app.models.training import Decision, Outcome, Round, RoundState
from crowdsift.app.models.workers import CopiedRecord, Membership, Phase, Record, Source, Worker

__all__ = [
    "Allocation",
    "Amendment",
    "Answer",
    "AnswerPhase",
    "ApiToken",
    "Briefing",
    "Campaign",
    "CampaignState",
    "Choice",
    "CodebookVersion",
    "CopiedRecord",
    "Decision",
    "Detection",
    "Domain",
    "DomainReply",
    "DomainSetup",
    "Ending",
    "Example",
    "Flag",
    "Gold",
    "GoldRole",
    "ImportStep",
    "Job",
    "JobState",
    "Known",
    "KnownSource",
    "Lease",
    "Login",
    "Membership",
    "Outcome",
    "Owner",
    "Payment",
    "PaymentLine",
    "Phase",
    "Platform",
    "PlatformStatus",
    "Prediction",
    "Predictor",
    "PredictorKind",
    "Profile",
    "Prompt",
    "PromptRun",
    "QuestionRow",
    "Recode",
    "RecodeRound",
    "Record",
    "Reply",
    "Resolution",
    "Response",
    "Revision",
    "Round",
    "RoundState",
    "ScreeningMode",
    "Setting",
    "Skip",
    "Source",
    "Study",
    "Submission",
    "Task",
    "Team",
    "TeamDesign",
    "Way",
    "Worker",
]
