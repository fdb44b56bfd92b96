import pickle
from dataclasses import asdict

import pytest

from crowdsift import Labelling, Result, aggregate
from crowdsift.algorithms.inference.methods import METHODS

ANSWERS = [(task, worker, "abc"[task * worker % 3]) for task in range(9) for worker in range(4)]


def test_the_votes_probabilities_are_shares_of_each_tasks_own_choices():
    answers = [("t", worker, label) for worker, label in enumerate("aaab")] + [("u", 0, "y")]
    result = aggregate(answers, "majority", choices={"t": list("abc"), "u": list("xy")})
    assert result.probabilities == {"t": {"a": 0.75, "b": 0.25, "c": 0}, "u": {"x": 0, "y": 1}}


@pytest.mark.parametrize("method", METHODS)
def test_probabilities_add_up_and_peak_at_the_label(method):
    result = aggregate(ANSWERS, method, gold={1: "c"})
    assert result.probabilities.keys() == result.labels.keys()
    assert result.probabilities[1] == {"a": 0, "b": 0, "c": 1}
    for task, chances in result.probabilities.items():
        assert sum(chances.values()) == pytest.approx(1)
        assert chances[result.labels[task]] == max(chances.values()) == result.confidence[task]


def test_a_result_keeps_its_probabilities_while_the_engine_moves_on():
    engine = Labelling({"t": ["a", "b"], "u": ["a", "b"]}, method="majority")
    engine.record("ann", "t", "a")
    result = engine.result()
    engine.record("bob", "t", "b")
    assert result.probabilities == {"t": {"a": 1, "b": 0}}


def test_a_result_is_still_its_four_fields_and_can_be_pickled():
    result = aggregate(ANSWERS)
    assert pickle.loads(pickle.dumps(result)).probabilities == result.probabilities
    assert Result(**asdict(result)) == result
