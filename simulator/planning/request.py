"""What a plan is asked for."""

from dataclasses import asdict, dataclass, replace
from numbers import Integral, Real
from typing import Any

from crowdsift.simulator.crowd import PRESETS, Crowd
from crowdsift.simulator.planning.fees import PLATFORMS, Platform

USUAL_TARGET = 0.9
MOST_TASKS = 10_000_000
MOST_CHOICES = 200
MOST_WORKERS = 200
MOST_SECONDS = 3600
MOST_HOURLY_PAY = 100_000
MOST_FEE = 5
MOST_BUDGET = 10**12
MOST_REPLICATIONS = 200
MOST_SEED = 2**32 - 1


@dataclass(frozen=True)
class PlanRequest:
    """A campaign to plan. With neither a target nor a budget, the target is `USUAL_TARGET`."""

    tasks: int
    choices: int = 2
    crowd: Crowd = PRESETS["paid"]
    seconds: float = 10  # for one answer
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

    def __post_init__(self) -> None:
        _whole(self.tasks, "The number of tasks", 1, MOST_TASKS)
        _whole(self.choices, "The number of choices", 2, MOST_CHOICES)
        _whole(self.seed, "The seed", 0, MOST_SEED)
        _number(self.seconds, "The seconds for an answer", 0.1, MOST_SECONDS)
        _number(self.hourly_pay, "The hourly pay", 0, MOST_HOURLY_PAY)
        _number(self.check_rate, "The share of hidden checks", 0, 0.5)
        if self.platform not in PLATFORMS:
            raise ValueError(
                f"Unknown platform {self.platform!r}. Choose from {', '.join(PLATFORMS)}."
            )
        if self.workers is not None:
            _whole(self.workers, "The number of annotators", 1, MOST_WORKERS)
        if self.replications is not None:
            _whole(self.replications, "The number of replications", 3, MOST_REPLICATIONS)
        if self.fee is not None:
            _number(self.fee, "The fee, as a share of pay (0.2 is 20%),", 0, MOST_FEE)
        if self.minimum_hourly is not None:
            _number(self.minimum_hourly, "The minimum hourly pay", 0, MOST_HOURLY_PAY)
        if self.target is not None and self.budget is not None:
            raise ValueError("Give a target accuracy or a budget, not both.")
        if self.target is not None:
            _number(self.target, "The target accuracy, as a share (0.9 is 90%),", 0.01, 0.999)
        if self.budget is not None:
            _number(self.budget, "The budget", 0, MOST_BUDGET)

    @property
    def aim(self) -> float | None:
        """The accuracy to reach, or None when a budget is to be spent."""
        return None if self.budget is not None else self.target or USUAL_TARGET

    @property
    def terms(self) -> Platform:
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
        return cls(**settings)


def _whole(value: object, what: str, least: int, most: int) -> None:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise ValueError(f"{what} must be a whole number from {least} to {most:,}, not {value!r}.")


def _number(value: object, what: str, least: float, most: float) -> None:
    if not isinstance(value, Real) or not least <= float(value) <= most:
        raise ValueError(f"{what} must be from {least} to {most:,}, not {value!r}.")
