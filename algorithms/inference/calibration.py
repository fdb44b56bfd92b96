"""Calibration: confidence that matches how often labels are right.

Every model takes a task's answers to be independent, and so is too sure where they are not.
With n answers, a task's posterior is raised to the power

    sharpness / (1 + discount (n - 1))

and normalised, which keeps its choices in order. The divisor is the design effect of a clustered
sample (Kish, Survey Sampling, 1965). Random gold moves the sharpness away from its default.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from crowdsift.algorithms.core.arrays import Floats, Ints, softmax
from crowdsift.algorithms.inference.contradiction import limit_confidence
from crowdsift.algorithms.inference.dependence import dependence
from crowdsift.algorithms.inference.docs import Votes
from crowdsift.algorithms.inference.held_out import HeldOutFit, checkable, trials
from crowdsift.algorithms.inference.methods import Method, method_named
from crowdsift.algorithms.inference.one_coin import GOLD_SLIP, unjudged
from crowdsift.algorithms.inference.quality import Tally

# The discount is this times the square root of the answers' dependence. The root fits real and
# simulated crowds better than the dependence itself: differences between workers hide some of a
# small one, and a large one is partly confusion between classes, which the models know already.
DISCOUNT_SCALE = 0.5
# The prior of the sharpness is log-normal, with this median and this deviation of its logarithm.
USUAL_SHARPNESS = 0.9
SHARPNESS_SPREAD = 0.3
# A learned prior shares the crowd's mistakes, since the crowd taught it.
SHARPNESS_WITH_PRIOR, SPREAD_WITH_PRIOR = 0.75, 0.5
# Under a prior, people who are not yet judged decide the label, but do not make it sure.
UNJUDGED_LOSS = 0.55
_DEVIATIONS = np.linspace(-12, 4, 49)
ERROR_BINS = 10


@dataclass(frozen=True)
class Calibration:
    sharpness: float
    discount: float
    gold_tasks: int = 0  # how many it was checked against

    def apply(self, posterior: Floats, answers: Ints | int) -> Floats:
        """Calibrate distributions along axis 0. An impossible choice stays impossible."""
        power = self.sharpness / (1 + self.discount * np.maximum(answers - 1, 0))
        tempered: Floats = posterior**power
        tempered /= tempered.sum(axis=0)
        return tempered

    def state(self, posterior: Floats, counts: Ints) -> Floats:
        """The probabilities to report, given the answers by choice. Gold is not imposed."""
        return limit_confidence(self.apply(posterior, counts.sum(axis=0)), counts > 0)


def calibrate(votes: Votes, history: Tally, method: Method) -> Calibration | None:
    """Fit the calibration of a model's confidence.

    None for a published method, which keeps its own confidence.
    """
    if method is not method_named("auto"):
        return None
    discount = DISCOUNT_SCALE * math.sqrt(dependence(votes))
    if votes.tasks.has_prior:
        usual = SHARPNESS_WITH_PRIOR * (1 - UNJUDGED_LOSS * unjudged(votes))
        candidates = usual * np.exp(SPREAD_WITH_PRIOR * _DEVIATIONS)
    else:
        candidates = USUAL_SHARPNESS * np.exp(SHARPNESS_SPREAD * _DEVIATIONS)
    sharpness = _sharpness(trials(votes, history, method), discount, candidates)
    return Calibration(sharpness, discount, len(checkable(votes)))


def _sharpness(held_out: Iterable[HeldOutFit], discount: float, candidates: Floats) -> float:
    """The posterior's geometric mean, given which held-out labels were right."""
    log_posterior = -(_DEVIATIONS**2) / 2
    for trial in held_out:
        discounted = Calibration(1.0, discount).apply(trial.posterior, trial.answers)
        relative = discounted / discounted.max(axis=0)
        confidence = np.array([1 / (relative**power).sum(axis=0) for power in candidates])
        right = trial.posterior.argmax(axis=0) == trial.gold
        chance = np.where(right, confidence, 1 - confidence)
        log_posterior += trial.weight * np.log(chance + GOLD_SLIP).sum(axis=1)
    return float(np.exp(softmax(log_posterior) @ np.log(candidates)))


def calibration_error(confidence: ArrayLike, correct: ArrayLike) -> float:
    """The expected calibration error (Naeini, Cooper and Hauskrecht, AAAI 2015).

    Labels are grouped by tenths of confidence. Each group's gap between mean confidence and
    accuracy counts by the group's size.
    """
    stated, right = np.asarray(confidence, float), np.asarray(correct, float)
    if stated.ndim != 1 or stated.shape != right.shape or not len(stated):
        raise ValueError("Give a confidence and an outcome for each of one or more labels.")
    if not ((stated >= 0) & (stated <= 1)).all():
        raise ValueError("A confidence must be between 0 and 1.")
    group = np.minimum((stated * ERROR_BINS).astype(int), ERROR_BINS - 1)
    return float(np.abs(np.bincount(group, stated - right)).sum() / len(stated))
