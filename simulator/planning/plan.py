"""A plan: the options for a campaign, and the one to take."""

from dataclasses import dataclass
from typing import Any

from crowdsift.simulator.experiments.trials import Cell, Table
from crowdsift.simulator.planning.options import COST_PARTS, FAMILIES, Option
from crowdsift.simulator.planning.request import PlanRequest

__all__ = ["COST_PARTS", "FAMILIES", "Option", "Plan"]

COLUMNS = (
    *("family", "description", "recommended", "accuracy", "low", "high", "chance"),
    *("cost", "cost_low", "cost_high", "answers_per_task", "candidates", "workers"),
    *("gold_needed", "hours", *(part.replace(" ", "_") for part in COST_PARTS)),
)


@dataclass(frozen=True)
class Plan:
    request: PlanRequest
    options: list[Option]  # by family, and within one from cheap to dear
    recommended: int | None  # a position in `options`
    sentence: str
    warnings: list[str]

    def to_json(self) -> dict[str, Any]:
        """Plain data, ready for `json.dumps`."""
        return {
            "request": self.request.to_json(),
            "options": [option.to_json() for option in self.options],
            "recommended": self.recommended,
            "sentence": self.sentence,
            "warnings": list(self.warnings),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Plan":
        return cls(
            PlanRequest.from_json(data["request"]),
            [Option.from_json(option) for option in data["options"]],
            data["recommended"],
            data["sentence"],
            list(data["warnings"]),
        )

    def table(self) -> Table:
        rows = [_row(option, at == self.recommended) for at, option in enumerate(self.options)]
        return Table(COLUMNS, rows)


def _row(option: Option, recommended: bool) -> tuple[Cell, ...]:
    return (
        option.family,
        option.description,
        "yes" if recommended else "no",
        *(round(share, 3) for share in (option.accuracy, option.low, option.high)),
        round(option.chance, 2),
        *(round(amount, 2) for amount in (option.cost, option.cost_low, option.cost_high)),
        round(option.answers_per_task, 2),
        option.candidates,
        option.workers,
        option.gold_needed,
        round(option.hours, 1),
        *(round(option.breakdown[part], 2) for part in COST_PARTS),
    )
