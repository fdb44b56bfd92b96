import json
from dataclasses import replace
from functools import cache
from statistics import fmean

import numpy as np
import pytest

from crowdsift.algorithms.assignment.model_rule import ModelRule
from crowdsift.algorithms.assignment.overlap import Overlap
from crowdsift.simulator.crowds.crowd import Crowd
from crowdsift.simulator.crowds.models import SimulatedModel
from crowdsift.simulator.crowds.world import draw
from crowdsift.simulator.forecast.model_pilot import fit_model
from crowdsift.simulator.planning.audited_model import audited_model
from crowdsift.simulator.planning.designs import Staffing
from crowdsift.simulator.planning.model_sheet import ModelHelp
from crowdsift.simulator.planning.options import BOTH, WAYS
from crowdsift.simulator.planning.plan import COLUMNS, Plan, make_plan
from crowdsift.simulator.planning.questions import PlannedQuestions
from crowdsift.simulator.planning.request import PlanRequest
from crowdsift.simulator.planning.sweep import sweep

CROWD = Crowd(spammers=0, dropouts=0, spread=0.3)
GOOD = SimulatedModel("good", 0.93, 1.0, accuracy_error=0.2)


@cache
def world_of(tasks, seed=0):
    return draw(CROWD, workers=8, tasks=tasks, choices=3, seed=seed)


def answers_in(world, each=4):
    tasks = range(len(world.truth))
    return [(t, (t + n) % 8, world.answer((t + n) % 8, t)) for t in tasks for n in range(each)]


def said_by(model, world):
    return dict(enumerate(model.predictions(world).tolist()))


@pytest.mark.parametrize("hard_tasks", [0.0, 2.0])
def test_a_fit_finds_a_models_accuracy_and_whether_it_fails_where_people_do(hard_tasks):
    world = world_of(1000)
    said = said_by(SimulatedModel("m", 0.7, hard_tasks), world)

    fitted = fit_model(answers_in(world), dict(enumerate(world.truth)), {"m": said}, CROWD, 3).model

    assert fitted.accuracy == pytest.approx(0.7, abs=0.04)
    assert fitted.hard_tasks == pytest.approx(hard_tasks, abs=0.6)


def test_without_gold_the_fit_is_less_sure_and_says_why():
    world = world_of(200)
    said = {"m": said_by(GOOD, world)}
    known = fit_model(answers_in(world), dict(enumerate(world.truth)), said, CROWD, 3)
    blind = fit_model(answers_in(world), {}, said, CROWD, 3)
    assert blind.model.accuracy_error > 1.3 * known.model.accuracy_error
    assert "none with a known answer" in blind.note and "all with a known" in known.note


def test_the_best_of_many_equal_models_is_not_credited_with_its_luck():
    world, random = world_of(60), np.random.default_rng(0)
    gold, forecast, seen = dict(enumerate(world.truth)), [], []
    for _ in range(5):
        said = {
            f"m{n}": {t: c if random.random() < 0.7 else (c + 1) % 3 for t, c in gold.items()}
            for n in range(20)
        }
        best = fit_model(answers_in(world), gold, said, CROWD, 3).model
        forecast.append(best.accuracy)
        seen.append(fmean(said[best.name][task] == gold[task] for task in gold))
    assert fmean(seen) > 0.78
    assert fmean(forecast) < fmean(seen) - 0.03


def test_too_few_predictions_are_refused():
    world = world_of(60)
    with pytest.raises(ValueError, match=r"at least 20 tasks .* has 5"):
        fit_model(answers_in(world), {}, {"m": dict.fromkeys(range(5), 0)}, CROWD, 3)


@pytest.mark.parametrize(("accuracy", "saves"), [(0.95, True), (1 / 3, False)])
def test_a_good_model_saves_answers_and_a_useless_one_changes_little(accuracy, saves):
    overlap = Overlap(2, 3, 0.8)
    helped = ModelHelp(SimulatedModel("m", accuracy, 0), [(overlap, ModelRule(0, 0.7))], 2000)

    found = sweep(world_of(310), Staffing(8, 1, 10), [overlap], 300, helped=helped)

    (people, both), (alone, shared) = found.accuracy, found.answers_per_task
    if saves:
        assert 0.1 * overlap.fewest <= shared < alone / 3 and both > people
    else:
        assert shared == pytest.approx(alone, rel=0.1) and both == pytest.approx(people, abs=0.04)


def test_the_model_alone_costs_its_predictions_and_the_audit():
    request = PlanRequest(5000, seconds=18, hourly_pay=10, model_cost=3)
    option = audited_model(request, GOOD)
    assert option.cost == pytest.approx(5 * 3 + 200 * 18 / 3600 * 10)
    assert option.low < option.accuracy == 0.93 < option.high


def test_a_model_adds_two_ways_and_leaves_peoples_options_as_they_were():
    request = PlanRequest(40, crowd=CROWD, workers=2, replications=3)
    before, plan = make_plan(request), make_plan(replace(request, model=GOOD, model_cost=50))

    assert plan.options[: len(before.options)] == before.options
    assert (before.ways(), before.table().columns) == ([], COLUMNS)
    assert tuple(plan.options[at].way for at in plan.ways()) == WAYS
    assert {option.breakdown["model"] for option in plan.options if option.way == BOTH} == {2}
    assert plan.table().columns[: len(COLUMNS)] == COLUMNS
    assert Plan.from_json(json.loads(json.dumps(plan.to_json()))) == plan


def test_opinions_need_people_whatever_the_model_says():
    questions = PlannedQuestions("q", "", 2, fixed=2)
    request = PlanRequest(20, crowd=CROWD, workers=2, replications=3, questions=questions)
    plan = make_plan(replace(request, model=GOOD))
    assert {option.answers_per_task for option in plan.options} == {2}
    assert not any(option.model_rule and option.model_rule.closes for option in plan.options)
