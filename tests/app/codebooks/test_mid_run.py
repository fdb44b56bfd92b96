"""Changing the questions once people have answered."""

import pytest
from building import add, agree, change, press_beside, upload
from coded import EVERY_TYPE, coded_campaign, fill_all, give_gold, right_responses, stored_codebook
from lab import fields_of, table

NAMES = ("task", "worker", "even", "factors", "half", "liking")


@pytest.fixture
def made(lab):
    return coded_campaign(lab, tasks=table(4), stop_confidence=None, most_answers=2)


@pytest.fixture
def people(made):
    people = [made.join(name) for name in ("Ann", "Bo")]
    for person in people:
        assert len(fill_all(person.reload())) == 4
    return people


def answers(made, names=NAMES):
    return sorted([row[name] for name in names] for row in made.export("answers"))


def count_digits(people):
    return sum(len(fill_all(one.reload(), lambda _: {"digits": 1})) for one in people)


def test_reopened_tasks_cost_what_was_said_and_keep_their_answers(made, people):
    before = answers(made)
    page = add(made, "digits", "number")
    assert "4 tasks are finished" in page.text and "about 8 more answers" in page.text
    assert "Choose whether" in page.press("Save these changes").text
    agree(page, reopen="yes")
    assert count_digits(people) == 8
    assert answers(made) == before
    assert [row["digits_mean"] for row in made.export()] == ["1.0"] * 4


def test_finished_tasks_can_be_left_and_reopened_later(made, people):
    page = agree(add(made, "digits", "number"), reopen="no")
    assert "4 tasks were finished before" in page.text and "about 8 more answers" in page.text
    assert count_digits(people) == 0
    assert {(row["digits"], bool(row["even"])) for row in made.export()} == {("", True)}
    assert "finished before" not in made.page("/questions").press("Reopen these tasks").text
    assert count_digits(people) == 8


def test_keep_editing_brings_the_form_back(made, people):
    page = add(made, "digits", "single", "one\ntwo").press("Keep editing")
    assert fields_of(page.page.select_one("#editor"))["choice-1"] == ["two"]
    assert not stored_codebook(made).named("digits")


def test_rewording_keeps_the_answers_and_warns_what_that_means(made, people):
    before = answers(made)
    page = change(made, "even", name="parity", choice_1="odd")
    assert "Whoever chose “no” will count as having chosen “odd”" in page.text
    agree(page)
    renamed = [name.replace("even", "parity") for name in NAMES]
    assert answers(made, renamed) == [["odd" if c == "no" else c for c in row] for row in before]
    assert stored_codebook(made).named("even").find_choice("no").text == "odd"
    assert not people[0].reload().task


def test_a_retired_question_keeps_its_responses_and_comes_back(lab, made, people):
    before, means = answers(made), [row["half"] for row in made.export()]
    page = press_beside(made, "half", "Retire")
    assert "Its 8 responses stay in the exports" in page.text
    assert "What is half" not in agree(page).page.select_one("#preview").text
    assert answers(made) == before
    assert "Saved." in press_beside(made, "half", "Bring back").text
    assert answers(made) == before and [row["half"] for row in made.export()] == means
    assert not people[0].reload().task


def test_a_retired_choice_keeps_its_responses_and_comes_back(made, people):
    before = answers(made)
    page = change(made, "liking", retired_1="on")
    assert "somewhat" not in page.page.select_one("#preview").text
    assert answers(made) == before and {row["liking_mean"] for row in made.export()} == {"2.0"}
    assert "somewhat" in change(made, "liking", retired_1=[]).page.select_one("#preview").text
    assert answers(made) == before


def test_a_scale_that_would_be_renumbered_says_so(made, people):
    assert "“somewhat” will count as 5 and not 2" in change(made, "liking", code_1="5").text


def test_what_would_lose_meaning_is_refused(made, people):
    give_gold(made, {"t0": {"half": "0"}})
    before = stored_codebook(made)
    assert "cannot change from number to text" in change(made, "half", type="text").text
    assert "nobody could give it any more" in change(made, "half", least="1").text
    assert "it needs that question" in press_beside(made, "even", "Retire").text
    assert "would never be shown" in change(made, "even", retired_0="on", added="maybe").text
    assert stored_codebook(made) == before


def test_gold_goes_and_comes_back_with_its_question(made):
    give_gold(made, {"t0": {"half": "0"}})
    agree(press_beside(made, "half", "Remove"))
    assert "Is 0 even?" in fill_all(made.join("Ann"), without_half)
    press_beside(made, "half", "Bring back")
    assert made.labels()["t0"]["half_source"] == "gold"


def without_half(text):
    return {key: value for key, value in right_responses(text).items() if "half" not in key}


def test_a_deletion_that_an_answer_overtook_is_asked_about_again(lab, made):
    form = press_beside(made, "half", "Remove").page.select_one(".consent form")
    assert "goes for good" in form.text
    fill_all(made.join("Ann"))
    page = lab.owner.post(form["action"], fields_of(form))
    assert "changed meanwhile" in page.text and "Its 4 responses stay" in page.text
    assert not stored_codebook(made).named("half").retired


def test_an_upload_is_matched_with_what_was_answered(made, people):
    before, ids = answers(made), set(stored_codebook(made).by_id)
    edited = EVERY_TYPE.replace("liking,", "fondness,").replace("three,3", "thrice,3")
    page = upload(made, edited.replace("half,number,What is half of it?,,,,,,0,100,\n", ""))
    assert "It was named “liking”" in page.text and "Retire “ half ”" in page.text
    agree(page)
    assert set(stored_codebook(made).by_id) == ids
    assert answers(made, [*NAMES[:-1], "fondness"]) == before
