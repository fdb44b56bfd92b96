"""From a few small simulated campaigns to what one real campaign will give."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from crowdsift.algorithms.core.arrays import Floats

UPPER = 0.95  # of a 90% interval


@dataclass(frozen=True)
class Prediction:
    """Student's t for one more outcome."""

    centre: float
    deviation: float
    freedom: int

    @property
    def margin(self) -> float:
        return float(scipy.special.stdtrit(self.freedom, UPPER)) * self.deviation

    def chance_below(self, value: float) -> float:
        if self.deviation == 0:
            return float(self.centre <= value)
        return float(scipy.special.stdtr(self.freedom, (value - self.centre) / self.deviation))


def predict(outcomes: Floats, error: float = 0.0) -> Prediction:
    """Predict one more outcome from the simulated ones.

    `error` is further doubt about the outcomes, as a share of their mean.
    """
    variance = outcomes.var(ddof=1) * (1 + 1 / len(outcomes)) + (error * outcomes.mean()) ** 2
    return Prediction(float(outcomes.mean()), math.sqrt(variance), len(outcomes) - 1)


@dataclass(frozen=True)
class AccuracyForecast:
    mean: float
    angle: Prediction

    @property
    def low(self) -> float:
        return min(_share(self.angle.centre - self.angle.margin), self.mean)

    @property
    def high(self) -> float:
        return max(_share(self.angle.centre + self.angle.margin), self.mean)

    def chance_of(self, target: float) -> float:
        return 1 - self.angle.chance_below(math.asin(math.sqrt(target)))


def forecast_accuracy(
    outcomes: Floats, mean: float, simulated_tasks: int, real_tasks: int
) -> AccuracyForecast:
    """Swap the luck of the simulated tasks for that of the real ones, and keep all other doubt.

    On the scale arcsin(sqrt(accuracy)), the luck of n tasks has variance 1 / 4n at any accuracy.
    """
    observed = np.arcsin(np.sqrt(outcomes)).var(ddof=1)
    between_worlds = max(observed - 1 / (4 * simulated_tasks), 0)
    variance = between_worlds + 1 / (4 * real_tasks) + observed / len(outcomes)
    angle = Prediction(math.asin(math.sqrt(mean)), math.sqrt(variance), len(outcomes) - 1)
    return AccuracyForecast(mean, angle)


def smoothed(means: Floats) -> Floats:
    """The nearest curve that never turns back. It falls only if workers mislead on the whole."""
    curve: Floats = scipy.optimize.isotonic_regression(
        means, increasing=bool(means[-1] >= means[0])
    ).x
    return curve


def _share(angle: float) -> float:
    return math.sin(min(max(angle, 0), math.pi / 2)) ** 2
