"""An annotator's way through a campaign with a codebook."""

from dataclasses import replace

import pytest
from coded import (
    EVERY_TYPE,
    ask_once,
    coded_campaign,
    fill,
    fill_all,
    give_gold,
    right_responses,
    stored_codebook,
)
from lab import fields_of, table
from sqlmodel import select

from crowdsift.algorithms.questions.number import Number
from crowdsift.app.models import Answer, Campaign, Profile, Revision, Task
from crowdsift.app.storage.codebooks import write_codebook
from crowdsift.app.storage.responses import read_answers

ONE_EACH = {"most_answers": 1, "stop_confidence": None}
PARITY = "question,type,prompt,choice\neven,single,Is it even?,yes\n,,,no\n"
AGE = "question,type,prompt,min,max\nage,number,How old are you?,18,120\n"
ADDED = Number(-1, "digits", "How many digits?")


def stored(made):
    """Each answer's responses as exports write them."""
    codebook = stored_codebook(made)
    with made.lab.instance.db.read() as session:
        return [
            {
                q.name: q.to_cell(one.responses[q.id])
                for q in codebook.questions
                if q.id in one.responses
            }
            for one in read_answers(session, codebook, Answer.campaign_id == made.id)
        ]


def rows(made, model):
    with made.lab.instance.db.read() as session:
        return session.exec(select(model)).all()


def rewrite(made, change):
    codebook = stored_codebook(made)
    with made.lab.instance.db.write() as session:
        changed = replace(codebook, questions=tuple(change(codebook.questions)))
        write_codebook(session, session.get_one(Campaign, made.id), changed)


def faults(visitor):
    return [fault.text for fault in visitor.page.select(".question .fault")]


def test_a_task_is_shown_once_and_every_type_is_stored(lab):
    made = coded_campaign(lab, tasks="id,text\nt12,Is 12 even?", **ONE_EACH)
    ada = made.join("Ada")
    fill(ada, right_responses(ada.task) | {"Any comment": " <b>=1\r\n2 "})
    assert stored(made) == [
        {"even": "yes", "factors": "3|4", "half": 6, "liking": "2", "comment": "<b>=1\n2"}
    ]
    assert "All done" in ada.text


def test_a_hidden_response_is_dropped_and_a_hidden_question_is_not_required(lab):
    made = coded_campaign(lab, tasks="id,text\nt3,Is 3 even?", **ONE_EACH)
    ada = made.join("Ada")
    assert "Only if “ Is it even? ” is yes" in ada.text
    fill(ada, right_responses(ada.task))
    assert stored(made) == [{"even": "no", "half": 1.5, "liking": "2"}]


@pytest.mark.parametrize(
    ("slip", "fault"),
    [
        ({"Which divide": []}, "This needs an answer."),
        ({"Which divide": ["four", "neither"]}, "“neither” cannot be ticked with anything else."),
        ({"What is half": "101"}, "The number must be from 0 to 100, not 101."),
        ({"What is half": "two"}, "“two” cannot be read as a number."),
    ],
)
def test_a_fault_is_pointed_at_and_the_rest_is_kept(lab, slip, fault):
    made = coded_campaign(lab, tasks="id,text\nt4,Is 4 even?", **ONE_EACH)
    ada = made.join("Ada")
    right = right_responses(ada.task)
    fill(ada, right | slip | {"Any comment": "kept"})
    assert (faults(ada), stored(made)) == ([fault], [])
    fill(ada, {start: right[start] for start in slip})
    assert stored(made) == [
        {"even": "yes", "factors": "4", "half": 2, "liking": "2", "comment": "kept"}
    ]


def test_one_single_choice_answers_in_one_press(lab):
    made = coded_campaign(lab, PARITY, **ONE_EACH)
    assert len(made.join("Ada").answer_all()) == len(stored(made)) == 6


def test_a_form_sent_twice_is_stored_once(lab):
    made = coded_campaign(lab, **ONE_EACH)
    ada = made.join("Ada")
    page, responses = ada.page, right_responses(ada.task)
    fill(ada, responses)
    ada._page = page
    assert "already done" in fill(ada, responses).text
    assert len(stored(made)) == 1


def test_back_shows_the_responses_and_keeps_those_to_a_retired_question(lab):
    made = coded_campaign(lab, tasks="id,text\nt4,Is 4 even?", **ONE_EACH)
    ada = made.join("Ada")
    fill(ada, right_responses(ada.task) | {"Any comment": "first"})
    rewrite(made, lambda questions: questions[:-1])
    assert faults(fill(ada.follow("Back"), {"What is half": ""})) == ["This needs an answer."]
    fill(ada, {"Is it even": "no", "What is half": "2,5"})
    assert stored(made) == [{"even": "no", "half": 2.5, "liking": "2", "comment": "first"}]
    fill(ada.follow("Back"), {})
    [revision] = rows(made, Revision)
    assert len(revision.earlier_responses) == 5


def test_a_codebook_changed_under_an_open_form_shows_it_again_filled_in(lab):
    made = coded_campaign(lab, tasks="id,text\nt4,Is 4 even?", **ONE_EACH)
    ada = made.join("Ada")
    rewrite(made, lambda questions: [*questions, ADDED])
    assert "look again" in fill(ada, right_responses(ada.task)).text
    fill(ada, {"How many digits": 1})
    assert stored(made) == [{"even": "yes", "factors": "4", "half": 2, "liking": "2", "digits": 1}]


def test_a_new_question_reopens_tasks_for_the_same_person_unless_they_were_left_finished(lab):
    made = coded_campaign(lab, tasks=table(3), **ONE_EACH)
    ada = made.join("Ada")
    fill_all(ada)
    before = stored(made)
    with lab.instance.db.write() as session:
        session.exec(select(Task).filter_by(name="t0")).one().finished_in = 1
    rewrite(made, lambda questions: [*questions, ADDED])
    assert "Your answers are filled in" in ada.reload().text
    seen = fill_all(ada, lambda _: {"How many digits": 1})
    assert sorted(seen) == ["Is 1 even?", "Is 2 even?"]
    after = stored(made)
    assert [one.pop("digits", None) for one in after] == [None, 1, 1]
    assert sorted(after, key=str) == sorted(before, key=str)
    assert ada.follow("Back").task == seen[-1]
    lab.restart(ada)
    assert made.join("Bo").task is None


def test_opinions_get_their_fixed_overlap_under_a_stopping_rule(lab):
    opinion = "question,type,choice,opinion\nliking,single,yes,yes\n,,no,\n"
    made = coded_campaign(lab, opinion, table(2), stop_confidence=0.9, fixed_answers=4)
    done = [len(made.join(f"Person {n}").answer_all("yes")) for n in range(5)]
    assert done == [2, 2, 2, 2, 0]


def test_gold_for_one_question_leaves_the_others_open(lab):
    made = coded_campaign(lab, tasks=table(3), starters=0, check_rate=0, **ONE_EACH)
    give_gold(made, {"t1": {"even": "no"}})
    assert len(fill_all(made.join("Ada"))) == 3
    assert made.join("Bo").task is None


def test_training_gives_feedback_on_each_question_with_gold(lab):
    made = coded_campaign(lab)
    give_gold(made, {"t4": {"even": "yes", "factors": "4", "half": "2"}})
    made.train("train", learning_tasks=1, batch_size=1)
    ada = made.join("Ada")
    fill(ada, right_responses(ada.task) | {"Which divide": ["three"], "What is half": 9})
    assert [" ".join(note.text.split()) for note in ada.page.select(".corrections .note")] == [
        "Is it even? ✓ Right: yes",
        "Which divide it? ✗ You answered three. The right answer is four.",
        "What is half of it? ✓ Close enough: 9. The right answer is 2.",
    ]
    assert "You got 2 of 3 right" in ada.text
    assert "Finished training with 0.7 of 1 right" in made.page("/training").text


def test_screening_goes_by_questions_with_a_right_answer_alone(lab):
    made = coded_campaign(lab, tasks=table(16))
    give_gold(
        made, {f"t{n}": {"even": ["yes", "no"][n % 2], "half": str(n / 2)} for n in range(12)}
    )
    made.train("rolling", learning_tasks=12, batch_size=4, target=70)

    def train(name, differently):
        person = made.join(name)
        while "Practice task" in person.text or person.page.select(".lesson"):
            if person.task:
                fill(person, right_responses(person.task) | differently)
            else:
                person.press("Continue")
        return person.task is not None

    assert train("Ada", {"Do you like": "not at all"})
    assert not train("Bo", {"What is half": 99})


def test_hidden_checks_pause_someone_who_is_wrong_on_the_questions_with_gold(lab):
    made = coded_campaign(
        lab, EVERY_TYPE, table(40), starters=0, check_rate=0.5, target_accuracy=0.9
    )
    give_gold(made, {f"t{n}": {"half": str(n / 2)} for n in range(20)})
    ada = made.join("Ada")
    fill_all(ada, lambda text: right_responses(text) | {"What is half": 99})
    assert "Your work is paused" in ada.text


def test_the_questionnaire_is_asked_once_before_the_tasks_of_a_plain_campaign(lab):
    made = lab.campaign(table(2))
    ask_once(made, AGE)
    ada = made.join("Ada")
    form = ada.page.select_one("#questionnaire")
    assert faults(fill(ada, {"How old": 7}, "#questionnaire")) == [
        "The number must be from 18 to 120, not 7."
    ]
    assert fill(ada, {"How old": 36}, "#questionnaire").task
    ada.post(form["action"], fields_of(form) | {form.select_one(".number input")["name"]: 50})
    assert [list(profile.responses.values()) for profile in rows(made, Profile)] == [[36]]
    assert len(ada.answer_all()) == 2


def test_a_questionnaire_changed_while_open_is_shown_again(lab):
    made = lab.campaign(table(2))
    ask_once(made, AGE)
    ada = made.join("Ada")
    ask_once(made, "question,type,choice\nhand,single,left\n,,right\n")
    assert "look again" in fill(ada, {"How old": 36}, "#questionnaire").text
    assert not rows(made, Profile)
    fill(ada, {"hand": "left"}, "#questionnaire")
    assert [button.text for button in ada.page.select("#answer button")] == ["yes", "no"]
