from dataclasses import replace

import pytest
from coded import EVERY_TYPE, codebook_from, coded_campaign, give_gold, stored_codebook
from lab import Campaign, parity, table
from sqlmodel import select

from crowdsift.app.errors import UserError
from crowdsift.app.models import Known, Profile, Task
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.planning.rehearsal import running
from crowdsift.app.services.planning.rehearsal.copying import copy_campaign
from crowdsift.app.services.planning.rehearsal.driver import AppDriver
from crowdsift.app.services.planning.rehearsal.setup import simulated_crowd
from crowdsift.app.storage.codebooks import write_codebook
from crowdsift.app.storage.responses import read_known
from crowdsift.simulator.crowds.crowd import PRESETS

WITH_A_PAIR = EVERY_TYPE + "better,pair,Which is better?,,,,,,,,\n"
QUESTIONNAIRE = "question,type,choice,min,max\nhand,single,left,,\n,,right,,\nage,number,,18,90\n"


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(running, "SECONDS_AN_ANSWER", 0)


def write(campaign, codebook, **options):
    with campaign.lab.instance.db.write() as session:
        write_codebook(session, campaigns.load(session, campaign.id), codebook, **options)


def rehearse(campaign, **typed):
    page = campaign.page("/rehearsal").press("Start the rehearsal", crowd="colleagues", **typed)
    assert "This is a rehearsal" in page.text, page.text
    copy = campaigns.named(campaign.lab.instance, "Rehearsal of Numbers")
    return page.text, Campaign(campaign.lab, f"/campaigns/{copy.id}", None)


def test_simulated_annotators_train_and_give_responses_of_every_type(lab):
    campaign = coded_campaign(lab, WITH_A_PAIR, table(16), starters=1, most_answers=4)
    write(campaign, codebook_from(QUESTIONNAIRE), questionnaire=True)
    give_gold(campaign, {f"t{n}": {"even": parity(n), "half": str(n / 2)} for n in range(2)})
    campaign.train("train", learning_tasks=4, batch_size=2)

    text, copy = rehearse(campaign, workers=4)

    assert "needs 3 more gold tasks" in text and "left short" not in text
    answers, labels = copy.export("answers"), copy.labels()
    assert sum(row["phase"] == "learning" for row in answers) == 4 * 4
    for row in answers:
        assert bool(row["factors"]) == (row["even"] == "yes")
        assert 0 <= float(row["half"]) <= 100 and row["better"] in ("a", "b", "tie")
        assert row["liking"] in "123" and row["hand"] in ("left", "right")
        assert row["simulated"] == "yes"
    assert 0 < sum(bool(row["comment"]) for row in answers) < len(answers)
    assert (labels["t1"]["even"], float(labels["t1"]["half"])) == ("no", 0.5)
    assert "of 11 for “even”" in text and "for “better”" in text and "for “liking”" not in text
    for path in ("", "/results", "/tasks", "/annotators", "/training", "/pay"):
        assert "This is a rehearsal" in copy.page(path).text
    assert "this is the pay for the whole" in copy.page("/pay").text
    assert campaign.export("answers") == []


def test_the_copy_leaves_out_what_is_retired_and_keeps_the_rest_together(lab):
    campaign = coded_campaign(lab, tasks=table(4))
    give_gold(campaign, {"t0": {"even": "yes", "factors": "4"}, "t2": {"factors": "3|4"}})
    even, factors, _, *rest = stored_codebook(campaign).questions
    fewer = replace(factors, choices=factors.choices[1:])
    write(campaign, replace(stored_codebook(campaign), questions=(even, fewer, *rest)))
    with lab.instance.db.write() as session:
        for task in session.exec(select(Task)):
            task.finished_in = 1

    copy = copy_campaign(lab.instance, campaign.id)

    codebook = stored_codebook(Campaign(lab, f"/campaigns/{copy.id}", None))
    even, factors, *rest = codebook.questions
    assert [question.name for question in rest] == ["liking", "comment"]
    assert [choice.text for choice in factors.choices] == ["four", "neither"]
    assert factors.show_if.choices == {even.from_cell("yes")}
    with lab.instance.db.read() as session:
        known = read_known(session, codebook, Known.campaign_id == copy.id)
        assert set(session.exec(select(Task.finished_in).filter_by(campaign_id=copy.id))) == {None}
    assert list(known.values()) == [
        {even.id: even.from_cell("yes"), factors.id: factors.from_cell("4")}
    ]


def test_a_plain_campaign_with_a_questionnaire_rehearses(lab):
    campaign = lab.campaign(table(6, gold=1), overlap=2)
    write(campaign, codebook_from(QUESTIONNAIRE), questionnaire=True)
    text, copy = rehearse(campaign, workers=3)
    assert "of 5 labels match the made-up truth" in text
    with lab.instance.db.read() as session:
        assert len(session.exec(select(Profile)).all()) == 3
    assert {row["label"] for row in copy.export("answers")} <= {"yes", "no"}


def test_numbers_alone_rehearse_at_their_fixed_overlap_and_claim_no_accuracy(lab):
    campaign = coded_campaign(lab, "question,type\nanger,number\n", table(5), fixed_answers=3)
    text, _ = rehearse(campaign, workers=4)
    assert "after 15 answers, no question has a right choice" in text


def test_a_rehearsal_stops_if_its_questions_change_under_it(lab):
    copy = copy_campaign(lab.instance, coded_campaign(lab).id)
    crowd = simulated_crowd(lab.instance, copy.id, PRESETS["colleagues"], workers=1, seed=0)
    write(Campaign(lab, f"/campaigns/{copy.id}", None), codebook_from("question,type\nn,number\n"))
    with pytest.raises(UserError, match="questions changed"):
        AppDriver(lab.instance, crowd, tick=lambda answers: None).answer_one(0)
