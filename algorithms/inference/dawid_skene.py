"""A confusion matrix for each worker (Dawid and Skene, Applied Statistics 28(1), 1979).

Only the columns of answers that a worker really gave are kept, so memory follows the answers
and not workers x choices x choices. All tasks must offer the same choices.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

from crowdsift.algorithms.core.arrays import Floats, Ints, softmax
from crowdsift.algorithms.inference.docs import Predict, Votes

MOST_ITERATIONS = 100
TOLERANCE = 1e-4  # mean change of a task's posterior
# The published estimate has no prior; this much keeps an unseen mistake from being impossible.
SMOOTHING = 0.01


class Columns:
    """The (worker, choice) pairs that occur, and which tasks have each."""

    def __init__(self, votes: Votes, *, judge_all: bool = False) -> None:
        answers, width = votes.answers, votes.tasks.width
        self.votes, self._judged = votes, votes.judged | judge_all
        self.keys, self.of_answer = np.unique(
            answers.worker.astype(np.intp) * width + answers.choice, return_inverse=True
        )
        self.worker, self.choice = np.divmod(self.keys, width)
        self._by_task = _ones(answers.task, self.of_answer, len(votes.tasks), len(self.keys))
        self._by_column = self._by_task.T
        column = np.arange(len(self.keys))
        self._by_worker = _ones(self.worker, column, votes.workers, len(column))
        self._by_choice = _ones(self.choice, column, width, len(column))
        self._diagonal = column, self.choice
        # Gold that someone picked says nothing of how common each class is.
        picked = votes.tasks.is_gold & ~votes.tasks.is_random_gold
        self._typical = (votes.judged & votes.counts.any(axis=0) & ~picked).astype(float)

    def count(self, truth: Floats) -> "Counts":
        """Expected counts, from the tasks on which answers can be judged."""
        cells = self._by_column @ (truth * self._judged).T
        return Counts(
            self.keys,
            cells,
            self._by_worker @ cells,
            self._by_worker @ cells[self._diagonal],
            self._by_choice @ cells,
            truth @ self._typical,
        )

    def evidence(self, likelihood: Floats) -> Floats:
        """The (choice, task) log-likelihood, from each column's chance under each truth."""
        evidence: Floats = np.ascontiguousarray((self._by_task @ np.log(likelihood)).T)
        return evidence

    def log_prior(self, counts: "Counts") -> Floats | float:
        """What each choice starts with: its task's own prior, or else its share of the tasks."""
        tasks = self.votes.tasks
        return tasks.log_prior() if tasks.has_prior else np.log(counts.classes + 1)[:, None]


@dataclass(frozen=True)
class Counts:
    keys: Ints  # of the columns
    cells: Floats  # (column, truth)
    rows: Floats  # (worker, truth)
    correct: Floats  # (worker,)
    pooled: Floats  # (answer, truth), over all workers
    classes: Floats  # (truth,), in tasks

    def cells_of(self, columns: Columns) -> Floats:
        """The cells of another set of columns; zero for one that was never seen."""
        if columns.keys is self.keys:
            return self.cells
        cells = np.zeros((len(columns.keys), len(self.classes)))
        _, theirs, ours = np.intersect1d(columns.keys, self.keys, True, return_indices=True)
        cells[theirs] = self.cells[ours]
        return cells


# From counts to the (choice, task) log-posterior, up to a constant for each task.
Judge: TypeAlias = Callable[[Counts, Columns], Floats]


def fit_counts(columns: Columns, truth: Floats, judge: Judge, iterations: int) -> Counts:
    """Expectation-maximisation, starting from `truth`."""
    tasks = columns.votes.tasks
    for _ in range(iterations):
        counts = columns.count(truth)
        previous, truth = truth, tasks.impose_gold(softmax(judge(counts, columns)))
        if np.abs(truth - previous).sum() <= TOLERANCE * len(tasks):
            break
    return counts


def fit_dawid_skene(votes: Votes) -> Predict:
    start = votes.tasks.impose_gold(votes.shares())
    counts = fit_counts(Columns(votes), start, _published, MOST_ITERATIONS)
    return partial(_predict, counts)


def _predict(counts: Counts, votes: Votes) -> Floats:
    return softmax(_published(counts, Columns(votes)))


def _published(counts: Counts, columns: Columns) -> Floats:
    width = len(counts.classes)
    # More on the diagonal: a worker never judged is more likely right than wrong.
    smoothing = SMOOTHING * (1 + width * np.eye(width))[columns.choice]
    rows = counts.rows[columns.worker] + 2 * SMOOTHING * width
    likelihood = (counts.cells_of(columns) + smoothing) / rows
    return columns.evidence(likelihood) + columns.log_prior(counts)


def tilted(pattern: Floats, accuracy: float, skill: Floats, choice: Ints) -> Floats:
    """The chance of each listed choice under each truth, for a worker of the listed skill.

    `pattern` is by (answer, truth), for a crowd of this `accuracy`.
    """
    odds = skill / (1 - skill) * (1 - accuracy) / accuracy
    expected: Floats = pattern[choice]
    expected[np.arange(len(choice)), choice] *= odds
    scale = np.outer(odds - 1, pattern.diagonal())
    scale += 1
    expected /= scale
    return expected


def _ones(row: Ints, column: Ints, rows: int, columns: int) -> csr_array:
    return csr_array((np.ones(len(row)), (row, column)), shape=(rows, columns))
