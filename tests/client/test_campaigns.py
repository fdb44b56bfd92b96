"""The client against a real server."""

import csv
import shutil

import numpy as np
import pandas as pd
import pytest
from full_lab import png

import crowdsift
from crowdsift import LabError
from crowdsift.client import connection

TASKS = [{"id": f"t{n}", "text": f"Story number {n}"} for n in range(5)]
CODEBOOK = [
    {"question": "mood", "type": "single", "choice": "glad"},
    {"choice": "sad"},
    {"question": "pets", "type": "multi", "choice": "cat"},
    {"choice": "dog"},
]


@pytest.fixture
def campaign(remote, request):
    return remote.create_campaign(request.node.name, TASKS, choices=["yes", "no"])


def cells(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


def test_frames_go_in_and_the_exports_rows_come_out(remote, served, monkeypatch):
    monkeypatch.setattr(connection, "PAGE_ROWS", 2)
    tasks = pd.DataFrame(
        {
            "text": ["=1+1", "Ünïcode 猫 🦉", "Third"],
            "gold": [1, np.nan, np.nan],
            "seen": pd.to_datetime(["2024-02-29", None, None]),
        },
        index=pd.Index([7, 8, 9], name="id"),
    )
    made = remote.create_campaign(
        "Frames", tasks, choices=np.arange(2), answers_per_task=np.int8(2)
    )
    assert any("will not see “seen”" in note for note in made.notes)
    answers = pd.DataFrame({"task": [8.0, 8.0], "worker": ["Ann", "Ben"], "label": [0, 0]})
    assert made.add_answers(answers)["added"] == 2

    labels = made.labels()
    assert cells(labels, "task", "label", "text", "seen") == [
        ("7", "1", "=1+1", "2024-02-29T00:00:00"),
        ("8", "0", "Ünïcode 猫 🦉", None),
        ("9", None, "Third", None),
    ]
    exported = list(csv.DictReader(served.command("export", "Frames").stdout.splitlines()))
    assert list(labels[1]) == list(exported[1])
    assert labels[1]["confidence"] == float(exported[1]["confidence"])


def test_a_cell_that_is_run_again_adds_nothing(remote, campaign):
    for added in (1, 0):
        assert campaign.add_tasks(["A text with no id"])["added"] == added
        assert campaign.add_gold([("t0", "yes")])["added"] == added
        assert campaign.add_answers([("t1", "Ann", "no")])["added"] == added
        assert campaign.add_predictions([("t1", "llama", "no")])["added"] == added
    with pytest.raises(LabError, match="already"):
        remote.create_campaign(campaign.name, TASKS, choices=["yes", "no"])
    lists = (campaign.tasks, campaign.gold, campaign.answers, campaign.predictions)
    assert [len(pull()) for pull in lists] == [6, 1, 1, 1]


def test_a_bad_batch_names_its_rows_and_stores_nothing(remote, campaign):
    rows = [{"id": n, "text": f"More {n}", "gold": "yes"} for n in range(3)]
    rows[1]["text"], rows[2]["gold"] = "Half an emoji \ud83e", "perhaps"
    with pytest.raises(LabError, match="perhaps") as refused:
        campaign.add_tasks(rows)
    assert [problem[:8] for problem in refused.value.problems] == ["Record 2", "Record 3"]
    assert len(campaign.tasks()) == 5
    with pytest.raises(LabError, match="perhaps"):
        remote.create_campaign("Never", rows, choices=["yes", "no"])
    with pytest.raises(LabError, match="no campaign called “Never”"):
        remote.campaign("Never")


def test_settings_change_together_or_not_at_all(remote, campaign):
    campaign.update(name="Cats & dogs?", instructions="Be kind.", budget=np.int64(40))
    before = remote.campaign("Cats & dogs?").settings()
    assert (campaign.name, before["instructions"], before["budget"]) == (
        "Cats & dogs?",
        "Be kind.",
        40,
    )
    campaign.update(**before)
    for wrong in ({"budget": -1}, {"bugdet": 1}):
        with pytest.raises(LabError) as refused:
            campaign.update(state="paused", **wrong)
        assert (refused.value.status, refused.value.fields.keys()) == (400, wrong.keys())
    assert campaign.settings() == before


def test_only_later_answers_come_since_a_pull(campaign, monkeypatch):
    monkeypatch.setattr(connection, "PAGE_ROWS", 2)
    nothing = campaign.answers()
    campaign.add_answers([(f"t{n}", "Ann", "yes") for n in range(3)])
    first = campaign.answers(nothing.since)
    campaign.add_answers([("t0", "Ben", "no")])
    assert (len(nothing), len(first)) == (0, 3)
    assert cells(campaign.answers(first.since), "task", "worker") == [("t0", "Ben")]
    assert not {"Ann", "Ben"} & {row["worker"] for row in campaign.answers(pseudonyms=True)}


def test_a_team_codes_and_decides(remote):
    made = remote.create_campaign(
        "Team", TASKS, codebook=pd.DataFrame(CODEBOOK), team=["Ann", "Ben"], answers_per_task=2
    )
    assert all("/work/" in row["link"] for row in made.annotators())
    made.add_answers(
        {"task": f"t{n}", "worker": who, "mood": mood, "pets": ["cat", "dog"]}
        for who, moods in (("Ann", ["glad", "sad"]), ("Ben", ["glad", "glad"]))
        for n, mood in enumerate(moods)
    )
    assert cells(made.labels()[:2], "mood", "pets") == [("glad", "cat|dog"), (None, "cat|dog")]
    assert cells(made.agreement()[:1], "question", "tasks") == [("mood", 2)]
    assert made.agreement(pairs=True) != made.agreement()
    assert made.add_decisions([{"task": "t1", "question": "mood", "label": "sad"}])["decided"] == 1
    assert (made.labels()[1]["mood"], len(made.decisions())) == ("sad", 1)
    assert "Team" in made.report() and made.progress()["answers"] == 4

    fewer = made.codebook()[:2]
    with pytest.raises(LabError, match="confirm"):
        made.set_codebook(fewer)
    assert made.set_codebook(fewer, confirm=True) and made.codebook() == fewer


def test_someone_is_added_and_excluded(campaign):
    [ann] = campaign.add_annotators("Ann")
    campaign.add_answers([("t0", ann["worker"], "yes")])
    for excluded, label in ((True, None), (False, "yes")):
        campaign.exclude("Ann", excluded)
        assert campaign.labels()[0]["label"] == label
    with pytest.raises(LabError, match="Nobody here is called “Bob”"):
        campaign.exclude("Bob")


def test_files_become_tasks(remote, tmp_path):
    made = remote.create_campaign("Photos")
    for number, name in enumerate(("owl.png", "hibou é.png")):
        (tmp_path / name).write_bytes(png(number))
    assert made.add_files(*tmp_path.glob("*.png"), choices=["1,000", 2])["added"] == 2
    assert {row["media"] for row in made.labels()} == {"owl.png", "hibou é.png"}
    assert [row["choice"] for row in made.codebook()] == ["1,000", "2"]


def test_a_table_finds_its_images_in_a_folder_or_a_zip(remote, tmp_path):
    for number, name in enumerate(("cats/1.png", "dogs/1.png", ".hidden/1.png")):
        (image := tmp_path / "photos" / name).parent.mkdir(parents=True)
        image.write_bytes(png(number))
    (table := tmp_path / "tasks.csv").write_text("id,image\nc,cats/1.png\nd,dogs/1.png\n")
    zipped = shutil.make_archive(tmp_path / "all", "zip", tmp_path / "photos")
    made = remote.create_campaign("Pets", choices=["cat", "dog"])
    assert made.add_files(table, tmp_path / "photos")["added"] == 2
    assert made.add_files(table, zipped)["unchanged"] == 2
    assert made.media("d") == made.media("d", "dogs/1.png") == png(1)
    with pytest.raises(ValueError, match="Two files are called"):
        made.add_files(*tmp_path.glob("photos/*/1.png"))


def test_refused_imports_leave_the_next_request_unharmed(campaign):
    campaign.add_answers([("t0", "Ann", "yes"), ("t1", "Ann", "no")])
    for _ in range(6):
        with pytest.raises(LabError, match="“maybe” is not one of the choices"):
            campaign.add_answers([("t2", "Ann", "maybe")])


def test_a_deleted_campaign_is_not_mistaken_for_the_next(remote, campaign):
    with pytest.raises(LabError, match="name"):
        campaign.delete("Another")
    campaign.delete(campaign.name)
    following = remote.create_campaign("Next", TASKS, choices=["yes", "no"])
    assert campaign.name not in [listed.name for listed in remote.campaigns()]
    with pytest.raises(LabError, match="deleted"):
        campaign.add_tasks(["Late"])
    assert len(following.tasks()) == 5


def test_a_read_only_token_reads_until_it_is_revoked(served, campaign):
    token = served.command("token", "create", "reader", "--read-only").stdout
    with crowdsift.connect(served.url + "/", token) as lab:
        seen = lab.campaign(campaign.name)
        assert (seen.join_url, len(seen.labels())) == (None, 5)
        assert token.strip() not in repr((lab, seen, vars(lab), vars(seen)))
        # The server refuses a body of this size without reading it.
        with pytest.raises(LabError, match="read-only"):
            seen.add_tasks(["word " * 2_000] * 2_000)
        served.command("token", "revoke", "reader")
        with pytest.raises(LabError, match="token") as refused:
            seen.labels()
        assert refused.value.status == 401
