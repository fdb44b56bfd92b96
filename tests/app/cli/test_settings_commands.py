import csv
import json

import pytest
from click.testing import CliRunner
from lab import table

from crowdsift.app.cli import main


@pytest.fixture
def run(lab):
    return lambda *words: CliRunner().invoke(
        main, [*map(str, words), "--instance", str(lab.folder)]
    )


def test_settings_are_changed_and_shown(lab, run, tmp_path):
    campaign = lab.campaign(table(2), budget=9)
    (guide := tmp_path / "guide.md").write_bytes("# Café\r\nMind zero.".encode("utf-8-sig"))
    options = ("--instructions", guide, "--answers-per-task", 3, "--budget", "none")
    changed = run("campaign", "set", "numbers", *options, "--review-cuts", "yes")
    assert "Changed budget from 9 to none." in changed.stderr
    assert run("campaign", "set", "numbers", *options).stderr == "Nothing has changed.\n"
    shown = json.loads(run("campaign", "show", "Numbers", "--json").stdout)
    assert shown["instructions"] == "# Café\nMind zero."
    assert [shown[name] for name in ("answers_per_task", "budget", "review_cuts")] == [
        3,
        None,
        True,
    ]
    assert "Mind zero." in campaign.page("/settings").text
    run("campaign", "set", "Numbers", "--state", "paused", "--name", "Odd")
    listed = dict(csv.reader(run("campaign", "show", "Odd").stdout.splitlines()))
    assert (listed["state"], listed["budget"], listed["screening"]) == ("paused", "none", "none")


@pytest.mark.parametrize(
    ("option", "value", "words"),
    [
        ("--budget", "many", "--budget"),
        ("--stop-confidence", "90", "as a share"),
        ("--hourly-pay", "nan", "pay for an hour"),
        ("--state", "hidden", "open, paused, closed"),
    ],
)
def test_a_bad_value_changes_nothing(lab, run, option, value, words):
    lab.campaign(table(2))
    refused = run("campaign", "set", "Numbers", "--name", "Odd", option, value)
    assert refused.exit_code and words in refused.stderr
    assert run("campaign", "show", "Numbers").exit_code == 0


def test_the_report_is_that_of_the_page(lab, run, tmp_path):
    campaign = lab.campaign(table(4), overlap=2)
    for name in ("Ana", "Ben"):
        campaign.join(name).answer_all()
    assert run("report", "Numbers", "-o", tmp_path / "report.html").exit_code == 0
    page = lab.owner.client.get(f"{campaign.url}/report")
    assert (tmp_path / "report.html").read_bytes() == page.data
