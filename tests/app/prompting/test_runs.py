"""Where asking a model meets stopping, backups, rehearsals and other kinds of campaign."""

import base64
import csv
import io
import threading

import pytest
from chat_server import ChatServer, completion, number_in, refusal, rightly
from click.testing import CliRunner
from coded import coded_campaign
from lab import table
from PIL import Image
from teams import with_team

from crowdsift.app.cli import main
from crowdsift.app.models import Campaign
from crowdsift.app.services.admin import upkeep
from crowdsift.app.services.common import jobs
from crowdsift.app.services.planning.rehearsal.copying import copy_campaign


@pytest.fixture
def model(monkeypatch):
    monkeypatch.delenv("CROWDSIFT_LLM_KEY", raising=False)
    with ChatServer() as server:
        yield server


def run(lab, *arguments):
    given = [*map(str, arguments), "--instance", str(lab.folder)]
    return CliRunner().invoke(main, given, catch_exceptions=False)


def predict(lab, model, *more, name="Numbers"):
    return run(lab, "predict", name, "--url", model.url, "--model", "m", *more)


def said(made):
    printed = run(made.lab, "export", "Numbers", "--predictions").stdout
    return {row["task"]: row["label"] for row in csv.DictReader(io.StringIO(printed))}


def test_a_request_that_may_have_been_billed_is_not_sent_again(lab, model):
    lab.campaign(table(3))
    faults = [model.hang, lambda: None, lambda: refusal(504)]
    model.reply = lambda body: faults[number_in(body)]()
    assert "3 failed" in predict(lab, model, "--timeout", 0.5).stderr
    assert model.asked == [0, 1, 2]


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_request_that_was_turned_away_is_sent_again(lab, model, status):
    made = lab.campaign(table(1))
    model.reply = lambda body: refusal(status) if len(model.bodies) < 4 else rightly(body)
    predict(lab, model)
    assert said(made) == {"t0": "yes"}


def test_an_empty_account_stops_the_run_at_once(lab, model):
    lab.campaign(table(3))
    model.reply = lambda _: refusal(429, code="insufficient_quota")
    assert "no credit" in predict(lab, model, "--concurrency", 1).output
    assert len(model.bodies) == 1


def test_a_reasoning_model_gets_the_settings_that_it_takes(lab, model):
    def reply(body):
        if "max_tokens" in body:
            return refusal(400, "Use max_completion_tokens instead.", param="max_tokens")
        return refusal(400, param="temperature") if "temperature" in body else rightly(body)

    made, model.reply = lab.campaign(table(3)), reply
    predict(lab, model, "--concurrency", 1)
    assert len(said(made)) == 3 and len(model.bodies) == 5


def test_stop_keeps_the_open_reply_and_a_restored_backup_resumes_nothing(
    lab, model, tmp_path, monkeypatch
):
    monkeypatch.setattr(jobs, "NOTE_EVERY_SECONDS", 0)
    made = lab.campaign(table(40))
    page = made.page("/models/ask").press("Save", url=model.url, model="m")

    def reply(body):
        if len(model.bodies) == 3:
            run(lab, "backup", tmp_path / "lab.zip")
            jobs.cancel(lab.instance, jobs.latest(lab.instance, "predict", made.id).id)
            threading.Event().wait(0.6)
        return rightly(body)

    model.reply = reply
    assert "cancelled" in page.press("Try it on 20 tasks", concurrency=1).text
    assert len(said(made)) == len(model.bodies) == 3

    lab.folder = tmp_path / "another machine"
    assert run(lab, "restore", tmp_path / "lab.zip").exit_code == 0
    lab.restart()
    upkeep.before_start(lab.instance)
    assert (len(said(made)), len(model.bodies)) == (2, 3)
    assert "A backup was restored" in made.page("/models/ask").text


def test_a_task_is_held_to_its_own_choices(lab, model):
    made = lab.campaign("id,text,choices\na,Is 2 even?,sure|hardly\nb,Is 3 even?,aye|nay")
    model.reply = lambda _: completion({"label": "sure"})
    predict(lab, model)
    schemas = (body["response_format"]["json_schema"]["schema"] for body in model.bodies)
    offered = sorted(schema["properties"]["label"]["enum"] for schema in schemas)
    assert offered == [["aye", "nay"], ["sure", "hardly"]]
    assert said(made) == {"a": "sure"}
    assert made.page("/models").status == made.page("/models/ask").status == 200


def test_a_pair_is_sent_in_its_stored_order(lab, model, tmp_path):
    (tasks := tmp_path / "tasks.csv").write_text("id,a,b\nx,First one,Second one\n")
    (book := tmp_path / "book.csv").write_text("question,type,prompt\nbetter,pair,Which?\n")
    made = run(lab, "campaign", "create", "Pairs", tasks, "--codebook", book)
    assert made.exit_code == 0, made.output

    def second(body):
        schema = body["response_format"]["json_schema"]["schema"]
        [choice] = [one for one in schema["properties"]["better"]["enum"] if one[0] == "B"]
        return completion({"better": choice})

    model.reply = second
    predict(lab, model, name="Pairs")
    assert model.bodies[0]["messages"][1]["content"].startswith("A:\n```\nFirst one")
    assert "x,m,better,b," in run(lab, "export", "Pairs", "--predictions").stdout


@pytest.mark.parametrize("coded", [False, True])
def test_a_model_changes_no_label_of_a_team(lab, model, coded):
    book = "question,type,prompt,choice\nlabel,single,Even?,yes\n,,,no\n"
    made = coded_campaign(lab, book, table(3)) if coded else lab.campaign(table(3))
    with_team(made)
    before = made.export()
    predict(lab, model)
    assert len(said(made)) == 3 and made.export() == before
    for path in ("", "/models", "/models/ask", "/review", "/report"):
        assert made.page(path).status == 200, path


def test_a_large_image_is_shrunk(lab, model):
    Image.new("RGB", (3136, 20)).save(content := io.BytesIO(), "PNG")
    lab.campaign({"tasks.csv": b"text,image\nIs 2 even?,a.png", "a.png": content.getvalue()})
    predict(lab, model)
    url = model.bodies[0]["messages"][1]["content"][-1]["image_url"]["url"]
    assert Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))).size == (1568, 10)


def test_nothing_is_paid_for_in_a_rehearsal(lab, model):
    copy = copy_campaign(lab.instance, lab.campaign(table(3)).id)
    assert "real campaign" in predict(lab, model, name=copy.name).output
    assert not model.bodies


def test_a_campaign_that_was_asked_about_can_be_deleted(lab, model):
    made = lab.campaign(table(3))
    predict(lab, model)
    made.page("/settings").press("Delete campaign", confirmation="Numbers")
    with lab.instance.db.read() as session:
        assert session.get(Campaign, made.id) is None
