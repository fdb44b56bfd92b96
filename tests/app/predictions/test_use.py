"""Predictions and text in a running campaign, through its pages."""

import csv
import json

import pytest
from click.testing import CliRunner
from coded import coded_campaign, fill_all, stored_codebook
from lab import Annotator, parity, table, truth
from lab import Campaign as LabCampaign
from sqlmodel import select

from crowdsift.app.cli import main
from crowdsift.app.errors import UserError
from crowdsift.app.live import text as live_text
from crowdsift.app.models import Campaign, Example, PredictorKind, Task
from crowdsift.app.runtime import processes, text_learning
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.predictions import use
from crowdsift.app.services.tasks.choices import choice_texts
from crowdsift.app.storage.coding import ONLY_QUESTION
from crowdsift.app.storage.predictions import Predicted, predictor_named, write_predictions

COLUMNS = ["task", "label", "confidence", "answers", "status", "domain", "text", "media"]


def predict(made, examples=False):
    """Gives the campaign a model that knows which numbers are even."""
    codebook, now = stored_codebook(made), made.lab.clock()
    with made.lab.instance.db.write() as session:
        campaign = session.get_one(Campaign, made.id)
        model = predictor_named(session, campaign, "oracle", PredictorKind.FILE, now)
        if codebook:
            even = codebook.named("even")
            question, ids = even.id, {choice.text: choice.id for choice in even.choices}
        else:
            texts = choice_texts(session, made.id)
            question, ids = ONLY_QUESTION, {text: id for id, text in texts.items()}
        tasks = session.exec(select(Task).filter_by(campaign_id=made.id).order_by("position")).all()
        write_predictions(
            session, (Predicted(model.id, t.id, question, ids[truth(t.text)]) for t in tasks)
        )
        if examples:
            session.add_all(Example(predictor_id=model.id, task_id=t.id) for t in tasks[:60])
        campaign.models_changed_at = now
        campaigns.invalidate(campaign)


def allow(made, mode="none", **typed):
    return made.page("/models/rule").press("Save the rule", mode=mode, **typed)


def reviews(count, gold):
    words = {"yes": "a wonderful delight", "no": "dull and boring"}
    rows = (
        f"t{n},Film {n} is {words[parity(n)]},{parity(n) if n < gold else ''}" for n in range(count)
    )
    return "\n".join(["id,text,gold", *rows])


@pytest.fixture
def here(monkeypatch):
    """Learns in the test's own process, and without the sentence model."""
    monkeypatch.setattr(live_text, "in_other_process", lambda work, progress: work(progress))
    monkeypatch.setattr(text_learning, "load_embedder", lambda: (None, ""))


def test_people_get_only_the_random_share_and_the_export_says_who_labelled(lab):
    made = lab.campaign(table(120, gold=60), overlap=1, starters=0)
    made.train("none", check_rate=0)
    assert list(made.export()[0]) == COLUMNS
    predict(made)
    assert {row["status"] for row in made.export()} == {"gold", "open"}
    assert allow(made).status == 200

    ann = made.join("Ann")
    assert "oracle" not in ann.html
    seen = ann.answer_all()
    rows = made.export()
    assert list(rows[0]) == [*COLUMNS, "source"]
    by_people = [row for row in rows if row["source"] == "people and model"]
    assert 0 < len(seen) < 15
    assert sorted(row["text"] for row in by_people) == sorted(seen)
    by_model = [row for row in rows if row["source"] == "model"]
    assert len(by_model) == 60 - len(seen)
    assert all(row["label"] == truth(row["text"]) for row in rows)
    assert {(row["answers"], row["status"]) for row in by_model} == {("0", "settled")}
    assert f"That has settled {len(by_model)} tasks" in made.page().text
    assert "overruled" not in made.page("/review").text
    assert [row["worker"] for row in made.export("annotators")] == ["Ann"]
    lab.restart()
    assert made.export() == rows

    allow(made, "usual")
    assert sum(row["status"] == "open" for row in made.export()) == len(by_model)


@pytest.mark.parametrize("coded", [False, True])
def test_the_report_names_the_method_that_ran_under_the_prior(lab, coded):
    made = coded_campaign(lab) if coded else lab.campaign(table(6), overlap=1)
    (fill_all if coded else Annotator.answer_all)(made.join("Ann"))
    alone = "by a regularised confusion-matrix model (Dawid and Skene, 1979) under a learned prior"
    assert "by a weighted average" in made.page("/report").text
    predict(made)
    report = made.page("/report").text  # The codebook has a question with no predictions too.
    assert ("by a mixture" if coded else alone) in report
    assert "by a weighted average" not in report


@pytest.mark.parametrize("late", [False, True])
def test_the_report_says_if_predictions_came_after_the_audit(lab, late):
    made = lab.campaign(table(6), overlap=1)
    made.join("Ann").answer_all()
    steps = [lambda: predict(made), lambda: made.page("/review/audit").press("yes")]
    for step in reversed(steps) if late else steps:
        lab.wait(1)
        step()
    assert ("removed after the audit began" in made.page("/report").text) == late


def test_a_model_earns_no_trust_from_its_own_examples(lab):
    made = lab.campaign(table(120, gold=60))
    predict(made, examples=True)
    allow(made)
    assert {row["status"] for row in made.export()} == {"gold", "open"}


def test_a_bad_rule_is_refused_and_a_stale_form_keeps_what_it_did_not_change(lab):
    made = lab.campaign(table(4))
    refused = allow(made, people_share=0)
    assert refused.status == 400
    assert refused.page.select_one("[name=people_share][aria-invalid]")
    stale = made.page("/models/rule").page
    allow(made, "one")
    made.page("/models/rule")._page = stale
    lab.owner.press("Save the rule", people_share=25)
    rule = campaigns.get(lab.instance, made.id).model_rule
    assert (rule.answers, rule.share) == (1, 0.25)


def test_the_vote_leaves_models_out_and_says_so(lab):
    made = lab.campaign(table(120, gold=60), method="majority")
    predict(made)
    assert {row["source"] for row in made.export()} == {"gold", ""}
    assert "has no place for models" in made.page("/models/rule").text


def test_a_codebooks_export_has_a_source_for_each_question_at_its_end(lab):
    made = coded_campaign(lab)
    before = list(made.export()[0])
    predict(made)
    row = made.export()[0]
    assert list(row) == [*before, "even_source", "factors_source", "half_source"]
    assert (row["even"], row["even_source"], row["half_source"]) == ("yes", "model", "")
    for path in ("", "/tasks", "/results", "/review"):
        assert made.page(path).status == 200


def test_learning_from_the_text_is_switched_on_reports_and_is_switched_off(lab, here):
    made = lab.campaign(reviews(100, gold=60))
    before = made.export()
    page = made.page("/models").press("Learn from the text")
    assert "Yes. On 60 tasks that people labelled, a guess from the text matches" in page.text
    rows = made.export()
    assert [row["label"] for row in rows] == [parity(n) for n in range(100)]
    assert {row["source"] for row in rows} == {"gold", "model"}

    [vectors] = (lab.folder / "vectors").iterdir()
    vectors.write_bytes(b"cut short")
    lab.restart()
    assert made.export() == rows

    made.task_page("Film 99").press("Save", text="Film 99 is a wonderful delight")
    assert made.labels()["t99"]["label"] == "yes"
    made.page("/models").press("Stop learning from the text")
    assert made.export()[:99] == before[:99]
    assert not vectors.exists()


def test_annotators_go_on_while_the_text_is_read_and_if_that_fails(stepped, here, monkeypatch):
    made = stepped.campaign(reviews(10, gold=0))
    assert "The text is being read" in made.page("/models").press("Learn from the text").text
    ann = made.join("Ann")
    assert ann.task

    def die(work, progress):
        raise UserError("Out of memory.")

    monkeypatch.setattr(live_text, "in_other_process", die)
    stepped.runner.finish()
    assert "Out of memory." in made.page("/models").text
    assert ann.answer("yes").task


def test_the_text_is_learned_in_another_process_and_goes_with_its_campaign(
    lab, here, forking, monkeypatch
):
    made = lab.campaign(reviews(50, gold=40))
    use.learn_from_text(lab.instance, made.id, True)
    lab.instance.live(made.id).text.wait()
    monkeypatch.setattr(live_text, "in_other_process", processes.in_other_process)
    monkeypatch.setattr(text_learning, "learn_here", None)  # This process cannot learn.
    assert made.labels()["t48"]["label"] == "yes"
    made.page("/settings").press("Delete campaign", confirmation="Numbers")
    assert not list((lab.folder / "vectors").iterdir())


def test_the_command_switches_it_on_and_exports_what_the_page_does(lab, here, tmp_path):
    (tasks := tmp_path / "films.csv").write_text(reviews(50, gold=40))

    def run(*words):
        return CliRunner().invoke(main, [*map(str, words), "--instance", str(lab.folder)])

    create = ("campaign", "create", "Films", tasks, "--choices", "yes,no", "--learn-from-text")
    assert "coders alone" in run(*create, "--team", "Ann,Ben").output
    made = LabCampaign(lab, f"/campaigns/{json.loads(run(*create, '--json').stdout)['id']}", "")
    rows = list(csv.DictReader(run("export", "Films").stdout.splitlines()))
    assert rows[-1]["source"] == "model"
    assert made.export() == rows
