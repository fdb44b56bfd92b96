import math
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import spearmanr

from crowdsift import rank

pairs = st.lists(st.tuples(st.sampled_from("abcdef"), st.sampled_from("abcdef")), max_size=25)


class Frame(dict):
    columns = property(list)


def test_scores_match_those_of_choix():
    compared = [(0, 1), (0, 1), (1, 0), (1, 2), (2, 3), (0, 3), (3, 1), (0, 2)]
    # From choix.opt_pairwise(4, compared, alpha=0.5), whose penalty is then a unit normal prior.
    expected = {0: 0.59997, 1: -0.08769, 2: -0.25614, 3: -0.25614}
    scores = rank(compared)
    assert scores == pytest.approx(expected, abs=1e-5)
    assert list(scores) == [0, 1, 2, 3]


@given(pairs, pairs)
def test_each_score_is_the_items_wins_less_its_expected_wins(compared, ties):
    """That is where the posterior's slope is zero."""
    scores = rank(compared, ties=ties)
    surplus = dict.fromkeys(scores, 0.0)
    for rows, share in ((compared, 1), (ties, 0.5)):
        for first, second in rows:
            surprise = share - expit(scores[first] - scores[second])
            surplus[first] += surprise
            surplus[second] -= surprise
    assert scores == pytest.approx(surplus, abs=1e-4)
    assert rank(compared[::-1], ties=ties[::-1]) == pytest.approx(scores, abs=1e-5)


def test_beating_a_strong_item_counts_for_more():
    scores = rank([("strong", "weak")] * 5 + [("x", "strong"), ("y", "weak")])
    assert scores["x"] > scores["y"]


def test_groups_that_no_comparison_connects_leave_each_other_alone():
    one, other = [("a", "b"), ("b", "c")], [("x", "y")] * 9
    assert rank(one + other) == pytest.approx(rank(one) | rank(other), abs=1e-5)


def test_no_comparisons_give_no_scores():
    assert rank([]) == rank([], by_worker=True) == {}


def test_a_data_frame_is_read_by_column_name():
    frame = Frame(loser=["b", "c"], worker=["ann", "bob"], winner=["a", "b"])
    assert rank(frame) == rank(iter([("a", "b"), ("b", "c")]))
    assert list(rank(frame, by_worker=True)) == ["a", "b", "c"]
    with pytest.raises(ValueError, match="no column loser"):
        rank(Frame(winner=["a"]))


@pytest.mark.parametrize(
    "row", ["ab", ("a",), ("w", "a", "b"), ("a", None), ("a", math.nan), ([], "b"), {1, 2}, 7]
)
def test_a_bad_comparison_is_named(row):
    with pytest.raises(ValueError, match=r"Comparison 2 must be \(winner, loser\)"):
        rank([("a", "b"), row])


def test_weighing_workers_sees_past_those_who_guess_or_pick_the_worse():
    random, rows = Random(0), []
    truth = [random.gauss(0, 1.5) for _ in range(40)]
    for worker, sight in enumerate([1] * 6 + [0] * 2 + [-1] * 2):
        for _ in range(80):
            one, other = random.sample(range(40), 2)
            wins = random.random() < expit(sight * (truth[one] - truth[other]))
            rows.append((worker, one, other) if wins else (worker, other, one))
    plain, weighed = (
        spearmanr(truth, [scores[item] for item in range(40)]).statistic
        for scores in (rank(row[1:] for row in rows), rank(rows, by_worker=True))
    )
    assert weighed > max(plain + 0.05, 0.85)
