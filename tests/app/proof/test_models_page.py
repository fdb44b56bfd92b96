"""The Models page, the audit's shares and the report, with predictions written into the tables."""

import re
from zlib import crc32

import numpy as np
import pytest
from coded import coded_campaign, fill, right_responses, stored_codebook
from lab import parity, table, truth
from sqlmodel import delete, select
from teams import with_team

from crowdsift.app.models import (
    Campaign,
    Choice,
    Example,
    Gold,
    GoldRole,
    Prediction,
    PredictorKind,
    Prompt,
    PromptRun,
    Reply,
    Task,
)
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.review.shares import audited_shares
from crowdsift.app.services.tasks import labels
from crowdsift.app.storage.predictions import Predicted, predictor_named, write_predictions


def predict(made, name, say, question=0, examples=(), kind=PredictorKind.FILE):
    """`say` gives a task's number the text of a choice, or a number."""
    with made.lab.instance.db.write() as session:
        campaign = session.get_one(Campaign, made.id)
        model = predictor_named(session, campaign, name, kind, 0).id
        choices = session.exec(select(Choice).filter_by(question_id=question or None)).all()
        for task in session.exec(select(Task)).all():
            said = say(task.position)
            ids = [c.id for c in choices if c.text == said and c.task_id in (None, task.id)]
            write_predictions(session, [Predicted(model, task.id, question, (*ids, said)[0])])
            if task.position in examples:
                session.add(Example(predictor_id=model, task_id=task.id))
        campaigns.invalidate(campaign)
    return model


def yes_man(number):
    """Wrongly says yes to half the odd numbers."""
    return "no" if number % 4 == 3 else "yes"


def audit(made, count):
    owner, seen = made.page("/review/audit"), []
    for _ in range(count):
        seen.append(owner.page.select_one(".task-text").text)
        if owner.page.select(".question"):
            right = right_responses(seen[-1])
            del right["Do you like"]
            fill(owner, right, form="#card form")
        else:
            owner.press(truth(seen[-1]))
    return [int(text.split()[1]) for text in seen]


def shares_of(made):
    campaign = campaigns.get(made.lab.instance, made.id)
    return audited_shares(made.lab.instance, campaign, labels.current(made.lab.instance, campaign))


def cells(page, heading):
    [article] = [one for one in page.page.select("article") if one.h2 and heading in one.h2.text]
    for drawing in article.select("svg"):
        drawing.decompose()
    rows = article.select("tbody tr")
    return [[" ".join(cell.text.split()) for cell in row.select("th, td")] for row in rows]


def test_an_empty_page_offers_the_three_ways(lab):
    page = lab.campaign(table(2)).page("/models")
    assert "three ways to start" in page.text and len(page.page.select("main article")) == 3


def test_a_model_is_scored_on_the_audit_and_never_on_its_examples(lab):
    made = lab.campaign(table(16))
    predict(made, "<b>eager</b>", yes_man, examples=(0, 1))
    assert "Audit <b>eager</b> before you trust it" in made.page("/models").text
    assert sorted(audit(made, 16)) == list(range(16))
    page = made.page("/models")
    assert "It matched the auditor on 11 of 14 random tasks" in page.text
    assert page.page.h1.text.split()[:3] == ["Too", "few", "audits"]
    assert cells(page, "Choice by choice") == [
        ["yes", "70% (40% to 89%), 7 of 10", "100% (65% to 100%), 7 of 7"],
        ["no", "100% (51% to 100%), 4 of 4", "57% (25% to 84%), 4 of 7"],
    ]
    assert "It finds 57% of the tasks that are “ no ”" in page.text
    assert cells(page, "in place of what") == [["yes", "7", "0"], ["no", "3", "4"]]
    assert cells(page, "How common")[0] == ["yes", "50.0%", "50.0% to 50.0%"]
    report = made.page("/report").text
    assert "the accuracy of “<b>eager</b>” was 78.6%" in report
    assert "Angelopoulos, A. N." in report and "Calderon" not in report


def test_a_team_is_compared_with_each_model_and_keeps_its_own_labels(lab):
    made = lab.campaign(table(30))
    for coder in with_team(made, ("Ann", "Ben")).values():
        coder.answer_all()
    predict(made, "eager", yes_man)
    predict(made, "exact", parity)
    page = made.page("/models")
    assert [row[-1] for row in cells(page, "stand in")] == ["passes"] * 3
    page = page.follow("eager")
    assert [row[-1] for row in cells(page, "stand in")] == ["fails"] * 3
    assert cells(page, "agree as well") == [
        ["The model and a person", "73%", "0.47"],
        ["Two people", "100%", "1.00"],
    ]
    report = made.page("/report").text
    assert "The predictions had no part in any label." in report and "Calderon, N." in report


def test_gold_stands_in_until_there_is_an_audit_even_with_a_tasks_own_choices(lab):
    rows = [f"t{n},Is {n} even?,yes|no|maybe {n},{parity(n) * (n < 4)}" for n in range(8)]
    made = lab.campaign("\n".join(["id,text,choices,gold", *rows]))
    predict(made, "eager", yes_man)
    assert "right on 3 of 4 gold tasks" in made.page("/models").text
    audit(made, 4)
    page = made.page("/models").text
    assert "3 of 4 random tasks" in page and "How common" not in page and "precision" not in page
    assert "75.0% of 4" in made.page("/report").text


def test_each_question_of_a_codebook_is_judged_apart(lab):
    made = coded_campaign(lab, tasks=table(12))
    even, factors, half = (stored_codebook(made).named(n) for n in ("even", "factors", "half"))
    predict(made, "m", yes_man, even.id)
    predict(made, "m", lambda n: n / 2 if n < 6 else 90, half.id)
    predict(made, "m", lambda n: [factors.find_choice("four").id], factors.id)
    audit(made, 12)
    assert "9 of 12 random tasks" in made.page("/models").text
    assert "6 of 12 random tasks" in made.page(f"/models?question={half.id}").text
    page = made.page(f"/models?question={factors.id}")
    assert cells(page, "Choice by choice")[1][1].endswith("3 of 6")
    assert [row[1] for row in cells(page, "How common")] == ["16.7%", "25.0%", "16.7%"]
    assert "accuracy of “m” on “even” was 75.0%" in made.page("/report").text


def test_the_report_prints_the_prompt_and_counts_labels_from_models_alone(lab):
    made = lab.campaign(table(60, gold=40))
    model = predict(made, "tiny", parity, kind=PredictorKind.CHAT)
    with lab.instance.db.write() as session:
        address = {"url": "http://localhost:8080/v1", "model": "tiny-1", "made_at": 0}
        session.add(prompt := Prompt(predictor_id=model, text="Say <yes> or no.", **address))
        session.flush()
        session.add(run := PromptRun(prompt_id=prompt.id, concurrency=1, timeout=1, max_tokens=1))
        session.flush()
        session.add(Reply(promptrun_id=run.id, task_id=1, at=86_400 * 365))
    report = made.page("/report")
    assert report.page.select_one("pre").text == "Say <yes> or no."
    assert "prompted the language model “tiny-1” on 1971-01-01" in report.text
    assert "That prior alone labelled 20 tasks" in report.text and "so no label" not in report.text
    assert "mean confidence of the 20 inferred labels" in report.text


@pytest.fixture
def biased(lab):
    """A crowd that says yes too often."""
    made = lab.campaign(table(40), overlap=1)
    made.join("a").answer_all(lambda text: yes_man(int(text.split()[1])))
    return made


def test_shares_of_a_biased_crowd_come_from_the_audit_and_name_what_they_cover(lab, biased):
    assert "How common" not in biased.page("/review").text
    audit(biased, 24)
    [found] = shares_of(biased)
    assert found.shares["yes"].low <= 0.5 <= found.shares["yes"].high < 0.75
    more = re.search(r"within ±10 points, audit about (\d+) more", biased.page("/review").text)
    assert 0 < int(more[1]) < 16

    lab.upload(table(60), into=biased)
    lab.confirm()
    assert shares_of(biased)[0].shares == found.shares
    assert "says nothing of 20 tasks" in biased.page("/review").text

    biased.join("b").answer_all()
    assert "not count here yet" in biased.page("/review").text
    while shares_of(biased)[0].waiting:
        assert audit(biased, 1)[0] >= 40
    assert shares_of(biased)[0].tasks == 60


def test_a_model_narrows_the_shares_unless_it_was_asked_about_the_audit_first(lab):
    made = lab.campaign(table(200))
    predict(made, "exact", parity)
    seen = audit(made, 20)
    helped = shares_of(made)[0].shares["yes"]
    assert helped.share == pytest.approx(0.5, abs=0.01)
    with lab.instance.db.write() as session:
        session.exec(delete(Prediction).where(Prediction.task_id.not_in([n + 1 for n in seen])))
    alone = shares_of(made)[0].shares["yes"]
    assert helped.high - helped.low < 0.39 < alone.high - alone.low


def test_an_audit_begun_in_an_earlier_release_still_counts(lab, biased):
    with lab.instance.db.write() as session:
        campaign = session.get_one(Campaign, biased.id)
        order = np.random.default_rng(crc32(str(campaign.created_at).encode())).permutation(40)
        ids = {choice.text: choice.id for choice in session.exec(select(Choice))}
        for at in order[:12].tolist():
            ruled = {"role": GoldRole.AUDIT, "ruled_at": lab.clock(), "choice_id": ids[parity(at)]}
            session.add(Gold(task_id=at + 1, campaign_id=biased.id, **ruled))
        campaigns.invalidate(campaign)
    assert audit(biased, 1) == [order[12]]
    assert shares_of(biased)[0].sampled == 13


def test_audits_of_unanswered_tasks_are_not_called_gold(lab):
    made = lab.campaign(table(24))
    predict(made, "eager", yes_man)
    predict(made, "exact", parity)
    assert "on gold" not in made.page("/models").text
    audit(made, 12)
    made.export()
    for path in ("/review", "/report"):
        assert "calibrated on 12 audited tasks" in made.page(path).text


def test_the_page_says_while_its_figures_are_from_before_a_change(stepped):
    made = stepped.campaign(table(40, gold=20))
    made.page()
    predict(made, "exact", parity)
    assert "still being worked in" in made.page("/models").text
    stepped.runner.finish()
    assert "still being worked in" not in made.page("/models").text
