"""Each figure of the table of reliability, against another library or a published example."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations, permutations

import krippendorff
import numpy as np
import pytest
from coded import codebook_from
from scipy.stats import beta, f_oneway
from statsmodels.stats import inter_rater

from crowdsift.algorithms.quality.coefficients import CodeCounts, mid_ranks
from crowdsift.algorithms.results import alpha_interval as intervals
from crowdsift.algorithms.results.agreement import measure, reliability
from crowdsift.algorithms.results.disagreement import by_group, by_pair, confusions, disputed
from crowdsift.algorithms.results.ratings import Ratings
from crowdsift.algorithms.results.responses import ResponseTable

RATING, KIND, AMOUNT, TAGS, NOTE = codebook_from(
    "question,type,choice,required\nrating,scale,0,\n,,1,\n,,2,\n,,3,\n,,4,\n"
    "kind,single,0,\n,,1,\n,,2,\namount,number,,\ntags,multi,x,no\n,,y,\n,,z,\nnote,text,,\n"
).questions
LEVELS = [(RATING, "ordinal"), (KIND, "nominal"), (AMOUNT, "interval")]


def grid(asked, workers=4, tasks=40, missing=0.0, seed=0):
    """By (worker, task), a response or NaN. Nobody uses the scale's step 2."""
    random = np.random.default_rng(seed)
    noisy = random.normal(size=tasks) + random.normal(0, 0.7, (workers, tasks))
    if asked is not AMOUNT:
        steps = np.array([0.0, 1, 3, 4] if asked is RATING else [0.0, 1, 2, 2])
        noisy = steps[np.digitize(noisy, [-0.8, 0.3, 1])]
    return np.where(random.random(noisy.shape) < missing, np.nan, noisy)


def table_of(asked, cells):
    given = ((w, t, cell) for (w, t), cell in np.ndenumerate(cells) if cell == cell)
    return ResponseTable((t, w, {asked.id: asked.from_cell(str(c))}, None) for w, t, c in given)


def own_row(asked, cells):
    return reliability(asked, table_of(asked, cells))[0]


@pytest.mark.parametrize("missing", [0, 0.5])
@pytest.mark.parametrize(("asked", "level"), LEVELS)
def test_alpha_is_the_reference_librarys_at_the_level_of_the_type(asked, level, missing):
    cells = grid(asked, missing=missing)
    row, shared = own_row(asked, cells), [c[c == c] for c in cells.T if (c == c).sum() > 1]
    assert (row.level, row.tasks, row.annotators) == (level, len(shared), 4)
    assert row.alpha == pytest.approx(krippendorff.alpha(cells, level_of_measurement=level))
    assert row.alpha_low < row.alpha < row.alpha_high
    same = [np.mean([a == b for a, b in combinations(task, 2)]) for task in shared]
    assert row.percent == pytest.approx(100 * np.mean(same))


def test_each_choice_is_measured_against_the_rest():
    cells = grid(KIND)
    _, *rows = reliability(KIND, table_of(KIND, cells))
    assert [row.choice.text for row in rows] == ["0", "1", "2"]
    for code, row in enumerate(rows):
        holds = (cells == code).astype(int)
        assert row.alpha == pytest.approx(krippendorff.alpha(holds, level_of_measurement="nominal"))
        counts, _ = inter_rater.aggregate_raters(holds.T)
        assert (row.kappa, row.kappa_form) == (
            pytest.approx(inter_rater.fleiss_kappa(counts)),
            "Fleiss",
        )


def test_a_multi_select_is_compared_as_whole_sets_and_tick_by_tick():
    cells = np.array([["x", "x|y", "", "x"], ["x", "x", "", "x|y"]])
    own, x, y, z = reliability(TAGS, table_of(TAGS, cells))
    sets = krippendorff.alpha([[1, 2, 0, 1], [1, 1, 0, 2]], level_of_measurement="nominal")
    assert (own.percent, own.alpha, own.ac1) == (50, pytest.approx(sets), None)
    assert (x.alpha, y.percent) == (1, 50)
    assert (z.percent, z.alpha, z.kappa, z.ac1) == (100, None, None, 1)


def test_a_tick_is_measured_only_among_those_who_were_offered_it():
    x, y, z = TAGS.choices
    asked = replace(TAGS, choices=(x, y, replace(z, added_in=2)))
    given = [(1, (), 1), (1, (), 1), (2, (), 1), (2, (z.id,), 2), (3, (z.id,), 2), (3, (), 2)]
    table = ResponseTable((t, at % 2, {asked.id: v}, n) for at, (t, v, n) in enumerate(given))
    assert [row.tasks for row in reliability(asked, table)] == [3, 3, 3, 1]


@pytest.mark.parametrize(("asked", "weights"), [(KIND, None), (RATING, "quadratic")])
def test_two_coders_get_cohens_kappa(asked, weights):
    cells = grid(asked, workers=2)
    counts, *_ = np.histogram2d(*cells, bins=np.arange(6))
    row = own_row(asked, cells)
    assert row.kappa == pytest.approx(inter_rater.cohens_kappa(counts, wt=weights).kappa)
    assert row.kappa_form == ("Cohen, quadratic weights" if weights else "Cohen")


def test_weighted_fleiss_is_weighted_cohen_over_every_ordered_pair():
    cells = grid(RATING)
    counts = sum(np.histogram2d(a, b, bins=np.arange(6))[0] for a, b in permutations(cells, 2))
    expected = inter_rater.cohens_kappa(counts, wt="quadratic").kappa
    assert own_row(RATING, cells).kappa == pytest.approx(expected)


def test_gwets_example_of_two_abstractors():
    """The table `cont3x3abstractors`, with the figures in the guide to his R package irrCAC."""
    counts = {(0, 0): 13, (1, 1): 20, (1, 2): 7, (2, 1): 4, (2, 2): 56}
    row = own_row(KIND, np.repeat(list(counts), list(counts.values()), axis=0).T)
    assert (row.ac1, row.kappa, row.percent) == pytest.approx((0.8493305, 0.7964094, 89))


@pytest.mark.parametrize("offset", [0, 1e12])
def test_shrout_and_fleisss_example_of_four_judges(offset):
    targets = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    cells = np.array(targets).T + offset
    row = own_row(AMOUNT, cells)
    assert (round(row.icc, 2), row.icc_form, row.kappa) == (0.29, "ICC(2,1)", None)
    strangers = ResponseTable((t, (w, t), {AMOUNT.id: v}, 0) for (w, t), v in np.ndenumerate(cells))
    [row] = reliability(AMOUNT, strangers)
    assert (round(row.icc, 2), row.icc_form) == (0.17, "ICC(1,1)")


def test_icc_with_missing_responses_follows_from_the_analysis_of_variance():
    cells = grid(AMOUNT, missing=0.3)
    shared = [c[c == c] for c in cells.T if (c == c).sum() > 1]
    ratio, sizes = f_oneway(*shared).statistic, np.array(list(map(len, shared)))
    size = (sizes.sum() - (sizes**2).sum() / sizes.sum()) / (len(sizes) - 1)
    assert own_row(AMOUNT, cells).icc == pytest.approx((ratio - 1) / (ratio + size - 1))


@pytest.mark.parametrize("asked", [RATING, KIND, AMOUNT, TAGS])
def test_what_cannot_be_measured_is_none(asked):
    cell = "x" if asked is TAGS else "1"
    for cells in (np.empty((0, 0)), np.full((1, 9), cell)):
        row, ratings = own_row(asked, cells), Ratings.of(asked, table_of(asked, cells))
        assert (row.tasks, row.percent, row.alpha, row.narrower) == (0, None, None, None)
        assert confusions(ratings, 5) == list(by_pair(ratings, 5)) == list(disputed(ratings)) == []
    row = own_row(asked, np.full((2, 9), cell))
    assert (row.percent, row.alpha, row.alpha_low, row.kappa, row.icc) == (100, *[None] * 4)
    assert reliability(NOTE, table_of(NOTE, np.full((2, 9), "a"))) == []


def test_perfect_agreement_leaves_the_doubt_of_jeffreys_interval():
    row = own_row(KIND, np.tile(np.arange(100) % 2, (2, 1)))
    # With even shares, alpha is 1 less twice the share of split tasks.
    assert row.alpha_low == pytest.approx(1 - 2 * beta.ppf(0.975, 0.5, 101), abs=0.01)
    assert row.alpha == row.alpha_high == 1
    assert own_row(KIND, np.tile(np.arange(4) % 2, (2, 1))).alpha_low is None


@pytest.mark.parametrize(("asked", "level"), LEVELS)
def test_the_interval_is_near_that_of_resampling_whole_tasks(asked, level, monkeypatch):
    cells = grid(asked, workers=3, tasks=1500).round(1)
    row, ratings = own_row(asked, cells), Ratings.of(asked, table_of(asked, cells))
    resampled = []
    for drawn in np.random.default_rng(0).integers(1500, size=(400, 1500)):
        counts = CodeCounts(ratings.counts.counts[drawn])
        points = mid_ranks(counts.totals) if level == "ordinal" else ratings.points
        resampled.append(counts.alpha(points))
    assert row.alpha_high - row.alpha_low == pytest.approx(3.92 * np.std(resampled), rel=0.15)
    monkeypatch.setattr(intervals, "_MOST_CELLS_AT_ONCE", 1000)
    shuffled = own_row(asked, cells[::-1, ::-1])
    assert (shuffled.alpha_low, shuffled.alpha_high) == pytest.approx(
        (row.alpha_low, row.alpha_high)
    )


def test_the_tasks_asked_for_bring_the_margin_promised():
    margin, more = own_row(KIND, grid(KIND, workers=2, tasks=80)).narrower
    row = own_row(KIND, grid(KIND, workers=2, tasks=80 + more))
    assert margin == 0.1 == pytest.approx((row.alpha_high - row.alpha_low) / 2, rel=0.15)


def test_pairs_and_groups_are_measured_on_their_own_responses():
    cells = grid(RATING, missing=0.2)
    table = table_of(RATING, cells)
    ratings, pairs = Ratings.of(RATING, table), set()
    for pair, theirs in by_pair(ratings, 10):
        pairs.add(workers := tuple(sorted(table.workers[at] for at in pair)))
        assert measure(theirs) == own_row(RATING, cells[list(workers)])
    assert pairs == set(combinations(range(4), 2))
    grouping = table.grouped(["a", "b"], {0: "a", 1: "ab", 2: "a", 3: "b"}, by_worker=True)
    found = {name: measure(theirs) for name, theirs in by_group(ratings, grouping)}
    assert found == {"a": own_row(RATING, cells[:3]), "b": own_row(RATING, cells[1::2])}


@pytest.mark.parametrize("asked", [KIND, TAGS])
def test_confusions_are_those_found_by_comparing_every_two_responses(asked):
    options = ["", "x", "y", "z", "x|y", "y|z", "x|y|z"] if asked is TAGS else list("012")
    cells = np.random.default_rng(0).choice(options, (3, 40))
    expected = defaultdict(set)
    for task, given in enumerate(cells.T):
        for one, other in permutations([set(cell.split("|")) - {""} for cell in given], 2):
            for pair in ((a, b) for a in one - other for b in other - one if a < b):
                expected[pair].add(task)
    ratings = Ratings.of(asked, table_of(asked, cells))
    found = confusions(ratings, 10)
    assert {(c.first.text, c.second.text): set(c.tasks) for c in found} == expected
    assert len(confusions(ratings, 1)[0].tasks) == max(map(len, expected.values()))
    assert set(disputed(ratings)) == {t for t, given in enumerate(cells.T) if len(set(given)) > 1}
