"""Choose the tasks most worth a known answer (Algorithm 4 of DOCS)."""

from collections.abc import Iterable, Iterator

import numpy as np
import scipy

from crowdsift.algorithms.core.arrays import Flags, Floats, Ints, Name
from crowdsift.algorithms.core.domain_vectors import Domains, DomainVectors


def representative_tasks(
    domains: Domains, count: int, *, chosen: Iterable[Name] = (), seed: int = 0
) -> list[Name]:
    """Up to `count` more tasks, each typical of a domain, in the campaign's own proportions.

    `chosen` tasks are gold already: they count toward their domains and are not returned.
    Domains take turns, so the start of the list is representative too.
    """
    if count < 0:
        raise ValueError(f"Cannot choose {count} tasks.")
    tasks, already = list(domains), set(chosen)
    vectors = DomainVectors.of(tasks, domains)
    taken = np.array([task in already for task in tasks], bool)
    count = min(count, int((~taken).sum()))
    if count == 0:
        return []

    share = np.bincount(vectors.index.ravel(), vectors.weight.ravel()) / len(tasks)
    counts = np.bincount(vectors.strongest()[taken], minlength=len(share))
    tie_rank = np.random.default_rng(seed).permutation(len(tasks))
    candidates = [_most_typical(vectors, domain, tie_rank, taken) for domain in range(len(share))]
    exhausted = np.zeros(len(share), bool)
    picked: list[Name] = []
    while len(picked) < count:
        domain = int(np.where(exhausted, np.inf, _cost_of_one_more(counts, share)).argmin())
        task = next(candidates[domain], None)
        if task is None:
            exhausted[domain] = True
        else:
            taken[task] = True
            counts[domain] += 1
            picked.append(tasks[task])
    return picked


def _cost_of_one_more(counts: Ints, share: Floats) -> Floats:
    """How much another task from each domain adds to the divergence of Equation 11.

    That divergence is a sum of convex terms, one per domain, so always taking the cheapest
    step is optimal at every length. The paper starts from rounded-down shares, which can miss.
    """
    xlogy = scipy.special.xlogy
    cost: Floats = xlogy(counts + 1, (counts + 1) / share) - xlogy(counts, counts / share)
    return cost


def _most_typical(
    vectors: DomainVectors, domain: int, tie_rank: Ints, taken: Flags
) -> Iterator[int]:
    """The domain's tasks by falling weight, passing over those taken in the meantime."""
    slots, tasks = np.nonzero((vectors.index == domain) & (vectors.weight > 0))
    for task in tasks[np.lexsort((tie_rank[tasks], -vectors.weight[slots, tasks]))]:
        if not taken[task]:
            yield int(task)
