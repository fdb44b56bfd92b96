"""The responses to one question that can be compared: those on tasks with two or more."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from crowdsift.algorithms.core.arrays import Flags, Floats, Ints
from crowdsift.algorithms.quality.coefficients import CodeCounts
from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.results.figures import offered
from crowdsift.algorithms.results.responses import Given, ResponseTable

LEVELS = {
    **dict.fromkeys(("single", "pair", "multi"), "nominal"),
    "scale": "ordinal",
    "number": "interval",
}


@dataclass(frozen=True)
class Ratings:
    """`answer`, `task`, `worker` and `code` are by response; the first three are the table's.

    A code stands for a choice, a whole set of ticks or a number, in order where they have one.
    """

    question: Question
    level: str
    answer: Ints
    task: Ints
    worker: Ints
    code: Ints
    codes: int
    points: Floats | None  # By code: a scale's steps, or the numbers.
    ticks: sparse.csc_array  # By (code, choice).
    could_tick: dict[int, Flags] = field(default_factory=dict)  # As `offered` gives it.
    counted: CodeCounts | None = None  # If `counts` came cheaper than by counting the responses.

    @classmethod
    def of(cls, question: Question, table: ResponseTable) -> "Ratings":
        """The question's type must be in LEVELS."""
        given, level = table.of(question), LEVELS[question.type]
        points: Floats | None
        if question.has_choices:
            code, ticks = _coded(given)
            points = np.arange(float(ticks.shape[0])) if level == "ordinal" else None
        else:
            points, code = np.unique(np.array(given.values, float), return_inverse=True)
            # Measured from one of them, so that large numbers keep their differences.
            points -= points[len(points) // 2] if len(points) else 0
            ticks = sparse.csr_array((len(points), 0))
        could = {}
        if question.type == "multi":
            could = offered(given, ticks[code], table.versions_of(given))
        answer = given.answer
        heads = answer, table.task[answer], table.worker[answer]
        every = cls(question, level, *heads, code, ticks.shape[0], points, ticks.tocsc(), could)
        return every.only(np.arange(len(code)))

    def only(self, places: Ints) -> "Ratings":
        """The responses at those places, less any that are then alone on their task."""
        task = self.task[places]
        kept = places[np.bincount(task)[task] > 1]
        return replace(
            self,
            answer=self.answer[kept],
            task=self.task[kept],
            worker=self.worker[kept],
            code=self.code[kept],
            could_tick={at: could[kept] for at, could in self.could_tick.items()},
            counted=None,
        )

    def for_choice(self, at: int) -> "Ratings":
        """Whether each response holds the choice at that place, among those that could."""
        some = self.only(np.flatnonzero(self.could_tick[at])) if at in self.could_tick else self
        holds = self.ticks[:, [at]].toarray().ravel().astype(int)
        by_task = some.counts.counts @ np.column_stack([1 - holds, holds])
        counted, code = CodeCounts(sparse.csr_array(by_task)), holds[some.code]
        return replace(some, level="nominal", code=code, codes=2, points=None, counted=counted)

    @cached_property
    def tasks(self) -> Ints:
        """The tasks' places in the table, in the order of the rows of `counts`."""
        return np.flatnonzero(np.bincount(self.task))

    @cached_property
    def counts(self) -> CodeCounts:
        if self.counted:
            return self.counted
        row = np.cumsum(np.bincount(self.task) > 0) - 1
        return CodeCounts.of(row[self.task], self.code, self.codes)


def _coded(given: Given) -> tuple[Ints, sparse.csr_array]:
    """Each response's code, and by (code, choice) what it holds. A choice on offer has a code."""
    question, values = given.question, set(given.values)
    if question.type != "multi":
        values.update(choice.id for choice in question.offered)
    place = {choice: at for at, choice in enumerate(question.choice)}
    ordered = sorted(
        values,
        key=lambda v: (question.to_number(v) or 0, sorted(place[c] for c in question.chosen(v))),
    )
    code_of = {value: at for at, value in enumerate(ordered)}
    code = np.fromiter(map(code_of.__getitem__, given.values), int, len(given.values))
    return code, Given(question, np.arange(len(ordered)), ordered).ticks()
