"""Krippendorff's alpha for one question, at the level that its type implies.

Alpha is 1 - (variance within tasks) / (variance of all responses), over the tasks with two or more
responses. That is the interval level. The ordinal level is the same on mid-ranks, and the nominal
level on a column of 0 and 1 for each choice, with the columns' variances added up.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.stats import rankdata

from crowdsift.algorithms.core.arrays import Ints
from crowdsift.algorithms.questions.base import CodedChoice, Question
from crowdsift.algorithms.results.figures import offered
from crowdsift.algorithms.results.responses import ResponseTable

LEVELS = {
    **dict.fromkeys(("single", "pair", "multi"), "nominal"),
    "scale": "ordinal",
    "number": "interval",
}


class Alpha(NamedTuple):
    """`tasks` counts those with two or more responses. `value` is None if they do not vary."""

    question: Question
    choice: CodedChoice | None  # A multi-select has an alpha for each choice, and none as a whole.
    level: str
    tasks: int
    value: float | None


def alphas(question: Question, table: ResponseTable) -> list[Alpha]:
    """One for the question, or one for each choice of a multi-select; none for a text."""
    if (level := LEVELS.get(question.type)) is None:
        return []
    given = table.of(question)
    task, numbers = table.task[given.answer], given.numbers()
    if numbers is not None:
        kept = _pairable(task)
        values = rankdata(numbers[kept]) if level == "ordinal" else numbers[kept]
        # Measured from one of them, so that large numbers keep their differences.
        column = sparse.csr_array((values - values[:1])[:, None])
        return [Alpha(question, None, level, *_alpha(task[kept], column))]
    ticks = given.ticks()
    if question.type != "multi":
        return [Alpha(question, None, level, *_alpha(task, ticks))]
    partly, by_choice = offered(given, ticks, table.version[given.answer]), ticks.tocsc()
    found = []
    for at, choice in enumerate(question.choices):
        column = by_choice[:, [at]].tocsr()
        if column.nnz or not choice.retired:
            kept = np.flatnonzero(partly[at]) if at in partly else np.arange(len(task))
            found.append(Alpha(question, choice, level, *_alpha(task[kept], column[kept])))
    return found


def _pairable(task: Ints) -> Ints:
    return np.flatnonzero(np.bincount(task)[task] > 1)


def _alpha(task: Ints, values: sparse.csr_array) -> tuple[int, float | None]:
    """The number of tasks with two or more rows, and alpha over those."""
    kept = _pairable(task)
    if not len(kept):
        return 0, None
    task, values = task[kept], values[kept]
    sizes, count = np.bincount(task), len(task)
    sums = sparse.csr_array((np.ones(count), (task, np.arange(count)))) @ values
    squares = np.bincount(task, (values**2).sum(axis=1))
    used = sizes > 0
    within = (sizes * squares - (sums**2).sum(axis=1))[used] / (sizes[used] - 1)
    overall = (count * squares.sum() - (sums.sum(axis=0) ** 2).sum()) / (count - 1)
    return int(used.sum()), float(1 - within.sum() / overall) if overall > 0 else None
