"""The option in which a model labels every task, and an audit measures how well."""

import math

from crowdsift.algorithms.assignment.overlap import Overlap
from crowdsift.simulator.campaign import Design
from crowdsift.simulator.crowds.models import SimulatedModel
from crowdsift.simulator.planning.costs import model_cost
from crowdsift.simulator.planning.intervals import AccuracyForecast, Prediction
from crowdsift.simulator.planning.options import COST_PARTS, MODEL_ALONE, Option
from crowdsift.simulator.planning.request import PlanRequest

FEWEST_AUDITS, MOST_AUDITS, AUDITED_SHARE = 30, 200, 0.1
NEARLY_NORMAL = 1000  # degrees of freedom


def audits_for(tasks: int) -> int:
    return min(max(round(AUDITED_SHARE * tasks), FEWEST_AUDITS), MOST_AUDITS, tasks)


def audited_model(request: PlanRequest, model: SimulatedModel) -> Option:
    """The accuracy is the model's own: the few labels that the audit corrects are left out.

    The auditor's time is priced as an annotator's, without a platform's fee.
    """
    audits = audits_for(request.tasks)
    hours = audits * request.seconds / 3600
    breakdown = dict.fromkeys(COST_PARTS, 0.0)
    breakdown |= {"model": model_cost(request), "audit": hours * request.hourly_pay}
    cost = sum(breakdown.values())
    # On the scale arcsin(sqrt(accuracy)): doubt about the model, and the luck of the tasks.
    doubt = model.accuracy_error**2 * model.accuracy * (1 - model.accuracy)
    deviation = math.sqrt(doubt + 1 / request.tasks) / 2
    angle = Prediction(math.asin(math.sqrt(model.accuracy)), deviation, NEARLY_NORMAL)
    right = AccuracyForecast(model.accuracy, angle)
    return Option(
        family=MODEL_ALONE,
        description=f"the model alone, with an audit of {audits} task{'s' * (audits != 1)}",
        design=Design(Overlap(1, 1, budget=0), starters=0),
        candidates=0,
        workers=0,
        gold_needed=0,
        answers_per_task=0.0,
        accuracy=right.mean,
        low=right.low,
        high=right.high,
        cost=cost,
        cost_low=cost,
        cost_high=cost,
        breakdown=breakdown,
        hours=hours,
        chance=right.chance_of(request.aim)
        if request.aim
        else float(cost <= (request.budget or 0)),
    )
