from collections import Counter
from itertools import combinations, product
from random import Random

import pytest

from crowdsift.algorithms.assignment.dealing import Need, deal
from crowdsift.algorithms.assignment.sampling import draw


def spread(groups, coders, size):
    """How far apart the counts are of single coders (size 1) or of pairings (size 2)."""
    counts = Counter(part for group in groups for part in combinations(sorted(group), size))
    each = [counts[part] for part in combinations(range(coders), size)]
    return max(each) - min(each)


def in_batches(coders, size, batches, seed=0):
    """The groups so far, after each batch."""
    groups = []
    for tasks in batches:
        groups = groups + deal(coders, [Need(size)] * tasks, groups, seed)
        yield groups


@pytest.mark.parametrize("coders", range(2, 12))
def test_pairs_and_loads_stay_within_one_however_the_tasks_arrive(coders):
    rng = Random(coders)
    for batches in ([1] * coders**2, [rng.randrange(1, 70) for _ in range(8)]):
        for groups in in_batches(coders, 2, batches):
            assert {len(group) for group in groups} == {2}
            assert spread(groups, coders, 1) <= 1 and spread(groups, coders, 2) <= 1


@pytest.mark.parametrize(("coders", "size"), [(4, 1), (4, 3), (5, 3), (6, 3), (7, 4), (5, 5)])
def test_other_groups_have_loads_within_one_and_pairings_close(coders, size):
    for groups in in_batches(coders, size, [3, 17, 1, 40, 9]):
        assert {len(group) for group in groups} == {size}
        assert spread(groups, coders, 1) <= 1 and spread(groups, coders, 2) <= 3


def test_pairings_of_larger_groups_are_exactly_equal_where_they_can_be():
    assert spread(deal(5, [Need(3)] * 100), 5, 2) == 0
    assert spread(deal(7, [Need(3)] * 7), 7, 2) == 0  # The Fano plane.


def test_single_and_double_coding_together_are_even():
    for coders, double, single in product((2, 3, 4, 5), (1, 7, 20), (5, 33)):
        groups = deal(coders, [Need(1)] * single + [Need(2)] * double)
        assert [len(group) for group in groups] == [1] * single + [2] * double
        assert spread(groups, coders, 1) <= 1 and spread(groups, coders, 2) <= 1


def test_handing_on_gives_the_most_even_loads_of_all_ways():
    def unevenness(groups):
        return sum(load**2 for load in Counter(c for group in groups for c in group).values())

    for seed in range(150):
        rng = Random(seed)
        has = [frozenset(rng.sample(range(4), rng.randint(0, 3))) for _ in range(5)]
        earlier = [rng.sample(range(4), rng.randint(1, 2)) for _ in range(rng.randrange(5))]
        added = deal(4, [Need(1, own) for own in has], earlier, seed)
        assert all(len(new) == 1 and not new & own for new, own in zip(added, has, strict=True))
        ways = product(*(set(range(4)) - own for own in has))
        best = min(unevenness([*earlier, *has, way]) for way in ways)
        assert unevenness([*earlier, *has, *added]) == best


def test_a_task_that_everyone_has_gets_nobody():
    assert deal(2, [Need(1, frozenset({0, 1})), Need(3)]) == [set(), {0, 1}]


def test_a_larger_sample_holds_the_smaller_and_new_tasks_do_not_reorder_it():
    small, large = (draw(range(500), count, 7, "sample") for count in (20, 90))
    assert large[:20] == small != draw(range(500), 20, 8, "sample")
    grown = draw(range(900), 900, 7, "sample")
    assert [position for position in grown if position < 500][:90] == large


def test_every_task_is_as_likely_to_be_drawn():
    drawn = Counter(p for seed in range(2000) for p in draw(range(10), 3, seed, "sample"))
    assert all(520 < drawn[position] < 680 for position in range(10))  # 600, with a sd of 20.
