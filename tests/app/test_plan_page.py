import csv
import io
import threading
from contextlib import nullcontext
from functools import partial

import pytest
from lab import table

from crowdsift.app.jobs import Scheduler
from crowdsift.app.models import JobState
from crowdsift.app.services import background, campaigns, plans, runs
from crowdsift.app.views import plan_form
from crowdsift.simulator.hard_tasks import hard_tasks
from crowdsift.simulator.planning.request import PlanRequest


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    monkeypatch.setattr(runs, "process_pool", nullcontext)
    monkeypatch.setattr(plan_form, "PlanRequest", partial(PlanRequest, replications=3))


def make_plan(lab, url="/plans", **typed):
    return lab.owner.open(url).press("Make the plan", **{"tasks": 20, "workers": 3} | typed)


def test_plans_are_saved_compared_downloaded_and_applied(lab):
    campaign = lab.campaign(table(30, gold=2))
    make_plan(lab, f"/plans?campaign={campaign.id}", target=60)
    make_plan(lab, aim="budget", budget=50, hourly_pay=5)
    assert "minimum" in lab.owner.text
    lab.restart()

    assert "2 plans side by side" in lab.owner.open("/plans/compare?plan=2&plan=3").text
    options = plans.finished(lab.instance, 2).plan.options
    rows = list(csv.DictReader(io.StringIO(lab.owner.client.get("/plans/2.csv").text)))
    assert [float(row["cost"]) for row in rows] == [round(option.cost, 2) for option in options]

    last = options[-1]
    lab.owner.open("/plans/2").press("Apply", option=len(options) - 1)
    applied = campaigns.get(lab.instance, campaign.id)
    assert (applied.screening, applied.keep) == ("rounds", last.design.keep)
    assert (applied.candidates, applied.overlap) == (last.candidates, last.design.overlap)
    assert f"mark {last.gold_needed - 2} more gold tasks" in lab.owner.text


def test_a_file_of_answers_serves_as_the_pilot(lab):
    crowd = hard_tasks(tasks=60, workers=5, choices=3)
    answers = "\n".join(["task,worker,label", *(f"{t},{w},{c}" for t, w, c in crowd.answers)])

    page = make_plan(lab, source="file", answers=(io.BytesIO(answers.encode()), "pilot.csv"))

    saved = plans.finished(lab.instance, 1)
    assert saved.plan.request.choices == 3
    assert "300 answers" in saved.crowd_note and saved.crowd_note in page.text


@pytest.mark.parametrize(("typed", "seconds"), [("", 7), (30, 30)])
def test_a_pilot_file_gives_its_notes_and_its_seconds_unless_some_are_typed(lab, typed, seconds):
    crowd = hard_tasks(tasks=60, workers=5, choices=3)
    rows = [
        "task,worker,label,seconds",
        "0,late,,7",
        *(f"{t},{w},{c},7" for t, w, c in crowd.answers),
    ]
    pilot = (io.BytesIO("\n".join(rows).encode()), "pilot.csv")

    page = make_plan(lab, source="file", answers=pilot, seconds=typed)

    assert plans.finished(lab.instance, 1).plan.request.seconds == seconds
    assert "left out 1 row" in page.text


@pytest.mark.parametrize(
    ("typed", "message"),
    [({"tasks": 10**9}, "correct the marked fields"), ({"source": "file"}, "Choose a file")],
)
def test_a_mistake_keeps_the_form_and_starts_nothing(lab, typed, message):
    page = make_plan(lab, seconds=42, **typed)
    assert message in page.text and page.page.select_one("#seconds")["value"] == "42"
    assert runs.saved(lab.instance, plans.KIND) == []


def test_cancelling_stops_the_work(lab, monkeypatch):
    monkeypatch.setattr(background, "BRIEF_SECONDS", 0)
    lab.instance.runner = scheduler = Scheduler()
    ended = threading.Event()

    def endless(executor, progress):
        try:
            while not ended.wait(0.01):
                progress(0.5)
        finally:
            ended.set()

    job = runs.start(lab.instance, plans.KIND, "Endless", endless)
    page = lab.owner.open(f"/plans/{job.id}").press("Cancel")

    assert ended.wait(30)
    assert "It was cancelled." in page.text
    assert background.get(lab.instance, job.id).state == JobState.CANCELLED
    scheduler.stop()
