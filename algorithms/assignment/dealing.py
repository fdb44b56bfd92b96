"""Deals tasks to a team in advance, so that loads are equal and so is every pairing's share.

Coders are numbered from 0. Nothing is remembered between deals: each starts from the groups that
earlier tasks have, and makes up for whatever is uneven in them.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations, permutations
from math import comb
from random import Random
from typing import NamedTuple

Group = frozenset[int]
Pair = tuple[int, int]

# Groups of three or more follow no schedule, and are evened out by trying swaps.
SWAPS_A_GROUP, MOST_SWAPS = 200, 5000


class Need(NamedTuple):
    """A task that wants `more` coders beside those that it `has`."""

    more: int
    has: Group = frozenset()


def deal(
    coders: int, needs: Sequence[Need], earlier: Iterable[Collection[int]] = (), seed: int = 0
) -> list[Group]:
    """The coders to add to each task. `earlier` has the groups of the tasks that need nobody.

    Loads end as even as the tasks allow. Tasks for two follow a round robin, so that over any
    number of deals, every pairing comes up equally often to within one.

    >>> [sorted(group) for group in deal(3, [Need(2)] * 3)]
    [[0, 1], [0, 2], [1, 2]]
    """
    tally, rng = _Tally(coders), Random(seed)
    for group, times in Counter([*map(frozenset, earlier), *(need.has for need in needs)]).items():
        tally.count(group, times)
    added: list[Group] = [frozenset()] * len(needs)
    by_size = defaultdict(list)
    for task, (more, has) in enumerate(needs):
        if has:
            added[task] = tally.join(has, min(more, coders - len(has)), rng)
        elif more and coders:
            by_size[min(more, coders)].append(task)
    for size in sorted(by_size, reverse=True):
        # Where tasks for one person follow, those can level the loads, and spare the pairings.
        groups = tally.new_groups(size, len(by_size[size]), size > 1 and 1 in by_size, rng)
        for task, group in zip(by_size[size], groups, strict=True):
            added[task] = group
    while _pass_one_on(tally.loads, needs, added):
        pass
    return added


def round_robin(coders: int) -> list[Pair]:
    """Every pair once, in an order whose every beginning gives loads within one of each other.

    An even team meets in perfect matchings. An odd one meets along Walecki's Hamilton cycles,
    taking every other edge of a cycle first.
    """
    last, pairs = coders - 1, []
    if coders % 2 == 0:
        for turn in range(last):
            pairs.append((turn, last))
            pairs += [((turn + d) % last, (turn - d) % last) for d in range(1, coders // 2)]
        return pairs
    for turn in range(last // 2):
        zigzag = [(turn + (d + 1) // 2 * (1 if d % 2 else -1)) % last for d in range(last)]
        edges = list(zip([last, *zigzag], [*zigzag, last], strict=True))
        pairs += edges[::2] + edges[1::2]
    return pairs


class _Tally:
    """How many tasks each coder has, and how often each two of them meet."""

    def __init__(self, coders: int) -> None:
        self.everyone = range(coders)
        self.loads = [0] * coders
        self.in_company = [0] * coders  # The part of each load that others code too.
        self.meetings = [[0] * coders for _ in self.everyone]
        self.pairs = round_robin(coders)

    def count(self, group: Collection[int], times: int = 1) -> None:
        for coder in group:
            self.loads[coder] += times
            self.in_company[coder] += times * (len(group) > 1)
        for one, other in permutations(group, 2):
            self.meetings[one][other] += times

    def join(self, has: Group, more: int, rng: Random) -> Group:
        """Adds coders to a group that is counted already, and returns them."""
        group = self._grown(has, len(has) + more, self.loads, rng)
        self.count(has, -1)
        self.count(group)
        return group - has

    def new_groups(self, size: int, wanted: int, in_company: bool, rng: Random) -> list[Group]:
        """Groups for that many tasks. `in_company` goes by the loads of tasks that others share."""
        groups: list[Group] = []
        possible = comb(len(self.everyone), size)
        while left := wanted - len(groups):
            loads = self.in_company if in_company else self.loads
            if left >= possible and _spread(loads) <= 1 and (size == 1 or self._unevenness() <= 2):
                # Every possible group equally often changes no difference between coders.
                every = list(map(frozenset, combinations(self.everyone, size)))
                for group in every:
                    self.count(group, left // possible)
                groups += every * (left // possible)
            else:
                groups.append(self._next_group(size, in_company, rng))
        if size > 2 and wanted > 1:
            self._mix(groups, rng)
        return groups

    def _mix(self, groups: list[Group], rng: Random) -> None:
        """Swaps coders between groups wherever that leaves the pairings no less even."""
        for _ in range(min(SWAPS_A_GROUP * len(groups), MOST_SWAPS)):
            if self._unevenness() <= 1:
                return
            here, there = rng.sample(range(len(groups)), 2)
            old = groups[here], groups[there]
            if old[0] == old[1]:
                continue
            one, other = rng.choice(sorted(old[0] - old[1])), rng.choice(sorted(old[1] - old[0]))
            stay, join = old[0] - old[1] - {one}, old[1] - old[0] - {other}
            met_one, met_other = self.meetings[one], self.meetings[other]
            # Half the rise in the sum of the pairings' squares.
            rise = sum(met_other[c] - met_one[c] + 1 for c in stay)
            rise += sum(met_one[c] - met_other[c] + 1 for c in join)
            if rise <= 0:
                for place in (here, there):
                    self.count(groups[place], -1)
                    groups[place] ^= {one, other}
                    self.count(groups[place])

    def _next_group(self, size: int, in_company: bool, rng: Random) -> Group:
        loads, met = self.in_company if in_company else self.loads, self.meetings
        first: Collection[int] = ()
        if size == 2:
            first = min(self.pairs, key=lambda p: (loads[p[0]] + loads[p[1]], met[p[0]][p[1]]))
        group = self._grown(first, size, loads, rng)
        self.count(group)
        return group

    def _grown(self, first: Collection[int], size: int, loads: list[int], rng: Random) -> Group:
        """Fills a group with the least loaded, and among those, whom it has met least."""
        group = set(first)

        def met(coder: int) -> float:
            return sum(map(self.meetings[coder].__getitem__, group)) + rng.random()

        while len(group) < size:
            free = [coder for coder in self.everyone if coder not in group]
            least = min(map(loads.__getitem__, free))
            group.add(min((coder for coder in free if loads[coder] == least), key=met))
        return frozenset(group)

    def _unevenness(self) -> int:
        return _spread([self.meetings[one][other] for one, other in self.pairs])


def _spread(counts: Sequence[int]) -> int:
    return max(counts, default=0) - min(counts, default=0)


def _pass_one_on(loads: list[int], needs: Sequence[Need], added: list[Group]) -> bool:
    """Shifts one task's worth to someone with at least two fewer, through others if need be.

    Returns whether it could. Once it cannot, no way to deal these tasks has more even loads.
    """
    if _spread(loads) <= 1:
        return False
    movable = defaultdict(list)
    for task, group in enumerate(added):
        for coder in group:
            movable[coder].append(task)
    unreached = set(range(len(loads)))
    for busiest in sorted(unreached, key=lambda coder: -loads[coder]):
        chains: list[tuple[int, list[tuple[int, int, int]]]] = [(busiest, [])]
        unreached.discard(busiest)
        for giver, moves in chains:
            if loads[giver] <= loads[busiest] - 2:
                for task, old, new in moves:
                    added[task] = added[task] - {old} | {new}
                loads[busiest], loads[giver] = loads[busiest] - 1, loads[giver] + 1
                return True
            for task in movable[giver]:
                for taker in sorted(unreached - added[task] - needs[task].has):
                    unreached.remove(taker)
                    chains.append((taker, [*moves, (task, giver, taker)]))
    return False
