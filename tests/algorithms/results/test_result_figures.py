"""Shares, means and rankings, on examples that can be worked out by hand."""

import numpy as np
import pytest
from coded import codebook_from
from hypothesis import given
from hypothesis import strategies as st

from crowdsift.algorithms.questions.base import CodedChoice
from crowdsift.algorithms.questions.multi import Multi
from crowdsift.algorithms.results.figures import figures_of
from crowdsift.algorithms.results.histogram import histogram
from crowdsift.algorithms.results.pairs import pair_figures
from crowdsift.algorithms.results.responses import ResponseTable

RATING, TAGS, KIND, AMOUNT, BETTER = codebook_from(
    """question,type,choice,required
rating,scale,1,
,,2,
,,3,
,,4,
,,5,
tags,multi,x,no
,,y,
kind,single,p,
,,q,
,,r,
amount,number,,
better,pair,,
"""
).questions


def table_of(asked, rows):
    """Rows are (task, cell), and perhaps whether the sides were swapped."""
    return ResponseTable(
        (task, worker, {asked.id: asked.from_cell(str(cell))}, None, *side)
        for worker, (task, cell, *side) in enumerate(rows)
    )


def figures(asked, rows):
    table = table_of(asked, rows)
    return figures_of(table.of(asked), table, table.whole())


def compared(rows, names=None):
    table = table_of(BETTER, rows)
    found = pair_figures(table.of(BETTER), table, table.whole(), names or {})
    return {(figure.measure, figure.item): figure for figure in found}


def test_ratings_get_counts_shares_a_mean_and_a_spread():
    mean, sd, *shares = figures(RATING, [("t", cell) for cell in (2, 4, 3, 1, 2, 5, 3)])
    assert (mean.value, sd.value) == pytest.approx((20 / 7, 1.3452), abs=1e-4)
    assert [share.part for share in shares] == [1, 2, 2, 1, 1]
    assert [share.value * 7 for share in shares] == pytest.approx([1, 2, 2, 1, 1])
    assert (mean.total, mean.tasks, mean.workers, mean.low) == (7, 1, 7, None)


def test_ticking_nothing_is_a_response_too():
    x, y = figures(TAGS, enumerate(["x|y", "x", "", "x"]))
    assert (x.value, y.value, x.total) == (0.75, 0.25, 4)


def test_a_tick_added_later_is_a_share_of_those_who_were_offered_it():
    tags = Multi(1, "tags", choices=(CodedChoice(1, "old"), CodedChoice(2, "new", added_in=2)))
    said = [((1,), 1), ((1,), 1), ((1,), 2), ((2,), 2)]
    table = ResponseTable((at, "w", {1: ticks}, v) for at, (ticks, v) in enumerate(said))
    old, new = figures_of(table.of(tags), table, table.whole())
    assert [(old.part, old.total), (new.part, new.total)] == [(3, 4), (1, 2)]


def test_someone_in_two_groups_counts_in_both():
    table = table_of(AMOUNT, [("t", 10), ("t", 20), ("t", 60)])
    groups = table.grouped(["u", "v", "w"], {0: ["u"], 1: ["u", "w"], 2: ["w"]}, by_worker=True)
    found = figures_of(table.of(AMOUNT), table, groups)
    assert {f.group: f.value for f in found if f.measure == "mean"} == {0: 15, 2: 40}


def test_the_order_of_the_answers_changes_no_figure():
    rows = [(task % 12, task * 7 % 5 + 1) for task in range(40)]
    assert figures(RATING, rows) == [pytest.approx(one) for one in figures(RATING, rows[::-1])]
    assert figures(RATING, rows)[0].low is not None


def test_things_are_ranked_within_the_groups_that_comparisons_connect():
    names = {1: ("ash", "elm"), 2: ("elm", "oak"), 3: ("cod", "eel"), 4: ("", "oak")}
    said = [(1, "a"), (1, "tie"), (2, "a"), (2, "tie"), (3, "tie"), (4, "b")]
    found = compared(said, names)
    places = {item: (f.ranking, f.rank) for (kind, item), f in found.items() if kind == "score"}
    assert places == {"ash": (1, 1), "elm": (1, 2), "oak": (1, 3), "cod": (2, 1), "eel": (2, 1)}
    assert [found["win_rate", item].value for item in ("ash", "elm", "oak")] == [0.75, 0.5, 0.25]
    assert found["a_win_rate", None].part == 3.5


def test_the_score_allows_for_the_opponents_where_the_win_rate_does_not():
    names = {1: ("top", "second"), 2: ("second", "mid"), 3: ("mid", "low"), 4: ("lucky", "low")}
    wins = {1: 18, 2: 18, 3: 18, 4: 14}
    found = compared([(t, "ab"[n >= wins[t]]) for t in names for n in range(20)], names)
    assert found["win_rate", "lucky"].value > found["win_rate", "second"].value
    assert found["score", "lucky"].rank > found["score", "second"].rank


def test_a_habit_of_choosing_the_first_side_is_shown():
    found = compared([(task, "ab"[side], side) for task in range(20) for side in (0, 1)])
    first = found["first_side_win_rate", None]
    assert (first.value, found["a_win_rate", None].value) == (1, 0.5) and first.low > 0.5


def test_a_better_column_that_mostly_stood_first_is_no_bias():
    found = compared([(task, "a", task < 5) for task in range(40)])
    first = found["first_side_win_rate", None]
    assert first.value == pytest.approx(0.5) and first.low < 0.5 < first.high


def test_no_bias_is_stated_unless_both_orders_were_shown():
    assert ("first_side_win_rate", None) not in compared([(t, "a", False) for t in range(40)])


def test_bins_have_round_edges_and_the_last_holds_its_end():
    bins = histogram(np.arange(101) / 100)
    assert [one.size for one in bins] == [10] * 9 + [11]
    assert (bins[3].low, bins[-1].high) == pytest.approx((0.3, 1))


@given(st.lists(st.floats(-1e14, 1e14), max_size=40))
def test_a_few_bins_hold_every_number(numbers):
    bins = histogram(np.array(numbers))
    assert sum(one.size for one in bins) == len(numbers) and len(bins) <= 12
