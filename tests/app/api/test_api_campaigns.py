"""Making, changing and deleting campaigns, and their codebooks, through the API."""

import pytest
from api import Api, done, ok, refusal
from lab import Campaign, table

TASKS = [{"id": f"t{n}", "text": f"Is {n} even?"} for n in range(6)]
PLAIN = {"name": "Numbers", "tasks": TASKS, "choices": ["yes", "no"]}
CODEBOOK = [
    {"question": "even", "type": "single", "choice": "yes"},
    {"choice": "no"},
    {"question": "size", "type": "number", "min": 0, "max": 10},
]


@pytest.fixture
def api(lab):
    return Api(lab)


def create(api, body):
    return f"/campaigns/{done(api.post('/campaigns', body))['campaign_id']}"


def test_a_campaign_is_made_with_its_settings_and_can_be_worked_on(lab, api):
    path = create(api, PLAIN | {"answers_per_task": 1, "instructions": "Mind **zero**."})
    made = ok(api.get(path))
    assert (made["tasks"], made["state"], made["instructions"]) == (6, "open", "Mind **zero**.")
    assert [made["settings"][n] for n in ("answers_per_task", "stop_confidence")] == [1, None]
    ok(api.patch(path, {"instructions": ""}))
    campaign = Campaign(lab, path, made["join_url"])
    campaign.join("Ana").answer_all()
    assert [row["label"] for row in campaign.export()] == ["yes", "no"] * 3
    assert ok(Api(lab, read_only=True).get(path))["join_url"] is None


def test_campaigns_are_paged_found_by_name_and_deleted_by_name(api):
    paths = [create(api, PLAIN | {"name": name}) for name in ("A", "B", "2024")]
    assert "already a campaign" in refusal(api.post("/campaigns", PLAIN | {"name": "a"}))["message"]
    assert [row["name"] for row in api.rows("/campaigns", limit=2)] == ["2024", "B", "A"]
    assert [row["name"] for row in api.rows("/campaigns", name=" b")] == ["B"]
    assert api.delete(paths[2], name="A").status_code == 400
    assert api.delete(paths[2], name="2024").status_code == 204
    assert api.get(paths[2]).status_code == 404
    assert api.rows("/campaigns", name="2024") == []


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"tasks": [*TASKS, {"id": "x", "text": "x", "gold": "maybe"}]}, "Record 7"),
        ({"tasks": []}, "empty"),
        ({"tasks": ["text"]}, "Record 1"),
        ({"choices": ["yes"]}, "only choice"),
        ({"codebook": CODEBOOK}, "With a codebook"),
        ({"answers_per_task": 0}, "from 1"),
        ({"answers_per_task": True}, "answers_per_task"),
        ({"shared": 2}, "needs a team"),
        ({"team": ["Ann", "Ben"], "shared": 7}, "more than the 6"),
        ({"team": ["Ann", "Ben"], "learns_from_text": True}, "coders alone"),
        ({"screening": "rolling"}, "needs a target"),
        ({"anwers_per_task": 2}, "anwers_per_task"),
    ],
)
def test_a_refused_campaign_leaves_nothing(lab, api, change, words):
    message = refusal(api.post("/campaigns", PLAIN | change))["message"]
    assert words in message and "already saved" not in message
    assert api.rows("/campaigns") == [] and not list(lab.instance.uploads.glob("*"))
    create(api, PLAIN)


def test_a_team_is_dealt_its_tasks_and_its_design_is_not_overruled(api):
    path = create(api, PLAIN | {"team": ["Ann", "Ben", "Cy"], "answers_per_task": 2, "shared": 3})
    made = ok(api.get(path))
    assert made["workers"] == 3
    assert ok(api.patch(path, made["settings"])) == made
    assert "Team page" in refusal(api.patch(path, {"budget": 5}))["fields"]["budget"]


@pytest.mark.parametrize("asks", [{"choices": ["yes", "no"]}, {"codebook": CODEBOOK}, {}])
def test_a_campaign_may_get_its_tasks_later(lab, api, asks):
    path = create(api, {"name": "Later"} | asks)
    campaign = Campaign(lab, path, ok(api.get(path))["join_url"])
    ana = campaign.join("Ana")
    assert ana.status == 200 and campaign.export() == []
    for rule in lab.app.url_map.iter_rules():
        if rule.arguments == {"campaign_id"} and "GET" in rule.methods:
            page = rule.rule.replace("<id:campaign_id>", str(campaign.id))
            assert lab.owner.client.get(page).status_code < 500
    for part in ("labels", "progress", "agreement", "tasks", "codebook"):
        assert api.get(f"{path}/{part}").status_code < 500
    choices = {} if asks else {"choices": ["yes", "no"]}
    done(api.post(f"{path}/tasks", {"rows": TASKS} | choices))
    assert "even?" in ana.reload().text


def test_settings_change_together_or_not_at_all(lab, api):
    campaign = lab.campaign(table(6, gold=2))
    before = ok(api.get(campaign.url))
    wanted = {"name": "Other", "budget": 9, "hourly_pay": 15, "screening": "train"}
    assert (
        "model_answers" in refusal(api.patch(campaign.url, wanted | {"model_answers": 4}))["fields"]
    )
    assert ok(api.get(campaign.url)) == before == ok(api.patch(campaign.url, before["settings"]))
    after = ok(api.patch(campaign.url, wanted | {"model_answers": 1, "state": "paused"}))
    assert (after["name"], after["state"]) == (wanted.pop("name"), "paused")
    assert after["settings"] == before["settings"] | wanted | {"model_answers": 1}
    assert campaign.page("/settings").page.select_one("[name=budget]")["value"] == "9"


def test_a_fixed_number_of_answers_and_stopping_early_replace_each_other(lab, api):
    path = lab.campaign(table(2)).url

    def overlap(**wanted):
        settings = ok(api.patch(path, wanted))["settings"]
        return [settings[name] for name in ("answers_per_task", "most_answers", "stop_confidence")]

    assert overlap(answers_per_task=3) == [3, 3, None]
    assert overlap(stop_confidence=0.8) == [None, 3, 0.8]
    assert overlap(answers_per_task=4) == [4, 4, None]
    assert overlap(answers_per_task=None) == [None, 4, 0.9]
    both = {"answers_per_task": 3, "stop_confidence": 0.9}
    assert "one or the other" in refusal(api.patch(path, both))["message"]


@pytest.mark.parametrize(
    "wanted",
    [
        {"name": None},
        {"state": "hidden"},
        {"most_answers": None},
        {"budget": 10**30},
        {"method": "best"},
        {"screening": "rounds", "keep": 20},
        {"fewest_answers": 8},
    ],
)
def test_a_bad_setting_is_named(lab, api, wanted):
    refused = api.patch(lab.campaign(table(2)).url, wanted)
    assert refused.status_code == 400 and list(refusal(refused)["fields"]) == list(wanted)[-1:]


def test_a_codebook_comes_back_as_it_can_be_sent_and_a_grave_edit_needs_consent(api):
    path = create(api, {"name": "N", "tasks": TASKS, "codebook": CODEBOOK, "answers_per_task": 1})
    rows = api.rows(f"{path}/codebook")
    assert [(row["question"], row["max"]) for row in rows][1:] == [(None, None), ("size", 10)]
    assert ok(api.put(f"{path}/codebook", {"rows": rows}))["changes"] == []
    done(
        api.post(
            f"{path}/answers", {"rows": [{"task": "t0", "worker": "A", "even": "yes", "size": 1}]}
        )
    )
    edit = {"rows": [*CODEBOOK[:2], {"question": "why", "type": "text"}]}
    said = refusal(api.put(f"{path}/codebook", edit | {"confirm": True}))["message"]
    assert "Retire “size”" in said and "1 finished task" in said
    assert api.rows(f"{path}/codebook") == rows
    changed = ok(api.put(f"{path}/codebook", edit | {"confirm": True, "reopen": False}))
    assert [row["question"] for row in changed["rows"]] == ["even", None, "why"]
    assert ok(api.put(f"{path}/codebook", edit))["changes"] == []


def test_a_plain_campaign_gets_a_codebook_only_with_consent(api):
    path = create(api, PLAIN) + "/codebook"
    rows = api.rows(path)
    assert ok(api.put(path, {"rows": rows}))["changes"] == []
    edit = {"rows": [*rows, CODEBOOK[2]]}
    assert "confirm" in refusal(api.put(path, edit))["fields"]
    assert len(ok(api.put(path, edit | {"confirm": True}))["rows"]) == 3
