"""Algorithm 1 of DOCS (Zheng, Li and Cheng, VLDB 2016): from linked entities to a domain vector.

A linking picks one concept for each entity. Its vector is the sum of those concepts' indicator
vectors, divided by that sum's total. The domain vector is the expectation over all linkings.

The paper keeps a probability for each (numerator, denominator) pair, one domain at a time. The
numerator is a sum over entities, so its expectation needs no table: only the denominators are
kept here, once for all domains. The result is the same.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crowdsift.algorithms.arrays import Flags, Floats


@dataclass(frozen=True, slots=True)
class Entity:
    """An entity's concepts, grouped by size: the number of domains that a concept belongs to."""

    sizes: Floats  # (size,): the probability of linking to a concept of that size
    domains: Floats  # (size, domain): the same, for a concept that is also in that domain

    @classmethod
    def of(cls, priors: Floats, indicators: Flags) -> "Entity":
        """From the paper's p (concept,), which sums to 1, and h (concept, domain)."""
        size = indicators.sum(axis=1)
        by_size = (np.arange(size.max() + 1)[:, None] == size) * priors
        return cls(by_size.sum(axis=1), by_size @ indicators)


def domain_vector(entities: Sequence[Entity], domains: int) -> Floats:
    """As in the paper, a linking with no domain adds nothing: the sum falls short of 1 by its
    probability."""
    # before[i][d]: the probability that the entities before the i-th add d to the denominator.
    before: list[Floats] = [np.ones(1)]
    for entity in entities:
        before.append(np.convolve(before[-1], entity.sizes))

    # inverse[d]: the expected 1 / denominator, if the entities up to this one add d to it.
    inverse: Floats = 1 / np.maximum(np.arange(len(before.pop())), 1)
    vector = np.zeros(domains)
    for entity in reversed(entities):
        vector += np.correlate(inverse, before.pop()) @ entity.domains
        inverse = np.correlate(inverse, entity.sizes)
    return vector
