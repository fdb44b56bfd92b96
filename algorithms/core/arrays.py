"""Array types and the few operations on distributions that every algorithm needs.

Arrays put the task on their last axis and the choice before it, so that NumPy's inner loops run
over many tasks and not over a handful of choices.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]

# A caller's name for a task, worker, choice or domain: any hashable. It is not `Hashable`
# because a mapping's key type is invariant, which would refuse a plain dict[str, ...].
Name: TypeAlias = Any


def softmax(logs: Floats, axis: int = 0) -> Floats:
    """Turn unnormalised log-probabilities into distributions along `axis`."""
    scaled: Floats = np.subtract(logs, logs.max(axis=axis, keepdims=True), dtype=np.float64)
    np.exp(scaled, out=scaled)
    scaled /= scaled.sum(axis=axis, keepdims=True)
    return scaled


def row_shares(weights: Floats) -> Floats:
    """Scale each row to add up to 1. A row of zeros stays as it is."""
    totals = weights.sum(axis=1, keepdims=True)
    return weights / np.where(totals > 0, totals, 1)


def entropy(distributions: Floats, axis: int = 0) -> Floats:
    """Shannon entropy in nats, with 0 ln 0 = 0."""
    terms = distributions * np.log(np.maximum(distributions, 1e-300))
    nats: Floats = -terms.sum(axis=axis)
    return nats


def any_in_row(flags: Flags) -> Flags:
    found: Flags = np.logical_or.reduce(flags, axis=1)
    return found


def logit(probability: Floats) -> Floats:
    return np.log(probability / (1 - probability))
