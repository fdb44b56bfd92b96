"""Rows and files going into a campaign through the API."""

import io
import json

import pytest
from api import Api, done, ok, refusal
from full_lab import png
from lab import Campaign, table
from PIL import Image

from crowdsift.app.api import sent_rows
from crowdsift.app.models import Gold, GoldRole

ANSWERS = [{"task": f"t{n}", "worker": w, "label": "yes"} for n in (0, 1) for w in ("Ann", "Ben")]
PREDICTIONS = [{"task": f"t{n}", "model": "m", "label": "no", "confidence": 0.7} for n in range(3)]


@pytest.fixture
def api(lab):
    return Api(lab)


@pytest.fixture
def campaign(lab):
    return lab.campaign(table(4))


def counts(response):
    result = done(response)["result"]
    return result["added"], result["updated"], result["unchanged"]


@pytest.mark.parametrize(
    ("kind", "rows"),
    [
        ("tasks", [{"text": "No id"}, {"text": "No id"}, {"text": "😀 \\u1234"}]),
        ("gold", [{"task": "t0", "gold": "YES"}, {"task": "t1", "gold": "no"}]),
        ("answers", ANSWERS),
        ("predictions", PREDICTIONS),
    ],
)
def test_rows_sent_twice_are_added_once(api, campaign, kind, rows):
    path = f"{campaign.url}/{kind}"
    assert counts(api.post(path, {"rows": rows})) == (len(rows), 0, 0)
    assert counts(api.post(path, {"rows": rows})) == (0, 0, len(rows))
    assert api.post(f"/campaigns/99/{kind}", {"rows": rows}).status_code == 404


@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [
        ("tasks", {"id": "a", "text": "A"}, {"id": "b", "text": "half \ud83d"}),
        ("gold", {"task": "t0", "gold": "yes"}, {"task": "t1", "gold": "maybe"}),
        ("gold", {"task": "t0", "gold": "yes"}, {"task": "t9", "gold": "yes"}),
        ("gold", {"task": "t0", "gold": "yes"}, {"task": None, "gold": "yes"}),
        ("answers", ANSWERS[0], {"task": "t1", "worker": "\0", "label": "no"}),
        ("predictions", PREDICTIONS[0], PREDICTIONS[1] | {"label": "maybe"}),
    ],
)
def test_a_bad_row_is_numbered_and_nothing_is_stored(api, campaign, kind, good, bad):
    path = f"{campaign.url}/{kind}"
    [problem] = refusal(api.post(path, {"rows": [good, bad]}))["problems"]
    assert problem.startswith("Record 2")
    assert counts(api.post(path, {"rows": [good]})) == (1, 0, 0)


def test_a_problem_is_worded_as_on_the_page(lab, api, campaign):
    rows = [{"id": "a", "text": "A"}, {"id": "b", "text": "B", "gold": "maybe"}]
    [problem] = refusal(api.post(f"{campaign.url}/tasks", {"rows": rows}))["problems"]
    assert problem in lab.upload({"tasks.json": json.dumps(rows).encode()}, campaign).text


@pytest.mark.parametrize(("kind", "rows"), [("answers", ANSWERS), ("predictions", PREDICTIONS)])
def test_other_rows_do_not_overwrite_tasks(api, campaign, kind, rows):
    before = campaign.export()
    assert f"like {kind}" in refusal(api.post(f"{campaign.url}/tasks", {"rows": rows}))["message"]
    assert campaign.export() == before


def test_predictions_need_a_model(api, campaign):
    path, rows = f"{campaign.url}/predictions", [{"task": "t0", "label": "no"}]
    assert "model" in refusal(api.post(path, {"rows": rows}))["fields"]
    assert "“gpt”" in done(api.post(path, {"rows": rows, "model": "gpt"}))["message"]


def test_gold_replaces_gold_but_not_a_decision(lab, api, campaign):
    path = f"{campaign.url}/gold"
    done(api.post(path, {"rows": [{"task": f"t{n}", "gold": "yes"} for n in (0, 1)]}))
    with lab.instance.db.write() as session:
        session.get(Gold, 1).role = GoldRole.ADJUDICATED
    again = api.post(path, {"rows": [{"task": f"t{n}", "gold": "no"} for n in (0, 1)]})
    assert counts(again) == (0, 1, 0) and "“t0”" in again.json["result"]["notes"][0]
    assert [row["label"] for row in campaign.export()[:2]] == ["yes", "no"]


@pytest.mark.parametrize("has_codebook", [False, True])
def test_gold_comes_back_as_it_can_be_sent(api, has_codebook):
    codebook = [
        {"question": "kind", "type": "multi", "choice": "a"},
        {"choice": "b"},
        {"question": "size", "type": "number", "max": 10},
    ]
    asks = {"codebook": codebook} if has_codebook else {"choices": ["a, b", "c"]}
    made = done(api.post("/campaigns", {"name": "N", "tasks": [{"id": 1, "text": "x"}]} | asks))
    path = f"/campaigns/{made['campaign_id']}/gold"
    gold = {"kind": ["a", "b"], "size": 3} if has_codebook else {"gold": "a, b"}
    assert counts(api.post(path, {"rows": [{"task": 1.0} | gold]})) == (1, 0, 0)
    assert counts(api.post(path, {"rows": api.rows(path)})) == (0, 0, 1)
    assert "Record 1" in refusal(api.post(path, {"rows": [{"task": 1, "size": 11}]}))["message"]


def test_a_team_gets_no_gold_for_what_it_has_coded(api):
    tasks = [{"id": f"t{n}", "text": str(n)} for n in range(3)]
    body = {"name": "N", "tasks": tasks, "choices": ["yes", "no"], "team": ["Ann", "Ben"]}
    path = f"/campaigns/{done(api.post('/campaigns', body))['campaign_id']}"
    done(api.post(f"{path}/answers", {"rows": ANSWERS}))
    late = api.post(f"{path}/gold", {"rows": [{"task": "t0", "gold": "no"}]})
    assert "the team has coded" in refusal(late)["message"]
    recode = {"rows": [ANSWERS[0] | {"label": "no"}], "recodes": True}
    assert counts(api.post(f"{path}/answers", recode))[0] == 1


def test_files_bring_media_and_answers(lab, api):
    path = f"/campaigns/{done(api.post('/campaigns', {'name': 'Birds'}))['campaign_id']}"
    Image.new("RGB", (4, 4)).save(picture := io.BytesIO(), "PNG")

    def upload(files, **query):
        sent = {"files": [(io.BytesIO(data), name) for name, data in files.items()]}
        return api.post(f"{path}/files", data=sent, query_string=query)

    assert "files" in refusal(upload({}))["fields"]
    tasks = {"birds.csv": b"id,image\nb1,a.png\n", "a.png": picture.getvalue()}
    assert counts(upload(tasks, choices="finch,tit")) == (1, 0, 0)
    assert counts(upload(tasks)) == (0, 0, 1)
    assert counts(upload({"ann.csv": b"task,worker,label\nb1,Ann,tit\n"})) == (1, 0, 0)
    guesses = upload({"gpt.csv": b"task,model,label\nb1,gpt,tit\n"})
    assert "like predictions" in refusal(guesses)["message"]
    campaign = Campaign(lab, path, ok(api.get(path))["join_url"])
    assert campaign.labels()["b1"]["label"] == "tit"
    assert campaign.join("Cy").page.select_one("main img")
    assert not list(lab.instance.uploads.glob("*"))


def test_a_big_body_is_decoded_in_another_process(api, campaign, monkeypatch):
    monkeypatch.setattr(sent_rows, "BIG_BYTES", 0)
    rows = [{"id": n, "text": f"Is {n} even?"} for n in range(1001)]
    assert counts(api.post(f"{campaign.url}/tasks", {"rows": rows})) == (1001, 0, 0)


@pytest.mark.parametrize(
    "body", [b"", b"{", b"[]", b"{}", b'{"rows": 1}', b"\xff", b"[" * 99999], ids=len
)
def test_a_body_that_holds_no_rows_is_refused(api, campaign, body):
    sent = api.post(f"{campaign.url}/tasks", data=body, content_type="application/json")
    assert sent.status_code == 400 and refusal(sent)["message"]


def test_a_tasks_files_come_out_by_the_names_that_its_row_gives(lab, api):
    files = {"a.png": png(1), "b.png": png(2), "t.csv": b"id,before,after\nx/1,a.png,b.png"}
    pair = f"/campaigns/{done(api.post('/campaigns', {'name': 'Pair'}))['campaign_id']}"
    sent = {"files": [(io.BytesIO(data), name) for name, data in files.items()]}
    done(api.post(f"{pair}/files?choices=yes,no&show=before,after", data=sent))
    single = lab.campaign({"b.png": png(2)}, "Single").url
    [row], [alone] = api.rows(f"{pair}/tasks"), api.rows(f"{single}/tasks")
    first = api.get(f"{pair}/media", task=row["task"])
    assert (first.mimetype, first.data) == ("image/png", png(1))
    assert api.get(f"{pair}/media", task="x/1", name=row["after"]).data == png(2)
    assert api.get(f"{single}/media", task=alone["task"], name=alone["media"]).data == png(2)
    assert "It has “a.png”" in refusal(api.get(f"{pair}/media", task="x/1", name="c"))["message"]
    assert api.get(f"{single}/media", task="x/1").status_code == 404
