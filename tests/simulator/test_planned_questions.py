from dataclasses import replace

import pytest
from coded import EVERY_TYPE, codebook_from

from crowdsift.algorithms.assignment.overlap import Overlap
from crowdsift.simulator.crowds.crowd import PRESETS, Crowd
from crowdsift.simulator.crowds.world import draw
from crowdsift.simulator.forecast.question_pilot import fit_question
from crowdsift.simulator.planning.designs import Staffing, overlaps
from crowdsift.simulator.planning.plan import Plan, make_plan
from crowdsift.simulator.planning.questions import (
    PlannedQuestions,
    plannable,
    shape_of,
    usual_seconds,
)
from crowdsift.simulator.planning.request import PlanRequest
from crowdsift.simulator.planning.sweep import sweep

CODEBOOK = codebook_from(EVERY_TYPE)


def test_the_default_is_the_first_single_choice_that_is_always_shown():
    codebook = codebook_from(
        "question,type,choice,show_if,opinion\n"
        "view,single,a,,yes\n,,b,,\nwhy,single,c,view = a,\n,,d,,\n"
        "ticks,multi,e,,\n,,f,,\nsize,scale,1,,\n,,2,,\nkind,single,g,,\n,,h,,\n"
    )
    assert [question.name for question in plannable(codebook)] == ["size", "kind", "ticks", "why"]


def test_what_the_other_questions_add():
    even, factors = plannable(CODEBOOK)
    planned = PlannedQuestions.of(CODEBOOK, even, fixed=4)
    assert (planned.others, planned.fixed) == ((0.5,), 4)
    by_choice = PlannedQuestions.of(CODEBOOK, factors, fixed=4)
    assert by_choice.others == (1, 0.5, 0.5)
    assert "a yes or no for each choice" in " ".join(by_choice.notes())
    # Ten for the first, five each for the number and the opinion, and half that for the follow-up.
    assert usual_seconds(CODEBOOK) == pytest.approx(22.5, abs=0.5)


def test_a_box_for_comments_asks_for_no_answers_and_rewording_keeps_the_shape():
    alone = "question,type,choice\neven,single,yes\n,,no\n"
    commented = codebook_from(alone.replace("yes", "it is") + "comment,text,\n")
    assert PlannedQuestions.of(commented, commented.questions[0], 3).fixed is None
    assert shape_of(commented) == shape_of(codebook_from(alone))
    assert shape_of(commented) != shape_of(codebook_from(alone + ",,zero\n"))


def test_no_overlap_gives_fewer_answers_than_opinions_need():
    assert {overlap.fewest for overlap in overlaps(10, least=6)} == {6, 7, 9}
    assert overlaps(2, least=3) == [Overlap(2, 2)]


def test_a_task_takes_as_many_answers_as_its_slowest_question():
    world = draw(PRESETS["colleagues"], workers=8, tasks=410, choices=2, seed=1)
    tried = [Overlap(3, 3), Overlap(2, 3, 0.9)]
    alone, of_three, hidden = (
        sweep(world, Staffing(8, 1, 10), tried, 400, others=others).answers_per_task
        for others in ((), (1, 1), (0, 0))
    )
    # A task stops at two answers only if each of three independent questions would.
    assert 3 - of_three[1] == pytest.approx((3 - alone[1]) ** 3, abs=0.05)
    assert of_three[1] > alone[1] + 0.2 and of_three[0] == 3 and hidden == alone


def test_opinions_alone_get_a_cost_and_no_accuracy():
    codebook = codebook_from("question,type\nanger,number\njoy,number\n")
    questions = PlannedQuestions.of(codebook, None, fixed=5)
    request = PlanRequest(100, seconds=36, hourly_pay=10, fee=0.2, budget=55, questions=questions)
    plan = make_plan(request)
    [row] = (dict(zip(plan.table().columns, row, strict=True)) for row in plan.table().rows)
    assert (row["cost"], row["hours"], row["accuracy"], row["question"]) == (60, 5, None, None)
    assert "no accuracy to forecast" in plan.sentence and "over the budget" in plan.sentence
    assert Plan.from_json(plan.to_json()) == plan
    assert "gives them only 2" in make_plan(replace(request, workers=2)).warnings[0]


def test_a_multi_select_is_fitted_as_a_yes_or_no_for_each_choice():
    factors = CODEBOOK.named("factors")
    crowd = Crowd(accuracy=0.85, spread=0.1, hard_tasks=0.1, spammers=0)
    world = draw(crowd, workers=4, tasks=180, choices=2, seed=0)

    def ticks(task, said):
        return tuple(sorted(c for at, c in enumerate(factors.choice) if said(3 * task + at)))

    responses = [
        (task, worker, ticks(task, lambda at, worker=worker: world.answer(worker, at)))
        for task in range(60)
        for worker in range(4)
    ]
    gold = {task: ticks(task, world.truth.__getitem__) for task in range(60)}
    pilot = fit_question(factors, responses, gold)
    assert (pilot.choices, pilot.crowd.accuracy) == (2, pytest.approx(0.85, abs=0.04))
    assert "240 answers by 4 annotators to 60 tasks, all with" in pilot.note
    with pytest.raises(ValueError, match="this one has 9"):
        fit_question(factors, responses[:36], {})
