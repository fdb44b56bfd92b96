"""Priors in the running engines, and the rule that lets a sure task close early."""

from random import Random

import numpy as np
import pytest
from coded import codebook_from

from crowdsift.algorithms.assignment.model_rule import ModelRule, in_random_share
from crowdsift.algorithms.assignment.overlap import Overlap, Status
from crowdsift.algorithms.engine.codebook import CodebookLabelling, Submission
from crowdsift.algorithms.engine.live import LiveLabelling
from crowdsift.algorithms.engine.part_clues import PredictedValue

TASKS, ANSWERED = range(200), range(80)
DRAWN = in_random_share(TASKS, 0.1)
FREE = [task for task in TASKS if task not in ANSWERED and not DRAWN[task]]
RIGHT = [(task, "m", task % 2) for task in TASKS]


def plain(predictions=RIGHT, answers=0, answered=ANSWERED, **options):
    given = [(task, worker, task % 2) for task in answered for worker in "abc"]
    engine = LiveLabelling(
        dict.fromkeys(TASKS, (0, 1)), answers=given, overlap=Overlap(3, 3), **options
    )
    engine.use_models(predictions)
    engine.set_model_rule(ModelRule(answers))
    return engine


def closed(engine):
    return np.flatnonzero(engine.standing([]).closed_by_model).tolist()


def test_the_random_share_has_its_size_and_keeps_its_tasks():
    drawn = in_random_share(range(10_000), 0.1)
    assert 900 < drawn.sum() < 1100
    assert (drawn[:200] == DRAWN).all()
    assert in_random_share(range(10_000), 0.2)[drawn].all()
    assert in_random_share(range(100), 1).all()


@pytest.mark.filterwarnings("error")
def test_the_rule_closes_tasks_that_have_no_cap():
    engine = plain()
    engine.set_overlap(Overlap(1, None))
    assert closed(engine) == FREE
    engine = plain(answers=1)
    engine.set_overlap(Overlap(1, None))
    engine.record("a", FREE[0], FREE[0] % 2)
    assert closed(engine) == FREE[:1]


def test_sure_tasks_close_unanswered_but_not_the_random_share():
    engine = plain()
    standing = engine.standing([])
    assert closed(engine) == FREE
    assert (standing.status[FREE] == Status.SETTLED).all()
    assert standing.label_index[FREE].tolist() == [task % 2 for task in FREE]
    assert set(engine.assign("d", 200)) == {t for t in TASKS if DRAWN[t] and t not in ANSWERED}


def test_nothing_closes_without_the_owners_leave_or_on_an_unproven_model():
    coin = Random(1)
    assert closed(plain(answers=None)) == []
    assert closed(plain(answered=range(6))) == []
    assert closed(plain([(task, "m", coin.randrange(2)) for task in TASKS])) == []


def test_one_answer_closes_a_task_only_if_it_agrees():
    engine, (first, second, third) = plain(answers=1), FREE[:3]
    assert closed(engine) == []
    engine.record("a", first, first % 2)
    engine.record("a", second, 1 - second % 2)
    engine.hold("a", third)
    assert closed(engine) == [first]
    assert engine.assign("b", 3, among=[first, second, third]) == [second]


@pytest.mark.parametrize("policy", ["benefit", "even"])
def test_the_random_share_gets_two_answers_before_any_other_task(policy):
    engine, given = plain(answers=None, answered=(), policy=policy), []
    for worker in "ab":
        for _ in range(DRAWN.sum()):
            [task] = engine.assign(worker, 1)
            engine.record(worker, task, task % 2)
            given.append(task)
    assert sorted(given) == sorted(2 * np.flatnonzero(DRAWN).tolist())


def test_a_model_enters_no_workers_history():
    coin = Random(2)
    given = [(t, w, t % 2 ^ (coin.random() < 0.25)) for t in TASKS for w in "ab"]
    alone, helped = (LiveLabelling(dict.fromkeys(TASKS, (0, 1)), answers=given) for _ in "12")
    helped.use_models(RIGHT)
    assert helped.standing([]).modelled.all()
    assert helped.track_records() == alone.track_records()


CODEBOOK = """question,type,choice,show_if
even,single,yes,
,,no,
factors,multi,three,even = yes
,,four,
,,neither,
,,never ticked,
"""


def coded(text=CODEBOOK, predicted=("even", "factors")):
    codebook = codebook_from(text)
    even, factors = codebook.named("even"), codebook.named("factors")

    def right(task):
        ticks = [name for name, by in (("three", 3), ("four", 4)) if task % by == 0]
        if task % 2:
            return {even.id: even.from_cell("no")}
        ticked = factors.from_cell("|".join(ticks or ["neither"]))
        return {even.id: even.from_cell("yes"), factors.id: ticked}

    given = [Submission(task, worker, right(task)) for task in ANSWERED for worker in "abc"]
    engine = CodebookLabelling(codebook, TASKS, answers=given, overlap=Overlap(3, 3))
    engine.use_models(
        PredictedValue(task, "m", question, value)
        for task in TASKS
        for question, value in right(task).items()
        if codebook.by_id[question].name in predicted
    )
    engine.set_model_rule(ModelRule(0, confidence=0.8))
    return engine, right


def test_a_codebook_labels_unanswered_tasks_with_their_follow_ups():
    engine, right = coded()
    sheet = engine.sheet()
    for task in FREE:
        found = {q.id: sheet.of(task, q).value for q in engine.codebook.questions}
        assert {id: value for id, value in found.items() if value is not None} == right(task)
    assert closed(engine) == FREE


def test_a_question_without_predictions_keeps_its_tasks_open():
    engine, _ = coded(predicted=["even"])
    assert closed(engine) == [task for task in FREE if task % 2]
    assert closed(coded(CODEBOOK + "half,number,,\n")[0]) == []


def test_an_answer_against_a_codebooks_prior_reopens_the_task():
    engine, right = coded()
    engine.record(Submission(FREE[0], "a", right(FREE[0] + 1)))
    assert closed(engine) == FREE[1:]
