"""Where the API meets failures, restarts, proxies and its own output."""

import sqlite3

import pytest
from api import Api, done, ok, refusal
from lab import table

from crowdsift.app.services.admin import addresses, upkeep
from crowdsift.app.services.campaigns import creation, named_settings
from crowdsift.app.services.common import jobs
from crowdsift.app.services.importing import gold_tables

TASKS = [{"id": f"t{n}", "text": f"Is {n} even?", "batch": n} for n in range(3)]
PLAIN = {"choices": ["yes", "no"]}
CODED = {"codebook": [{"question": "even", "type": "single", "choice": "yes"}, {"choice": "no"}]}


@pytest.fixture
def api(lab):
    return Api(lab)


def create(api, **body):
    made = done(api.post("/campaigns", {"name": "N", "tasks": TASKS} | body))
    return f"/campaigns/{made['campaign_id']}"


def test_a_wrong_label_is_a_400_that_numbers_each_row(api):
    labels = ["yes", "maybe", "no", "Maybe"]
    rows = [{"task": "t0", "worker": f"w{n}", "label": label} for n, label in enumerate(labels)]
    sent = api.post(f"{create(api, **PLAIN)}/answers", {"rows": rows})
    assert sent.status_code == 400 and list(sent.json) == ["error"]
    assert [problem[:8] for problem in refusal(sent)["problems"]] == ["Record 2", "Record 4"]


def test_a_full_disk_is_not_blamed_on_the_batch(stepped, monkeypatch):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    def get(*arguments, get=jobs.get):
        with pytest.raises(sqlite3.OperationalError):
            stepped.runner.finish()
        return get(*arguments)

    path = f"{stepped.campaign(table(2)).url}/gold"
    monkeypatch.setattr(gold_tables, "add_gold", full)
    monkeypatch.setattr(jobs, "get", get)
    assert Api(stepped).post(path, {"rows": [{"task": "t0", "gold": "no"}]}).status_code == 507


@pytest.mark.parametrize("kind", ["tasks", "gold", "answers", "predictions", "decisions"])
def test_a_refusal_names_no_file(api, kind):
    message = refusal(api.post(f"{create(api, **PLAIN)}/{kind}", {"rows": []}))["message"]
    assert message.startswith("The batch") and ".json" not in message


def test_a_quoted_value_keeps_a_files_name(api):
    rows = [{"task": "gold.json", "gold": "yes"}]
    sent = api.post(f"{create(api, **PLAIN)}/gold", {"rows": rows})
    assert "“gold.json”" in refusal(sent)["message"]


@pytest.mark.parametrize(("asks", "column"), [(PLAIN, "label"), (CODED, "even")])
def test_answers_need_a_worker(api, asks, column):
    path = f"{create(api, **asks)}/answers"
    sent = api.post(path, {"rows": [{"task": "t0", column: "yes"}]})
    assert "worker" in refusal(sent)["message"] and api.rows(path) == []


@pytest.mark.parametrize(
    "body",
    [
        PLAIN,
        CODED,
        PLAIN | {"tasks": [task | {"retired": "in 1990"} for task in TASKS]},
        PLAIN | {"show": ["batch", "text:markdown"]},
        {"tasks": [task | {"choices": "a|b"} for task in TASKS]},
    ],
)
def test_tasks_go_back_as_they_came(api, body):
    path = f"{create(api, **body)}/tasks"
    rows = api.rows(path)
    assert done(api.post(path, {"rows": rows}))["result"]["unchanged"] == 3
    rows[1]["text"] = "Is one even?"
    assert done(api.post(path, {"rows": rows}))["result"]["updated"] == 1
    assert api.rows(path) == rows


@pytest.mark.parametrize(("asks", "column"), [(PLAIN, "gold"), (CODED, "even")])
def test_gold_takes_an_explanation(api, asks, column):
    path = f"{create(api, **asks)}/gold"
    for given, count in (("A", "added"), ("B", "updated"), ("B", "unchanged"), (None, "unchanged")):
        rows = [{"task": "t0", column: "yes", "explanation": given}]
        result = done(api.post(path, {"rows": rows}))["result"]
        assert (result[count], result["notes"]) == (1, [])
        assert api.rows(path)[0]["explanation"] == (given or "B")


def test_a_campaign_whose_setup_was_cut_short_is_gone_after_a_restart(stepped, monkeypatch):
    def stop(*_):
        raise jobs.Cancelled  # It leaves the job running, as a crash does.

    api = Api(stepped)
    with monkeypatch.context() as crashing:
        crashing.setattr(named_settings, "change", stop)
        crashing.setattr(creation, "_undo", lambda *_: None)
        job = ok(api.post("/campaigns", {"name": "N", "tasks": TASKS, "budget": 9} | PLAIN))
        stepped.runner.finish()
    assert len(api.rows("/campaigns")) == 1
    upkeep.before_start(stepped.instance)
    stepped.runner.finish()
    assert api.rows("/campaigns") == [] and ok(api.get(f"/jobs/{job['id']}"))["state"] == "failed"


@pytest.mark.parametrize("base", ["/api", "/api/lab", "/api/v1"])
def test_pages_and_api_work_under_a_path_that_starts_like_the_apis(lab, base):
    campaign = lab.campaign(table(2))
    addresses.set_base_url(lab.instance, f"https://example.org{base}")
    lab.restart()
    client, headers = lab.app.test_client(), {"Authorization": f"Bearer {Api(lab).token}"}
    for sent_with in ("", base):
        assert client.get(f"{sent_with}/login").mimetype == "text/html"
        assert client.get(sent_with + campaign.url).location.startswith(f"{base}/login")
        assert ok(client.get(f"{sent_with}/api/v1{campaign.url}", headers=headers))["tasks"] == 2
        assert ok(client.get(f"{sent_with}/api/v1/openapi.json"))["servers"] == [{"url": base}]
