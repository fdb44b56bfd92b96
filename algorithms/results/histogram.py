"""How numbers are spread, in bins with round edges."""

from math import floor, log10
from typing import NamedTuple

import numpy as np

from crowdsift.algorithms.core.arrays import Floats

MOST_BINS = 10


class Bin(NamedTuple):
    """The numbers from `low` to under `high`. The last bin holds its `high` too."""

    low: float
    high: float
    size: int


def histogram(numbers: Floats) -> list[Bin]:
    """Bins of equal width; or one for each value, if there are few."""
    values, counts = np.unique(numbers, return_counts=True)
    if len(values) <= MOST_BINS + 1:
        return [Bin(v, v, n) for v, n in zip(values.tolist(), counts.tolist(), strict=True)]
    least = max(float(values[-1] - values[0]) / MOST_BINS, 1e-300)
    unit = 10.0 ** floor(log10(least))
    width = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least * (1 - 1e-9))
    # Rounded, so that 0.3 is not taken to lie just under three times 0.1.
    steps = (numbers / width).round(9)
    place = np.minimum(np.floor(steps), np.ceil(steps.max()) - 1)
    sizes = np.bincount((place - place.min()).astype(int)).tolist()
    return [Bin(at * width, (at + 1) * width, n) for at, n in enumerate(sizes, int(place.min()))]
