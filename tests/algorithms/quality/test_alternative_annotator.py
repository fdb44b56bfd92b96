import csv
import math

import pytest

from crowdsift import alt_test
from crowdsift.algorithms.quality.panel import Panel

UNANIMOUS = [(task, worker, task % 3) for task in range(40) for worker in "abc"]


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


@pytest.mark.parametrize("name", ["wax", "lgbteen", "mtbench", "10k_prompts"])
def test_the_authors_results_are_reproduced(real_data, name):
    folder = real_data / "alttest"
    expected = [row for row in rows(folder / "expected.csv") if row[0] == name]
    _, _, score, epsilon, _, _ = expected[0]
    answers, predictions = (rows(folder / name / f"{f}.csv") for f in ("answers", "predictions"))
    found = alt_test(answers, predictions, float(epsilon), numeric=score == "neg_rmse")
    assert {m: (f"{r.winning_rate:.2f}", f"{r.advantage:.2f}") for m, r in found.items()} == {
        model: (rate, advantage) for _, model, _, _, rate, advantage in expected
    }


def test_a_model_as_good_as_people_passes_and_a_constant_one_fails():
    predictions = [(t, "same", t % 3) for t in range(40)] + [(t, "zero", 0) for t in range(40)]
    with pytest.warns(UserWarning, match="none for 'brief'"):
        same, zero, brief = alt_test(UNANIMOUS, [*predictions, (0, "brief", 0)]).values()
    assert (same.winning_rate, same.advantage, same.passed, same.annotators) == (1, 1, True, 3)
    assert (zero.winning_rate, zero.advantage, zero.passed) == (0, pytest.approx(14 / 40), False)
    assert math.isnan(brief.winning_rate) and not brief.passed


def test_numbers_are_judged_by_distance():
    answers = [(t, w, value) for t in range(30) for w, value in zip("ab", (1, 5), strict=True)]
    assert alt_test(answers, [(t, "m", 3) for t in range(30)], numeric=True)["m"].advantage == 1
    assert alt_test(answers, [(t, "m", 9) for t in range(30)], numeric=True)["m"].advantage == 0.5


@pytest.mark.parametrize(
    ("answers", "options", "message"),
    [
        (UNANIMOUS[:30], {}, "30 or more tasks"),
        ([], {}, "30 or more tasks"),
        (UNANIMOUS, {"epsilon": 20}, "epsilon must be"),
        ([(0, "a", "high")], {"numeric": True}, "must be a number"),
    ],
)
def test_bad_input_is_named(answers, options, message):
    with pytest.raises(ValueError, match=message):
        alt_test(answers, [(task, "m", 0) for task in range(40)], **options)


def test_agreement_is_over_the_same_tasks_for_the_model_and_for_people():
    said = {1: "xx", 2: "xy", 3: "yyy", 4: "x", 5: "xy"}
    panel = Panel.of((t, w, label) for t, labels in said.items() for w, label in enumerate(labels))
    found = panel.side_by_side({1: "x", 2: "x", 3: "z", 4: "x"})
    assert found == pytest.approx((3, 2 / 3, 1 / 2, 1 / 3, 1 / 4))
