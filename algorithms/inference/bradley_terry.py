"""Bradley-Terry: scores for items from comparisons of two at a time.

Item i beats item j with chance 1 / (1 + exp(s_j - s_i)) (Bradley and Terry, Biometrika, 1952).
Each score has a unit normal prior, so an item that never lost has a finite one, and the scores of
items that comparisons connect add up to 0. The fit is the posterior's mode.
"""

from collections.abc import Callable

import numpy as np
import scipy

from crowdsift.algorithms.core.arrays import Floats, Ints

# The prior deviation of a worker's weight around 1. Someone who guesses lies two of them away.
WEIGHT_SPREAD = 0.5


def fit_scores(
    first: Ints, second: Ints, share: Floats, items: int, weights: Floats | None = None
) -> Floats:
    """The score of each of `items`, which are numbered from 0; 0 for one never compared.

    Comparison c sets `first[c]` against `second[c]`, counts `weights[c]` times, and gives the
    first a `share[c]` of the win: 1, 0, or 0.5 for a tie. Time is linear in the comparisons.
    """
    weights = np.ones(len(first)) if weights is None else weights
    # Repeats of a pair are merged, since a few systems may be compared a million times.
    pairs, pair = np.unique(first.astype(np.int64) * items + second, return_inverse=True)
    games, wins = (np.bincount(pair, w, len(pairs)) for w in (weights, weights * share))
    one, other = np.divmod(pairs, max(items, 1))

    def cost(scores: Floats) -> tuple[float, Floats]:
        lead = scores[one] - scores[other]
        pull = games * scipy.special.expit(lead) - wins
        slope = scores + np.bincount(one, pull, items) - np.bincount(other, pull, items)
        return (games * np.logaddexp(0, lead) - wins * lead).sum() + (scores**2).sum() / 2, slope

    played = np.bincount(one, games, items) + np.bincount(other, games, items)
    return _centred(_minimum(cost, np.zeros(items), 1 + played / 4), one, other)


def fit_scores_by_worker(
    first: Ints, second: Ints, share: Floats, items: int, worker: Ints
) -> Floats:
    """As `fit_scores`, but each comparison counts by how well its `worker` tells items apart.

    Worker w sees the difference of two scores multiplied by a weight k_w, which is fitted too:
    near 0 for someone who guesses, and below it for someone who picks the worse (Jin, Xu, Gu and
    Farnoud, AAAI 2020).
    """
    workers = int(worker.max(initial=-1)) + 1

    def cost(point: Floats) -> tuple[float, Floats]:
        scores, weight = point[:items], point[items:]
        lead, odd = scores[first] - scores[second], (weight - 1) / WEIGHT_SPREAD
        seen = weight[worker] * lead
        miss = scipy.special.expit(seen) - share
        pull = miss * weight[worker]
        slopes = (
            scores + np.bincount(first, pull, items) - np.bincount(second, pull, items),
            odd / WEIGHT_SPREAD + np.bincount(worker, miss * lead, workers),
        )
        priors = ((scores**2).sum() + (odd**2).sum()) / 2
        return (np.logaddexp(0, seen) - share * seen).sum() + priors, np.concatenate(slopes)

    played = np.bincount(first, minlength=items) + np.bincount(second, minlength=items)
    curvature = np.concatenate([1 + played / 4, WEIGHT_SPREAD**-2 + np.bincount(worker) / 4])
    start = np.concatenate([fit_scores(first, second, share, items), np.ones(workers)])
    return _centred(_minimum(cost, start, curvature)[:items], first, second)


def connected_groups(first: Ints, second: Ints, items: int) -> Ints:
    """Each item's group, numbered from 0. Scores can be compared only within a group."""
    links = scipy.sparse.coo_array((np.ones(len(first)), (first, second)), shape=(items, items))
    groups: Ints = scipy.sparse.csgraph.connected_components(links, directed=False)[1]
    return groups


def _centred(scores: Floats, first: Ints, second: Ints) -> Floats:
    """Shifts each group's mean to 0. Only the prior decides it, so the search is slowest there."""
    group = connected_groups(first, second, len(scores))
    centred: Floats = scores - (np.bincount(group, scores) / np.bincount(group))[group]
    return centred


def _minimum(
    cost: Callable[[Floats], tuple[float, Floats]], start: Floats, curvature: Floats
) -> Floats:
    """Where a cost, given with its slope, is least. A rough `curvature` speeds the search."""
    if not len(start):
        return start
    step = curvature**-0.5

    def rescaled(point: Floats) -> tuple[float, Floats]:
        value, slope = cost(point * step)
        return value, slope * step

    found = scipy.optimize.minimize(
        rescaled, start / step, jac=True, method="L-BFGS-B", options={"ftol": 1e-14, "gtol": 1e-7}
    )
    least: Floats = found.x * step
    return least
