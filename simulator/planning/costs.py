"""What a campaign's answers cost. Every answer is paid alike, whatever it is for."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from crowdsift.simulator.planning.options import COST_PARTS
from crowdsift.simulator.planning.recruiting import Preparation
from crowdsift.simulator.planning.request import PlanRequest


@dataclass(frozen=True)
class Bill:
    breakdown: dict[str, float]
    hours: float

    @property
    def total(self) -> float:
        return sum(self.breakdown.values())


def bill(
    request: PlanRequest,
    answers_per_task: float,
    most_answers: int,
    preparations: Sequence[Preparation],
    crew_scale: float = 1.0,
    with_model: bool = False,
) -> Bill:
    """Work out an option's cost.

    With the mean of the `preparations`, of a crew that is really `crew_scale` times as large.
    """
    terms, price = request.terms, request.hourly_pay * request.seconds / 3600
    work = answers_per_task * request.tasks
    checks = work * request.check_rate + crew_scale * fmean(p.starters for p in preparations)
    training = crew_scale * fmean(p.training for p in preparations)
    turned_away = [count for p in preparations for count in p.screened_out]
    each_counts = crew_scale / len(preparations)
    screened_out = each_counts * sum(max(n * price, terms.minimum_screen_out) for n in turned_away)

    answers = work + checks + training + each_counts * sum(turned_away)
    pay = (work * price, checks * price, training * price, screened_out)
    fees = terms.fee_on(sum(pay), answers, most_answers)
    breakdown = dict(zip(COST_PARTS, (*pay, fees), strict=True))
    if with_model:
        breakdown["model"] = model_cost(request)
    return Bill(breakdown, answers * request.seconds / 3600)


def model_cost(request: PlanRequest) -> float:
    """What it costs to have the model predict every task."""
    return (request.model_cost or 0.0) * request.tasks / 1000
