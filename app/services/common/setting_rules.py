"""What a campaign's settings may be, whichever service stores them."""

from collections.abc import Mapping
from typing import Any

from crowdsift.algorithms.assignment.policies import POLICIES
from crowdsift.algorithms.core.rules import OneOf, Range, Rule, problems_in
from crowdsift.algorithms.inference.methods import METHODS
from crowdsift.app.errors import InvalidValues
from crowdsift.app.limits import MAX_ANSWERS_PER_TASK, MAX_MONEY
from crowdsift.app.models import ScreeningMode, Way
from crowdsift.app.translations import LANGUAGES

SETTING_RULES: dict[str, Rule] = {
    "fewest_answers": Range("The fewest answers a task", 1, MAX_ANSWERS_PER_TASK, whole=True),
    "most_answers": Range("The number of answers a task", 1, MAX_ANSWERS_PER_TASK, whole=True),
    "stop_confidence": Range("The confidence to stop at", 0.5, 0.9999, share=True, optional=True),
    "fixed_answers": Range("The fixed number of answers", 1, MAX_ANSWERS_PER_TASK, whole=True),
    "budget": Range("The budget", 1, 10**9, whole=True, optional=True),
    "policy": OneOf("policy", POLICIES),
    "method": OneOf("method", METHODS),
    "model_confidence": Range("The confidence to close at", 0.6, 0.9999, share=True),
    "people_share": Range("The random share for people", 0.01, 1, share=True),
    "starters": Range("The number of gold tasks at the start", 0, 1000, whole=True),
    "lease_minutes": Range("The minutes to hold a task", 0.01, 10_000),
    "language": OneOf("language", tuple(LANGUAGES)),
    "hourly_pay": Range("The pay for an hour", 0, MAX_MONEY),
    "screening": OneOf("way to screen", tuple(mode.value for mode in ScreeningMode)),
    "batch_size": Range("The number of tasks between feedback", 1, 200, whole=True),
    "learning_tasks": Range("The number of learning tasks", 1, 1000, whole=True),
    "candidates": Range("The number of candidates", 2, 10_000, whole=True),
    "keep": Range("The number to keep", 1, 10_000, whole=True),
    "training_budget": Range("The training budget", 1, 10**6, whole=True, optional=True),
    "round_hours": Range("The hours for a round", 0.001, 10_000, optional=True),
    "target_accuracy": Range("The target accuracy", 0.01, 0.99, share=True, optional=True),
    "screening_confidence": Range("The confidence to decide at", 0.6, 0.999, share=True),
    "way": OneOf("way of working", tuple(way.value for way in Way)),
    "check_rate": Range("The rate of hidden checks", 0, 0.5, share=True),
}


def check_settings(settings: Mapping[str, Any]) -> None:
    """Refuses settings that are out of range, or at odds. Give related ones together."""
    if problems := problems_in(settings, SETTING_RULES) or _contradictions(settings):
        raise InvalidValues(problems)


def _contradictions(settings: Mapping[str, Any]) -> dict[str, str]:
    problems = {}
    if settings.get("stop_confidence") and settings["fewest_answers"] > settings["most_answers"]:
        problems["fewest_answers"] = "The fewest answers a task cannot be more than the most."
    fixed = settings.get("fixed_answers")
    if settings.get("stop_confidence") and fixed and fixed > settings["most_answers"]:
        problems["fixed_answers"] = "The fixed number of answers cannot be more than the most."
    if settings.get("screening") == ScreeningMode.ROLLING and settings["target_accuracy"] is None:
        problems["target_accuracy"] = "Rolling screening needs a target accuracy."
    return problems
