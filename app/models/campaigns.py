from enum import StrEnum, auto

from sqlmodel import Field

from crowdsift.algorithms.assignment.model_rule import ModelRule
from crowdsift.algorithms.assignment.overlap import Overlap
from crowdsift.app.models.base import NEVER_REUSE_IDS, Numbered, new_token, optional_json

USUAL_CONFIDENCE = 0.9


class Domain(Numbered, table=True):
    name: str
    key: str = Field(unique=True)


class CampaignState(StrEnum):
    OPEN = auto()
    PAUSED = auto()
    CLOSED = auto()
    HIDDEN = auto()  # Its first import is under way, or it is being deleted.


class ScreeningMode(StrEnum):
    NONE = auto()
    TRAIN = auto()
    ROUNDS = auto()
    ROLLING = auto()


class Way(StrEnum):
    """Who will answer. It decides the first settings, the pages on offer and the next step."""

    COLLEAGUES = auto()
    CROWD = auto()
    MODEL = auto()


class Campaign(Numbered, table=True):
    __table_args__ = NEVER_REUSE_IDS

    name: str
    key: str | None = Field(default=None, unique=True)  # None while hidden, so the name is free.
    state: CampaignState = CampaignState.HIDDEN
    join_token: str = Field(default_factory=new_token, unique=True)
    instructions: str = ""
    language: str = "en"  # Of the annotators' pages.
    way: Way = Way.COLLEAGUES
    skipped_steps: list[str] | None = optional_json()  # Of those that the Overview suggests.
    ordered_choices: bool = False  # The shared choices form a scale.
    domain_id: int = Field(foreign_key="domain.id")  # For tasks with no domain of their own.
    created_at: float
    rehearsal: bool = False  # A copy or a demo, whose workers are simulated; no other has any.
    demo: str | None = None  # The key of the ready design that it shows.
    tasks_left_out: int | None = None  # Of the original's, by a rehearsal.

    # Only tasks whose position is below this exist for readers. An import writes its tasks in
    # chunks beyond it, and then shows them all by raising it.
    size: int = 0
    # Raised by any change that the live engine cannot follow answer by answer.
    revision: int = 0

    has_team: bool = False  # Its tasks are dealt to named coders, and not routed.
    duplicates: int = 0  # References that its imports left out, for the report's count.
    searches: dict[str, int] | None = optional_json()  # The records of each RIS file, by digest.

    has_predictions: bool = False  # It has a `Predictor`.
    learns_from_text: bool = False
    models_changed_at: float | None = None  # Audits from before it judged other labels.
    # When a sure task may close early; see `ModelRule`.
    model_answers: int | None = None
    model_confidence: float = USUAL_CONFIDENCE
    people_share: float = 0.1

    # Each is raised by a change to its questions, and is 0 while there are none.
    codebook_version: int = 0
    questionnaire_version: int = 0
    field_formats: dict[str, str] | None = optional_json()  # How each named field is shown.

    fewest_answers: int = 2
    most_answers: int = 7
    stop_confidence: float | None = None  # None fixes the overlap at most_answers.
    fixed_answers: int = 3  # Under a stopping rule, for opinions, numbers and texts.
    budget: int | None = None
    policy: str = "benefit"
    method: str = "auto"
    starters: int = 10
    lease_minutes: float = 10.0
    hourly_pay: float = 12.0

    screening: ScreeningMode = ScreeningMode.NONE
    batch_size: int = 5
    learning_tasks: int = 20  # How many everyone does; when rolling, the most.
    candidates: int = 12  # How many the owner expects, for planning rounds.
    keep: int = 3
    training_budget: int | None = None  # None follows from the batch size.
    round_hours: float | None = None
    review_cuts: bool = False
    target_accuracy: float | None = None
    screening_confidence: float = 0.9
    check_rate: float = 0.05

    # From the plan last applied.
    planned_seconds: float | None = None  # For one answer.
    planned_answers: float | None = None  # For one task,
    planned_for: str | None = None  # while the settings are these.

    @property
    def simulation(self) -> str:
        """What to call it if its workers are simulated."""
        return "demo" if self.demo else "rehearsal"

    @property
    def has_codebook(self) -> bool:
        return self.codebook_version > 0

    @property
    def uses_models(self) -> bool:
        return self.has_predictions or self.learns_from_text

    @property
    def method_takes_priors(self) -> bool:
        return self.method not in ("majority", "bwa")

    @property
    def weighs_models(self) -> bool:
        """Whether its models have a say in its labels."""
        return self.uses_models and self.method_takes_priors and not self.has_team

    @property
    def weighs_text(self) -> bool:
        return self.learns_from_text and self.weighs_models

    @property
    def model_rule(self) -> ModelRule:
        return ModelRule(self.model_answers, self.model_confidence, self.people_share)

    @property
    def overlap(self) -> Overlap:
        fewest = self.most_answers if self.stop_confidence is None else self.fewest_answers
        fixed = self.fixed_answers if self.has_codebook else None
        return Overlap(fewest, self.most_answers, self.stop_confidence, self.budget, fixed)
