"""Seeded draws of tasks, which come out the same when a campaign has grown."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np

from crowdsift.algorithms.core.arrays import Ints


def lots(positions: Sequence[int], seed: int, purpose: str) -> Ints:
    """A random number for the task at each position, whichever other tasks there are.

    Draws for different purposes are independent.
    """
    rng = np.random.default_rng([seed, crc32(purpose.encode())])
    drawn = rng.random(max(positions, default=-1) + 1)[np.asarray(positions, int)]
    return np.asarray(drawn * 2**53, np.int64)


def draw(positions: Sequence[int], count: int, seed: int, purpose: str) -> list[int]:
    """A simple random sample, in random order. A larger one begins with the smaller."""
    order = np.argsort(lots(positions, seed, purpose))[: max(count, 0)]
    return [positions[place] for place in order]
