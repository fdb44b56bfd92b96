"""A confusion model for tasks that have a prior and few answers.

The prior can judge even a task's only answer, so every answer counts toward its worker's matrix.
Where tasks have their own choices, what remains of a matrix is the worker's accuracy.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from crowdsift.algorithms.core.arrays import Floats, Ints, logit, softmax
from crowdsift.algorithms.inference.dawid_skene import Columns, Counts, fit_counts, tilted
from crowdsift.algorithms.inference.docs import Predict, Votes
from crowdsift.algorithms.inference.one_coin import OneCoin
from crowdsift.algorithms.inference.quality import Tally

# Left free, the crowd's pattern of mistakes and the prior's classes drift off together. So the
# pattern is held to an unbiased one, which counts for this many answers per real one.
ANCHOR_SHARE = 1.0
# Strengths are in answers: how many weigh as much as the prior does.
PATTERN_STRENGTH, SKILL_STRENGTH, ROW_STRENGTH = 20.0, 10.0, 40.0
ITERATIONS = 8
# It labels alone up to the first of these mean overlaps, and has no say from the second.
SPARSE_OVERLAP, DENSE_OVERLAP = 2.5, 5.0


def guided_weight(votes: Votes) -> float:
    """This model's share of the blend. With many answers a task, freer models do better."""
    if not votes.tasks.has_prior:
        return 0.0
    return weight_under_prior(votes.counts.sum(axis=0)[~votes.tasks.is_gold])


def weight_under_prior(counts: Floats | Ints) -> float:
    """That share where there is a prior, from the answers to each task that is not gold."""
    overlap = counts.sum() / max(np.count_nonzero(counts), 1)
    return float(np.interp(overlap, (SPARSE_OVERLAP, DENSE_OVERLAP), (1, 0)))


def fit_guided(votes: Votes, history: Tally, domain_shift: Floats) -> Predict:
    tasks, coin = votes.tasks, OneCoin(votes)
    _, accuracy = coin.fit(tasks.prior()[:, coin.sample])
    record = Tally(history.correct.sum(axis=1), history.total.sum(axis=1))
    model = _Model(accuracy, record, domain_shift, votes.shares_choices)
    start = votes.infer_truth(np.full(domain_shift.shape, accuracy))
    counts = fit_counts(Columns(votes, judge_all=True), start, model.judge, ITERATIONS)
    return partial(model.predict, counts)


@dataclass(frozen=True)
class _Model:
    accuracy: float  # of the crowd
    history: Tally  # by worker, over all domains
    domain_shift: Floats  # (worker, domain)
    has_classes: bool

    def predict(self, counts: Counts, votes: Votes) -> Floats:
        return softmax(self.judge(counts, Columns(votes)))

    def judge(self, counts: Counts, columns: Columns) -> Floats:
        votes, tasks = columns.votes, columns.votes.tasks
        correct = counts.correct + self.history.correct + SKILL_STRENGTH * self.accuracy
        skill = correct / (counts.rows.sum(axis=1) + self.history.total + SKILL_STRENGTH)
        if self.has_classes:
            evidence = columns.evidence(self._likelihood(counts, columns, skill))
            return evidence + votes.weigh(self.domain_shift) + tasks.log_prior()
        evidence = votes.weigh(logit(skill)[:, None] + self.domain_shift)
        evidence += votes.counts * np.log(tasks.wrong_choices) + tasks.log_prior()
        return np.where(tasks.has_choice, evidence, -np.inf)

    def _likelihood(self, counts: Counts, columns: Columns, skill: Floats) -> Floats:
        """The chance of each column's choice under each truth."""
        width, worker = len(counts.classes), columns.worker
        mistake = (1 - self.accuracy) / (width - 1)
        unbiased = np.where(np.eye(width, dtype=bool), self.accuracy, mistake)
        anchor = ANCHOR_SHARE * counts.pooled.sum() / width + PATTERN_STRENGTH
        pattern = counts.pooled + anchor * unbiased
        accuracy = pattern.trace() / pattern.sum()
        pattern /= pattern.sum(axis=0)
        expected = ROW_STRENGTH * tilted(pattern, accuracy, skill[worker], columns.choice)
        cells: Floats = counts.cells_of(columns) + expected
        cells /= counts.rows[worker] + ROW_STRENGTH
        return cells
