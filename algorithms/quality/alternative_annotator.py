"""The alternative annotator test: could a model stand in for one of the annotators?

Calderon, Reichart and Dror, ACL 2025. Each person is left out in turn, and they and the model are
scored against the rest, task by task. With d = 1 where the person is better, -1 where the model
is and else 0, a one-sided t-test asks whether mean d < epsilon. The tests are corrected by
Benjamini and Yekutieli's procedure, and the model passes if it wins against half the people.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import isfinite, nan
from typing import Any

import numpy as np
import scipy

from crowdsift.algorithms.core.answers import read_rows
from crowdsift.algorithms.core.arrays import Floats, Name
from crowdsift.algorithms.core.known import matched_labels, warn
from crowdsift.algorithms.core.rules import Range
from crowdsift.algorithms.quality.panel import Panel

FEWEST_TASKS = 30
FALSE_DISCOVERY_RATE = 0.05
# The paper's allowance for a model's lower cost, by whom it would replace.
EPSILONS = {"experts": 0.2, "skilled annotators": 0.15, "crowd workers": 0.1}
_EPSILON = Range("epsilon", 0, 1)
_TIE = 1e-9


@dataclass(frozen=True)
class AltTest:
    """One model's result. With no `annotators` to test it against, both figures are NaN."""

    winning_rate: float  # The share of the people against whom it wins.
    advantage: float  # The mean, over people, of the share of tasks where it is at least as good.
    passed: bool
    annotators: int


def alt_test(
    answers: Any, predictions: Any, epsilon: float = 0.2, numeric: bool = False
) -> dict[Name, AltTest]:
    """Tests each model against the annotators, and returns {model: result}.

    Give (task, worker, label) and (task, model, label) rows, or data frames with those columns.
    `epsilon` is 0.2 for experts, 0.15 for skilled annotators and 0.1 for a crowd. With `numeric`,
    labels are numbers, and the nearer one is the better.
    """
    if problem := _EPSILON.problem(epsilon):
        raise ValueError(problem)
    read = _number if numeric else lambda label: label
    panel = Panel.of((task, worker, read(label)) for task, worker, label in read_rows(answers))
    tasks, in_use = set(panel.tasks), () if numeric else panel.codes
    results = {}
    for model, labels in _by_model(predictions).items():
        matched = matched_labels(labels, tasks, in_use, "the predictions")
        own = {task: read(label) for task, label in matched.items()}
        results[model] = against_panel(panel, own, epsilon, numeric)
    untested = [model for model, result in results.items() if not result.annotators]
    need = (
        f"The test needs annotators with {FEWEST_TASKS} or more tasks that someone else answered "
        "too and that the model predicted."
    )
    if len(untested) == len(results):
        raise ValueError(f"{need} There are none.")
    if untested:
        warn(f"{need} There are none for {untested[0]!r}.")
    return results


def against_panel(
    panel: Panel, predictions: Mapping[Name, Name], epsilon: float, numeric: bool
) -> AltTest:
    """The test of one model, given its {task: label}."""
    covered = panel.covered(predictions)
    counts = np.bincount(panel.worker[covered])
    if not (tested := counts >= FEWEST_TASKS).any():
        return AltTest(nan, nan, False, 0)
    person, model = (panel.nearness if numeric else panel.support)(predictions)
    lead, worker, tasks = (person - model)[covered], panel.worker[covered], counts[tested]
    won, lost = (np.bincount(worker, side > _TIE)[tested] / tasks for side in (lead, -lead))
    mean = won - lost
    error = np.sqrt(np.maximum(won + lost - mean**2, _TIE) / (tasks - 1))
    rate = _rejected(scipy.special.stdtr(tasks - 1, (mean - epsilon) / error)) / len(tasks)
    return AltTest(rate, float(1 - won.mean()), rate >= 0.5, len(tasks))


def _rejected(p_values: Floats) -> int:
    """How many hypotheses Benjamini and Yekutieli's procedure rejects."""
    ranks = np.arange(1, len(p_values) + 1)
    limits = FALSE_DISCOVERY_RATE * ranks / len(ranks) / (1 / ranks).sum()
    return int(ranks[np.sort(p_values) <= limits].max(initial=0))


def _by_model(predictions: Any) -> dict[Name, dict[Name, Name]]:
    if hasattr(predictions, "columns"):
        if missing := [c for c in ("task", "model", "label") if c not in predictions.columns]:
            raise ValueError(f"The table of predictions has no column {' or '.join(missing)}.")
        predictions = zip(*(predictions[c] for c in ("task", "model", "label")), strict=True)
    if not isinstance(predictions, Iterable) or isinstance(predictions, str | Mapping):
        raise ValueError("Give the predictions as (task, model, label) rows or a data frame.")
    found: dict[Name, dict[Name, Name]] = {}
    for task, model, label in predictions:
        found.setdefault(model, {})[task] = label
    return found


def _number(label: Any) -> float:
    try:
        number = float(label)
    except (TypeError, ValueError):
        number = nan
    if not isfinite(number):
        raise ValueError(f"With numeric=True every label must be a number, and {label!r} is not.")
    return number
