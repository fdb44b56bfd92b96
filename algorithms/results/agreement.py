"""The table of reliability: a row for each question, and one for each of its choices."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from crowdsift.algorithms.quality.coefficients import cohen_kappa, mid_ranks
from crowdsift.algorithms.questions.base import CodedChoice, Question
from crowdsift.algorithms.results.alpha_interval import alpha_interval
from crowdsift.algorithms.results.ratings import LEVELS, Ratings
from crowdsift.algorithms.results.responses import ResponseTable

MARGINS = (0.1, 0.05, 0.02)  # Half-widths of alpha's interval that are worth aiming for.


@dataclass(frozen=True)
class Reliability:
    """How far the responses agree on the tasks with two or more. What is undefined is None."""

    question: Question
    choice: CodedChoice | None  # That choice against the rest; None on the question's own row.
    level: str
    tasks: int = 0
    annotators: int = 0
    percent: float | None = None  # Of 100.
    alpha: float | None = None
    alpha_low: float | None = None
    alpha_high: float | None = None
    kappa: float | None = None
    kappa_form: str | None = None
    ac1: float | None = None
    icc: float | None = None
    icc_form: str | None = None

    @property
    def narrower(self) -> tuple[float, int] | None:
        """The next of MARGINS, and about how many more tasks like these would reach it.

        The width falls with the square root of the number of tasks.
        """
        if self.alpha_low is None or self.alpha_high is None:
            return None
        reach = (self.alpha_high - self.alpha_low) / 2
        margin = next((margin for margin in MARGINS if margin < round(reach, 2)), None)
        return None if margin is None else (margin, ceil(self.tasks * ((reach / margin) ** 2 - 1)))


def reliability(question: Question, table: ResponseTable) -> list[Reliability]:
    """The question's own row, and then its choices' rows. A text has none."""
    return with_choices(Ratings.of(question, table)) if question.type in LEVELS else []


def with_choices(ratings: Ratings) -> list[Reliability]:
    """A scale's steps have no rows, since one against the rest would ignore their order."""
    rows = [measure(ratings)]
    if ratings.level == "nominal":
        used = ratings.counts.totals @ ratings.ticks
        for at, choice in enumerate(ratings.question.choices):
            if used[at] or not choice.retired:
                rows.append(measure(ratings.for_choice(at), choice))
    return rows


def measure(ratings: Ratings, choice: CodedChoice | None = None) -> Reliability:
    """One row of the table."""
    question, level, counts = ratings.question, ratings.level, ratings.counts
    if not len(ratings.task):
        return Reliability(question, choice, level)
    ordinal, annotators = level == "ordinal", int(np.count_nonzero(np.bincount(ratings.worker)))
    alpha = counts.alpha(mid_ranks(counts.totals) if ordinal else ratings.points)
    low = high = None
    if alpha is not None and (ends := alpha_interval(counts, ratings.points, ordinal=ordinal)):
        low, high = min(ends[0], alpha), max(ends[1], alpha)
    # Chance is not defined for whole sets of ticks, whose number has no useful bound.
    has_ac1 = level == "nominal" and (choice is not None or question.type != "multi")
    return Reliability(
        question,
        choice,
        level,
        len(counts.sizes),
        annotators,
        100 * counts.agreeing(),
        alpha,
        low,
        high,
        *_kappa(ratings, annotators),
        counts.gwet_ac1(ratings.codes) if has_ac1 else None,
        *_icc(ratings, annotators),
    )


def _kappa(ratings: Ratings, annotators: int) -> tuple[float | None, str | None]:
    if ratings.level == "interval" or not ratings.counts.varies:
        return None, None
    weights = "" if ratings.points is None else ", quadratic weights"
    if annotators != 2:
        return ratings.counts.fleiss_kappa(ratings.points), f"Fleiss{weights}"
    first, second = ratings.code[np.lexsort((ratings.task, ratings.worker))].reshape(2, -1)
    return cohen_kappa(first, second, ratings.points), f"Cohen{weights}"


def _icc(ratings: Ratings, annotators: int) -> tuple[float | None, str | None]:
    if ratings.level != "interval" or ratings.points is None:
        return None, None
    means, tasks = None, len(ratings.tasks)
    if len(ratings.task) == annotators * tasks:
        sums = np.bincount(ratings.worker, ratings.points[ratings.code])
        means = sums[np.unique(ratings.worker)] / tasks
    icc = ratings.counts.icc(ratings.points, means)
    return icc, None if icc is None else "ICC(1,1)" if means is None else "ICC(2,1)"
