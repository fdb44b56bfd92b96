"""One way to run a campaign, with what it is expected to give and to cost."""

from dataclasses import asdict, dataclass
from typing import Any

from crowdsift.algorithms.assignment.model_rule import ModelRule
from crowdsift.algorithms.assignment.overlap import Overlap
from crowdsift.simulator.campaign import Design

WAYS = PEOPLE_ALONE, MODEL_ALONE, BOTH = ("People alone", "The model with an audit", "Both")
FAMILIES = (
    *("Fixed", "Adaptive"),
    *("Fixed with training", "Adaptive with training"),
    *("Fixed with screening", "Adaptive with screening"),
)
COST_PARTS = ("work", "gold checks", "training", "screened out", "fees")
MODEL_COST_PARTS = ("model", "audit")  # only of the options that have them


@dataclass(frozen=True)
class Option:
    """A way to run the campaign, with its forecast accuracy and cost.

    `low` to `high` and `cost_low` to `cost_high` are 90% intervals for the real campaign.
    """

    family: str  # one of FAMILIES or, with a model, MODEL_ALONE or BOTH
    description: str
    design: Design
    candidates: int  # people to recruit
    workers: int  # of them, those who get to work
    gold_needed: int
    answers_per_task: float
    accuracy: float
    low: float
    high: float
    cost: float
    cost_low: float
    cost_high: float
    breakdown: dict[str, float]  # the cost by COST_PARTS and MODEL_COST_PARTS
    hours: float  # everyone's paid time, added up
    chance: float  # of reaching the target, or of staying within the budget
    replacements: float = 0.0  # further people to recruit, for those who leave
    replacement_cost: float = 0.0  # the part of `cost` that gets them ready for work
    model_rule: ModelRule | None = None  # where people and a model share the work

    @property
    def way(self) -> str:
        """Who labels: one of WAYS."""
        return self.family if self.family in WAYS else PEOPLE_ALONE

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Option":
        design = data["design"] | {"overlap": Overlap(**data["design"]["overlap"])}
        values: dict[str, Any] = data | {"design": Design(**design)}
        if rule := data.get("model_rule"):
            values["model_rule"] = ModelRule(**rule)
        return cls(**values)
