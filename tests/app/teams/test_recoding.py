"""Revising a team's codebook, and sending tasks back."""

import building
import pytest
from coded import coded_campaign, fill, fill_all
from lab import fields_of, table
from recoding import CODEBOOK, FIRST, asked, coded_team, history, plain_team, preview, send_back
from sqlmodel import select
from teams import with_team

from crowdsift.app.models import Campaign, Choice, GoldRole, Task
from crowdsift.app.services.review.adjudication import adjudicate


def decide(made, name, text):
    instance = made.lab.instance
    with instance.db.read() as session:
        campaign = session.get_one(Campaign, made.id)
        task = session.exec(select(Task.id).filter_by(name=name)).one()
        choice = session.exec(select(Choice.id).filter_by(text=text)).one()
    adjudicate(instance, campaign, task, choice, GoldRole.ADJUDICATED, "owner")


def form_of(coder):
    form = coder.page.select_one("#answer")
    return form["action"], fields_of(form)


def test_coders_are_told_each_change_once_and_a_newcomer_none(lab):
    made = coded_campaign(lab, CODEBOOK, table(2))
    ann, newcomer = with_team(made, ("Ann", "Ben")).values()
    fill_all(ann, lambda text: FIRST)
    owner = building.change(made, "size", definition="Over <b>9</b>.", note="As we agreed")
    assert "2 answers were given before the latest change" in owner.text
    assert "Version 2" in owner.page.select_one("#versions").text

    told = ann.reload().text
    assert "“Is it big?” has changed. Its definition is now: Over <b>9</b>." in told
    assert "As we agreed" in told
    building.change(made, "even", prompt="Is it even, truly?")
    assert "It used to read “Is it even?”" in ann.press("Continue").text
    assert "Over" not in ann.text and "All done" in ann.press("Continue").text

    building.change(made, "even", name="parity")
    assert "has changed" not in ann.reload().text + newcomer.reload().text
    assert newcomer.task


def test_a_recode_opens_only_what_was_sent_back_and_keeps_the_first_answer(lab):
    made, _, ben = coded_team(lab)
    building.change(made, "even", definition="Zero is even.")
    assert "1 task would go back, as 2 recodes" in preview(made, "conflicts", "even").text
    send_back(made, "conflicts", "even", note="Mind zero")

    ben.reload().press("Continue")
    assert asked(ben) == ["Is it even?", "How can you tell?"] and "Mind zero" in ben.text
    assert [box.parent.text for box in ben.page.select("#answer [checked]")] == ["no"]
    assert fill(ben, {"Is it even": "yes"}).page.select(".at-fault")
    stale = form_of(ben)
    assert "All done" in fill(ben, {"How can": "halving"}).text
    assert "already done" in ben.post(*stale).text

    assert history(made, "t0", "Ben", "even", "why", "size", "version", "changed") == {
        1: ("no", "", "small", "1", ""),
        2: ("yes", "halving", "small", "2", "yes"),
    }
    answers = made.export("answers")
    assert list(answers[0])[-2:] == ["version", "round"]
    assert sorted((a["version"], a["round"]) for a in answers) == [("1", "1")] * 3 + [("2", "2")]
    assert made.labels()["t0"]["even"] == "yes"


def test_a_follow_up_goes_back_only_to_those_who_were_asked_it(lab):
    made, ann, ben = coded_team(lab)
    send_back(made, "all", "why")
    assert ben.reload().task is None and asked(ann.reload()) == ["How can you tell?"]
    ann.press("halving")
    assert history(made, "t0", "Ann", "even", "why") == {1: ("yes", "digit"), 2: ("yes", "halving")}


def test_back_changes_a_recode_but_never_the_first_answer_behind_it(lab):
    made, _, ben = plain_team(lab)
    ben.follow("Back")
    ben = ben if ben.task == "Is 0 even?" else ben.follow("Back")
    url, first = form_of(ben)
    no, yes = (ben.form(text)[1]["value"] for text in ("no", "yes"))
    send_back(made, "conflicts")

    assert "until their task is decided or sent back" in ben.post(url, first | {"choice": yes}).text
    ben.open(url.removesuffix("/back"))
    assert ben.page.select_one("#answer [aria-current]")["value"] == no
    ben.press("no").follow("Back").press("yes")
    assert history(made, "t0", "Ben", "label") == {1: ("no",), 2: ("yes",)}


def test_a_decision_ends_going_back_to_a_recode(lab):
    made, _, ben = plain_team(lab)
    send_back(made, "conflicts")
    ben.reload().press("no").follow("Back")
    decide(made, "t0", "yes")
    assert "can no longer be changed" in ben.press("yes").text
    assert history(made, "t0", "Ben", "label") == {1: ("no",), 2: ("no",)}


def test_back_cannot_follow_a_decision(lab):
    made, _, ben = plain_team(lab)
    url, fields = form_of(ben.follow("Back"))
    name = f"t{ben.task.split()[1]}"
    yes = ben.form("yes")[1]["value"]
    decide(made, name, "yes")
    assert ben.post(url, fields | {"choice": yes}).status == 400
    assert history(made, name, "Ben", "label") == {1: ("no",)}


@pytest.mark.parametrize(("chosen", "status"), [("keep", "adjudicated"), ("withdraw", "conflict")])
def test_the_owner_chooses_what_happens_to_decisions(lab, chosen, status):
    made, *_ = plain_team(lab)
    owner = preview(made, "differences")
    decide(made, "t0", "yes")
    assert "nothing was sent" in owner.press("Send them back").text
    assert "Choose what happens to the decisions" in owner.press("Send them back").text
    owner.press("Send them back", decisions=chosen)
    assert made.labels()["t0"]["status"] == status


def test_a_second_round_takes_over_what_is_owed_and_the_rest_can_be_called_off(lab):
    made, ann, ben = coded_team(lab)
    assert "No task in use has the id “t7”" in preview(made, "named", "size", tasks="t0, t7").text
    assert "You gave ids" in preview(made, "all", "size", tasks="t0").text
    send_back(made, "named", "size", tasks="t0")
    ann.reload().press("big")
    send_back(made, "named", "even", tasks="t0")

    assert len(asked(ben.reload())) == 3 and "Round 3 · 1 recode to go" in ben.text
    fill(ann.reload(), {"Is it even": "no"})
    assert history(made, "t0", "Ann", "even", "why", "size") == {
        1: ("yes", "digit", "small"),
        2: ("yes", "digit", "big"),
        3: ("no", "", "big"),
    }
    assert "No recode is left to do" in made.page("/recodes").press("Call off the 1 left").text
    assert "withdrawn" in fill(ben, {"Is it big": "big"}).text
    assert history(made, "t0", "Ben", "size") == {1: ("small",)}


def test_rounds_survive_a_second_question_which_gets_first_answers_of_its_own(lab):
    made, ann, ben = plain_team(lab)
    send_back(made, "conflicts")
    ben.reload().press("yes")
    building.agree(building.add(made, "size", "single", "big\nsmall"), reopen="yes")

    assert asked(ann.reload().press("Continue")) == ["label"]
    assert asked(ann.press("yes")) == ["size"]
    ben.reload().press("Continue")
    assert asked(ben) == ["size"] and len(ben.answer_all("big")) == 2
    assert history(made, "t0", "Ben", "label", "size") == {1: ("no", "big"), 2: ("yes", "big")}
    assert asked(ann.reload().press("big").press("big").follow("Back")) == ["size"]
