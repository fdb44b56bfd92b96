"""Tables coming out of the API: the downloads' rows, in pages that agree with each other."""

import pytest
from api import Api, done, ok, refusal
from coded import coded_campaign, fill_all, give_gold
from lab import table, wrong
from recoding import plain_team

from crowdsift.app.services.admin import upkeep
from crowdsift.app.services.campaigns.exporting import exports
from crowdsift.app.services.workers import erasure
from crowdsift.app.storage.snapshots import MOST_KEPT, Snapshots


def downloaded(made, name):
    rows = made.lab.owner.client.get(f"{made.url}/{name}.json").json
    return [{key: None if cell == "" else cell for key, cell in row.items()} for row in rows]


@pytest.mark.parametrize("coded", [False, True])
def test_lists_hold_what_the_downloads_do(lab, coded):
    made = coded_campaign(lab) if coded else lab.campaign(table(6, gold=1))
    for name in ("=Ann", "Ben"):
        fill_all(made.join(name)) if coded else made.join(name).answer_all()
    api = Api(lab, read_only=True)
    for name in ("labels", "answers"):
        rows = api.rows(f"{made.url}/{name}", limit=4)
        assert len(rows) >= 6 and rows == downloaded(made, name)
        assert ok(api.get(f"{made.url}/{name}"))["columns"] == list(rows[0])
    assert rows[0]["worker"] == "=Ann"
    whole = api.rows(f"{made.url}/agreement")[0]
    assert (whole["choice"], whole["annotators"], whole["percent"]) == (None, 2, 100)
    assert api.rows(f"{made.url}/agreement", pairs="true")[0]["annotator_b"] == "Ben"
    assert api.get(f"{made.url}/agreement", round=2).status_code == 404
    hidden = api.rows(f"{made.url}/answers", pseudonyms="true")[0]
    assert hidden["worker"].startswith("w-") and "time" not in hidden
    report = api.get(f"{made.url}/report")
    assert report.mimetype == "text/html" and "Numbers" in report.text
    assert "default-src 'none'" in report.headers["Content-Security-Policy"]


def test_tasks_and_gold_of_a_plain_campaign(lab):
    made = lab.campaign("id,text,choices,gold,retired\na,One,x|y,y,soon\nb,Two,,,\n")
    api = Api(lab)
    first, second = api.rows(f"{made.url}/tasks", limit=1)
    assert first == {
        **{"task": "a", "domain": first["domain"], "choices": "x|y", "retired": "no"},
        **{"text": "One", "input retired": "soon"},
    }
    assert (second["task"], second["choices"]) == ("b", None)
    gold = {"task": "a", "gold": "y", "explanation": None, "role": "starter"}
    assert api.rows(f"{made.url}/gold") == [gold]
    empty = ok(api.get(f"{made.url}/predictions"))
    assert (empty["columns"][:2], empty["rows"], empty["next"]) == (["task", "model"], [], None)


def test_gold_has_a_column_for_each_question(lab):
    made = coded_campaign(lab)
    give_gold(made, {"t0": {"even": "yes", "factors": "3|4", "half": "0"}, "t1": {"even": "no"}})
    rows = Api(lab).rows(f"{made.url}/gold")
    assert [[row[c] for c in ("task", "even", "factors", "half")] for row in rows] == [
        ["t0", "yes", "3|4", 0],
        ["t1", "no", None, None],
    ]


def test_later_pages_are_of_the_first_pages_moment_and_cost_no_export(lab, monkeypatch):
    made, api = lab.campaign(table(5)), Api(lab)
    path = f"{made.url}/labels"
    cursor = ok(api.get(path, limit=2))["next"]
    made.join("Ann").answer_all()
    with monkeypatch.context() as patch:
        patch.setattr(exports, "table_of", None)
        rest = api.rows(path, cursor=cursor, limit=2)
        assert rest == api.rows(path, cursor=cursor, limit=3)
    assert [(row["task"], row["answers"]) for row in rest] == [("t2", 0), ("t3", 0), ("t4", 0)]
    assert {row["answers"] for row in api.rows(path)} == {1}


@pytest.mark.parametrize("event", ["idle", "restart", "erasure"])
def test_a_cursor_lapses(lab, event):
    made, api = lab.campaign(table(3)), Api(lab)
    made.join("Ann").answer_all()
    cursor = ok(api.get(f"{made.url}/answers", limit=1))["next"]
    assert api.get(f"{made.url}/labels", cursor=cursor).status_code == 410
    assert len(api.rows(f"{made.url}/answers", cursor=cursor)) == 2
    if event == "idle":
        lab.wait(11)
        upkeep.finish_leftovers(lab.instance)
    elif event == "restart":
        lab.restart()
    else:
        erasure.erase(lab.instance, made.id, api.rows(f"{made.url}/annotators")[0]["id"], "Ann")
    lapsed = api.get(f"{made.url}/answers", cursor=cursor)
    assert lapsed.status_code == 410 and "without a cursor" in refusal(lapsed)["message"]
    assert "cursor" in refusal(api.get(f"{made.url}/answers", cursor="2"))["fields"]


def test_snapshots_are_few_and_none_outlives_a_clearing(tmp_path):
    held = Snapshots(tmp_path, lambda: 0)
    keys = [held.keep("s", None, [["a\n\u2028b"]], 0) for _ in range(MOST_KEPT + 1)]
    assert held.read(keys[0], "s", 0, 1) is None
    assert held.read(keys[1], "s", 0, 1) == (None, [["a\n\u2028b"]], False)
    assert not list(tmp_path.iterdir())
    held.clear()
    assert held.read(held.keep("s", None, [[1]], begun=0), "s", 0, 1) is None


def test_progress(lab):
    made = lab.campaign(table(4, gold=1), overlap=1, starters=0)
    made.join("Ann").answer(wrong)
    now = ok(Api(lab).get(f"{made.url}/progress"))
    assert (now["tasks"], now["to_label"], now["answers"], now["answers_to_go"]) == (4, 3, 1, 2)
    assert (now["state"], now["annotators"], now["team"]) == ("open", 1, None)
    assert sum(now["by_status"].values()) == 4


def test_progress_of_a_team(lab):
    made, *_ = plain_team(lab)
    now = ok(Api(lab).get(f"{made.url}/progress"))
    assert now["team"] == [{"worker": name, "done": 2, "tasks": 2} for name in ("Ann", "Ben")]
    assert now["by_status"]["conflict"] == 1


@pytest.mark.parametrize("coded", [False, True])
def test_gold_can_be_sent_back_as_it_came(lab, coded):
    made = coded_campaign(lab) if coded else lab.campaign(table(3, gold=2))
    if coded:
        give_gold(made, {"t0": {"even": "yes", "factors": "3|4"}, "t1": {"half": "0.5"}})
    api, path = Api(lab), f"{made.url}/gold"
    rows = api.rows(path)
    done(api.post(path, {"rows": rows}))
    assert len(rows) == 2 and api.rows(path) == rows
