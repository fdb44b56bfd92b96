"""What a plan is asked for."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from crowdsift.algorithms.core.rules import OneOf, Range, Rule, problems_in
from crowdsift.simulator.crowds.crowd import PRESETS, Crowd
from crowdsift.simulator.crowds.models import SimulatedModel
from crowdsift.simulator.planning.fees import PLATFORMS, PlatformFees
from crowdsift.simulator.planning.questions import USUAL_SECONDS, PlannedQuestions

USUAL_TARGET = 0.9
MOST_SECONDS = 3600
MOST_CHOICES = 200
MOST_HOURLY_PAY = 100_000
SECONDS = Range("The seconds for an answer", 0.1, MOST_SECONDS)
FIXED_ANSWERS = Range("The number of answers for opinions, numbers and texts", 1, 200, whole=True)
REQUEST_RULES: dict[str, Rule] = {
    "tasks": Range("The number of tasks", 1, 10_000_000, whole=True),
    "choices": Range("The number of choices", 2, MOST_CHOICES, whole=True),
    "seconds": SECONDS,
    "hourly_pay": Range("The hourly pay", 0, MOST_HOURLY_PAY),
    "platform": OneOf("platform", tuple(PLATFORMS)),
    "fee": Range("The fee on top of pay", 0, 5, share=True, optional=True),
    "minimum_hourly": Range("The minimum hourly pay", 0, MOST_HOURLY_PAY, optional=True),
    "target": Range("The target accuracy", 0.01, 0.999, share=True, optional=True),
    "budget": Range("The budget", 0, 10**12, optional=True),
    "workers": Range("The number of annotators", 1, 200, whole=True, optional=True),
    "seed": Range("The seed", 0, 2**32 - 1, whole=True),
    "check_rate": Range("The rate of hidden checks", 0, 0.5, share=True),
    "model_cost": Range("The model’s cost for 1,000 tasks", 0, 10**6, optional=True),
    "replications": Range("The number of replications", 3, 200, whole=True, optional=True),
}


@dataclass(frozen=True)
class PlanRequest:
    """A campaign to plan. With neither a target nor a budget, the target is `USUAL_TARGET`."""

    tasks: int
    choices: int = 2
    crowd: Crowd = PRESETS["paid"]
    seconds: float = USUAL_SECONDS  # for one answer
    hourly_pay: float = 12
    platform: str = "prolific-academic"
    fee: float | None = None  # replaces the platform's
    minimum_hourly: float | None = None  # likewise
    target: float | None = None
    budget: float | None = None
    workers: int | None = None  # annotators at work; None picks a number
    seed: int = 0
    check_rate: float = 0.05  # hidden checks for each answer of work
    replications: int | None = None  # simulated campaigns for each option; None picks a number
    questions: PlannedQuestions | None = None  # of a campaign with a codebook
    model: SimulatedModel | None = None  # of a pilot with predictions
    model_cost: float | None = None  # of its predictions for 1,000 tasks

    def __post_init__(self) -> None:
        if problems := problems_in(vars(self), REQUEST_RULES):
            raise ValueError("\n".join(problems.values()))
        if self.target is not None and self.budget is not None:
            raise ValueError("Give a target accuracy or a budget, not both.")

    @property
    def has_accuracy(self) -> bool:
        """False for a codebook in which no question has a right choice."""
        return self.questions is None or self.questions.name is not None

    @property
    def fixed_answers(self) -> int:
        """The answers that a task needs however sure its labels are."""
        return (self.questions and self.questions.fixed) or 1

    @property
    def aim(self) -> float | None:
        """The accuracy to reach, or None when a budget is to be spent."""
        return None if self.budget is not None else self.target or USUAL_TARGET

    @property
    def terms(self) -> PlatformFees:
        """The platform, with this request's changes to it."""
        platform = PLATFORMS[self.platform]
        if self.fee is not None:
            platform = replace(platform, fee=self.fee)
        if self.minimum_hourly is not None:
            platform = replace(platform, minimum_hourly=self.minimum_hourly)
        return platform

    def to_json(self) -> dict[str, Any]:
        """Plain data, ready for `json.dumps`."""
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "PlanRequest":
        settings: dict[str, Any] = data | {"crowd": Crowd(**data["crowd"])}
        if questions := data.get("questions"):
            settings["questions"] = PlannedQuestions.from_json(questions)
        if model := data.get("model"):
            settings["model"] = SimulatedModel(**model)
        return cls(**settings)
