"""Judging one worker alone: rolling admission, and hidden checks during work.

With no pool to learn a curve from, a worker's own curve is unknown too:

    P(right | feedback on so many tasks) = sigmoid(start + gain * (1 - exp(-tasks / pace)))

The posterior is over a grid of starts, gains and paces, from getting the point in the first few
corrections to improving slowly. A gain of 0 is a worker who does not learn.
"""

import enum
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from crowdsift.algorithms.core.arrays import Floats, logit, softmax
from crowdsift.algorithms.inference.quality import TrackRecord
from crowdsift.algorithms.screening.arguments import (
    read_history,
    read_marks,
    require_count,
    require_share,
)
from crowdsift.algorithms.screening.estimate import Estimate, summarise
from crowdsift.algorithms.screening.practice import count_by_stage

STARTS = np.linspace(-6, 5, 89)  # logits
START_ABOVE_GUESSING, START_DEVIATION = 0.6, 1.0
GAINS = np.linspace(0, 5, 16)  # logits gained in the end
MEAN_GAIN = 2.5  # among those who learn
NON_LEARNERS = 0.6
PACES = np.array([4, 12, 36])  # tasks in which a learner makes two thirds of their gain
LEARNS = np.tile(np.repeat(GAINS > 0, len(STARTS)), len(PACES))  # by curve
# History is from other tasks, so it only nudges the start.
USUAL_ACCURACY, HISTORY_SHRINKAGE, HISTORY_SLOPE = 0.75, 10, 0.4

PAUSE_RISK = 0.05  # of ever pausing a worker who is at the target


class Verdict(enum.Enum):
    ADMIT = "admit"
    REJECT = "reject"
    CONTINUE = "continue"


@dataclass(frozen=True)
class Rolling:
    """Train a worker until `confidence` that they are above or below `target`, or to `cap`."""

    target: float
    confidence: float
    cap: int
    batch_size: int
    choices: int = 2

    def __post_init__(self) -> None:
        require_share(self.target, "The target accuracy")
        require_share(self.confidence, "The confidence", above=0.5)
        require_count(self.cap, "The cap on learning tasks")
        _check_task(self.batch_size, self.choices)

    def judge(self, results: Sequence[float], history: TrackRecord) -> tuple[Verdict, Estimate]:
        """Decide after a batch, from all of the worker's results so far."""
        chances = _fit_curves(results, history, self.batch_size, self.choices)
        answered = len(results)
        estimate = _estimate(chances, answered)
        if answered >= self.cap:
            likelier = self._chance_above(chances, answered) >= 0.5
            return Verdict.ADMIT if likelier else Verdict.REJECT, estimate
        # Admission rests on what was shown, not on what the last feedback may have added. It
        # takes half the risk, as every batch is another chance for a lucky streak.
        shown = max(answered - self.batch_size, 0)
        if answered and 1 - self._chance_above(chances, shown) <= (1 - self.confidence) / 2:
            return Verdict.ADMIT, estimate
        # Nobody is rejected before they have had feedback to learn from. A slow learner looks
        # like a non-learner at first, so the worker must fall short at the cap even if they learn.
        taught = answered > self.batch_size
        if taught and 1 - self._chance_above(chances * LEARNS, self.cap) >= self.confidence:
            return Verdict.REJECT, estimate
        return Verdict.CONTINUE, estimate

    def _chance_above(self, chances: Floats, tasks: int) -> float:
        return float(chances[_accuracies(tasks) >= self.target].sum() / chances.sum())


def estimate_alone(
    results: Sequence[float], history: TrackRecord, *, batch_size: int, choices: int
) -> Estimate:
    """A worker's accuracy once they have seen the feedback on `results`."""
    _check_task(batch_size, choices)
    return _estimate(_fit_curves(results, history, batch_size, choices), len(results))


def clearly_below(correct: float, total: int, target: float) -> bool:
    """Whether hidden checks show a worker to be under `target`. Safe to ask after every check.

    The likelihood ratio of "anywhere below the target" to "at it" is a martingale for a worker
    at the target, so it ever reaches 1 / PAUSE_RISK with at most that chance (Ville's inequality).
    """
    if not 0 <= correct <= total:
        raise ValueError(f"A worker cannot have {correct} of {total} checks right.")
    require_share(target, "The target accuracy")
    wrong = total - correct
    if correct >= target * total:
        return False
    below = scipy.special.betaln(correct + 1, wrong + 1) + np.log(
        scipy.special.betainc(correct + 1, wrong + 1, target)
    )
    at_target = scipy.special.xlogy(correct, target) + scipy.special.xlog1py(wrong, -target)
    return bool(below - np.log(target) - at_target >= -np.log(PAUSE_RISK))


def _check_task(batch_size: int, choices: int) -> None:
    require_count(batch_size, "The batch size")
    require_count(choices, "The number of choices", least=2)


def _logits(practice: Floats) -> Floats:
    """The log-odds of a right answer on each learning curve.

    Practice x curves, the curves being PACES x GAINS x STARTS, flattened.
    """
    progress = 1 - np.exp(-np.expm1(practice)[:, None] / PACES)
    logits: Floats = (progress[:, :, None] * GAINS)[..., None] + STARTS
    return logits.reshape(len(practice), len(LEARNS))


def _accuracies(tasks: int) -> Floats:
    accuracies: Floats = scipy.special.expit(_logits(np.log1p([tasks]))[0])
    return accuracies


def _log_prior(history: TrackRecord, choices: int) -> Floats:
    _, correct, total = read_history([history])
    record = (correct.sum() + HISTORY_SHRINKAGE * USUAL_ACCURACY) / (
        total.sum() + HISTORY_SHRINKAGE
    )
    own, usual = logit(np.array([record, USUAL_ACCURACY]))
    start = START_ABOVE_GUESSING - np.log(choices - 1) + HISTORY_SLOPE * (own - usual)
    learners = GAINS[1:] * np.exp(-2 * GAINS[1:] / MEAN_GAIN)  # a gamma distribution of shape 2
    gains = np.r_[NON_LEARNERS, (1 - NON_LEARNERS) * learners / learners.sum()]
    logs = np.log(gains)[:, None] - ((STARTS - start) / START_DEVIATION) ** 2 / 2
    return np.tile(logs.ravel(), len(PACES))


def _fit_curves(
    results: Sequence[float], history: TrackRecord, batch_size: int, choices: int
) -> Floats:
    """The posterior chance of each curve."""
    stages = count_by_stage([read_marks(results)[None]], 1, batch_size)
    logits = _logits(stages.practice)
    right, wrong = stages.right[0], stages.wrong[0]
    return softmax(
        _log_prior(history, choices)
        + (right + wrong) @ scipy.special.log_expit(logits)
        - wrong @ logits
    )


def _estimate(chances: Floats, tasks: int) -> Estimate:
    accuracies = _accuracies(tasks)
    order = np.argsort(accuracies)
    return summarise(accuracies[order], chances[order])
