"""The intervals hold the truth about 95 times in 100, though responses to a task are alike.

Each group is a study of its own. Run with `-s` to see how often.
"""

import numpy as np
import pytest

from crowdsift.algorithms.results.intervals import MOST_LOTS, estimate

STUDIES = 1000


def studies(tasks, random):
    """Each response's study and task; a task has 1 to 9 of them."""
    cell = np.repeat(np.arange(STUDIES * tasks), random.integers(1, 10, STUDIES * tasks))
    return cell, *np.divmod(cell, tasks)


def coverage(interval, truth, name):
    low, high = interval
    held = float(np.mean((low <= truth) & (truth <= high)))
    print(f"{name}: {held:.1%}")
    return held


@pytest.mark.parametrize("tasks", [5, 20, 100])
def test_a_means_interval_holds(tasks):
    random = np.random.default_rng(tasks)
    cell, study, task = studies(tasks, random)
    values = random.normal(size=STUDIES * tasks)[cell] + random.normal(size=len(cell))
    found = estimate(values[:, None], study, task, STUDIES)
    assert 0.92 < coverage(found.mean_interval(), 0, f"mean, {tasks} tasks") < 0.97


@pytest.mark.parametrize("share", [0.5, 0.03])
@pytest.mark.parametrize("tasks", [5, 20, 100])
def test_a_shares_interval_holds_even_for_a_rare_choice(tasks, share):
    random = np.random.default_rng(tasks)
    cell, study, task = studies(tasks, random)
    chance = random.beta(2 * share, 2 * (1 - share), STUDIES * tasks)
    values = (random.random(len(cell)) < chance[cell]).astype(float)
    found = estimate(values[:, None], study, task, STUDIES)
    held = coverage(found.share_interval(), share, f"share of {share}, {tasks} tasks")
    assert held > 0.92
    assert held < 0.98 or tasks * share < 3  # With so few cases it errs on the safe side.


@pytest.mark.parametrize("tasks", [50, 3 * MOST_LOTS])
def test_repeating_each_response_leaves_the_textbook_error_of_the_tasks(tasks):
    values = np.random.default_rng(0).normal(size=tasks)
    task = np.repeat(np.arange(tasks), 6)
    found = estimate(values[task, None], np.zeros_like(task), task, 1)
    assert found.error.item() == pytest.approx(values.std(ddof=1) / tasks**0.5, rel=0.08)


def test_too_few_tasks_or_no_variation_give_a_mean_no_interval():
    group, task = np.repeat([0, 1], [4, 6]), np.arange(10)
    low, _ = estimate(np.r_[1:5, [0.1] * 6][:, None], group, task, 2).mean_interval()
    assert np.isnan(low).all()


def test_a_choice_that_nobody_made_may_still_occur():
    group = np.repeat([0, 1], [30, 4])
    low, high = estimate(np.zeros((34, 1)), group, np.arange(34), 2).share_interval()
    assert (low[0, 0], high[0, 0]) == pytest.approx((0, 1 - 0.025 ** (1 / 30)))
    assert np.isnan([low[1], high[1]]).all()
