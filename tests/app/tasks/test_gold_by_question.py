"""A codebook's tasks as the owner sees them, and gold for some or all of their questions."""

from copy import copy
from dataclasses import replace
from io import BytesIO

from coded import coded_campaign, fill, give_gold, stored_codebook
from coded_answers import add_answers, known_rows, right_cells
from lab import fields_of

from crowdsift.app.models import Campaign
from crowdsift.app.storage.codebooks import write_codebook

GOLD_FORM, CARD = "#gold form", "#card article form"
TAGS = "question,type,choice,required\nkind,single,a,\n,,b,\ntags,multi,x,no\n,,y,\n"


def rewrite(made, change):
    codebook = stored_codebook(made)
    with made.lab.instance.db.write() as session:
        changed = replace(codebook, questions=tuple(map(change, codebook.questions)))
        write_codebook(session, session.get_one(Campaign, made.id), changed)


def sections(page):
    found = page.page.select(".task-questions section")
    return {one.h2.bdi.text: " ".join(one.get_text(" ").split()) for one in found}


def test_a_tasks_page_and_row_give_each_questions_label_and_what_everyone_said(lab):
    made = coded_campaign(lab)
    own = {"Ann": {"half": "1", "comment": "<b>Easy</b>"}, "Bob": {"liking": "3"}, "Cy": {}}
    add_answers(made, own, [4, 5], lambda worker, number: right_cells(number) | own[worker])
    said = sections(made.task_page("t4"))
    assert "yes Ann , Bob , Cy" in said["even"] and "% sure" in said["even"]
    assert "Mean 1.67, SD 0.577" in said["half"] and "sure" not in said["half"]
    assert "Mean 2.33, SD 0.577 (an opinion) somewhat Ann , Cy a lot Bob" in said["liking"]
    assert "<b>Easy</b> Ann" in said["comment"]
    assert "Does not apply" in sections(made.task_page("t5"))["factors"]

    assert "even: yes factors: four half: 1.67 liking: mean 2.33" in made.page("/tasks").text
    liking = stored_codebook(made).named("liking").id
    listed = made.page(f"/tasks?q=t4&question={liking}")
    assert listed.page.select_one("td.summary").text.strip() == "mean 2.33"
    assert "Sure" not in listed.page.thead.text


def test_gold_covers_the_questions_answered_and_can_be_changed_and_removed(lab):
    made = coded_campaign(lab)
    page = made.task_page("t4")
    asked = [legend.span.text for legend in page.page.select("#gold legend")]
    assert asked == ["Is it even?", "Which divide it?", "What is half of it?"]
    fill(page, {"Is it even": "yes", "Which divide": ["four"]}, GOLD_FORM)
    assert known_rows(made) == {
        ("t4", "even"): ("gold", "yes", None),
        ("t4", "factors"): ("gold", "four", None),
    }
    assert "1 task" in made.page("/tasks?status=with gold").text

    refused = fill(made.task_page("t4"), {"Is it even": "no", "What is half": 200}, GOLD_FORM)
    assert refused.status == 400 and "must be from 0 to 100" in refused.text
    fill(refused, {"What is half": "2,5"}, GOLD_FORM)
    assert known_rows(made) == {
        ("t4", "even"): ("gold", "no", None),
        ("t4", "half"): ("gold", "2.5", None),
    }
    assert "Right within 10." in sections(lab.owner)["half"]
    assert made.task_page("t4").press("Save", text="Is 4 even, or not?").status == 200
    assert len(known_rows(made)) == 2
    made.task_page("t4").press("Remove all gold")
    assert not known_rows(made) and "0 gold tasks" in made.page("/gold").text


def test_an_optional_multi_select_is_gold_for_none_only_if_the_owner_says_so(lab):
    made = coded_campaign(lab, TAGS)
    fill(made.task_page("t0"), {"kind": "a"}, GOLD_FORM)
    assert ("t0", "tags") not in known_rows(made)
    refused = fill(lab.owner, {"tags": ["x", "None of these"]}, GOLD_FORM)
    assert "cannot be ticked with anything else" in refused.text
    fill(refused, {"tags": ["None of these"]}, GOLD_FORM)
    fill(lab.owner, {"kind": "b"}, GOLD_FORM)
    assert known_rows(made)["t0", "tags"] == ("gold", "none", None)


def test_saving_keeps_gold_of_a_lone_follow_up_and_of_a_retired_choice(lab):
    made = coded_campaign(lab)
    give_gold(made, {"t4": {"factors": "4"}})

    def retire_four(question):
        choices = (replace(c, retired_in=9) if c.text == "four" else c for c in question.choices)
        return replace(question, choices=tuple(choices))

    rewrite(made, retire_four)
    fill(made.task_page("t4"), {"What is half": 2}, GOLD_FORM)
    assert known_rows(made)["t4", "factors"] == ("gold", "four", None)


def test_an_old_page_does_not_overrule_newer_gold_or_a_changed_codebook(lab):
    made = coded_campaign(lab)
    old = copy(made.task_page("t4"))
    fill(made.task_page("t4"), {"What is half": 2}, GOLD_FORM)
    fill(old, {"Is it even": "yes"}, GOLD_FORM)
    assert old.status == 400 and "Its right answers are now: half “2”" in old.text
    assert list(known_rows(made)) == [("t4", "half")]

    rewrite(made, lambda question: replace(question, definition="Think again."))
    assert "changed while it was open" in fill(old, {}, GOLD_FORM).text
    fill(old, {}, GOLD_FORM)
    assert known_rows(made) == {("t4", "even"): ("gold", "yes", None)}


def test_marking_gold_task_after_task_with_a_repeat_and_an_undo(lab):
    made = coded_campaign(lab)
    page = made.page("/gold")
    first = page.page.select_one(".task-text").text
    assert "or skip the task" in fill(page, {}, CARD).text
    assert page.page.select_one(".task-text").text == first
    again = copy(page)
    assert "1 gold task;" in fill(page, {"Is it even": "no"}, CARD).text
    assert page.page.select_one(".task-text").text != first
    assert not fill(again, {"Is it even": "no"}, CARD).page.select("[role=alert]")
    assert len(known_rows(made)) == 1
    assert "0 gold tasks" in page.press("Undo").text and not known_rows(made)


def test_a_task_that_was_taught_keeps_some_gold(lab):
    made = coded_campaign(lab)
    give_gold(made, {"t4": {"even": "yes"}})
    made.train("train", learning_tasks=1)
    learner = made.join("Ann")
    while not learner.task:
        learner.post(learner.page.form["action"], fields_of(learner.page.form))
    assert "Retire it instead" in made.task_page("t4").press("Remove all gold").text
    assert list(known_rows(made)) == [("t4", "even")]


def test_a_task_with_several_fields_is_corrected_field_by_field(lab):
    tasks = (BytesIO(b"id,title,body\nt0,Old title,Old body\n"), "tasks.csv")
    codebook = (BytesIO(TAGS.encode()), "codebook.csv")
    lab.owner.open("/uploads").press("Upload", files=tasks, codebook=codebook)
    lab.confirm(name="Fields", text=["title", "body"])
    page = lab.owner.open("/campaigns/1/tasks/1")
    boxes = {box.text.strip(): box["name"] for box in page.page.select("textarea")}
    page.press("Save", **{boxes["Old body"]: "New body"})
    shown = page.page.select_one(".task-content").text
    assert "Old title" in shown and "New body" in shown
