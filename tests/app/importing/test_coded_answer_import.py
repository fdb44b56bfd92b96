import io
from dataclasses import replace

import pytest
from coded import EVERY_TYPE, codebook_from, coded_campaign, fill, stored_codebook
from lab import Campaign, table
from sqlmodel import select

from crowdsift.app import models
from crowdsift.app.files.codebooks.writer import codebook_table
from crowdsift.app.services.importing import steps
from crowdsift.app.storage.codebooks import write_codebook

EVEN = "question,type,prompt,choice\neven,single,Is it even?,yes\n,,,no\n"
WIDE = "task,worker,even,factors,half,liking\nt0,ann,yes,3|4,0,1\nt1,ann,no,3,0.5,2\n"
BATCH = """HITId,AssignmentId,WorkerId,Input.text,Answer.pets,Answer.mood
h1,1,A,The first story,cat|dog,glad
h1,2,B,The first story,cat|dog,glad
h2,3,A,Another one,cat,sad
h2,4,B,Another one,dog,sad
"""


def sent(text, name="answers.csv"):
    return [(io.BytesIO(text.encode()), name)]


def send(lab, text, into=None, **more):
    lab.owner.open(f"/answer-uploads?into={into.id}" if into else "/answer-uploads")
    return lab.owner.press("Upload", files=sent(text), **more)


def bring(campaign, text):
    send(campaign.lab, text, campaign)
    return campaign.lab.confirm().text


def exported(campaign, *columns):
    return [
        tuple(row[c] for c in ("task", "worker", *columns)) for row in campaign.export("answers")
    ]


def add_question(campaign, row):
    [new] = codebook_from(f"question,type,choice,required\n{row}").questions
    asked = stored_codebook(campaign)
    with campaign.lab.instance.db.write() as session:
        stored = session.get_one(models.Campaign, campaign.id)
        write_codebook(session, stored, replace(asked, questions=(*asked.questions, new)))


def versions(lab):
    with lab.instance.db.read() as session:
        return session.exec(select(models.Answer.version).order_by(models.Answer.id)).all()


def new_campaign(lab):
    assert lab.owner.url.startswith("/campaigns/"), lab.owner.text
    return Campaign(lab, lab.owner.url, None)


def test_preview_import_and_importing_again(lab):
    campaign = coded_campaign(lab)
    preview = send(lab, WIDE, campaign).text
    assert "2 new answers" in preview
    assert "factors: three, four" in preview
    assert "Dropped 1 response to “factors”" in preview
    assert "Answers: 2 added." in lab.confirm().text
    expected = [("t0", "ann", "yes", "3|4", "0"), ("t1", "ann", "no", "", "0.5")]
    assert exported(campaign, "even", "factors", "half") == expected
    assert campaign.labels()["t0"]["even"] == "yes"
    assert "0 added, 2 already there" in bring(campaign, WIDE.replace("ann", "Ann"))
    changed = WIDE.replace("0.5", "7")
    assert "ann on task t1 has “0.5” for “half”, not “7”" in send(lab, changed, campaign).text
    lab.confirm()
    assert exported(campaign, "even", "factors", "half") == expected


def test_a_bad_cell_stores_nothing(lab):
    campaign = coded_campaign(lab)
    assert "Line 4, column “half”" in bring(campaign, WIDE + "t2,ann,yes,0,one,1")
    assert exported(campaign) == []


def test_a_second_file_adds_a_follow_up_where_the_stored_answer_shows_it(lab):
    campaign = coded_campaign(lab)
    bring(campaign, "task,worker,even\nt0,ann,yes\nt1,ann,no")
    outcome = bring(campaign, "task,worker,question,label\nt0,ann,factors,3\nt1,ann,factors,3")
    assert "0 added, 1 given further responses" in outcome
    expected = [("t0", "ann", "yes", "3"), ("t1", "ann", "no", "")]
    assert exported(campaign, "even", "factors") == expected


def test_answers_without_a_later_question_are_incomplete_until_it_is_imported(lab):
    campaign = coded_campaign(lab, EVEN, table(2), most_answers=1, stop_confidence=None)
    add_question(campaign, "size,number,,")
    assert "count as incomplete" in send(lab, "task,worker,even\nt0,a,yes\nt1,a,no", campaign).text
    lab.confirm()
    assert versions(lab) == [1, 1]
    bring(campaign, "task,worker,size\nt0,a,4")
    assert versions(lab) == [2, 1]
    dee = campaign.join("dee")
    assert dee.task == "Is 1 even?"
    assert fill(dee, {"Is it even": "no", "size": 1}).task is None


def test_our_export_reads_back_without_noise(lab):
    first = coded_campaign(lab, EVEN, table(3))
    bring(first, "task,worker,even,seconds\nt0,ann,yes,4")
    add_question(first, "time,multi,day,no\n,,night,")
    bring(first, "task,worker,even,time\nt1,ann,no,day|night\nt2,ann,yes,")
    export = lab.owner.client.get(f"{first.url}/answers.csv").data.decode("utf-8-sig")
    assert "0 added, 3 already there" in bring(first, export)
    both = "question,type,choice,required\neven,single,yes,\n,,no,\ntime,multi,day,no\n,,night,"
    second = coded_campaign(lab, both, table(3), name="Again")
    assert not send(lab, export, second).page.select("#outcome li")
    lab.confirm()
    assert second.export("answers") == first.export("answers")
    assert [row["time_responses"] for row in second.export()] == ["0", "1", "1"]


def test_the_side_of_a_pair_and_its_texts_come_along(lab):
    header = "task,worker,best,a,b,phase,revisions,excluded,swapped\n"
    rows = "p,ann,a,Left,Right,work,0,no,yes\np,ben,b,Left,Right,work,0,no,no\n"
    rows += "p,cy,b,Left,Right,work,0,yes,no"
    send(lab, header + rows, codebook=sent("question,type\nbest,pair", "codebook.csv"))
    lab.confirm(name="Pairs")
    expected = [("p", "ann", "a", "yes"), ("p", "ben", "b", "no")]
    assert exported(new_campaign(lab), "best", "swapped") == expected
    with lab.instance.db.read() as session:
        assert "Left" in str(session.exec(select(models.Task.fields)).one())


def test_a_codebook_that_changes_after_the_preview_stops_the_import(lab):
    campaign = coded_campaign(lab)
    send(lab, WIDE, campaign)
    add_question(campaign, "size,number,,")
    assert "The questions changed meanwhile" in lab.confirm().text
    assert versions(lab) == []
    assert "2 added" in lab.confirm().text


def test_a_codebook_that_changes_while_steps_wait_stops_the_import(lab, monkeypatch):
    campaign, store = coded_campaign(lab), steps.store

    def store_then_change(*arguments):
        store(*arguments)
        add_question(campaign, "size,number,,")

    monkeypatch.setattr(steps, "store", store_then_change)
    assert "questions changed meanwhile" in bring(campaign, WIDE)
    assert versions(lab) == []


def test_an_export_is_offered_a_codebook_that_starts_a_campaign(lab):
    page = send(lab, BATCH)
    assert "A codebook would read these 2 questions" in page.text
    offered = lab.owner.client.get(page.page.select_one("#offer a")["href"]).text
    assert "pets,multi" in offered
    assert "4 new answers" in page.press("Use this codebook").text
    bad = page.press("Read the answers with it", codebook=sent("question,type\npets,list", "c.csv"))
    assert "Line 2" in bad.text
    assert "4 new answers" in bad.text
    lab.confirm(name="Pets")
    assert exported(new_campaign(lab), "pets", "mood")[0] == ("h1", "A", "cat|dog", "glad")


def test_answers_sent_as_tasks_are_recognised(lab):
    campaign = coded_campaign(lab, EVERY_TYPE)
    assert "2 new answers" in lab.upload(WIDE, into=campaign).text


def test_a_codebook_stays_with_an_upload_that_moves_between_tasks_and_answers(lab):
    lab.owner.open("/uploads")
    rows = "task,worker,text,even\nt0,ann,Is 0 even?,yes"
    page = lab.owner.press("Upload", files=sent(rows), codebook=sent(EVERY_TYPE, "book.csv"))
    assert "1 new answer" in page.text
    page.press("These are tasks, not answers")
    lab.confirm(name="Tasks")
    made = stored_codebook(new_campaign(lab))
    assert codebook_table(made) == codebook_table(codebook_from(EVERY_TYPE))


@pytest.mark.parametrize(
    ("page", "rows", "found"),
    [
        ("/uploads", "text\nIs 0 even?", "1 new task"),
        ("/answer-uploads", "task,worker,text,even\nt0,ann,Is 0 even?,yes", "1 new answer"),
    ],
)
def test_a_codebook_is_found_among_the_files(lab, page, rows, found):
    files = sent(EVEN, "book.csv") + sent(rows, "study.csv")
    assert found in lab.owner.open(page).press("Upload", files=files).text
    lab.confirm()
    assert [question.name for question in stored_codebook(new_campaign(lab)).active] == ["even"]


def test_answers_wait_for_questions_that_are_still_to_be_built(lab):
    lab.owner.open("/uploads").press("Upload", files=sent(table(2)), build="on")
    lab.confirm()
    assert "no questions yet" in send(lab, WIDE, Campaign(lab, "/campaigns/1", None)).text
