"""Backups, erasure, deletion, budgets, pay, domains and history in a campaign with a codebook."""

import pytest
from coded import codebook_from, coded_campaign, fill, fill_all, give_gold, right_responses
from coded_answers import OPINIONS, add_answers, right_cells
from full_lab import rows_of
from lab import table

from crowdsift.app.services.admin import backups, restoring
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.domains import reading, running
from crowdsift.app.services.workers.roster import roster_of
from crowdsift.app.storage.codebooks import write_codebook

TABLES = ("question", "choice", "response", "revision", "known", "profile")


def with_everything(lab, name="Numbers"):
    """A campaign with rows in each of TABLES, and its annotators, whose texts hold their name."""
    made = coded_campaign(lab, tasks=table(3), name=name)
    give_gold(made, {"t0": {"even": "yes"}})
    with lab.instance.db.write() as session:
        asked = codebook_from("question,type\nTown,text\n")
        write_codebook(session, campaigns.load(session, made.id), asked, questionnaire=True)
    people = []
    for who in (f"{name}-Ann", f"{name}-Bob"):
        person = fill(made.join(who), {"Town": f"{who}’s town"}, "#questionnaire")
        fill(person, right_responses(person.task) | {"Any comment": f"{who} at first"})
        people.append(fill(person.follow("Back"), {"Any comment": f"{who} later"}))
    return made, people


def counts(lab):
    rows = rows_of(lab.instance.db.path)
    return {name: len(rows[name]) for name in TABLES}


def bytes_on_disk(lab):
    return b"".join(file.read_bytes() for file in lab.folder.glob(f"{lab.instance.db.path.name}*"))


def qualities(made):
    roster = roster_of(made.lab.instance, campaigns.get(made.lab.instance, made.id))
    return {person.worker.name: person.quality for person in roster.workers}


def test_work_carries_on_from_a_backup(lab, tmp_path):
    made, (ann, _) = with_everything(lab)
    assert all(counts(lab).values())
    rows, tables = rows_of(lab.instance.db.path), [made.export(), made.export("answers")]
    backups.back_up(lab.instance, tmp_path / "lab.zip")

    lab.folder = tmp_path / "elsewhere"
    restoring.restore(tmp_path / "lab.zip", lab.folder)
    lab.restart(ann)

    assert all(rows_of(lab.instance.db.path)[name] == rows[name] for name in TABLES)
    assert [made.export(), made.export("answers")] == tables
    assert len(fill_all(ann.reload())) == 2


def test_erasure_leaves_no_response_revision_or_questionnaire_of_theirs(lab):
    made, _ = with_everything(lab)
    before = counts(lab)
    assert b"Numbers-Ann at first" in bytes_on_disk(lab)

    made.page("/annotators/1").press("Erase", confirmation="Numbers-Ann")

    halved = {name: before[name] // 2 for name in ("response", "revision", "profile")}
    assert counts(lab) == before | halved
    assert b"Numbers-Ann" not in bytes_on_disk(lab)
    assert b"Numbers-Bob at first" in bytes_on_disk(lab)
    assert made.labels()["t0"]["answers"] == "1"


def test_deleting_a_campaign_removes_its_rows_and_no_others(lab):
    kept, _ = with_everything(lab, "Kept")
    before, answers = counts(lab), kept.export("answers")
    gone, _ = with_everything(lab, "Gone")

    gone.page("/settings").press("Delete campaign", confirmation="Gone")

    assert counts(lab) == before and kept.export("answers") == answers
    assert b"Gone-" not in bytes_on_disk(lab)


def test_a_retired_task_keeps_its_responses_and_loses_its_labels(lab):
    made = coded_campaign(lab, tasks=table(2))
    add_answers(made, ["Ann", "Bob"], range(2))
    before = made.labels()
    page = made.task_page("t1").press("Retire")
    assert "no Ann , Bob" in page.text and "% sure" not in page.text
    retired = made.labels()["t1"]
    assert (retired["status"], retired["even"], retired["half"]) == ("retired", "", "")
    assert len(made.export("answers")) == 4
    assert fill_all(made.join("Cy"), right_responses) == ["Is 0 even?"]
    made.task_page("t1").press("Bring back")
    assert made.labels()["t1"]["even"] == before["t1"]["even"] == "no"


def test_budget_and_pay_count_a_task_once_however_many_questions_it_has(lab):
    made = coded_campaign(lab, starters=0, budget=4)
    ann = made.join("Ann")

    def slowly(text):
        lab.wait(1)
        return right_responses(text)

    assert len(fill_all(ann, slowly)) == 4
    assert "the budget is spent" in made.page().text and "4 of a budget of 4" in lab.owner.text
    [slip] = made.export("pay")
    assert (slip["answers"], float(slip["earned"])) == ("4", pytest.approx(0.8, abs=0.011))
    lab.restart(ann)
    assert ann.reload().task is None
    made.configure(budget=5)
    assert len(fill_all(ann.reload())) == 1


def test_a_record_by_domain_carries_over_and_opinions_leave_none(lab):
    def tasks(count):
        rows = (f"t{n},Is {n} even?,{'Low' if n < count // 2 else 'High'}" for n in range(count))
        return "\n".join(["id,text,domain", *rows])

    def cells(worker, number):
        poor = worker == "Di" and number >= 20
        return right_cells(number + poor)

    crowd = ["Ann", "Bob", "Cy", "Di"]
    opinions = coded_campaign(lab, OPINIONS, tasks(40), name="Opinions")
    views = dict.fromkeys(crowd, "yes") | {"Di": "no"}
    add_answers(opinions, crowd, range(40), lambda who, _: {"offensive": views[who]})
    opinions.export()
    assert rows_of(lab.instance.db.path)["record"] == []

    first = coded_campaign(lab, tasks=tasks(40), name="First")
    add_answers(first, crowd, range(40), cells)
    first.export()
    second = coded_campaign(lab, tasks=tasks(2), name="Second")
    ids = add_answers(second, crowd, [1])
    rows = rows_of(lab.instance.db.path)
    names = {row["id"]: row["name"] for row in rows["domain"]}
    theirs = (row for row in rows["copiedrecord"] if row["worker_id"] == ids["Di"])
    share = {names[row["domain_id"]]: row["correct"] / row["total"] for row in theirs}
    assert share["Low"] > 0.9 and share["High"] < 0.3
    assert qualities(second)["Di"].overall < qualities(second)["Ann"].overall - 0.1
    assert "Elsewhere:" in second.page(f"/annotators/{ids['Di']}").text


def test_domains_are_detected_and_lose_no_response(lab, monkeypatch):
    monkeypatch.setattr(running, "in_other_process", lambda work, progress: work(progress))
    monkeypatch.setattr(reading, "load_embedder", lambda: (None, "There is no model."))
    made = coded_campaign(lab, tasks="id,text\nt0,A sparrow and an owl\nt1,A violin and a flute")
    add_answers(made, ["Ann", "Bob"], range(2))
    answers = made.export("answers")
    made.page("/domains").press("Detect domains", subjects="Animals\nMusic")
    found = [(row["domain"], row["even"]) for row in made.export()]
    assert found == [("Animals", "yes"), ("Music", "no")] and made.export("answers") == answers
    assert made.page("/annotators").page.select(".heat-map td")
