"""A confusion model for tasks that have a prior and few answers.

The prior can judge even a task's only answer, so every answer counts toward its worker's matrix.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from crowdsift.algorithms.core.arrays import Floats, softmax
from crowdsift.algorithms.inference.dawid_skene import Columns, Counts, fit_counts, tilted
from crowdsift.algorithms.inference.docs import Predict, Votes
from crowdsift.algorithms.inference.quality import Tally

# Left free, the crowd's pattern of mistakes and the prior's classes drift off together. So the
# pattern is held to a crowd this accurate, which counts for this many answers per real one.
USUAL_ACCURACY, ANCHOR_SHARE = 0.75, 1.0
# Strengths are in answers: how many weigh as much as the prior does.
PATTERN_STRENGTH, SKILL_STRENGTH, ROW_STRENGTH = 20.0, 10.0, 40.0
ITERATIONS = 8
# It labels alone up to the first of these mean overlaps, and has no say from the second.
SPARSE_OVERLAP, DENSE_OVERLAP = 2.5, 5.0


def guided_weight(votes: Votes) -> float:
    """This model's share of the blend. With many answers a task, freer models do better."""
    if not (votes.tasks.has_prior and votes.shares_choices):
        return 0.0
    counts = votes.counts.sum(axis=0)[~votes.tasks.is_gold]
    overlap = counts.sum() / max(np.count_nonzero(counts), 1)
    return float(np.interp(overlap, (SPARSE_OVERLAP, DENSE_OVERLAP), (1, 0)))


def fit_guided(votes: Votes, history: Tally, domain_shift: Floats) -> Predict:
    model = _Model(history.correct.sum(axis=1), history.total.sum(axis=1), domain_shift)
    columns, tasks = Columns(votes, judge_all=True), votes.tasks
    evidence = np.log(_usual(tasks.width)).T @ votes.counts
    start = tasks.impose_gold(softmax(evidence + tasks.log_prior()))
    return partial(model.predict, fit_counts(columns, start, model.judge, ITERATIONS))


@dataclass(frozen=True)
class _Model:
    correct: Floats  # in earlier campaigns, by worker
    total: Floats
    domain_shift: Floats  # (worker, domain)

    def predict(self, counts: Counts, votes: Votes) -> Floats:
        return softmax(self.judge(counts, Columns(votes)))

    def judge(self, counts: Counts, columns: Columns) -> Floats:
        width, worker = len(counts.classes), columns.worker
        anchor = ANCHOR_SHARE * counts.pooled.sum() / width + PATTERN_STRENGTH
        pattern = counts.pooled + anchor * _usual(width)
        accuracy = pattern.trace() / pattern.sum()
        pattern /= pattern.sum(axis=0)

        correct = counts.correct + self.correct + SKILL_STRENGTH * accuracy
        skill = (correct / (counts.rows.sum(axis=1) + self.total + SKILL_STRENGTH))[worker]
        expected = tilted(pattern, accuracy, skill, columns.choice)
        cells = counts.cells_of(columns) + ROW_STRENGTH * expected
        likelihood = cells / (counts.rows[worker] + ROW_STRENGTH)
        shift = columns.votes.weigh(self.domain_shift)
        return columns.evidence(likelihood) + shift + columns.votes.tasks.log_prior()


def _usual(width: int) -> Floats:
    """The chance of each answer under each truth, in a usual crowd with no bias."""
    return np.where(np.eye(width, dtype=bool), USUAL_ACCURACY, (1 - USUAL_ACCURACY) / (width - 1))
