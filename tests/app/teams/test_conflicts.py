import csv
import io

import pytest
from click.testing import CliRunner
from disputed import SCREENING, cells, decide, disputed, give, reviewer_of
from PIL import Image
from recoding import upload_answers
from sqlmodel import delete, select
from teams import with_team

from crowdsift.app.cli import main
from crowdsift.app.models import Allocation, Campaign, Flag, Gold, GoldRole, Lease, Task, Worker
from crowdsift.app.services.codebooks.conversion import convert

PLAIN = {
    "t0": {"Ann": "yes", "Ben": "yes", "Cy": "yes"},
    "t1": {"Ann": "no", "Ben": "no", "Cy": "yes"},
    "t2": {"Ann": "yes", "Ben": "no"},
    "t3": {"Ann": "no"},
}
IN, OUT = {"keep": "1", "tags": "a", "size": "10"}, {"keep": "0", "tags": "a", "size": "12"}
CODED = {
    "t0": {"Ann": IN, "Ben": IN | {"fun": "yes", "size": "16"}, "Cy": IN | {"fun": "no"}},
    "t1": {
        "Ann": IN | {"note": "<b>Borderline</b>"},
        "Ben": OUT | {"why": "design"},
        "Cy": OUT | {"why": "topic"},
    },
    "t2": {"Ann": IN, "Ben": IN, "Cy": IN | {"tags": "a|b", "size": "70"}},
}


def listed(made, status, more=""):
    rows = made.page(f"/tasks?status={status}{more}").page.select("#rows tbody tr")
    return [row.td.text for row in rows]


def test_a_conflict_has_no_label_wherever_labels_are_shown(lab):
    made = disputed(lab, PLAIN, sample=5)
    with lab.instance.db.write() as session:
        last = session.exec(select(Task.id).filter_by(name="t5")).one()
        session.exec(delete(Allocation).filter_by(task_id=last))
    rows = made.export()
    assert [(r["label"], bool(r["confidence"]), r["status"], r["source"]) for r in rows] == [
        ("yes", True, "settled", "agreed"),
        ("", False, "conflict", "conflict"),
        ("", False, "conflict", "conflict"),
        ("no", True, "open", "one coder"),
        ("", False, "open", ""),
        ("", False, "not in the sample", ""),
    ]
    assert list(rows[0])[7:] == ["media", "source", "decided_by", "reason", "changed_since"]
    assert listed(made, "not in the sample") == ["t5"]
    assert listed(made, "conflict") == ["t1", "t2"]
    assert "1 settled 2 in conflict 2 open 1 not in the sample" in lab.owner.text
    assert "The coders differ, and nobody has decided" in made.task_page("t1").text
    results = made.page("/results?over=labels").text
    assert "2 tasks are left out" in results
    assert "Over the labels of 2 tasks" in results
    printed = CliRunner().invoke(main, ["export", "Numbers", "--instance", str(lab.folder)]).stdout
    assert list(csv.DictReader(io.StringIO(printed))) == rows


def test_a_codebook_conflicts_question_by_question(lab):
    made = disputed(lab, CODED, SCREENING)
    assert cells(made, "t0", "keep", "size", "size_source", "status") == (
        *("1", "12.0", "agreed", "settled"),
    )
    assert cells(made, "t1", "keep", "keep_confidence", "why", "why_source", "tags") == (
        *("", "", "", "conflict", "a"),
    )
    assert cells(made, "t2", "keep", "tags", "tags_a", "size", "size_mean", "status") == (
        *("1", "", "", "", "30.0", "conflict"),
    )
    size = made.page("/conflicts").page.select("[name=question] option")[-1]["value"]
    assert listed(made, "conflict", f"&question={size}") == ["t2"]
    assert "1 conflict to decide on “ size ”" in made.page(f"/conflicts?question={size}").text
    assert "The coders differ on “ tags ” and “ size ”" in made.task_page("t2").text
    assert "Over the labels of 2 tasks; a label is" in made.page("/results?over=labels").text
    assert made.page().status == 200


@pytest.mark.parametrize("codebook", [None, "question,type,choice\nlabel,single,yes\n,,no\n"])
def test_what_all_say_is_the_label_whatever_the_model_thinks(lab, codebook):
    contrary = {f"t{n}": {"Ann": "yes", "Ben": "yes", "Cy": "no"} for n in range(0, 40, 2)}
    contrary |= {f"t{n}": {"Ann": "no", "Ben": "no", "Cy": "yes"} for n in range(1, 40, 2)}
    made = disputed(lab, contrary | {"t40": {"Cy": "yes"}}, codebook, tasks=41)
    label, sure = cells(made, "t40", "label", "label_confidence" if codebook else "confidence")
    assert label == "yes"
    assert 0 < float(sure) < 0.5


def test_the_vote_and_the_model_say_that_they_gave_the_label(lab):
    made = disputed(lab, PLAIN, resolution="vote")
    assert cells(made, "t1", "label", "status", "source") == ("no", "settled", "vote")
    assert cells(made, "t2", "label", "status") == ("", "conflict")
    page = made.page("/conflicts").follow("By the vote (1)").follow("t1 Is 1 even?")
    decide(page, "yes")
    assert cells(made, "t1", "label", "source") == ("yes", "adjudicated")


@pytest.mark.parametrize(
    ("resolution", "size", "status"), [("vote", "10.0", "conflict"), ("model", "30.0", "settled")]
)
def test_a_codebook_is_resolved_question_by_question(lab, resolution, size, status):
    made = disputed(lab, CODED, SCREENING, resolution=resolution)
    assert cells(made, "t2", "tags", "size", "size_source") == ("a", size, resolution)
    assert cells(made, "t1", "keep", "keep_source", "status") == ("0", resolution, status)


def test_a_decision_is_exported_with_who_and_why_and_can_be_undone(lab):
    made = disputed(lab, PLAIN)
    with lab.instance.db.read() as session:
        leases = len(session.exec(select(Lease).filter_by(expired=False)).all())
    page = decide(made.page("/conflicts").follow("Start deciding"), "no", " One is  odd ")
    assert "Task t1 : you decided on “ no ”" in page.text
    assert "1 coder has yet to code" in page.text
    decide(page, "yes")
    assert "No conflicts to decide" in page.text
    page.press("Undo")
    assert cells(made, "t2", "label", "status", "decided_by") == ("", "conflict", "")
    assert cells(made, "t1", "label", "status", "decided_by", "reason") == (
        *("no", "adjudicated", "owner", "One is odd"),
    )
    assert "One is odd" in made.task_page("t1").text
    with lab.instance.db.read() as session:
        assert session.exec(select(Gold.role)).all() == [GoldRole.ADJUDICATED]
        assert len(session.exec(select(Lease).filter_by(expired=False)).all()) == leases


def test_deciding_a_parent_brings_up_its_follow_up(lab):
    made = disputed(lab, CODED, SCREENING)
    with lab.instance.db.write() as session:
        task = session.exec(select(Task.id).filter_by(name="t1")).one()
        ben = session.exec(select(Worker.id).filter_by(name="Ben")).one()
        session.add(Flag(campaign_id=made.id, task_id=task, worker_id=ben, note="Hm", raised_at=0))
    page = made.page("/conflicts").follow("Start deciding")
    assert "keep include exclude exclude conflict why – design topic waiting" in page.text
    assert "Ann note: <b>Borderline</b> Ben Flag: Hm" in page.text
    assert "label for “ why ”" in decide(page, "exclude", "No control group").text
    assert "label for “ tags ”" in decide(page, "design").text
    assert "This needs an answer" in decide(page, [], "kept").text
    assert page.page.select_one("#reason")["value"] == "kept"
    assert "must be from 0 to 100" in decide(decide(page, ["None of these"]), 170).text
    decide(page, 11)
    assert cells(made, "t1", "keep", "why", "status", "keep_reason") == (
        *("0", "design", "adjudicated", "No control group"),
    )
    assert cells(made, "t2", "tags", "tags_source", "size") == ("", "adjudicated", "11.0")
    made.page(f"/conflicts/{task}").press("Undo the decision")
    assert cells(made, "t1", "keep", "why", "status") == ("", "", "conflict")


def test_of_two_who_decide_at_once_the_second_is_told(lab, monkeypatch):
    made = disputed(lab, PLAIN)
    rita = reviewer_of(made, monkeypatch).open(f"{made.url}/conflicts").follow("Start deciding")
    owner = made.page("/conflicts").follow("Start deciding")
    decide(rita, "no", "Hers")
    assert "Rita has decided on “no”" in decide(owner, "yes", "Mine").text
    assert cells(made, "t1", "label", "reason") == ("no", "Hers")
    decide(owner, "yes", "Mine")
    assert "Nothing was undone" in rita.press("Undo").text
    assert cells(made, "t1", "label", "decided_by") == ("yes", "owner")
    decide(rita.follow("Skip"), "yes", "Hers")
    assert "Rita had just decided the same" in decide(owner, "yes", "Mine").text
    assert cells(made, "t2", "decided_by", "reason") == ("Rita", "Hers")


def test_a_reviewers_pages_lead_only_to_conflicts(lab, monkeypatch):
    made = disputed(lab, CODED, SCREENING)
    rita = reviewer_of(made, monkeypatch).open(f"{made.url}/conflicts")
    links = [a["href"] for a in rita.page.select("main a")]
    links += [a["href"] for a in rita.follow("Start deciding").page.select("main a")]
    assert all(link.startswith(f"{made.url}/conflicts") for link in links)
    assert made.page("/conflicts").follow("Invite a reviewer").status == 200


def test_a_stale_page_decides_nothing_and_a_later_recode_shows(lab):
    made = disputed(lab, PLAIN)
    page = made.page("/conflicts").follow("Start deciding")
    give(made, {"t1": {"Ben": "yes"}})
    assert "changed while the page was open" in decide(page, "no").text
    assert cells(made, "t1", "status") == ("conflict",)
    decide(page, "no")
    give(made, {"t2": {"Ben": "yes"}, "t1": {"Cy": "no"}})
    assert "no longer disputed" in decide(page, "no").text
    assert cells(made, "t1", "label", "changed_since") == ("no", "no")
    give(made, {"t1": {"Ann": "yes"}})
    assert cells(made, "t1", "label", "changed_since") == ("no", "yes")
    assert "responses changed since" in made.page("/conflicts").text
    assert "No conflicts to decide" in decide(page.follow("Start deciding"), "no").text
    assert cells(made, "t1", "label", "changed_since") == ("no", "no")


def test_a_decision_outlasts_an_imported_recode_and_a_move_to_a_codebook(lab):
    made = disputed(lab, PLAIN)
    decide(made.page("/conflicts").follow("Start deciding"), "no", "Odd")
    upload_answers(made, "task,worker,label\nt1,Ann,yes\n")
    lab.confirm()
    assert cells(made, "t1", "label", "changed_since") == ("no", "yes")
    with lab.instance.db.write() as session:
        convert(session, session.get_one(Campaign, made.id))
    assert cells(made, "t1", "label", "label_reason", "label_changed_since") == ("no", "Odd", "yes")


def test_a_reviewer_sees_a_tasks_image(lab, monkeypatch):
    image = io.BytesIO()
    Image.new("RGB", (2, 2)).save(image, "png")
    made = lab.campaign({"tasks.csv": b"id,image\nt0,a.png", "a.png": image.getvalue()})
    with_team(made)
    give(made, {"t0": {"Ann": "yes", "Ben": "no"}})
    rita = reviewer_of(made, monkeypatch).open(f"{made.url}/conflicts").follow("Start deciding")
    with rita.client.get(rita.page.select_one(".picture img")["src"]) as sent:
        assert sent.data == image.getvalue()


def test_a_campaign_without_a_team_has_no_conflicts(lab):
    made = lab.campaign("id,text\nt0,Is 0 even?")
    assert made.page("/conflicts").url == f"{made.url}/team"
    assert "source" not in made.export()[0]
