"""Dawid-Skene with a prior, and a test of whether the answers call for it at all.

A worker's matrix leans on the crowd's pattern of mistakes, tilted to that worker's skill. How
hard it leans is chosen by how well each answer is predicted from the others.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import scipy

from crowdsift.algorithms.core.arrays import Floats, Ints, softmax
from crowdsift.algorithms.inference.dawid_skene import Columns, Counts, fit_counts, tilted
from crowdsift.algorithms.inference.docs import Predict, Votes
from crowdsift.algorithms.inference.quality import STARTING_QUALITY, Tally

# Strengths are in answers: how many weigh as much as the prior does.
ROW_STRENGTHS = (4.0, 16.0, 64.0)
ANCHORED_STRENGTH = 24.0
SKILL_STRENGTH = 5.0
PATTERN_STRENGTH = 4.0
# Left to run on, the matrices start to explain hard tasks as a class of their own.
FREE_ITERATIONS, ANCHORED_ITERATIONS = 20, 10
# Two answers to a task cannot tell a rare class from a common mistake, so the fewer answers a
# task has, the sooner the free model must stop: it gets this many iterations for each.
ITERATIONS_PER_ANSWER = 2
# Stopping early holds the matrices back too, so below this overlap their prior is up to halved.
FULL_STRENGTH_OVERLAP = 4
FREE_WEIGHT, ANCHORED_WEIGHT = 0.7, 0.1
# In nats. Crowds with no bias show a gain of up to about 8 by chance.
CONVINCING_GAIN, GAIN_SCALE = 12.0, 3.0
LEAST_SUPPORT = 0.05
# The test reads an even sample of the tasks, with about this many (answer, choice) pairs.
MOST_TESTED = 400_000


@dataclass(frozen=True)
class _Model:
    history: Tally  # by worker, over all domains
    domain_shift: Floats  # (worker, domain)
    strength: float = ANCHORED_STRENGTH
    # With few answers a task, the crowd's pattern and the class shares can drift off together.
    # An anchor holds both where the vote puts them.
    anchor: Counts | None = None

    def fit(self, columns: Columns, start: Floats, iterations: int) -> Predict:
        judge = partial(self._judge, shift=columns.votes.weigh(self.domain_shift))
        return partial(self._predict, fit_counts(columns, start, judge, iterations))

    def skill(self, counts: Counts, worker: Ints, own: Floats | None = None) -> Floats:
        """Each listed worker's accuracy, leaving out one answer's `own` credit if given."""
        expected = SKILL_STRENGTH * _accuracy(self.anchor or counts)
        correct = (counts.correct + self.history.correct + expected)[worker]
        total = (counts.rows.sum(axis=1) + self.history.total + SKILL_STRENGTH)[worker]
        skill: Floats = correct / total if own is None else (correct - own) / (total - 1)
        return skill

    def likelihood(self, worker: Ints, cells: Floats, rows: Floats, expected: Floats) -> Floats:
        """The chance of each listed choice under each truth.

        Overwrites `rows` and `expected`, which with many choices are large.
        """
        # History names no classes, so it can only hold a worker nearer to their skill.
        strength = self.strength + self.history.total[worker, None] / rows.shape[1]
        expected *= strength
        expected += cells
        rows += strength
        expected /= rows
        return expected

    def _judge(self, counts: Counts, columns: Columns, shift: Floats) -> Floats:
        crowd, worker = self.anchor or counts, columns.worker
        expected = _expected(crowd, self.skill(counts, worker), columns.choice)
        likelihood = self.likelihood(
            worker, counts.cells_of(columns), counts.rows[worker], expected
        )
        return columns.evidence(likelihood) + shift + columns.log_prior(crowd)

    def _predict(self, counts: Counts, votes: Votes) -> Floats:
        return softmax(self._judge(counts, Columns(votes), votes.weigh(self.domain_shift)))


def fit_class_bias(
    votes: Votes, history: Tally, docs: Predict, domain_shift: Floats
) -> list[tuple[float, Predict]]:
    """Confusion models with their weights; none unless they predict the answers better."""
    if not (votes.shares_choices and votes.judged[votes.answers.task].any()):
        return []
    columns = Columns(votes)
    model = _Model(Tally(history.correct.sum(axis=1), history.total.sum(axis=1)), domain_shift)
    held_out = _HeldOut(columns, votes.tasks.impose_gold(docs(votes)), model)
    score, strength = max((held_out.with_bias(s), s) for s in ROW_STRENGTHS)
    support = float(
        scipy.special.expit((score - held_out.without_bias() - CONVINCING_GAIN) / GAIN_SCALE)
    )
    if support < LEAST_SUPPORT:
        return []

    vote = votes.tasks.impose_gold(votes.shares())
    overlap = len(votes.answers.task) / np.count_nonzero(votes.counts.any(axis=0))
    iterations = min(round(ITERATIONS_PER_ANSWER * overlap), FREE_ITERATIONS)
    strength *= min(max(overlap / FULL_STRENGTH_OVERLAP, 0.5), 1)
    free, anchored = replace(model, strength=strength), replace(model, anchor=columns.count(vote))
    return [
        (support * FREE_WEIGHT, free.fit(columns, vote, iterations)),
        (support * ANCHORED_WEIGHT, anchored.fit(columns, vote, ANCHORED_ITERATIONS)),
    ]


class _HeldOut:
    """Predicts each answer from the rest of its task, by a model that has not counted it."""

    def __init__(self, columns: Columns, truth: Floats, model: _Model) -> None:
        answers, tasks, counts = columns.votes.answers, columns.votes.tasks, columns.count(truth)
        tested = _tested_answers(columns.votes)
        task = answers.task[tested]
        self._worker, self._choice = answers.worker[tested], answers.choice[tested]
        _, self._first, self._group = np.unique(task, return_index=True, return_inverse=True)
        self._model, self._classes, self._gold = model, counts.classes + 1, tasks.gold[task]

        own = truth[:, task].T
        self._skill = model.skill(counts, self._worker, truth[self._choice, task])
        self._cells = np.maximum(counts.cells[columns.of_answer[tested]] - own, 0)
        self._rows = np.maximum(counts.rows[self._worker] - own, 0)
        self._expected = _expected(counts, self._skill, self._choice)

    def without_bias(self) -> float:
        width, skill = len(self._classes), self._skill[:, None]
        right = self._choice[:, None] == np.arange(width)
        return self._score(np.where(right, skill, (1 - skill) / (width - 1)), np.ones(width))

    def with_bias(self, strength: float) -> float:
        model = replace(self._model, strength=strength)
        rows, expected = self._rows.copy(), self._expected.copy()
        likelihood = model.likelihood(self._worker, self._cells, rows, expected)
        return self._score(likelihood, self._classes)

    def _score(self, likelihood: Floats, classes: Floats) -> float:
        """The sum of the answers' log-probabilities."""
        logs = np.log(likelihood)
        others = np.add.reduceat(logs, self._first)[self._group] - logs + np.log(classes)
        belief = softmax(np.ascontiguousarray(others.T))
        known = self._gold >= 0
        belief[:, known] = np.arange(len(classes))[:, None] == self._gold[known]
        return float(np.log(np.einsum("ka,ak->a", belief, likelihood)).sum())


def _tested_answers(votes: Votes) -> Ints:
    """The answers to a sample of the tasks that can judge them, in order of task."""
    task = votes.answers.task
    step = 1 + votes.judged[task].sum() * votes.tasks.width // MOST_TESTED
    sampled = np.zeros(len(votes.tasks), bool)
    sampled[np.flatnonzero(votes.judged & votes.counts.any(axis=0))[::step]] = True
    tested = np.flatnonzero(sampled[task])
    return tested[np.argsort(task[tested], kind="stable")]


def _accuracy(counts: Counts) -> float:
    right = counts.pooled.trace() + PATTERN_STRENGTH * STARTING_QUALITY
    return float(right / (counts.pooled.sum() + PATTERN_STRENGTH))


def _expected(crowd: Counts, skill: Floats, choice: Ints) -> Floats:
    """The chance of each listed choice under each truth, for a worker of the listed skill."""
    width, accuracy = len(crowd.classes), _accuracy(crowd)
    even = np.where(np.eye(width, dtype=bool), accuracy, (1 - accuracy) / (width - 1))
    pattern = crowd.pooled + PATTERN_STRENGTH * even
    pattern /= pattern.sum(axis=0)
    return tilted(pattern, accuracy, skill, choice)
