"""How many answers a task gets: the stopping rule and the budget."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from crowdsift.algorithms.core.arrays import Flags, Floats, Ints, logit


class Status(IntEnum):
    OPEN = 0
    SETTLED = 1
    UNSURE = 2  # reached its cap below the confidence
    NEEDS_WORKER = 3  # open, but everyone present has answered or skipped it
    GOLD = 4


@dataclass(frozen=True)
class Overlap:
    """The rule for how many answers a task gets.

    A task closes at `most` answers, or at `confidence` once it has `fewest`.

    `Overlap(3, 3)` is a fixed overlap. `budget` limits the answers and leases of all tasks
    together, gold aside. None switches a limit off. Under a confidence rule, a question that has
    no confidence (an opinion, a number or a text) gets `fixed` answers, or else `fewest`.
    """

    fewest: int
    most: int | None
    confidence: float | None = None
    budget: int | None = None
    fixed: int | None = None

    def __post_init__(self) -> None:
        if self.fewest < 1:
            raise ValueError("The fewest answers a task gets must be 1 or more.")
        if self.most is not None and self.most < self.fewest:
            raise ValueError("The most answers a task gets cannot be below the fewest.")
        if self.confidence is not None and not 0 < self.confidence <= 1:
            raise ValueError("The confidence to stop at must be above 0 and at most 1.")
        if self.budget is not None and self.budget < 0:
            raise ValueError("The budget cannot be negative.")
        if self.fixed is not None and self.fixed < 1:
            raise ValueError("The fixed number of answers must be 1 or more.")

    @property
    def fixed_answers(self) -> int:
        return max(self.fixed or 0, self.fewest)


NO_LIMITS = Overlap(1, None)


def is_confident(overlap: Overlap, answers: Ints, confidence: Floats) -> Flags:
    if overlap.confidence is None:
        return np.zeros(answers.shape, bool)
    # Rounding must not decide whether a task that is exactly at the threshold closes.
    return (answers >= overlap.fewest) & (confidence >= overlap.confidence - 1e-9)


def answers_to_cap(overlap: Overlap, answers: Ints) -> Floats:
    to_cap: Floats = np.maximum(_cap(overlap) - answers, 0.0)
    return to_cap


def answers_wanted(overlap: Overlap, answers: Ints, confidence: Floats) -> Floats:
    """How many more answers each task is sure to need; 0 closes it.

    Under a confidence rule any answer past the fewest may be the last, so they go one by one.
    """
    to_cap = answers_to_cap(overlap, answers)
    if overlap.confidence is None:
        return to_cap
    wanted: Floats = np.minimum(np.maximum(overlap.fewest - answers, 1), to_cap)
    return wanted * ~is_confident(overlap, answers, confidence)


def answers_expected(
    overlap: Overlap,
    answers: Ints,
    confidence: Floats,
    wrong_choices: Ints,
    quality: Floats | float,
) -> Floats:
    """Roughly how many more answers each open task will take from workers of this quality."""
    to_fewest = np.maximum(overlap.fewest - answers, 0.0)
    if overlap.confidence is None:
        return to_fewest if overlap.most is None else answers_wanted(overlap, answers, confidence)
    # Wald's approximation: the log-odds still missing, over their mean gain per answer.
    target = np.array(min(overlap.confidence, 0.9999))
    missing = logit(target) - logit(np.clip(confidence, 1e-4, 0.9999))
    wrong = (1 - quality) / wrong_choices
    gain = np.maximum((quality - wrong) * np.log(quality / wrong), 0.05)
    expected = np.maximum(np.ceil(missing / gain), np.maximum(to_fewest, 1))
    capped: Floats = np.minimum(expected, _cap(overlap) - answers)
    return capped


def _cap(overlap: Overlap) -> float:
    return np.inf if overlap.most is None else float(overlap.most)
