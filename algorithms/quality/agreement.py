"""How far workers agree beyond chance, and the interval around an audited accuracy.

The interval is that of Wilson, JASA 22(158), 1927.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import scipy
from scipy import sparse

from crowdsift.algorithms.core.arrays import Ints, Name
from crowdsift.algorithms.core.checks import require_mapping
from crowdsift.algorithms.core.numbered import IndexedAnswers, grouped, numbered
from crowdsift.algorithms.quality.coefficients import CodeCounts, cohen_kappa, mid_ranks

# Pairs grow with the square of the crowd, so only the busiest workers are compared.
MOST_COMPARED_WORKERS = 2000
MOST_PAIRS = 2000
# Over a handful of tasks kappa is biased towards zero, and would drag the mean down.
FEWEST_SHARED_TASKS = 10


class Pair(NamedTuple):
    first: Name
    second: Name
    shared_tasks: int
    kappa: float | None


@dataclass(frozen=True)
class Agreement:
    """The agreement statistics of a set of answers.

    `tasks` counts those with two or more answers. An undefined statistic is None.
    """

    tasks: int
    alpha: float | None = None
    ordinal_alpha: float | None = None
    fleiss: float | None = None
    mean_cohen: float | None = None
    pairs: list[Pair] = field(default_factory=list)  # those who share most come first


def agreement(answers: Any, order: Sequence[Name] | None = None) -> Agreement:
    """Agreement among (task, worker, label) rows; `order` lists the labels from low to high."""
    coded = numbered(answers)
    return _agreement(coded, _ranks(coded, order))


def agreement_by_domain(
    answers: Any, domain_of: Mapping[Name, Name], order: Sequence[Name] | None = None
) -> dict[Name, Agreement]:
    """Agreement within each domain that has answers. Tasks without a domain are left out.

    Only the pairs that share enough tasks to count toward the mean kappa are listed.
    """
    require_mapping(domain_of, "the domains", "{task: domain}")
    coded = numbered(answers)
    ranks = _ranks(coded, order)
    domains: dict[Name, int] = {}
    of_task = [domains.setdefault(domain_of.get(task), len(domains)) for task in coded.tasks]
    members = grouped(np.array(of_task, dtype=np.int64)[coded.task], len(domains))
    return {
        domain: _agreement(coded.only(kept), ranks, every_pair=False)
        for domain, kept in zip(domains, members, strict=True)
        if domain is not None
    }


def shared_answers(
    worker: Ints, task: Ints, most: int, fewest: int = 1
) -> Iterator[tuple[Ints, Ints]]:
    """For the pairs of workers who share most tasks, the places of each one's answers to those."""
    present, worker, counts = np.unique(worker, return_inverse=True, return_counts=True)
    busiest = np.argsort(-counts, kind="stable")[:MOST_COMPARED_WORKERS]
    answered = sparse.csr_array((np.ones(len(task), dtype=np.int32), (worker, task)))[busiest]
    shared = sparse.triu(answered @ answered.T, k=1, format="coo")
    kept = np.lexsort((shared.col, shared.row, -shared.data))[:most]
    kept = kept[shared.data[kept] >= fewest]
    own = grouped(worker, len(present))
    for first, second in zip(busiest[shared.row[kept]], busiest[shared.col[kept]], strict=True):
        _, left, right = np.intersect1d(
            task[own[first]], task[own[second]], assume_unique=True, return_indices=True
        )
        yield own[first][left], own[second][right]


def wilson_interval(right: int, total: int, level: float = 0.95) -> tuple[float, float]:
    """The score interval for a share of `right` in `total`; (0, 1) when nothing was checked."""
    if not 0 <= right <= total:
        raise ValueError(f"The number right must be between 0 and {total}, not {right}.")
    if not 0 < level < 1:
        raise ValueError(f"The level must be between 0 and 1, not {level}.")
    if total == 0:
        return 0.0, 1.0
    z = float(scipy.special.ndtri((1 + level) / 2))
    centre = (right + z**2 / 2) / (total + z**2)
    reach = z * (right * (total - right) / total + z**2 / 4) ** 0.5 / (total + z**2)
    return 0.0 if right == 0 else centre - reach, 1.0 if right == total else centre + reach


def _ranks(coded: IndexedAnswers, order: Sequence[Name] | None) -> Ints | None:
    if order is None:
        return None
    rank = {label: place for place, label in enumerate(order)}
    if len(rank) < len(order):
        raise ValueError("The order names a label twice.")
    if missing := [label for label in coded.labels if label not in rank]:
        raise ValueError(f"The order does not place the label {missing[0]!r}.")
    return np.array([rank[label] for label in coded.labels], dtype=np.int64)


def _agreement(coded: IndexedAnswers, ranks: Ints | None, every_pair: bool = True) -> Agreement:
    _, task, sizes = np.unique(coded.task, return_inverse=True, return_counts=True)
    coded = coded.only(np.flatnonzero(sizes[task] > 1))
    _, task, sizes = np.unique(coded.task, return_inverse=True, return_counts=True)
    if not len(sizes):
        return Agreement(tasks=0)
    enough = min(FEWEST_SHARED_TASKS, len(sizes))
    pairs = _pairs(coded.worker, task, coded.label, coded.workers, 1 if every_pair else enough)
    if coded.label.min() == coded.label.max():
        return Agreement(len(sizes), pairs=pairs)
    code = coded.label if ranks is None else ranks[coded.label]
    counts = CodeCounts.of(task, code, int(code.max()) + 1)
    return Agreement(
        tasks=len(sizes),
        alpha=counts.alpha(),
        ordinal_alpha=None if ranks is None else counts.alpha(mid_ranks(counts.totals)),
        fleiss=counts.fleiss_kappa(),
        mean_cohen=_mean_kappa(pairs, enough),
        pairs=pairs,
    )


def _pairs(worker: Ints, task: Ints, label: Ints, names: list[Name], fewest: int) -> list[Pair]:
    return [
        Pair(
            names[worker[left[0]]],
            names[worker[right[0]]],
            len(left),
            cohen_kappa(label[left], label[right]),
        )
        for left, right in shared_answers(worker, task, MOST_PAIRS, fewest)
    ]


def _mean_kappa(pairs: list[Pair], fewest: int) -> float | None:
    counted = [
        (pair.kappa, pair.shared_tasks)
        for pair in pairs
        if pair.kappa is not None and pair.shared_tasks >= fewest
    ]
    if not counted:
        return None
    return sum(kappa * shared for kappa, shared in counted) / sum(shared for _, shared in counted)
