"""Learn each task's prior from its clues, by what people's answers and gold show of them."""

from dataclasses import dataclass

import numpy as np

from crowdsift.algorithms.core.arrays import Floats, softmax
from crowdsift.algorithms.inference.docs import Votes
from crowdsift.algorithms.inference.methods import Method, estimate
from crowdsift.algorithms.inference.quality import Tally
from crowdsift.algorithms.prediction.clues import Clues


@dataclass(frozen=True)
class Learned:
    prior: Floats  # (choice, task)
    checked_on: int
    agreement: float
    baseline: float
    gain: float
    is_proven: bool


def learn(votes: Votes, history: Tally, method: Method, clues: Clues) -> Learned:
    tasks = votes.tasks
    truth = estimate(votes, history, method).truth
    seen = votes.counts.any(axis=0) | tasks.is_gold
    parts = [np.ones((len(tasks), 1))]
    if clues.features is not None:
        parts.append(clues.features)
    for row in () if clues.predicted is None else clues.predicted:
        parts.append(row[:, None] == np.arange(tasks.width))
    x = np.hstack(parts)
    y = truth.T[seen] - 1 / tasks.width
    solved = np.linalg.solve(x[seen].T @ x[seen] + 3 * np.eye(x.shape[1]), x[seen].T)
    scores, leverage = x @ (solved @ y), (x[seen] * solved.T).sum(axis=1)[:, None]
    scores[seen] = (scores[seen] - leverage * y) / (1 - leverage)
    prior = softmax(np.where(tasks.has_choice, 4 * scores.T, -np.inf))
    count = max(int(seen.sum()), 1)
    agreement = float((prior.argmax(axis=0) == truth.argmax(axis=0))[seen].sum() / count)
    baseline = float(np.bincount(truth.argmax(axis=0)[seen], minlength=1).max() / count)
    gain = agreement - baseline
    return Learned(prior, int(seen.sum()), agreement, baseline, gain, count > 50 and gain > 0.05)


def informed(
    votes: Votes, history: Tally, method: Method, clues: Clues | None
) -> tuple[Votes, Learned | None]:
    """The same votes under the prior that `clues` give; unchanged without clues."""
    if clues is None:
        return votes, None
    learned = learn(votes, history, method, clues)
    return Votes(votes.tasks.with_prior(learned.prior), votes.answers, votes.workers), learned
