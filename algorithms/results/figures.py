"""One question's counts, shares, mean and spread within each group of answers."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isnan
from typing import NamedTuple

import numpy as np
from scipy import sparse

from crowdsift.algorithms.core.arrays import Flags, Floats, Ints
from crowdsift.algorithms.questions.multi import Multi
from crowdsift.algorithms.results.intervals import estimate
from crowdsift.algorithms.results.responses import Given, Grouping, ResponseTable


class Figure(NamedTuple):
    """One number about one group. It is over `total` responses, to `tasks` tasks."""

    group: int
    measure: str
    total: int
    tasks: int
    workers: int
    value: float | None
    low: float | None = None
    high: float | None = None
    choice: int | None = None
    part: float | None = None  # Of the total: those that hold the choice, or the wins.
    item: str | None = None  # One of the things that pairs compare,
    ranking: int | None = None  # the connected group that it is ranked in, from 1,
    rank: int | None = None  # and its place there.


@dataclass(frozen=True)
class Sample:
    """A question's responses, once for each group that they are in."""

    response: Ints
    group: Ints
    task: Ints
    worker: Ints
    groups: int

    @classmethod
    def of(cls, given: Given, table: ResponseTable, grouping: Grouping) -> "Sample":
        response, group = grouping.of(given.answer)
        answer = given.answer[response]
        return cls(response, group, table.task[answer], table.worker[answer], len(grouping.names))

    def only(self, kept: Flags | Ints) -> "Sample":
        arrays = (self.response, self.group, self.task, self.worker)
        response, group, task, worker = (array[kept] for array in arrays)
        return Sample(response, group, task, worker, self.groups)

    def distinct(self, things: Ints) -> Ints:
        """How many different things each group has."""
        width = int(things.max(initial=0)) + 1
        return np.bincount(np.unique(self.group * width + things) // width, minlength=self.groups)

    def figures(
        self, measure: str, values: sparse.csr_array | Floats, *, shares: bool = True
    ) -> Iterator[tuple[int, Figure]]:
        """(column, figure) for the mean of each column of `values`, which has a row for each here.

        A group without responses has no figure.
        """
        found = estimate(values, self.group, self.task, self.groups)
        low, high = found.share_interval() if shares else found.mean_interval()
        workers = self.distinct(self.worker)
        for group in np.flatnonzero(found.responses).tolist():
            sizes = (int(counts[group]) for counts in (found.responses, found.tasks, workers))
            head = (group, measure, *sizes)
            numbers = (array[group].tolist() for array in (found.mean, low, high))
            for column, (mean, *ends) in enumerate(zip(*numbers, strict=True)):
                yield column, Figure._make((*head, mean, *map(_or_none, ends), *[None] * 5))


def figures_of(given: Given, table: ResponseTable, grouping: Grouping) -> list[Figure]:
    """The mean and spread, then each choice's share. A text has only its count."""
    sample, numbers = Sample.of(given, table, grouping), given.numbers()
    if not len(sample.response):
        return []
    figures = [] if numbers is None else list(_means(sample, numbers[sample.response]))
    if given.question.has_choices:
        figures += _shares(given, sample, table.versions_of(given))
    return figures or list(_counts(sample))


def offered(given: Given, ticks: sparse.csr_array, version: Ints) -> dict[int, Flags]:
    """By place, the choices that not every response could hold, and the responses that could.

    A file may hold a choice that its version of the codebook did not offer; then it was on offer.
    """
    versions, of_response = np.unique(version, return_inverse=True)
    partly = {}
    for at, choice in enumerate(given.question.choices):
        could = np.array([choice.offered_in(v) if v else not choice.retired for v in versions])
        if not could.all():
            could[of_response[ticks[:, [at]].tocoo().row]] = True
        if not could.all():
            partly[at] = could[of_response]
    return partly


def _shares(given: Given, sample: Sample, version: Ints) -> list[Figure]:
    """A tick's share is of the responses that were offered it; other shares add up to 1."""
    ticks, choices = given.ticks(), given.question.choices
    partly = offered(given, ticks, version) if isinstance(given.question, Multi) else {}
    used = ticks.sum(axis=0) > 0
    listed = [at for at, choice in enumerate(choices) if used[at] or not choice.retired]
    parts = [([at for at in listed if at not in partly], sample)]
    parts += [([at], sample.only(partly[at][sample.response])) for at in listed if at in partly]
    found = [
        (places[column], figure)
        for places, part in parts
        if places and len(part.response)
        for column, figure in part.figures("share", ticks[part.response][:, places])
    ]
    return [
        figure._replace(choice=choices[at].id, part=round((figure.value or 0) * figure.total))
        for at, figure in sorted(found, key=lambda one: one[0])
    ]


def _means(sample: Sample, numbers: Floats) -> Iterator[Figure]:
    """Each group's mean, and its sample standard deviation."""
    sizes = np.maximum(np.bincount(sample.group), 1)
    means = np.bincount(sample.group, numbers) / sizes
    squares = np.bincount(sample.group, (numbers - means[sample.group]) ** 2)
    for _, mean in sample.figures("mean", numbers[:, None], shares=False):
        yield mean
        sd = float(squares[mean.group] / (mean.total - 1)) ** 0.5 if mean.total > 1 else None
        yield mean._replace(measure="sd", value=sd, low=None, high=None)


def _counts(sample: Sample) -> Iterator[Figure]:
    totals = np.bincount(sample.group, minlength=sample.groups)
    sizes = np.stack([totals, sample.distinct(sample.task), sample.distinct(sample.worker)], 1)
    for group, (total, tasks, workers) in enumerate(sizes.tolist()):
        if total:
            yield Figure(group, "count", total, tasks, workers, total)


def _or_none(number: float) -> float | None:
    return None if isnan(number) else number
