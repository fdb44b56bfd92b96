"""Means over seeds, and how far they can be trusted."""

import numpy as np
import scipy

from crowdsift.algorithms.core.arrays import Floats

LEVEL = 0.95
DIGITS = 4
COMPARISON = ("low", "high", "difference", "difference_low", "difference_high")


def mean_and_error(values: Floats) -> tuple[float, float | None]:
    return rounded(values.mean()), rounded(_error(values)) if len(values) > 1 else None


def mean_and_interval(values: Floats, least: float) -> tuple[float, float | None, float | None]:
    """Student's interval for the mean, kept between `least` and 1. One seed gives none."""
    mean = values.mean()
    if len(values) == 1:
        return rounded(mean), None, None
    reach = scipy.special.stdtrit(len(values) - 1, (1 + LEVEL) / 2) * _error(values)
    return rounded(mean), rounded(max(mean - reach, least)), rounded(min(mean + reach, 1))


def compared(scores: Floats, reference: Floats) -> tuple[float | None, ...]:
    """The mean score, then `COMPARISON`. The difference is paired: a seed's luck cancels."""
    return *mean_and_interval(scores, 0), *mean_and_interval(scores - reference, -1)


def rounded(value: float) -> float:
    return round(float(value), DIGITS) + 0.0  # The sum turns -0.0 into 0.0.


def _error(values: Floats) -> float:
    return float(values.std(ddof=1) / np.sqrt(len(values)))
