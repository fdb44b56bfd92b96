import csv
import io
from contextlib import nullcontext
from importlib import import_module

import pytest
from click.testing import CliRunner
from lab import parity, table
from small_plans import keep_plans_small

from crowdsift.app.cli import main
from crowdsift.app.files.predictions.reader import PredictionRow
from crowdsift.app.models import Example
from crowdsift.app.services.campaigns import forecasts
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.importing.predictions.adding import add_predictions, task_ids
from crowdsift.app.services.planning import pilots, plans, runs
from crowdsift.app.services.predictions import use
from crowdsift.app.storage.predictions import predictors_of
from crowdsift.simulator.planning.options import WAYS

TASKS = range(24)
ANSWERS = "task,worker,label\n" + "".join(
    f"t{n},w{w},{parity(n + (n % 7 == w))}\n" for n in TASKS for w in range(3)
)
SAID = [(f"t{n}", "sharp", parity(n + (n == 5))) for n in TASKS]
SAID += [(f"t{n}", "blunt", "yes") for n in TASKS]
PREDICTIONS = "task,model,label\n" + "".join(",".join(row) + "\n" for row in SAID)


@pytest.fixture(autouse=True)
def small_plans(monkeypatch):
    keep_plans_small(monkeypatch)
    monkeypatch.setattr(import_module("crowdsift.app.cli.plan"), "process_pool", nullcontext)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(arguments, **files):
        for name, text in ({"answers": ANSWERS, "said": PREDICTIONS} | files).items():
            (tmp_path / f"{name}.csv").write_text(text)
        command = ["plan", "--tasks", "20", "--workers", "2", *arguments.split()]
        return CliRunner().invoke(main, command, catch_exceptions=False)

    return run


def answered_campaign(lab, said=SAID):
    campaign = lab.campaign(table(len(TASKS)), overlap=2)
    for name in ("ann", "bob"):
        campaign.join(name).answer_all()
    add_predictions(lab.instance, campaign.id, [PredictionRow(*row) for row in said])
    return campaign


def make_plan(lab, url="/plans", **typed):
    page = lab.owner.open(url).press("Make the plan", **{"tasks": 20, "workers": 2} | typed)
    return page, plans.Saved.of(runs.saved(lab.instance, plans.KIND)[0])


def test_a_campaign_with_predictions_is_compared_three_ways_and_each_is_applied(lab):
    campaign = answered_campaign(lab)
    page, saved = make_plan(lab, f"/plans?campaign={campaign.id}", source="campaign", model_cost=50)
    url, (people, alone, both) = page.url, saved.plan.ways()

    assert [cell.text for cell in page.page.select("#ways strong")] == list(WAYS)
    assert "“sharp” is judged on 24 tasks" in page.text and "best of 2 models" in page.text
    assert saved.plan.options[alone].breakdown["model"] == 1
    assert not page.page.select(f"button[name=option][value='{alone}']")
    assert "no settings to apply" in lab.owner.open(url).press("Apply", option=alone).text

    assert "with one answer or none" in lab.owner.open(url).press("Apply", option=both).text
    applied = campaigns.get(lab.instance, campaign.id)
    assert applied.model_rule == saved.plan.options[both].model_rule
    assert applied.planned_for == forecasts.settings_of(applied)
    use.set_rule(lab.instance, campaign.id, 1, 0.99, 0.5)
    assert applied.planned_for != forecasts.settings_of(campaigns.get(lab.instance, campaign.id))

    lab.owner.open(url).press("Apply", option=people)
    assert not campaigns.get(lab.instance, campaign.id).model_rule.closes


def test_a_models_examples_do_not_judge_it(lab):
    campaign = answered_campaign(lab, SAID[: len(TASKS)])
    with lab.instance.db.write() as session:
        [model] = predictors_of(session, campaign.id)
        shown = list(task_ids(session, campaigns.load(session, campaign.id)).values())[:5]
        session.add_all(Example(predictor_id=model.id, task_id=task) for task in shown)

    pilot = pilots.of_campaign(lab.instance, campaign.id)

    assert pilot.model is None and "No model is compared" in pilot.note and "has 19" in pilot.note


def test_a_file_of_predictions_is_kept_for_a_changed_plan_and_named_when_it_is_lacking(lab):
    campaign = lab.campaign(table(20))
    files = {"answers": ANSWERS, "predictions": PREDICTIONS}
    sent = {name: (io.BytesIO(text.encode()), f"{name}.csv") for name, text in files.items()}
    page, first = make_plan(lab, source="file", model="Blunt", **sent)

    page.follow("Change and run again")
    page, second = make_plan(lab, page.url, model_cost=9)
    url = page.url

    assert second.plan.request.model == first.plan.request.model
    assert second.plan.request.model.name == "blunt"
    page.press("Apply", option=second.plan.ways()[-1], to=campaign.id)
    assert "“blunt”, which this campaign lacks" in page.text
    page.open(url).follow("Change and run again").press("Make the plan", model="sharp")
    assert "choose the pilot and its predictions again" in page.text


def test_the_command_compares_the_three_ways(run):
    result = run("--pilot answers.csv --predictions said.csv --model-cost 100")
    best = [r for r in csv.DictReader(io.StringIO(result.stdout)) if r["best_of_way"] == "yes"]
    assert [row["way"] for row in best] == list(WAYS)
    assert [row["model_cost"] for row in best] == ["0.0", "2.0", "2.0"]
    assert all(f"{way}: " in result.stderr for way in WAYS)


@pytest.mark.parametrize("kind", ["single", "multi"])
def test_a_question_of_a_codebook_is_compared(run, kind):
    result = run(
        "--pilot answers.csv --predictions said.csv --codebook book.csv",
        answers=ANSWERS.replace("label", "even"),
        book=f"question,type,choice\neven,{kind},yes\n,,no\n",
    )
    assert "“sharp” is judged on 24 tasks" in result.stderr and "Both: " in result.stderr


@pytest.mark.parametrize(
    ("arguments", "said", "message"),
    [
        ("--predictions said.csv", PREDICTIONS, "needs --pilot"),
        ("--pilot answers.csv --model sharp", PREDICTIONS, "need --predictions"),
        ("--pilot answers.csv --predictions said.csv --model x", PREDICTIONS, "“sharp”"),
        ("--pilot answers.csv --predictions said.csv --model-cost -1", PREDICTIONS, "1,000 tasks"),
        ("--pilot answers.csv --predictions said.csv", "task,label\nx,yes\n", "name tasks alike"),
        ("--pilot answers.csv --predictions said.csv", "task,label\nt1,yes\n", "this one has 1"),
        ("--pilot answers.csv --predictions said.csv", "task,label\nt1,ja\n", "not one of the"),
    ],
)
def test_the_command_says_what_is_wrong(run, arguments, said, message):
    result = run(arguments, said=said)
    assert result.exit_code and message in result.stderr
