"""The owner's pages for a campaign with a codebook show what applies to its questions."""

import re

import pytest
from coded import EVERY_TYPE, codebook_from, coded_campaign, give_gold
from coded_answers import OPINIONS, add_answers, right_cells
from full_lab import get_pages
from lab import table

from crowdsift.app.models import Campaign
from crowdsift.app.services.common import campaigns
from crowdsift.app.storage.codebooks import write_codebook

WITH_A_PAIR = EVERY_TYPE + "better,pair,Which is better?,,,,,,,,\n"
TASKS = "id,text,a,b,domain\n" + "\n".join(
    f"t{n},Is {n} even?,One,Other,{'Low' if n < 3 else 'High'}" for n in range(6)
)


def every_type(lab):
    made = coded_campaign(lab, WITH_A_PAIR, TASKS)
    give_gold(made, {"t0": {"even": "yes", "factors": "3|4", "half": "0", "better": "a"}})
    own = {"Ann": {"better": "a"}, "Bob": {"better": "b", "half": "70", "comment": "Hm"}}
    add_answers(made, own, range(5), lambda worker, number: right_cells(number) | own[worker])
    return made


def opinions_only(lab):
    made = coded_campaign(lab, OPINIONS)
    own = {"Ann": "yes", "Bob": "no", "Cy": "yes"}
    add_answers(made, own, range(5), lambda who, n: {"offensive": own[who], "warmth": str(n)})
    return made


def no_answers(lab):
    made = coded_campaign(lab)
    add_answers(made, ["Ann"], [])
    return made


@pytest.mark.parametrize("build", [every_type, opinions_only, no_answers])
def test_every_page_opens(lab, build):
    made = build(lab)
    values = {"campaign_id": made.id, "task_id": 1, "worker_id": 1, "format": "csv"}
    pages = [page for page in get_pages(lab.app, **values) if page.startswith(made.url)]
    pages += ["/", f"{made.url}/tasks/2", f"{made.url}/tasks?order=unsure&question=1"]
    pages += [f"{made.url}/{kind}.csv" for kind in ("labels", "answers", "annotators")]
    assert len(pages) > 25
    replies = {page: lab.owner.client.get(page, follow_redirects=True) for page in pages}
    failed = {page: reply.status_code for page, reply in replies.items() if reply.status_code > 200}
    assert failed == {f"{made.url}/tasks/1/media": 404}


def test_a_campaign_of_opinions_speaks_of_no_accuracy_confidence_quality_or_gold(lab):
    made = opinions_only(lab)
    for path in ("", "/tasks", "/tasks/1", "/annotators", "/annotators/1", "/review", "/settings"):
        for ways in made.page(path).page.select(".ways"):
            ways.decompose()  # They speak of campaigns in general.
        said = lab.owner.text
        assert not re.findall(r"(?i)accura|confiden|sure\b|quality|gold|audit|train", said), path
    assert "choose rolling screening" not in made.page("/recruiting").text
    assert "Each task gets 3 answers." in made.page().text
    assert "offensive: yes (2 of 3) warmth: mean 0" in made.page("/tasks").text
    assert "there is no gold to mark" in made.page("/gold").text

    made.configure(answers_per_task=4)
    assert "0 of 6 tasks settled" in made.page().text and "gets 4 answers" in lab.owner.text


def test_training_that_is_on_can_be_reached_though_no_question_has_a_right_answer(lab):
    made = coded_campaign(lab, OPINIONS, screening="train")
    assert made.page().follow("Training").status == 200


def test_the_stopping_rule_and_the_confidence_name_their_questions(lab):
    made = coded_campaign(lab)
    add_answers(made, ["Ann", "Bob", "Cy"], range(4))
    overview = made.page().page.main
    assert (
        "stops once its labels for “even” and “factors” are 90% sure and it has 3 answers for "
        "“half” and “liking”."
    ) in " ".join(overview.text.split())
    rows = [row.get_text(" ").split() for row in overview.select(".scrolls tbody tr")]
    assert [row[:2] for row in rows] == [["even", "4"], ["factors", "2"], ["half", "4"]]
    assert rows[0][2].endswith("%") and rows[2][2] == "–"

    assert "4 of 6 tasks settled" in lab.owner.text
    made.configure(fixed_answers=4)
    assert "0 of 6 tasks settled" in made.page().text
    refused = made.page("/settings").press("Save collection rules", fixed_answers=8)
    assert [field["name"] for field in refused.page.select("[aria-invalid]")] == ["fixed_answers"]
    assert not refused.page.select("[name=choice_text], [name=ordered]")
    assert "Is it even?" in made.page("/preview").text


def test_a_plain_campaign_keeps_its_own_choices_apart_from_a_questionnaires(lab):
    made = lab.campaign(table(2))
    with lab.instance.db.write() as session:
        asked = codebook_from("question,type,choice\npet,single,cat\n,,yes\n")
        write_codebook(session, session.get_one(Campaign, made.id), asked, questionnaire=True)
    settings = made.page("/settings")
    assert [box["value"] for box in settings.page.select("[name=choice_text]")] == ["yes", "no"]
    assert "Ask several questions, or add a questionnaire" in settings.text
    assert not settings.page.select("[name=fixed_answers]")
    made.configure(fewest_answers=1, most_answers=2)
    assert campaigns.get(lab.instance, made.id).fixed_answers == 3
