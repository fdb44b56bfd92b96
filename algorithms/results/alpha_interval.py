"""A 95% interval for Krippendorff's alpha, by the Bayesian bootstrap over tasks.

Each draw gives every task a random weight (Rubin, Annals of Statistics 9(1), 1981). That alone
cannot show what the sample happens to lack: after 30 tasks without a disagreement, it says that
alpha is exactly 1. So each draw also holds three imagined tasks of half the usual weight, made of
two codes that differ: one agreeing on each, and one split. With two workers and two codes, that is
Jeffreys' prior. The percentiles are widened as Student's interval widens the normal one.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import scipy
from scipy import sparse

from crowdsift.algorithms.core.arrays import Floats, Ints
from crowdsift.algorithms.quality.coefficients import CodeCounts, alpha_of, distances, mid_ranks
from crowdsift.algorithms.results.intervals import FEWEST_TASKS, LEVEL, MOST_LOTS, RESAMPLES, SEED

IMAGINED_WEIGHT = 0.5
_MOST_CELLS_AT_ONCE = 2_000_000


class _Imagined(NamedTuple):
    """By draw, the two codes, how many responses give each, and the weight of the split task."""

    codes: Ints
    responses: Floats
    split: Floats


def alpha_interval(
    counts: CodeCounts, points: Floats | None = None, *, ordinal: bool = False
) -> tuple[float, float] | None:
    """The interval at the level of `points`, or at the ordinal one, where each draw ranks afresh.

    There is none if the tasks are too few or the responses do not vary.
    """
    tasks = len(counts.sizes)
    if tasks < FEWEST_TASKS or not counts.varies:
        return None
    used = np.flatnonzero(counts.totals)
    if points is None and not ordinal:
        used = used[np.argsort(counts.totals[used], kind="stable")]
    counts = CodeCounts(counts.counts[:, used].sorted_indices())
    lot, imagined = _lots(counts), _imagine(counts)
    if points is None or ordinal:
        alphas = _from_totals(counts, lot, imagined, ordinal)
    else:
        alphas = _from_moments(counts, lot, imagined, points[used])
    tail = scipy.special.ndtr(scipy.special.stdtrit(tasks - 1, (1 - LEVEL) / 2))
    low, high = np.quantile(alphas, [tail, 1 - tail])
    return float(low), float(high)


def _lots(counts: CodeCounts) -> Ints:
    """Deals the tasks at random into lots, which are weighted whole.

    Tasks go by their responses, so that their names and order leave the interval as it is.
    """
    random, (tasks, codes) = np.random.default_rng(SEED), counts.counts.shape
    order = np.argsort(counts.counts @ random.random(codes))
    lot = np.empty(tasks, int)
    lot[order] = random.permutation(tasks) % MOST_LOTS
    return lot


@cache
def _draws() -> tuple[Floats, Floats, Floats]:
    """By draw: each lot's weight, the imagined tasks' weights, and two numbers that pick codes."""
    random = np.random.default_rng(SEED)
    return (
        random.exponential(size=(MOST_LOTS, RESAMPLES)),
        random.gamma(IMAGINED_WEIGHT, size=(3, RESAMPLES)),
        random.random((2, RESAMPLES)),
    )


def _imagine(counts: CodeCounts) -> _Imagined:
    """Takes the code of a random response, and that of a random one among those that differ."""
    _, weights, picks = _draws()
    totals, ends = counts.totals, np.cumsum(counts.totals)
    first = np.searchsorted(ends, picks[0] * ends[-1], "right")
    place = picks[1] * (ends[-1] - totals[first])
    place += totals[first] * (place >= ends[first] - totals[first])
    codes = np.stack([first, np.searchsorted(ends, place, "right")])
    return _Imagined(codes, weights[:2] * counts.sizes.mean() + weights[2], weights[2])


def _weighed(by_task: Floats, lot: Ints) -> Floats:
    """By draw, the weighted sum of a figure that each task has."""
    sums = np.bincount(lot, by_task)
    weighed: Floats = sums @ _draws()[0][: len(sums)]
    return weighed


def _from_moments(counts: CodeCounts, lot: Ints, imagined: _Imagined, points: Floats) -> Floats:
    """Interval alpha by draw. Numbers may all differ, so they are summed and not counted."""
    extra = points[imagined.codes]
    count, sums, squares = (
        _weighed(counts.counts @ points**power, lot) + (imagined.responses * extra**power).sum(0)
        for power in range(3)
    )
    within = _weighed(counts.sizes * counts.within(points), lot)
    within += 2 * imagined.split * (extra[0] - extra[1]) ** 2
    return alpha_of(within, count, 2 * (count * squares - sums**2))


def _from_totals(counts: CodeCounts, lot: Ints, imagined: _Imagined, ordinal: bool) -> Floats:
    """Nominal or ordinal alpha by draw."""
    cells, codes, lots = counts.counts.tocoo(), len(counts.totals), int(lot.max()) + 1
    by_lot = sparse.csr_array((cells.data, (cells.col, lot[cells.row])), (codes, lots))
    if ordinal:
        lower, higher, coincidences = _coincidences(counts, lot, lots)
    else:
        differing = _weighed(counts.sizes * counts.within(), lot) + 2 * imagined.split
    alphas = []
    pieces = 1 + RESAMPLES * max(codes, len(lower) if ordinal else 0) // _MOST_CELLS_AT_ONCE
    for some in np.array_split(np.arange(RESAMPLES), min(pieces, RESAMPLES)):
        weights, draw = _draws()[0][:lots, some[0] : some[-1] + 1], np.arange(len(some))
        totals, extra = (by_lot @ weights).T, imagined.codes[:, some]
        totals[draw, extra] += imagined.responses[:, some]
        if ordinal:
            ranks = mid_ranks(totals)
            within = ((coincidences @ weights).T * (ranks[:, lower] - ranks[:, higher]) ** 2).sum(1)
            within += imagined.split[some] * np.subtract(*ranks[draw, extra]) ** 2
            alphas.append(alpha_of(2 * within, totals.sum(1), distances(totals, totals, ranks)))
        else:
            alphas.append(alpha_of(differing[some], totals.sum(1), distances(totals, totals)))
    return np.concatenate(alphas)


def _coincidences(counts: CodeCounts, lot: Ints, lots: int) -> tuple[Ints, Ints, sparse.csr_array]:
    """The pairs of different codes that meet on a task, and by (pair, lot) how much they do."""
    cells, (tasks, codes) = counts.counts.tocoo(), counts.counts.shape
    shares = cells.data / (counts.sizes - 1)[cells.row]
    places = lot[cells.row] * codes + cells.col, cells.row
    met = (sparse.csr_array((shares, places), (lots * codes, tasks)) @ counts.counts).tocoo()
    of_lot, lower = np.divmod(met.row, codes)
    kept = lower < met.col
    pairs, pair = np.unique(lower[kept] * codes + met.col[kept], return_inverse=True)
    by_lot = sparse.csr_array((met.data[kept], (pair, of_lot[kept])), (len(pairs), lots))
    return pairs // codes, pairs % codes, by_lot
