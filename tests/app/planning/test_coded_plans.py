import csv
import io
from contextlib import nullcontext
from dataclasses import replace
from importlib import import_module

import pytest
from click.testing import CliRunner
from coded import EVERY_TYPE, codebook_from, coded_campaign, fill_all, give_gold, stored_codebook
from lab import parity, table
from small_plans import keep_plans_small

from crowdsift.app.cli import main
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.planning import pilots, plans
from crowdsift.app.storage.codebooks import write_codebook

HAND = "question,type,choice\nhand,single,left\n,,right\n"
NUMBERS = "question,type,min,max\nanger,number,0,100\njoy,number,0,100\n"
PILOT = "task,worker,even,half,liking,seconds\n" + "".join(
    f"t{n},w{w},{parity(n + (n % 7 == w))},{n / 2},2,{30 + w}\n"
    for n in range(20)
    for w in range(3)
)


@pytest.fixture(autouse=True)
def small_plans(monkeypatch):
    keep_plans_small(monkeypatch)
    monkeypatch.setattr(import_module("crowdsift.app.cli.plan"), "process_pool", nullcontext)


def make_plan(campaign, **typed):
    page = campaign.lab.owner.open(f"/plans?campaign={campaign.id}")
    return page.press("Make the plan", **{"workers": 4} | typed)


def settings(campaign):
    return campaigns.get(campaign.lab.instance, campaign.id)


def latest(lab):
    return plans.finished(lab.instance, int(lab.owner.url.split("/")[2].partition("?")[0]))


def edit(campaign, name, **changes):
    codebook = stored_codebook(campaign)
    edited = (replace(q, **changes) if q.name == name else q for q in codebook.questions)
    with campaign.lab.instance.db.write() as session:
        stored = campaigns.load(session, campaign.id)
        write_codebook(session, stored, replace(codebook, questions=tuple(edited)))


def test_a_plan_names_its_question_prices_whole_answers_and_is_applied(lab):
    campaign = coded_campaign(lab, tasks=table(20))
    give_gold(campaign, {"t0": {"even": "yes"}})  # Still work, for its other questions.

    page = make_plan(campaign, fixed_answers=2, target=60)

    plan, url = latest(lab).plan, page.url
    assert "The accuracy is for the question “even”" in page.text
    assert "22 seconds for an answer are a guess" in page.text
    assert min(option.design.overlap.fewest for option in plan.options) == 2
    assert plan.options[0].breakdown["work"] == pytest.approx(20 * 2 * 22 * 12 / 3600, rel=0.03)
    exported = lab.owner.client.get(f"/plans/{latest(lab).job.id}.csv").text
    assert {row["question"] for row in csv.DictReader(io.StringIO(exported))} == {"even"}

    at, option = next(each for each in enumerate(plan.options) if each[1].family == "Adaptive")
    edit(campaign, "even", prompt="Is this number even?")
    assert "no longer hold" not in lab.owner.open(url).text
    assert "opinions, numbers and texts: 2 (was 3)" in lab.owner.press("Apply", option=at).text
    assert settings(campaign).overlap == replace(option.design.overlap, fixed=2)
    assert f"about {round(20 * option.answers_per_task)} more answers" in campaign.page("").text

    edit(campaign, "half", retired=True)
    assert "no longer hold" in lab.owner.open(url).text
    assert "made for other questions" in lab.owner.press("Apply", option=at).text
    assert settings(campaign).planned_answers is None


def test_the_question_can_be_picked_and_a_stale_pick_is_refused(lab):
    campaign = coded_campaign(lab, tasks=table(20))
    page = make_plan(campaign, question="factors", seconds=30, workers=3)
    assert "“factors”. It is a multi-select, planned as a yes or no for each choice" in page.text
    assert "a guess" not in page.text
    again = lab.owner.open(f"/plans/{latest(lab).job.id}").follow("Change and run again")
    assert again.page.select_one("[name=question] [selected]")["value"] == "factors"
    edit(campaign, "factors", retired=True)
    assert "“factors” is not a question here" in again.press("Make the plan").text


def test_numbers_alone_get_a_cost_at_the_fixed_overlap(lab):
    campaign = coded_campaign(lab, NUMBERS, table(20), starters=4)
    page = make_plan(campaign, fixed_answers=4, seconds=45, platform="in-house")
    first = latest(lab).job.id
    assert "no accuracy to forecast" in page.text and "costs $12.00" in page.text
    assert "Accuracy" not in page.text
    page.press("Apply this plan")
    applied = settings(campaign)
    assert (applied.overlap.fewest, applied.most_answers, applied.starters) == (4, 4, 4)
    make_plan(campaign)
    both = lab.owner.open(f"/plans/compare?plan={first}&plan={latest(lab).job.id}")
    assert "2 plans side by side" in both.text


def test_a_campaigns_own_responses_gold_and_time_are_the_pilot(lab):
    campaign = coded_campaign(lab, tasks=table(12), most_answers=2, stop_confidence=None)
    for name in ("ann", "bob"):
        fill_all(campaign.join(name))
    give_gold(campaign, {"t0": {"even": "yes"}, "t1": {"even": "no"}, "t2": {"half": "1"}})

    page = make_plan(campaign, source="campaign", pilot=campaign.id, workers=1)

    assert "responses to “even”. Based on 24 answers by 2 annotators to 12 tasks" in page.text
    assert "only 2 with a known answer" in page.text
    assert latest(lab).plan.request.crowd.accuracy > 0.85
    page = make_plan(campaign, source="campaign", pilot=campaign.id, question="factors")
    assert "“factors” cannot be a pilot" in page.text and "this one has 6" in page.text


def test_a_questionnaires_choices_are_not_a_plain_pilots(lab):
    campaign = lab.campaign(table(12), overlap=2)
    for name in ("ann", "bob"):
        campaign.join(name).answer_all()
    with lab.instance.db.write() as session:
        stored = campaigns.load(session, campaign.id)
        write_codebook(session, stored, codebook_from(HAND), questionnaire=True)
    assert pilots.of_campaign(lab.instance, campaign.id).choices == 2
    assert plans.size_of(lab.instance, settings(campaign)) == {"tasks": 12, "choices": 2}


def test_a_file_of_answers_to_the_codebook_is_the_pilot(lab):
    campaign = coded_campaign(lab, tasks=table(20))
    gold = "task,even\n" + "".join(f"t{n},{parity(n)}\n" for n in range(20))
    files = {"answers": PILOT, "gold": gold}
    sent = {name: (io.BytesIO(text.encode()), f"{name}.csv") for name, text in files.items()}
    page = make_plan(campaign, source="file", workers=1, **sent)
    assert "60 answers by 3 annotators to 20 tasks, all with a known answer" in page.text
    assert latest(lab).plan.request.crowd.accuracy == pytest.approx(1 - 9 / 60, abs=0.05)
    # Its times are for fewer questions than the campaign has.
    assert "are a guess" in page.text


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    without_factors = EVERY_TYPE.splitlines()
    del without_factors[3:6]
    (tmp_path / "codebook.csv").write_text("\n".join(without_factors))
    (tmp_path / "pilot.csv").write_text(PILOT)
    command = ["plan", "--tasks", "20", "--workers", "2"]
    return lambda given: CliRunner().invoke(main, command + given.split(), catch_exceptions=False)


def test_the_command_plans_a_codebook_from_a_pilot(run):
    result = run("--codebook codebook.csv --pilot pilot.csv --fixed-answers 2")
    first = next(csv.DictReader(io.StringIO(result.stdout)))
    assert (first["question"], first["description"][:9]) == ("even", "2 answers")
    assert "An answer took 31 seconds" in result.stderr
    assert "The accuracy is for the question “even”" in result.stderr


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("--question even", "need --codebook"),
        ("--codebook codebook.csv --choices 3", "leave out --choices"),
        ("--codebook codebook.csv --question liking", "has no right choice"),
        ("--codebook codebook.csv --question odd", "Choose from “even”"),
        ("--codebook codebook.csv --fixed-answers 0", "from 1 to 200"),
        ("--codebook codebook.csv -o codebook.csv", "would overwrite"),
    ],
)
def test_the_command_says_what_is_wrong(run, given, message):
    result = run(given)
    assert result.exit_code != 0 and message in result.stderr
