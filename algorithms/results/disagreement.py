"""Where the responses to a question differ: between which people, and between which choices."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from crowdsift.algorithms.core.arrays import Ints
from crowdsift.algorithms.quality.agreement import shared_answers
from crowdsift.algorithms.questions.base import CodedChoice
from crowdsift.algorithms.results.ratings import Ratings
from crowdsift.algorithms.results.responses import Grouping


class Confusion(NamedTuple):
    """Two choices, and the tasks on which someone gave each of them without the other."""

    first: CodedChoice
    second: CodedChoice
    tasks: Ints  # Places in the table.


def by_pair(ratings: Ratings, most: int) -> Iterator[tuple[tuple[int, int], Ratings]]:
    """The pairs of workers who share most tasks, as places in the table, and their responses."""
    if len(ratings.task):
        for left, right in shared_answers(ratings.worker, ratings.task, most):
            pair = int(ratings.worker[left[0]]), int(ratings.worker[right[0]])
            yield pair, ratings.only(np.concatenate([left, right]))


def by_group(ratings: Ratings, grouping: Grouping) -> Iterator[tuple[str, Ratings]]:
    """Each group's responses, which are compared only with others of that group."""
    members = grouping.members[ratings.answer].tocsc()
    for at, name in enumerate(grouping.names):
        yield name, ratings.only(members.indices[members.indptr[at] : members.indptr[at + 1]])


def disputed(ratings: Ratings) -> Ints:
    """The tasks whose responses differ, as places in the table; those furthest apart first."""
    counts = ratings.counts
    differ = np.flatnonzero(counts.within() > 0)
    return ratings.tasks[differ[np.argsort(-counts.within(ratings.points)[differ], kind="stable")]]


def confusions(ratings: Ratings, most: int) -> list[Confusion]:
    """The pairs of choices that are confused on most tasks."""
    choices, counts, ticks = ratings.question.choices, ratings.counts.counts, ratings.ticks.tocsr()
    held = counts @ ticks  # By (task, choice), the responses that hold it.
    by_choice, found = held.tocsc(), []
    for at, first in enumerate(choices):
        its = by_choice[:, [at]].tocoo()
        if not its.nnz:
            continue
        both = counts[its.row] @ ticks.multiply(ticks[:, [at]])
        instead = (held[its.row] - both).tocoo()
        kept = (instead.data > 0) & (instead.col > at)
        row, other = instead.row[kept], instead.col[kept]
        if not len(row):
            continue
        kept = both[row, other] < its.data[row]
        tasks = sparse.csc_array((kept[kept], (its.row[row[kept]], other[kept])), held.shape)
        sizes = np.diff(tasks.indptr)
        for second in np.argsort(-sizes, kind="stable")[: min(most, np.count_nonzero(sizes))]:
            rows = tasks.indices[tasks.indptr[second] : tasks.indptr[second + 1]]
            found.append(Confusion(first, choices[second], ratings.tasks[rows]))
    return sorted(found, key=lambda confusion: -len(confusion.tasks))[:most]
