from dataclasses import replace
from statistics import fmean

import pytest
from small_codebooks import EVERY_TYPE, codebook, question

from crowdsift.simulator.crowds.coded import draw_coded
from crowdsift.simulator.crowds.crowd import PRESETS, Crowd

CHANGED = codebook(
    question(1, "single", ["a", {"text": "b", "retired_in": 2}, "c"]),
    question(2, "multi", [{"text": "x", "retired_in": 2}, "y"]),
    question(3, "scale", "123", retired=True),
    question(4, "number", least=0.001, most=0.0025),
    question(5, "number", most=-3),
    question(6, "text"),
    version=2,
)


@pytest.mark.parametrize(
    ("book", "pinned"), [(EVERY_TYPE, {}), (CHANGED, {0: {1: 101, 2: (200,), 4: 7.0}})]
)
def test_every_simulated_answer_passes_the_form_unchanged(book, pinned):
    world = draw_coded(PRESETS["open"], book, workers=15, tasks=40, seed=1, truth=pinned)
    for task in range(40):
        for worker in range(15):
            answer = world.answer(worker, task)
            assert book.read_form(book.to_form(answer)) == (answer, {})
    assert world.answer(3, 4) == world.answer(3, 4)


def test_a_pinned_follow_up_is_shown_by_its_parents_truth():
    pinned = {task: {10: 1001, 9: 5.0} for task in range(20)}
    world = draw_coded(Crowd(), EVERY_TYPE, workers=1, tasks=20, seed=0, truth=pinned)
    assert all((truth[10], truth[9], truth[3]) == (1001, 5.0, 304) for truth in world.truth)


def test_skill_decides_right_answers_of_every_type_but_no_opinion():
    def shares_right(accuracy):
        crowd = replace(Crowd(), accuracy=accuracy, spread=0, spammers=0)
        world = draw_coded(crowd, EVERY_TYPE, workers=2, tasks=400, seed=2)
        pairs = [(world.answer(w, t), world.truth[t]) for t in range(400) for w in range(2)]
        return {
            at: fmean(EVERY_TYPE.by_id[at].is_right(given[at], true[at]) for given, true in pairs)
            for at in (1, 2, 4, 6, 7)
        }

    poor, good = shares_right(0.6), shares_right(0.9)
    assert poor.pop(7) == pytest.approx(good.pop(7), abs=0.06)
    assert list(poor.values()) == pytest.approx([0.6] * 4, abs=0.06)
    assert list(good.values()) == pytest.approx([0.9] * 4, abs=0.04)
