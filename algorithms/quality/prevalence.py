"""Each choice's share of a whole data set, from predictions for all of it and a random audit.

The estimate is PPI++ (Angelopoulos, Duchi and Zrnic, arXiv 2311.01453, 2023). With y whether an
audited task has the choice and f its prediction,

    share = λ · mean of f over all tasks + mean of (y - λ f) over the audit,

where λ = cov(y, f) / var(f), clipped to [0, 1], so that useless predictions get no weight.

The paper's normal interval holds too seldom for a rare choice. This one is a score interval: a
share d further out is judged by the variance that y - λ f would have if that part of the tasks,
taken at random, changed sides. With λ = 0 it is Wilson's, corrected for continuity and for the
finite number of tasks.
"""

from bisect import bisect_left
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from crowdsift.algorithms.core.arrays import Flags, Floats, Ints, Name
from crowdsift.algorithms.core.checks import require_mapping
from crowdsift.algorithms.core.known import is_blank, matched_labels

Z = NormalDist().inv_cdf(0.975)
_NEGLIGIBLE = 1e-12
_ROUNDING = 0.02  # How far saved probabilities may sum beyond 1.


class Share(NamedTuple):
    """A share of the tasks, with its 95% interval."""

    share: float
    low: float
    high: float


@dataclass(frozen=True)
class ShareEstimate:
    """What an audit shows of one choice."""

    centre: float
    variance: float  # Of y - λ f.
    growth_below: float  # How fast that variance grows as the share falls,
    growth_above: float  # and as it rises.
    found: float  # The choice's share of the audit.
    audited: int
    tasks: int

    @property
    def interval(self) -> Share:
        # What was audited is certain, whatever the other tasks are.
        least = self.found * self.audited / self.tasks
        most = least + 1 - self.audited / self.tasks
        centre = min(max(self.centre, least), most)
        low = max(centre - self._reach(self.growth_below), least)
        return Share(centre, low, min(centre + self._reach(self.growth_above), most, 1.0))

    @property
    def width(self) -> float:
        _, low, high = self.interval
        return high - low

    def audits_for(self, width: float) -> int:
        """How many more audits give an interval that narrow, if they go like those so far."""
        sizes = range(self.audited, self.tasks)
        return bisect_left(sizes, True, key=lambda n: replace(self, audited=n).width <= width)

    def _reach(self, growth: float) -> float:
        """The larger root of (d - step)² = scale · (variance + growth · d - d²)."""
        left = (self.tasks - self.audited) / max(self.tasks - 1, 1)
        scale, step = Z**2 * left / self.audited, 0.5 / self.audited
        half = step + scale * growth / 2
        square = half**2 - (1 + scale) * (step**2 - scale * self.variance)
        return float(max(half + max(square, 0) ** 0.5, 0) / (1 + scale))


def estimate_share(predicted: Floats, audited: Ints, truth: Flags) -> ShareEstimate:
    """One choice's estimate. `predicted` is by task, with NaN where there is no prediction.

    `audited` holds the places of a uniform sample of the tasks, and `truth` which have the choice.
    """
    is_missing = np.isnan(predicted)
    is_missing |= favours_audit(~is_missing, audited)
    usual = 0.0 if is_missing.all() else predicted[~is_missing].mean()
    predicted = np.where(is_missing, usual, predicted)
    sample, found = predicted[audited], float(truth.mean())
    spread, sample_mean = found * (1 - found), float(sample.mean())
    covariance = float((sample - sample_mean) @ truth) / len(audited)
    # An audit that missed a rare choice's predictions would understate their variance.
    variance = max(float(sample.var()), float(predicted.var()) / 2, _NEGLIGIBLE)
    weight = min(max(covariance / variance, 0.0), 1.0) if variance > _NEGLIGIBLE else 0.0
    explained = weight * covariance / max(spread, _NEGLIGIBLE)
    alone = ShareEstimate(
        found, spread, 2 * found - 1, 1 - 2 * found, found, len(audited), len(predicted)
    )
    helped = replace(
        alone,
        centre=found + weight * (float(usual) - sample_mean),
        variance=float((truth - weight * sample).var()),
        growth_below=alone.growth_below + 2 * explained * (1 - found),
        growth_above=alone.growth_above + 2 * explained * found,
    )
    return min(alone, helped, key=lambda estimate: estimate.width)


def favours_audit(is_predicted: Flags, audited: Ints) -> bool:
    """Whether the audited tasks have predictions more often than chance explains.

    Predictions that were made for the audit first would promise a precision that they lack.
    """
    covered = float(is_predicted.mean())
    excess = float(is_predicted[audited].mean()) - covered
    return bool(excess > Z * np.sqrt(covered * (1 - covered) / len(audited)))


def summing_to_one(shares: Sequence[Share]) -> list[Share]:
    """Rescales the shares of choices that exclude each other, each within its interval."""
    total = sum(one.share for one in shares) or 1.0
    return [one._replace(share=min(max(one.share / total, one.low), one.high)) for one in shares]


def prevalence(predictions: Mapping[Name, Any], audit: Mapping[Name, Name]) -> dict[Name, Share]:
    """Each choice's share of all the tasks, as {choice: (share, low, high)} at 95%.

    `predictions` gives every task a label, {choice: probability}, or None. `audit` gives the right
    labels of tasks drawn at random from those. The interval holds however poor the predictions
    are, provided that they were made without the audit; good ones narrow it.

    >>> guessed = {task: "spam" if task % 4 == 0 else "fine" for task in range(1000)}
    >>> checked = {task: guessed[task] for task in range(0, 1000, 7)}
    >>> [round(value, 2) for value in prevalence(guessed, checked)["spam"]]
    [0.25, 0.22, 0.28]
    """
    require_mapping(predictions, "the predictions", "{task: label or probabilities}")
    require_mapping(audit, "the audit", "{task: label}")
    given = dict(predictions.items())
    columns = _by_choice(given)
    known = matched_labels(audit, given, columns, "the audit")
    if not known:
        raise ValueError("The audit is empty. Give the right labels of some randomly drawn tasks.")
    place = {task: at for at, task in enumerate(given)}
    if strangers := [task for task in known if task not in place]:
        raise ValueError(
            f"The audited task {strangers[0]!r} is not among the predictions. "
            "List every task there, with None for one that has no prediction."
        )
    audited = np.array([place[task] for task in known])
    blank = np.where([_is_missing(one) for one in given.values()], np.nan, 0.0)
    choices, shares = list(dict.fromkeys([*columns, *known.values()])), []
    for choice in choices:
        predicted, chances = blank.copy(), columns.get(choice, {})
        predicted[list(chances)] = list(chances.values())
        truth = np.array([label == choice for label in known.values()])
        shares.append(estimate_share(predicted, audited, truth).interval)
    return dict(zip(choices, summing_to_one(shares), strict=True))


def _is_missing(prediction: Any) -> bool:
    return not len(prediction) if hasattr(prediction, "items") else is_blank(prediction)


def _by_choice(predictions: Mapping[Name, Any]) -> dict[Name, dict[int, float]]:
    """For each choice, its probability by the task's place."""
    columns: dict[Name, dict[int, float]] = {}
    for place, (task, prediction) in enumerate(predictions.items()):
        if hasattr(prediction, "items"):
            chances = dict(prediction.items())
            in_range = all(isinstance(p, Real) and float(p) >= 0 for p in chances.values())
            if not in_range or sum(chances.values()) > 1 + _ROUNDING:
                raise ValueError(
                    f"The probabilities of task {task!r} must be numbers from 0 to 1 "
                    f"that sum to 1 at most, not {chances!r}."
                )
            for choice, chance in chances.items():
                columns.setdefault(choice, {})[place] = chance
        elif not isinstance(prediction, Hashable):
            raise ValueError(
                f"The prediction of task {task!r} must be a label or {{choice: probability}}, "
                f"not {prediction!r}."
            )
        elif not is_blank(prediction):
            columns.setdefault(prediction, {})[place] = 1.0
    return columns
