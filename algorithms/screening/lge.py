"""Learning gain estimation (LGE; Sun et al., ICDE 2024).

After K learning tasks in a domain of difficulty beta, a worker who learns at the rate alpha is
right with probability

    g(alpha, beta, K) = 1 / (1 + exp(-(alpha ln(K + 1) - beta))).

Each worker's alpha is fitted by least squares to their history and to CPE's estimate of each round.
"""

import numpy as np
import scipy

from crowdsift.algorithms.core.arrays import Floats, logit
from crowdsift.algorithms.screening.cpe import estimates_by_round
from crowdsift.algorithms.screening.evidence import UNANSWERED, Evidence

FASTEST_RATE = 4.0  # perfect scores alone would give an infinite rate
# Nearest to 0 first, so that a rate of which nothing is known stays at 0.
STEPS = np.array(sorted(np.arange(-16, 17) / 16, key=abs))


def learning_curve(rate: Floats, difficulty: Floats | float, tasks: Floats | float) -> Floats:
    accuracy: Floats = scipy.special.expit(rate * np.log1p(tasks) - difficulty)
    return accuracy


def difficulty_of(mean_accuracy: Floats) -> Floats:
    """The difficulty that an accuracy implies.

    beta = ln(1 / a - 1), kept finite where everybody was right, or wrong.
    """
    return -logit(np.clip(mean_accuracy, 0.001, 0.999))


def fit_rates(accuracy: Floats, difficulty: Floats, tasks: Floats) -> Floats:
    """Each row's least-squares alpha. A term of 0 tasks does not depend on it, and so drops out.

    The loss can have several minima, so a grid over the whole range closes in on the lowest.
    """
    rates = np.zeros(len(accuracy))
    for reach in FASTEST_RATE / 16.0 ** np.arange(3):
        tried = rates + reach * STEPS[:, None]
        errors = learning_curve(tried[:, :, None], difficulty, tasks) - accuracy
        rates = rates + reach * STEPS[(errors**2).sum(axis=2).argmin(axis=0)]
    return rates


def trained_accuracy(evidence: Evidence) -> Floats:
    """Predict each worker's accuracy after training.

    CPE, then LGE: round j's estimate is fitted at K_(j-1), and workers are ranked at K_c.
    """
    known = evidence.history_total > 0
    history = evidence.history_correct / np.where(known, evidence.history_total, 1)
    prior_difficulty = difficulty_of(history.sum(axis=0) / np.maximum(known.sum(axis=0), 1))
    target_difficulty = float(np.log(evidence.choices - 1))  # untrained, a worker guesses
    answered = [(answers != UNANSWERED).sum(axis=1) for answers in evidence.rounds]
    learnt = np.column_stack([np.zeros(len(history)), *answered]).cumsum(axis=1)
    rates = fit_rates(
        np.hstack([history, estimates_by_round(evidence)[:, 1:]]),
        np.r_[prior_difficulty, np.full(len(answered), target_difficulty)],
        np.hstack([evidence.history_total, learnt[:, :-1]]),
    )
    return learning_curve(rates, target_difficulty, learnt[:, -1])
