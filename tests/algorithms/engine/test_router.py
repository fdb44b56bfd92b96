"""The router with more than one question, and a question with a prior on each task."""

import numpy as np
import pytest

from crowdsift.algorithms.assignment.overlap import NO_LIMITS, Overlap
from crowdsift.algorithms.assignment.policies import Benefit
from crowdsift.algorithms.core.tasks import TaskTable
from crowdsift.algorithms.engine.question import ChoiceQuestion
from crowdsift.algorithms.engine.router import Router
from crowdsift.algorithms.inference.methods import method_named

TASKS = range(3)
EXPERTS = {worker: {None: (950, 1000)} for worker in ("ann", "bob", "cy")}


def question(choices="ab", method="docs", gold=None, prior=None, answers=()):
    tasks = TaskTable(dict.fromkeys(TASKS, tuple(choices)), gold=gold)
    if prior is not None:
        tasks = tasks.with_prior(np.array(prior).T)
    return ChoiceQuestion(tasks, method_named(method), Benefit(tasks), answers, EXPERTS)


def answer(router, questions, worker, task, labels):
    for asked, label in zip(questions, labels, strict=True):
        asked.record(worker, task, label)
    router.note_answer(worker, task, is_new=True)


def test_a_task_stays_open_while_any_question_is_unsettled_and_each_answer_is_paid_once():
    questions = [question("ab"), question("xyz")]
    router = Router(questions, {}, Overlap(2, 3, confidence=0.9), seed=0)
    for task, (first, second) in enumerate([("ax", "ax"), ("ax", "ay"), ("ax", "bx")]):
        answer(router, questions, "ann", task, first)
        answer(router, questions, "bob", task, second)
    assert sorted(router.assign("cy", 3)) == [1, 2]
    assert router.ledger.spent == 6


def test_a_task_is_worth_the_sum_of_its_questions():
    priors = [[(0.5, 0.5), (0.6, 0.4), (0.99, 0.01)], [(0.99, 0.01), (0.6, 0.4), (0.5, 0.5)]]
    questions = [question(prior=prior) for prior in priors]
    first_picks = [Router([one], {}, NO_LIMITS, 0).assign("ann", 1)[0] for one in questions]
    assert first_picks == [0, 2]
    assert Router(questions, {}, NO_LIMITS, 0).assign("ann", 1)[0] == 1


def test_a_task_is_gold_only_once_every_question_is_known():
    questions = [question(gold={0: "a"}), question()]
    router = Router(questions, {}, Overlap(2, 2), seed=0)
    answer(router, questions, "ann", 0, "ab")
    assert 0 in router.assign("bob", 3) and router.ledger.spent == 1
    questions[1].set_gold(0, "b", random=False)
    router.note_gold(0)
    assert 0 not in router.assign("bob", 3) and router.ledger.spent == 0


def test_a_prior_and_an_answer_combine_by_bayes_rule_live_and_after_a_refit():
    asked = question(prior=[(0.2, 0.8)] * 3)
    assert asked.probabilities(0) == pytest.approx({"a": 0.2, "b": 0.8})
    right = asked.qualities()["ann"].overall
    expected = 0.2 * right / (0.2 * right + 0.8 * (1 - right))
    asked.record("ann", 0, "b")
    asked.record("ann", 0, "a")
    assert asked.probabilities(0)["a"] == pytest.approx(expected, abs=1e-5)
    asked.adopt(asked.snapshot().fit())
    assert asked.probabilities(0)["a"] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("method", ["auto", "docs", "dawid-skene"])
def test_each_tasks_own_prior_breaks_its_tie(method):
    split = [(0, "ann", "a"), (0, "bob", "b"), (1, "ann", "a"), (1, "bob", "b")]
    asked = question(method=method, prior=[(0.9, 0.1), (0.1, 0.9), (0.5, 0.5)], answers=split)
    assert asked.probabilities(0)["a"] > 0.6 and asked.probabilities(1)["b"] > 0.6


@pytest.mark.parametrize("prior", [[(1.0, 0.0)] * 3, [(0.5, 0.5)] * 2, [(np.nan, 0.5)] * 3])
def test_a_prior_must_leave_every_choice_possible(prior):
    with pytest.raises(ValueError, match="every choice"):
        question(prior=prior)
