"""Annotators are judged by the questions that have a right answer, and by no opinion."""

import random

from coded import codebook_from, coded_campaign, give_gold
from coded_answers import add_answers, right_cells
from lab import table
from sqlmodel import select

from crowdsift.app.models import Campaign, Membership, Profile
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.workers.roster import roster_of
from crowdsift.app.storage.codebooks import write_codebook

CROWD = ("Ann", "Bob", "Cy", "Di", "Eve", "Flo")


def roster(made):
    found = roster_of(made.lab.instance, campaigns.get(made.lab.instance, made.id))
    return {person.worker.name: person for person in found.workers}


def test_a_minority_opinion_and_a_constant_one_cost_nothing(lab):
    made = coded_campaign(lab, tasks=table(60))
    give_gold(made, {"t0": {"even": "yes", "half": "0"}})

    def cells(worker, number):
        usual, contrary = ("1", "3") if number % 3 else ("3", "1")
        liking = {"Di": contrary, "Eve": contrary, "Flo": "2"}.get(worker, usual)
        return right_cells(number) | {"liking": liking}

    ids = add_answers(made, CROWD, range(60), cells)
    people = roster(made).values()
    assert len({round(person.quality.overall, 9) for person in people}) == 1
    assert {(person.gold_right, person.gold_answered) for person in people} == {(2, 2)}
    assert not made.page("/annotators/warnings").text
    page = made.page(f"/annotators/{ids['Flo']}")
    assert not page.page.select("main .warning") and "liking" not in page.text
    assert "even 100% 60 of 60 factors 100% 30 of 30 half within 10 100% 60 of 60" in page.text


def test_warnings_name_their_questions_and_an_excluded_worker_keeps_a_quality(lab):
    made, draw = coded_campaign(lab, tasks=table(100)), random.Random(1)
    give_gold(made, {"t0": {"even": "yes", "half": "0"}})

    def cells(worker, number):
        if worker == "Cy":
            return right_cells(number) | {"even": draw.choice(["yes", "no"]), "factors": "3"}
        return right_cells(number) | ({"even": "no", "half": "99"} if worker == "Di" else {})

    ids = add_answers(made, CROWD, range(100), cells)
    notes = made.page("/annotators/warnings").page.select(".warning")
    warned = {note.a.text: " ".join(note.text.split()) for note in notes}
    assert warned.keys() == {"Cy", "Di"}
    assert "On “even”: Agrees with gold or the others on" in warned["Cy"]
    assert "On “even”: Answered “no” on 100 of 100" in warned["Di"]
    assert warned["Di"].endswith("Likewise on “half”.")
    assert (roster(made)["Di"].gold_right, roster(made)["Di"].gold_answered) == (0, 2)

    page = made.page(f"/annotators/{ids['Di']}").press("Exclude")
    assert "is excluded, and was right about 50% of the time here" in page.text
    assert "Di (excluded)" in made.task_page("t99").text


def test_an_annotators_page_shows_their_questionnaire(lab):
    made = coded_campaign(lab)
    ids = add_answers(made, ["Ann", "Bob"], [])
    asked = codebook_from(
        "question,type,prompt,choice\nage,number,Age?,\npet,single,Pet?,cat\n,,,dog"
    )
    with lab.instance.db.write() as session:
        campaign = session.get_one(Campaign, made.id)
        age, pet = write_codebook(session, campaign, asked, questionnaire=True).questions
        member = session.exec(select(Membership).filter_by(worker_id=ids["Ann"])).one()
        responses = {str(age.id): 41, str(pet.id): pet.choices[1].id}
        session.add(Profile(membership_id=member.id, responses=responses, given_at=0))
    assert "Questionnaire Age? 41 Pet? dog" in made.page(f"/annotators/{ids['Ann']}").text
    assert "no responses from them" in made.page(f"/annotators/{ids['Bob']}").text
