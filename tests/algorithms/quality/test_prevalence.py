import numpy as np
import pytest
from scipy.stats import binomtest

from crowdsift import prevalence
from crowdsift.algorithms.quality.prevalence import estimate_share


def test_without_predictions_it_is_wilsons_interval_with_continuity_correction():
    found = estimate_share(np.full(10**6, np.nan), np.arange(50), np.arange(50) < 7).interval
    expected = binomtest(7, 50).proportion_ci(method="wilsoncc")
    assert found == pytest.approx((0.14, expected.low, expected.high), abs=1e-4)


def test_the_audit_corrects_a_model_that_overcalls_a_choice():
    # Half of what the model calls spam is: a quarter of all tasks, though a fifth of this audit.
    predictions = {n: "spam" if n % 2 else "fine" for n in range(1000)}
    audit = dict.fromkeys(range(0, 120, 2), "fine")
    audit |= {n: "spam" if n % 4 == 1 else "fine" for n in range(1, 80, 2)}
    shares, alone = prevalence(predictions, audit), prevalence(dict.fromkeys(predictions), audit)
    assert (shares["spam"].share, alone["spam"].share) == pytest.approx((0.25, 0.2))
    assert shares["fine"] == pytest.approx((0.75, 1 - shares["spam"].high, 1 - shares["spam"].low))
    assert shares["spam"].high - shares["spam"].low < alone["spam"].high - alone["spam"].low
    as_chances = {task: {label: 1.0} for task, label in predictions.items()}
    assert prevalence(as_chances, audit) == shares


@pytest.mark.parametrize("share", [0.005, 0.03, 0.4])
@pytest.mark.parametrize(("recall", "false_alarms"), [(0.95, 0.002), (0.5, 0.02), (0.3, 0.3)])
def test_intervals_hold_and_are_no_wider_than_without_predictions(share, recall, false_alarms):
    random, has = np.random.default_rng(2), np.arange(2000) < 2000 * share
    called = 1.0 * (random.random(2000) < np.where(has, recall, false_alarms))
    draws = [random.choice(2000, 100, replace=False) for _ in range(400)]
    _, low, high = np.array([estimate_share(called, at, has[at]).interval for at in draws]).T
    assert ((low <= share) & (share <= high)).mean() >= 0.93
    assert (high - low).mean() <= np.mean(
        [estimate_share(0 * called, at, has[at]).width + 1e-12 for at in draws]
    )


def test_an_audit_of_every_task_leaves_no_doubt_and_an_unseen_choice_keeps_some():
    assert prevalence(dict(enumerate("aabc")), dict(enumerate("abbb"))) == {
        "a": (0.25, 0.25, 0.25),
        "b": (0.75, 0.75, 0.75),
        "c": (0, 0, 0),
    }
    rare = prevalence(dict(enumerate("a" * 99 + "b")), dict(enumerate("a" * 20)))["b"]
    assert (rare.share, rare.low) == (0, 0) and 0.1 < rare.high < 0.2


def test_predictions_made_for_the_audited_tasks_alone_narrow_nothing():
    audit, nothing = dict(enumerate("ab" * 30)), dict.fromkeys(range(2000))
    assert prevalence(nothing | audit, audit) == prevalence(nothing, audit)


def test_the_audits_forecast_give_the_width_asked_for():
    def even(audits):
        return estimate_share(np.zeros(5000), np.arange(audits), np.arange(audits) % 2 == 0)

    needed = 40 + even(40).audits_for(0.1)
    assert even(needed + needed % 2).width <= 0.1 < even(needed - 2).width


def test_an_audit_read_as_text_is_matched_to_numbers():
    with pytest.warns(UserWarning):
        assert prevalence({1: 0, 2: 1}, {"1": "0", "2": "0"})[0].share == 1


@pytest.mark.parametrize(
    ("predictions", "audit", "message"),
    [
        ({1: "a"}, {}, "audit is empty"),
        ({1: "a"}, {2: "a"}, "not among the predictions"),
        ({1: {"a": 90, "b": 10}}, {1: "a"}, "from 0 to 1"),
        ({1: [0.9, 0.1]}, {1: "a"}, "must be a label or"),
        (["a"], {1: "a"}, "as a mapping"),
    ],
)
def test_bad_input_is_named(predictions, audit, message):
    with pytest.raises(ValueError, match=message):
        prevalence(predictions, audit)
