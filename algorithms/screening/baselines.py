"""The baselines of Sun et al. (ICDE 2024): uniform sampling, median elimination and Li et al."""

import numpy as np

from crowdsift.algorithms.core.arrays import Floats
from crowdsift.algorithms.screening.cpe import history_accuracy
from crowdsift.algorithms.screening.evidence import UNANSWERED, Evidence


def overall_accuracy(evidence: Evidence) -> Floats:
    """US: the share right of every learning task."""
    return _accuracy(evidence.rounds, evidence)


def round_accuracy(evidence: Evidence) -> Floats:
    """ME: the share right in the latest round alone."""
    return _accuracy(evidence.rounds[-1:], evidence)


def regressed_accuracy(evidence: Evidence) -> Floats:
    """Li et al.: target accuracy, fitted by least squares on history.

    A missing domain counts as the pool's mean there.
    """
    history = history_accuracy(evidence)
    answers = _side_by_side(evidence.rounds, evidence)
    answered = (answers != UNANSWERED).sum(axis=1)
    seen = answered > 0
    if not seen.any():
        return overall_accuracy(evidence)
    accuracy = answers[seen].clip(0).sum(axis=1) / answered[seen]
    features = np.nan_to_num(history - np.nanmean(history, axis=0))
    features -= features[seen].mean(axis=0)
    weights = np.linalg.lstsq(features[seen], accuracy - accuracy.mean())[0]
    fitted: Floats = accuracy.mean() + features @ weights
    return fitted


def _accuracy(rounds: tuple[Floats, ...], evidence: Evidence) -> Floats:
    """Each worker's share of right answers.

    An unanswered task counts as a guess, so that one lucky answer does not top the ranking.
    """
    answers = _side_by_side(rounds, evidence)
    guess = 1 / evidence.choices
    if answers.shape[1] == 0:
        return np.full(len(answers), guess)
    credit = answers.clip(0).sum(axis=1) + guess * (answers == UNANSWERED).sum(axis=1)
    accuracy: Floats = credit / answers.shape[1]
    return accuracy


def _side_by_side(rounds: tuple[Floats, ...], evidence: Evidence) -> Floats:
    return np.hstack([np.empty((len(evidence.remaining), 0), dtype=np.int8), *rounds])
