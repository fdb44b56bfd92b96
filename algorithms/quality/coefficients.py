"""The coefficients of agreement, from how often each task was given each code.

Krippendorff, "Content Analysis", 2004; Fleiss, Psychological Bulletin 76(5), 1971; Cohen,
Educational and Psychological Measurement 20(1), 1960, and Psychological Bulletin 70(4), 1968; Gwet,
British Journal of Mathematical and Statistical Psychology 61(1), 2008; Shrout and Fleiss,
Psychological Bulletin 86(2), 1979.

Alpha and the kappas are 1 - (distance within tasks) / (distance by chance). Two codes are 1 apart,
or, if the codes have `points` on a line, as far as the square of their difference.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from crowdsift.algorithms.core.arrays import Floats, Ints


class CodeCounts:
    """By (task, code), how many responses gave it. Every task has two responses or more.

    A coefficient is None where the responses do not vary.
    """

    def __init__(self, counts: sparse.csr_array) -> None:
        self.counts = counts
        self.sizes: Floats = counts @ np.ones(counts.shape[1])
        self.totals: Floats = np.ones(counts.shape[0]) @ counts
        self.varies = np.count_nonzero(self.totals) > 1

    @classmethod
    def of(cls, task: Ints, code: Ints, codes: int) -> "CodeCounts":
        """Counts responses. Their tasks are numbered from 0, without gaps."""
        shape = int(task.max(initial=-1)) + 1, codes
        return cls(sparse.csr_array((np.ones(len(task)), (task, code)), shape))

    def within(self, points: Floats | None = None) -> Floats:
        """By task, the mean distance between two of its responses."""
        if points is None:
            return self._differing
        sums, squares = self.counts @ points, self.counts @ points**2
        apart: Floats = 2 * np.maximum(squares - sums**2 / self.sizes, 0) / (self.sizes - 1)
        return apart

    def agreeing(self) -> float:
        """The share of a task's pairs of responses that are the same, averaged over tasks."""
        return float(1 - self._differing.mean())

    def alpha(self, points: Floats | None = None) -> float | None:
        """Krippendorff's alpha. Every response weighs the same.

        It is nominal without points, ordinal on `mid_ranks`, and interval on the values.
        """
        if not self.varies:
            return None
        overall = distances(self.totals, self.totals, points)
        return float(alpha_of(self.sizes @ self.within(points), self.totals.sum(), overall))

    def fleiss_kappa(self, points: Floats | None = None) -> float | None:
        """Fleiss' kappa. Every task weighs the same, however many responses it has."""
        if not self.varies:
            return None
        return float(1 - self.within(points).mean() / distances(self._shares, self._shares, points))

    def gwet_ac1(self, choices: int) -> float | None:
        """Gwet's AC1, with that many choices on offer. It needs no variation."""
        if choices < 2:
            return None
        chance = distances(self._shares, self._shares) / (choices - 1)
        return float((self.agreeing() - chance) / (1 - chance))

    def icc(self, points: Floats, worker_means: Floats | None = None) -> float | None:
        """The intraclass correlation of one response, for absolute agreement.

        It is ICC(1,1), or ICC(2,1) given the means of workers who each answered every task.
        """
        tasks, count = len(self.sizes), self.sizes.sum()
        if not self.varies or tasks < 2:
            return None
        mean = self.totals @ points / count
        between = self.sizes @ (self.counts @ points / self.sizes - mean) ** 2 / (tasks - 1)
        squares = (self.sizes - 1) @ self.within(points) / 2
        size = (count - self.sizes @ self.sizes / count) / (tasks - 1)  # If equal, the size.
        within = error = squares / (count - tasks)
        if worker_means is not None:
            of_workers = tasks * ((worker_means - mean) ** 2).sum()
            error = (squares - of_workers) / ((tasks - 1) * (size - 1))
        of_tasks = (between - error) / size
        return float(of_tasks / (of_tasks + within)) if of_tasks + within > 1e-12 * within else None

    @cached_property
    def _differing(self) -> Floats:
        same = self.counts.power(2) @ np.ones(self.counts.shape[1])
        differing: Floats = (self.sizes**2 - same) / (self.sizes * (self.sizes - 1))
        return differing

    @cached_property
    def _shares(self) -> Floats:
        shares: Floats = (1 / self.sizes) @ self.counts / len(self.sizes)
        return shares


def alpha_of(within: Floats, count: Floats, overall: Floats) -> Floats:
    """Alpha of `count` responses, from two sums over them.

    `within` adds each one's mean distance to the rest of its task; `overall`, its distances to all.
    """
    return 1 - (count - 1) * within / overall


def cohen_kappa(first: Ints, second: Ints, points: Floats | None = None) -> float | None:
    """Cohen's kappa of two workers' codes for the same tasks; with points, quadratic weights."""
    used, both = np.unique(np.concatenate([first, second]), return_inverse=True)
    if len(used) == 1:
        return None
    left, right = (np.bincount(half, None, len(used)) / len(first) for half in both.reshape(2, -1))
    if points is None:
        return float(1 - np.mean(first != second) / distances(left, right))
    within = np.mean((points[first] - points[second]) ** 2)
    return float(1 - within / distances(left, right, points[used]))


def mid_ranks(totals: Floats) -> Floats:
    """The points of ordered codes at the ordinal level: the middle of the ranks that each takes."""
    ranks: Floats = np.cumsum(totals, axis=-1) - totals / 2
    return ranks


def distances(one: Floats, other: Floats, points: Floats | None = None) -> Floats:
    """Adds up the distances from some responses to others, given as totals by code (last axis)."""
    sizes = one.sum(axis=-1), other.sum(axis=-1)
    if points is None:
        apart = sizes[0] * sizes[1] - (one * other).sum(axis=-1)
    else:
        sums = (one * points).sum(axis=-1), (other * points).sum(axis=-1)
        squares = (one * points**2).sum(axis=-1), (other * points**2).sum(axis=-1)
        apart = squares[0] * sizes[1] + squares[1] * sizes[0] - 2 * sums[0] * sums[1]
    return np.asarray(apart)
