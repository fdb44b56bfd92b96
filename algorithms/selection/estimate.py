"""What training says about a worker's accuracy."""

from dataclasses import dataclass

import numpy as np

from crowdsift.algorithms.arrays import Floats, Name

INTERVAL = (0.05, 0.95)


@dataclass(frozen=True)
class Estimate:
    expected: float  # accuracy in the work to come
    low: float  # 90% interval
    high: float
    top_chance: float | None  # of being among the best k of the pool
    weight: float  # how many answers this is worth


@dataclass(frozen=True)
class Assessment:
    estimates: dict[Name, Estimate]  # the whole pool
    ranking: list[Name]  # those remaining, best first
    correlations: dict[Name, float]  # of prior domains with this task, where there is evidence


def summarise(accuracies: Floats, chances: Floats, top_chance: float | None = None) -> Estimate:
    """Describe a distribution over accuracies, given in rising order."""
    expected = float(chances @ accuracies)
    variance = float(chances @ (accuracies - expected) ** 2)
    low, high = np.interp(INTERVAL, np.cumsum(chances) - chances / 2, accuracies)
    # The size of the Beta distribution that has this mean and variance.
    weight = expected * (1 - expected) / variance - 1
    return Estimate(
        expected, min(float(low), expected), max(float(high), expected), top_chance, weight
    )
