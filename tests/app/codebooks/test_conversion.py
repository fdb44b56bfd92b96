"""A campaign with a plain list of choices that gains a second question."""

from functools import partial

import pytest
from building import add, agree, change, upload
from coded import fill, fill_all, stored_codebook
from lab import fields_of, table, truth, wrong
from sqlmodel import select

from crowdsift.app.models import Revision


def decide(page, choice):
    buttons = page.page.select(".choices button")
    page.press(next(b.text.strip() for b in buttons if b.contents[0].strip() == choice))


@pytest.fixture
def made(lab):
    """With gold, a revised answer, an adjudication and an audit."""
    made = lab.campaign(table(8, gold=2), overlap=2)
    made.ann = made.join("Ann").answer(wrong).follow("Back").answer()
    made.ann.answer_all()
    made.bo = made.join("Bo")
    made.bo.answer_all(lambda text: wrong(text) if "5" in text else truth(text))
    decide(made.page("/review/queue"), "no")
    decide(made.page("/review/audit"), "yes")
    return made


def columns(rows, *names):
    return [[row[name] for name in names] for row in rows]


def test_the_tab_is_out_of_the_way_until_it_is_needed(lab):
    made = lab.campaign(table(2))
    page = made.page("/settings").follow("Ask several questions, or add a questionnaire")
    assert "Each task is asked one question" in page.text
    assert "Nothing has changed" in change(made, "label").text
    assert "Questions" not in made.page().page.select_one(".tabs").text
    assert stored_codebook(made) is None


def test_a_second_question_keeps_answers_gold_adjudications_and_audits(lab, made):
    labels, answers, people = (made.export(kind) for kind in ("labels", "answers", "annotators"))
    assert {row["status"] for row in labels} == {"gold", "adjudicated", "audited", "settled"}
    page = add(made, "digits", "number")
    assert f"keeps its {len(answers)} answers" in page.text and "label_confidence" in page.text
    assert stored_codebook(made) is None
    assert "Questions" in agree(page, reopen="no").page.select_one(".tabs").text
    for _ in range(2):
        same = ("task", "label", "answers", "status", "text")
        assert columns(made.export(), *same) == columns(labels, *same)
        for row, earlier in zip(made.export(), labels, strict=True):
            expected = pytest.approx(float(earlier["confidence"]), abs=0.001)
            assert float(row["label_confidence"]) == expected
        assert made.export("answers") == [row | {"digits": ""} for row in answers]
        same = ("worker", "answers", "gold_right", "gold_answered")
        assert columns(made.export("annotators"), *same) == columns(people, *same)
        lab.restart(made.ann)
    assert not made.ann.reload().task
    with lab.instance.db.read() as session:
        [earlier] = session.exec(select(Revision)).one().earlier_responses.values()
    assert earlier in stored_codebook(made).named("label").choice


def test_reopening_asks_the_new_question_with_the_first_filled_in(made):
    labels = columns(made.export(), "task", "label")
    agree(add(made, "digits", "number"), reopen="yes")
    for person in (made.ann, made.bo):
        fill_all(person.reload(), partial(what_is_missing, person))
    assert columns(made.export(), "task", "label") == labels
    assert {row["digits"] for row in made.export() if row["label_source"] != "gold"} == {"1.0"}


def test_learning_tasks_are_no_part_of_the_cost(lab):
    made = lab.campaign(table(15, gold=12), overlap=1)
    made.train("train")
    ann = made.join("Ann")
    assert (len(ann.practise()), len(ann.answer_all())) == (12, 3)
    same = ("phase", "answers", "gold_right", "gold_answered")
    before = columns(made.export("annotators"), *same)
    page = add(made, "digits", "number")
    assert "3 tasks are finished" in page.text and "about 3 more answers" in page.text
    agree(page, reopen="yes")
    assert columns(made.export("annotators"), *same) == before
    assert len(fill_all(ann.reload(), lambda _: {"digits": 1})) == 3


def what_is_missing(person, text):
    filled_in = person.page.select("#answer [checked]")
    return {"digits": 1} if filled_in else {"digits": 1, "label": truth(text)}


def test_an_uploaded_question_with_the_same_choices_takes_over_the_answers(made):
    answers = columns(made.export("answers"), "task", "worker", "label")
    page = upload(made, "question,type,choice\nwhy,text,\neven,single,no\n,,yes")
    assert "label becomes even" in page.text
    agree(page, reopen="no")
    assert columns(made.export("answers"), "task", "worker", "even") == answers


def test_a_choice_that_is_gold_cannot_be_taken_away(made):
    assert (
        "is the gold for “label” in 1 task" in change(made, "label", retired_0="on", added="x").text
    )
    assert stored_codebook(made) is None


def test_a_card_from_before_the_change_is_shown_again(lab):
    made = lab.campaign(table(2))
    ann = made.join("Ann")
    settings = made.page("/settings").page.select_one("[name=added_choice]").find_parent("form")
    agree(add(made, "digits", "number"))
    assert "look again" in ann.answer().text and not made.export("answers")
    lab.owner.post(settings["action"], fields_of(settings) | {"added_choice": "maybe"})
    assert len(stored_codebook(made).named("label").choices) == 2
    fill(ann, {"label": "yes", "digits": 1})
    assert columns(made.export("answers"), "label", "digits") == [["yes", "1"]]


def test_tasks_with_choices_of_their_own_cannot_get_a_codebook(lab):
    made = lab.campaign("id,text,choices\n1,Which?,a|b\n2,And?,c|d", choices="")
    assert "have choices of their own" in made.page("/questions").text
    page = made.page("/questions/new").press("Save question", name="why", type="text")
    assert page.status == 400 and stored_codebook(made) is None
