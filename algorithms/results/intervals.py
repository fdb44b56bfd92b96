"""Means and shares within groups, with 95% intervals that resample tasks.

Responses to one task are alike, so the task is the unit that is drawn (the cluster bootstrap of
Field and Welsh, JRSS B 69(3), 2007). The spread of the resampled means is the standard error. A
mean gets Student's interval from it. A share gets the exact binomial interval, on the number of
independent responses that would give that error (Korn and Graubard, Survey Methodology 24(2),
1998), since for a rare choice the percentiles of the resamples would shrink to nothing.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy
from scipy import sparse

from crowdsift.algorithms.core.arrays import Floats, Ints

LEVEL = 0.95
RESAMPLES = 2000
FEWEST_TASKS = 5
# More tasks than this are dealt at random into this many lots, and the lots are drawn.
MOST_LOTS = 1000
SEED = 0
_MOST_AT_ONCE = 2000  # Means, each with all its resamples in memory.
_NEGLIGIBLE = 1e-12


@dataclass(frozen=True)
class Estimates:
    """Means by (group, column). `error` is NaN where a group has too few tasks."""

    mean: Floats
    error: Floats
    responses: Ints  # By group, as is `tasks`.
    tasks: Ints

    def mean_interval(self) -> tuple[Floats, Floats]:
        """Student's interval. There is none where every task has the same mean."""
        varies = self.error > _NEGLIGIBLE * np.abs(self.mean)
        reach = np.where(varies, _quantile(self.tasks) * self.error, np.nan)
        return self.mean - reach, self.mean + reach

    def share_interval(self) -> tuple[Floats, Floats]:
        """Korn and Graubard's. A share of 0 or 1 has no spread, and counts each task once."""
        share, tail = self.mean.clip(0, 1), (1 - LEVEL) / 2
        spread = share * (1 - share)
        worth = np.minimum(spread / np.maximum(self.error**2, 1e-300), self.responses[:, None])
        worth = np.where(spread > _NEGLIGIBLE, worth, np.maximum(self.tasks, 1)[:, None])
        # The error itself is unsure, as it rests on the tasks and not on the responses.
        worth *= (_quantile(self.responses) / _quantile(self.tasks)) ** 2
        held, rest = share * worth, (1 - share) * worth
        low = np.where(held == 0, 0, scipy.special.betaincinv(held, rest + 1, tail))
        return low, np.where(rest == 0, 1, scipy.special.betaincinv(held + 1, rest, 1 - tail))


def _quantile(sizes: Ints) -> Floats:
    """Student's t for samples of these sizes, as a column; NaN where one is too small."""
    freedom = np.where(sizes >= FEWEST_TASKS, sizes - 1, np.nan)
    quantile: Floats = scipy.special.stdtrit(freedom, (1 + LEVEL) / 2)[:, None]
    return quantile


def estimate(values: sparse.csr_array | Floats, group: Ints, task: Ints, groups: int) -> Estimates:
    """Each column's mean over each group's rows. `values` is by (response, column).

    The tasks of a group are resampled on their own, so its figures do not depend on other groups.
    """
    responses = np.bincount(group, minlength=groups)
    lot, lots, tasks = _lots(group, task, groups)
    rows = np.arange(len(lot))
    in_lot = sparse.csr_array((np.ones(len(lot)), (lot, rows)), (lots.sum(), len(lot)))
    in_group = sparse.csr_array((np.ones(len(lot)), (group, rows)), (groups, len(lot)))
    values = sparse.csr_array(values)
    sums, sizes, first = in_lot @ values, np.bincount(lot), np.cumsum(lots) - lots
    mean = (in_group @ values).toarray() / np.where(responses, responses, np.nan)[:, None]
    error = np.full_like(mean, np.nan)
    step = max(_MOST_AT_ONCE // max(values.shape[1], 1), 1)
    for count in np.unique(lots[tasks >= FEWEST_TASKS]).tolist():
        alike = np.flatnonzero(lots == count)
        for some in np.split(alike, range(step, len(alike), step)):
            theirs = first[some] + np.arange(count)[:, None]
            summed = sums[theirs.ravel()].toarray().reshape(count, len(some), -1)
            error[some] = _error(summed - mean[some] * sizes[theirs][..., None], sizes[theirs])
    return Estimates(mean, error, responses, tasks)


def _lots(group: Ints, task: Ints, groups: int) -> tuple[Ints, Ints, Ints]:
    """Each row's lot, numbered group after group; and each group's count of lots and of tasks."""
    width = int(task.max(initial=0)) + 1
    cells, cell = np.unique(group * width + task, return_inverse=True)
    tasks = np.bincount(cells // width, minlength=groups)
    lots, starts = np.minimum(tasks, MOST_LOTS), np.cumsum(tasks) - tasks
    place = np.arange(len(cells)) - np.repeat(starts, tasks)
    for large in np.flatnonzero(tasks > MOST_LOTS):
        dealt = np.random.default_rng(SEED).permutation(tasks[large]) % MOST_LOTS
        place[starts[large] : starts[large] + tasks[large]] = dealt
    return (place + np.repeat(np.cumsum(lots) - lots, tasks))[cell], lots, tasks


def _error(excess: Floats, sizes: Ints) -> Floats:
    """The standard errors, from each lot's sums above the mean, by (lot, group, column)."""
    count = len(excess)
    draws = _draws(count)
    shifts = (draws @ excess.reshape(count, -1)).reshape(RESAMPLES, *excess.shape[1:])
    shifts /= (draws @ sizes.astype(float))[..., None]
    # Resampling understates a variance by this factor.
    error: Floats = np.sqrt(shifts.var(axis=0) * count / (count - 1))
    return error


@lru_cache(maxsize=2)  # Most questions of a study have the same number of tasks.
def _draws(count: int) -> Floats:
    """By (resample, lot), how often the lot is drawn."""
    drawn = np.random.default_rng(SEED).integers(count, size=(RESAMPLES, count))
    drawn += count * np.arange(RESAMPLES)[:, None]
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)
