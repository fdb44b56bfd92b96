"""The plan for a codebook in which no question has a right choice: a cost, and no accuracy."""

from dataclasses import replace

from crowdsift.algorithms.assignment.overlap import Overlap
from crowdsift.simulator.planning.costs import bill
from crowdsift.simulator.planning.designs import staffings
from crowdsift.simulator.planning.options import Option
from crowdsift.simulator.planning.recruiting import Preparation
from crowdsift.simulator.planning.request import PlanRequest


def priced_alone(request: PlanRequest) -> Option:
    """The work at the fixed overlap, without training or checks. Its accuracy means nothing."""
    crew = replace(staffings(request)[0], starters=0)
    answers = min(request.fixed_answers, crew.workers)
    overlap = Overlap(answers, answers)
    cost = bill(replace(request, check_rate=0), answers, answers, [Preparation(0, 0, ())])
    return Option(
        family=crew.family(overlap),
        description=crew.describe(overlap),
        design=crew.design(overlap),
        candidates=crew.workers,
        workers=crew.workers,
        gold_needed=0,
        answers_per_task=answers,
        accuracy=0,
        low=0,
        high=0,
        cost=cost.total,
        cost_low=cost.total,
        cost_high=cost.total,
        breakdown=cost.breakdown,
        hours=cost.hours,
        chance=0,
    )


def cost_sentence(request: PlanRequest, option: Option) -> str:
    sentence = (
        "No question has a right choice, so there is no accuracy to forecast. "
        f"With {option.description}, the work takes {option.hours:,.1f} hours "
        f"and costs ${option.cost:,.2f}"
    )
    if request.budget is not None:
        fits = "within" if option.cost <= request.budget else "over"
        sentence += f", which is {fits} the budget of ${request.budget:,.2f}"
    return sentence + "."
