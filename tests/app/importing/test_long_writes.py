"""Imports, erasure and downloads, when they are cut short or meet each other."""

import sqlite3
from contextlib import closing

import pytest
from lab import table

from crowdsift.app.models.imports import StepKind
from crowdsift.app.services.admin import upkeep
from crowdsift.app.services.campaigns import deletion
from crowdsift.app.services.campaigns.exporting import exports
from crowdsift.app.services.common import jobs
from crowdsift.app.services.importing import steps, writing
from crowdsift.app.services.importing.answers import answer_writing
from crowdsift.app.services.tasks import labels
from crowdsift.app.storage import db

ANSWERS = "task,worker,label\n" + "".join(f"t{n},w{k},yes\n" for n in range(6) for k in range(2))
UPDATES = "id,text,gold,domain\n" + "".join(f"t{n},Is {n} even?,yes,Sums\n" for n in range(6))


def imported(campaign):
    """How many of the rows of ANSWERS or UPDATES have arrived, by each sign of them."""
    rows = campaign.export()
    answered = sum(row["answers"] == "2" for row in rows), len(campaign.export("answers")) / 2
    return (
        {*answered}
        if any(answered)
        else {
            sum(row["domain"] == "Sums" for row in rows),
            sum(row["status"] == "gold" for row in rows),
        }
    )


@pytest.fixture
def pauses(monkeypatch):
    """Gives each small step a transaction, and calls whatever is appended between them."""
    calls = []
    monkeypatch.setattr(db, "CHUNK_SECONDS", 0)
    monkeypatch.setattr(writing, "CHUNK", 2)
    monkeypatch.setattr(answer_writing, "ANSWERS_PER_STEP", 3)
    monkeypatch.setattr(db, "sleep", lambda _: calls and calls[0]())
    return calls


@pytest.mark.parametrize("content", [ANSWERS, UPDATES])
def test_others_write_during_an_import_and_a_download_has_all_or_none(lab, pauses, content):
    campaign, other = lab.campaign(table(6)), lab.campaign(table(40), "Other")
    annotator, seen = other.join("a"), []

    def meanwhile():
        pauses.clear()
        annotator.answer()
        seen.append(imported(campaign))
        pauses.append(meanwhile)

    lab.upload(content, campaign)
    pauses.append(meanwhile)
    lab.confirm()
    assert seen[0] == {0} and seen[-1] == {6} and all(sign in ({0}, {6}) for sign in seen)
    assert len(other.export("answers")) == len(seen) > 3


@pytest.mark.parametrize("content", [ANSWERS, UPDATES])
def test_an_import_that_dies_at_any_pause_is_whole_or_absent(lab, pauses, content):
    outcomes = []
    for survived in range(10):
        campaign = lab.campaign(table(6), f"Try {survived}")
        lives = iter(range(survived, -1, -1))
        lab.upload(content, campaign)
        pauses.append(lambda lives=lives: 1 / next(lives))
        with pytest.raises(ZeroDivisionError):
            lab.confirm()
        pauses.clear()
        lab.restart()
        upkeep.after_start(lab.instance)
        assert not count(lab, "importstep")
        outcomes += imported(campaign)
        if outcomes[-2:] == [6, 6]:
            break
    assert outcomes == sorted(outcomes) and set(outcomes) == {0, 6}


def count(lab, rows):
    with closing(sqlite3.connect(lab.instance.db.path)) as connection:
        return connection.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]


@pytest.mark.parametrize("content", [ANSWERS, UPDATES, table(9)])
def test_an_import_cancelled_at_its_last_moment_changes_nothing(stepped, monkeypatch, content):
    campaign = stepped.campaign(table(6))
    before, commit = [campaign.export(kind) for kind in exports.TABLES], steps.commit
    stepped.upload(content, campaign)
    stepped.confirm(finish=False)
    monkeypatch.setattr(steps, "commit", lambda *a: (stepped.owner.press("Cancel"), commit(*a)))
    stepped.runner.finish()
    assert "It was cancelled" in stepped.owner.text
    assert [campaign.export(kind) for kind in exports.TABLES] == before
    assert [count(stepped, rows) for rows in ("task", "worker", "importstep")] == [6, 0, 0]


def test_labels_are_fitted_again_if_an_import_overtakes_their_download(lab, monkeypatch):
    campaign, current = lab.campaign(table(6)), labels.current
    lab.upload(ANSWERS, campaign)

    def overtaken(*arguments):
        monkeypatch.undo()
        found = current(*arguments)
        lab.confirm()
        return found

    monkeypatch.setattr(labels, "current", overtaken)
    assert {row["answers"] for row in campaign.export()} == {"2"}


def test_cancelling_too_late_says_so(stepped):
    campaign = stepped.campaign(table(6))
    stepped.upload(ANSWERS, campaign)
    stepped.confirm(finish=False)
    stepped.runner.finish()
    said = stepped.owner.press("Cancel").text
    assert "too late to cancel" in said and "12 added" in said


def test_a_committed_import_cannot_be_cancelled(stepped, pauses, monkeypatch):
    campaign, add, results = stepped.campaign(table(6)), steps._ACTIONS[StepKind.ANSWERS], []

    def cancel_next(*arguments):
        pauses[:] = [lambda: results.append(jobs.cancel(stepped.instance, 2))]
        add(*arguments)

    monkeypatch.setitem(steps._ACTIONS, StepKind.ANSWERS, cancel_next)
    stepped.upload(ANSWERS, campaign)
    assert "12 added" in stepped.confirm().text
    assert set(results) == {False}


def test_an_import_that_fails_after_it_committed_says_that_it_will_be_finished(lab, pauses):
    campaign = lab.campaign(table(6))
    lab.upload(ANSWERS, campaign)
    pauses.append(lambda: 1 / (1 - count(lab, "importstep WHERE kind = 'FINISH'")))
    with pytest.raises(ZeroDivisionError):
        lab.confirm()
    pauses.clear()
    assert "already saved" in lab.owner.open("/jobs/2").text
    assert not jobs.cancel(lab.instance, 2)
    upkeep.finish_leftovers(lab.instance)
    assert count(lab, "answer") == 12


def test_a_choice_that_is_chosen_while_an_import_drops_it_stays(lab, monkeypatch):
    campaign, commit = lab.campaign("id,text,choices\nq,Pick,a|b|c", choices=""), steps.commit
    annotator = campaign.join("w")
    monkeypatch.setattr(steps, "commit", lambda *a: (annotator.answer("c"), commit(*a)))
    lab.upload("id,text,choices\nq,Pick,b|a|d", campaign)
    assert "1 updated" in lab.confirm().text
    assert [campaign.labels()["q"][key] for key in ("label", "choices")] == ["c", "b|a|d|c"]


@pytest.mark.parametrize("kind", exports.TABLES)
def test_a_download_that_races_a_deletion_is_refused(lab, monkeypatch, kind):
    campaign, make = lab.campaign(table(2)), exports.TABLES[kind]
    campaign.join("a").answer_all()

    def deleted_first(instance, found):
        deletion.delete_campaign(instance, found.id, found.name)
        return make(instance, found)

    monkeypatch.setitem(exports.TABLES, kind, deleted_first)
    assert lab.owner.client.get(f"{campaign.url}/{kind}.csv").status_code == 404


def test_erasing_beside_a_reader_says_so_and_ends_when_the_reader_does(lab):
    def traces():
        files = lab.folder.glob("crowdsift.sqlite3*")
        return sum(file.read_bytes().count(b"Zebulon") for file in files)

    campaign = lab.campaign(table(2))
    campaign.join("Zebulon").answer_all()
    with closing(sqlite3.connect(lab.instance.db.path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM worker").fetchall()
        said = campaign.page("/annotators/1").press("Erase", confirmation="Zebulon").text
        assert "still running" in said and "They are erased" not in said
        assert "1 answered" in campaign.join("b").answer().text
        upkeep.finish_leftovers(lab.instance)
        assert lab.instance.db.log_to_empty
        reader.execute("ROLLBACK")
        upkeep.finish_leftovers(lab.instance)
    assert not traces()
