import sys

import pytest
from browsing import create_campaign
from lab import table
from playwright.sync_api import expect
from real_server import Server

from crowdsift.simulator.crowds.hard_tasks import hard_tasks

# The command, but a plan plays three worlds. Its pages are the same with forty.
WITH_SMALL_PLANS = """
from crowdsift.app.cli import main
from crowdsift.simulator.planning import miniature
miniature.MOST_WORLDS = 3
main()
"""


@pytest.fixture
def server(tmp_path):
    running = Server(tmp_path / "lab", command=[sys.executable, "-c", WITH_SMALL_PLANS])
    yield running
    running.kill()
    assert "Traceback" not in running.log.read_text()


def test_from_a_plan_to_an_applied_campaign_to_a_rehearsal(owner, tmp_path):
    (tmp_path / "numbers.csv").write_text(table(40, gold=10))
    create_campaign(owner, tmp_path / "numbers.csv", way="A crowd")
    overview = owner.url

    owner.get_by_role("link", name="Plan", exact=True).click()
    expect(owner.get_by_label("Tasks", exact=True)).to_have_value("30")
    owner.get_by_role("combobox", name="Kind of crowd").select_option("colleagues")
    owner.get_by_label("Annotators at work").fill("4")
    owner.get_by_label("Target accuracy").fill("75")
    owner.get_by_role("button", name="Make the plan").click()

    expect(owner.get_by_role("button", name="Apply this plan")).to_be_visible(timeout=180_000)
    expect(owner.locator(".chart canvas")).to_be_visible()
    owner.get_by_role("button", name="Apply: 3 answers").first.click()
    expect(owner.get_by_text("Applied: 3 answers")).to_be_visible()
    owner.get_by_role("button", name="Start the rehearsal").click()

    expect(owner.get_by_text("This is a rehearsal.")).to_be_visible()
    expect(owner.get_by_text("match the made-up truth")).to_be_visible(timeout=180_000)
    expect(owner.get_by_role("heading", name="30 of 30 labels settled")).to_be_visible()
    owner.goto(overview)
    expect(owner.get_by_role("heading", name="0 of 30 labels settled")).to_be_visible()
    expect(owner.get_by_text("Each task gets 3 answers.")).to_be_visible()


def test_a_plan_from_a_file_is_changed_without_choosing_the_file_again(owner, tmp_path):
    answers = hard_tasks(tasks=60, workers=5, choices=3).answers
    rows = ["task,worker,label,seconds", *(f"{t},{w},{c},7" for t, w, c in answers)]
    (tmp_path / "pilot.csv").write_text("\n".join(rows))
    owner.get_by_role("link", name="Plan", exact=True).click()
    owner.get_by_label("Tasks", exact=True).fill("20")
    owner.get_by_label("Annotators at work").fill("2")
    owner.get_by_role("radio", name="a file of answers").check()
    owner.get_by_label("MTurk batch file").set_input_files(tmp_path / "pilot.csv")
    owner.get_by_role("button", name="Make the plan").click()

    owner.get_by_role("link", name="Change and run again").click(timeout=180_000)
    owner.get_by_label("Hourly pay ($)", exact=True).fill("20")
    owner.get_by_role("button", name="Make the plan").click()

    expect(owner.get_by_text("$20.00 an hour")).to_be_visible(timeout=180_000)
    expect(owner.get_by_text("3 choices · 7 seconds a task")).to_be_visible()
    expect(owner.get_by_text("Based on 300 answers")).to_be_visible()
    expect(owner.get_by_role("link", name="Upload your tasks")).to_be_visible()
