import csv
import io
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from chat_server import ChatServer, completion, number_in, refusal, rightly
from click.testing import CliRunner
from coded import coded_campaign
from full_lab import png, rows_of
from lab import parity, table

from crowdsift.app.cli import main
from crowdsift.app.services.admin import upkeep
from crowdsift.app.services.prompting import chat, record, runs
from crowdsift.app.services.prompting.endpoint import Pace

KEY = "sk-made-up-for-this-test"


@pytest.fixture
def model(monkeypatch):
    monkeypatch.delenv("CROWDSIFT_LLM_KEY", raising=False)
    monkeypatch.setattr(chat, "RETRIES", 1)
    with ChatServer() as server:
        yield server


def run(lab, *arguments):
    given = [*map(str, arguments), "--instance", str(lab.folder)]
    return CliRunner().invoke(main, given, catch_exceptions=False)


def predict(lab, model, *more):
    return run(lab, "predict", "Numbers", "--url", model.url, "--model", "m", *more)


def exported(lab):
    return list(csv.DictReader(io.StringIO(run(lab, "export", "Numbers", "--predictions").stdout)))


def set_up(made, model, **typed):
    return made.page("/models/ask").press("Save", url=model.url, model="m", **typed)


def test_a_trial_shows_agreement_and_cost_and_no_task_is_asked_twice(lab, model):
    made = lab.campaign(table(30, gold=6))
    page = set_up(made, model, input_price=1000, output_price=2000)
    assert not model.bodies
    page.press("Try it on 20 tasks")
    assert "in the trial 6 of 6" in page.text and "other 10 $1.20" in page.text
    assert "24 of 30" in page.press("Label the rest", limit=4).text
    assert predict(lab, model).exit_code == predict(lab, model).exit_code == 0
    assert model.asked == list(range(30))
    assert {r["task"]: r["label"] for r in exported(lab)} == {f"t{n}": parity(n) for n in range(30)}


def test_failures_are_no_labels_and_the_next_run_retries_them(lab, model):
    made = lab.campaign(table(8))
    faults = {
        0: lambda: refusal(429),
        1: model.hang,
        2: lambda: None,
        3: lambda: completion('{"label": "y', "length"),
        4: lambda: completion({"label": "maybe"}),
        5: lambda: completion("I would rather not."),
        6: lambda: completion({"label": ["yes", "no"]}),
    }
    model.reply = lambda body: faults.get(number_in(body), lambda: rightly(body))()
    assert "and 7 failed" in predict(lab, model, "--timeout", 1).stderr
    assert [row["task"] for row in exported(lab)] == ["t7"]
    assert "7 tasks failed" in made.page("/models/ask").text
    model.bodies.clear()
    model.reply = lambda body: refusal(429) if len(model.bodies) == 1 else rightly(body)
    predict(lab, model, "--concurrency", 1)
    assert len(exported(lab)) == 8 and set(model.asked) == set(range(7))


def test_the_key_has_one_source_and_is_never_kept(lab, model, monkeypatch):
    lab.campaign(table(9))
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    monkeypatch.setenv("OPENAI_ORG_ID", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Other: ambient\nAuthorization: ambient")
    predict(lab, model, "--limit", 1)
    assert "ambient" not in str(model.headers[0]) and "Authorization" not in model.headers[0]
    monkeypatch.setenv("CROWDSIFT_LLM_KEY", KEY)
    model.reply = lambda _: refusal(400, f"Bad request with {KEY}")
    said = predict(lab, model, "--limit", 1).output
    assert model.headers[1]["Authorization"] == f"Bearer {KEY}"
    assert "[key]" in said and KEY not in said + str(rows_of(lab.instance.db.path))
    with_password = model.url.replace("//", "//me:word@")
    assert "no password" in predict(lab, model, "--url", with_password).output


@pytest.mark.parametrize("status", [401, 404, 307])
def test_a_refusal_that_holds_for_all_tasks_stops_the_run(lab, model, status):
    lab.campaign(table(9))
    model.reply = lambda _: (status, {}, {"Location": f"{model.url}/elsewhere"})
    result = predict(lab, model, "--concurrency", 1)
    assert result.exit_code == 1 and str(status) in result.output and len(model.bodies) == 1


def test_two_runs_at_once_pay_once_and_keep_to_their_concurrency(lab, model):
    made = lab.campaign(table(12))
    set_up(made, model)
    room, crowded = threading.Semaphore(2), []

    def slowly(body):
        crowded.append(not room.acquire(blocking=False))
        time.sleep(0.02)
        room.release()
        return rightly(body)

    def go(_):
        runs.run_now(lab.instance, made.id, 1, Pace(2), None, False, lambda _: None, lambda: None)

    model.reply = slowly
    with ThreadPoolExecutor() as pool:
        list(pool.map(go, range(2)))
    assert model.asked == list(range(12)) and not any(crowded)


def test_a_restart_resumes_up_to_the_limit(lab, model):
    made = lab.campaign(table(40))
    page, closing = set_up(made, model).press("Try it on 20 tasks"), lab.instance.closed

    def then_close(body):
        closing.set()
        time.sleep(0.5)
        return rightly(body)

    model.reply = then_close
    page.press("Label the rest", limit=10, concurrency=1)
    assert 20 < len(model.bodies) < 30
    model.reply = rightly
    for _ in range(2):
        lab.restart()
        upkeep.before_start(lab.instance)
    assert len(model.asked) == len(set(model.asked)) == len(exported(lab)) == 30


def test_other_wording_is_a_further_model_and_a_stale_page_sends_nothing(lab, model):
    made = lab.campaign("id,text,gold,explanation\na,Is 2 even?,yes,It halves\nb,Is 3 even?,,")
    set_up(made, model)
    assert "Nothing was sent" in lab.owner.press("Try it on 2 tasks", setup="old").text
    assert not model.bodies
    predict(lab, model)
    made.page("/models/prompt?model=1").press("Save", text="Be brief.")
    predict(lab, model)
    with lab.instance.db.read() as session:
        first, second = record.prompts_used(session, made.id)
    assert "It halves" in first.text and (first.valid, first.examples) == (2, 1)
    assert (second.name, second.text, second.valid, second.examples) == ("m (2)", "Be brief.", 2, 0)


def test_a_codebook_constrains_and_checks_every_type(lab, model):
    coded_campaign(lab, tasks=table(3))
    fine = {"even": "no", "factors": ["three"], "half": 1.5, "liking": "a lot", "comment": None}
    changes = [{"even": "yes", "factors": ["four", "four"]}, {}, {"half": 101}]
    model.reply = lambda body: completion(fine | changes[number_in(body)])
    predict(lab, model)
    said = {(row["task"], row["question"]): row["label"] for row in exported(lab)}
    assert (said["t0", "factors"], said["t1", "liking"], len(said)) == ("4", "3", 7)
    assert model.bodies[0]["response_format"]["json_schema"]["schema"]["required"] == list(fine)


def test_images_go_along_without_their_names(lab, model):
    lab.campaign({"tasks.csv": b"text,image\nIs 2 even?,secret.png", "secret.png": png(1)})
    predict(lab, model)
    assert "data:image/png;base64," in str(model.bodies) and "secret" not in str(model.bodies)


def test_domains_are_asked_for_once(lab, model, tmp_path):
    made = lab.campaign(table(4))
    set_up(made, model)
    model.reply = lambda body: completion({"domain": ["Even", "Odd"][number_in(body) % 2]})
    for _ in range(2):
        page = made.page("/domains").press("Ask m", subjects="Even\nOdd")
    assert "4 tasks in 2 domains" in page.text and model.asked == [0, 1, 2, 3]
    (file := tmp_path / "tasks.csv").write_text(table(2))
    asking = ["domains", str(file), "--domains", "Even,Odd", "--url", model.url, "--model", "m"]
    rows = csv.DictReader(io.StringIO(CliRunner().invoke(main, asking).stdout))
    assert [row["domain"] for row in rows] == ["Even", "Odd"]
