"""Paid participants in a campaign with a codebook or a questionnaire."""

import pytest
from coded import codebook_from, coded_campaign, fill, fill_all, give_gold, right_responses
from lab import parity, table, wrong
from platform_study import Study, code_of

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.services.common import campaigns
from crowdsift.app.storage.codebooks import write_codebook

QUESTIONNAIRE = codebook_from("question,type,choice\nHand,single,left\n,,right\nAge,number,\n")


def write(campaign, codebook, **options):
    with campaign.lab.instance.db.write() as session:
        write_codebook(session, campaigns.load(session, campaign.id), codebook, **options)


def introduce(participant):
    return fill(participant, {"Hand": "left", "Age": 30}, form="#questionnaire")


def with_gold(lab, count):
    campaign = coded_campaign(lab, tasks=table(12), starters=0)
    write(campaign, QUESTIONNAIRE, questionnaire=True)
    give_gold(campaign, {f"t{n}": {"even": parity(n)} for n in range(count)})
    return campaign


def practise(participant, respond=right_responses):
    while fill_all(participant, respond) or participant.page.select_one(".lesson"):
        if participant.page.select_one(".lesson"):
            participant.press("Continue")
    return participant


def mistaken(text):
    return right_responses(text) | {"Is it even": wrong(text)}


def test_the_questionnaire_is_paid_time_and_a_task_counts_once(lab):
    campaign = with_gold(lab, 0)
    study = Study(campaign, quota=3, reward=1)
    assert "ready for its first participant" in campaign.page("/recruiting").text
    participant = study.submit(1, 1).press("I agree")
    lab.wait(2)
    refused = fill(participant, {"Hand": "left"}, form="#questionnaire")
    assert code_of(refused) is None and "needs an answer" in refused.text

    assert len(fill_all(introduce(participant))) == 3

    assert code_of(participant) == code_of(study.submit(1, 1)) == "DONE1"
    [slip] = campaign.export("pay")
    assert (slip["outcome"], slip["answers"]) == ("completed", "3")
    assert float(slip["minutes"]) == pytest.approx(2, abs=0.1)
    assert {row["Hand"] for row in campaign.export("answers")} == {"left"}


def test_a_plain_campaigns_questionnaire_comes_before_the_code(lab):
    campaign = lab.campaign(table(2), overlap=1)
    write(campaign, QUESTIONNAIRE, questionnaire=True)
    study = Study(campaign, quota=2)
    slow, quick = study.consent(1), introduce(study.consent(2))
    quick.answer_all()
    assert (code_of(quick), code_of(introduce(slow))) == ("DONE1", "FULL4")


def test_screening_by_question_ends_in_the_right_codes(lab):
    campaign = with_gold(lab, 6)
    campaign.train("rolling", target=70, learning_tasks=6, batch_size=3)
    study = Study(campaign, quota=2, reward=1)
    assert code_of(practise(introduce(study.consent(1)), mistaken)) == "OUT22"
    assert code_of(practise(introduce(study.consent(2)))) == "DONE1"


def test_the_questionnaire_is_asked_in_the_first_of_two_studies_only(lab):
    campaign = with_gold(lab, 4)
    campaign.train("rounds", candidates=8, keep=2, batch_size=4)
    study = Study(campaign, screening_code="FIRST", screening_reward=0.6, reward=3, quota=2)
    for number, respond in ((1, right_responses), (2, mistaken)):
        participant = introduce(study.submit(number, number).press("I agree"))
        assert code_of(practise(participant, respond)) == "FIRST"
    campaign.page("/recruiting").press("Make the cut", keep=1)
    kept = study.submit(1, 3, "study2").press("I agree")
    assert len(fill_all(kept)) == 2 and code_of(kept) == "DONE1"
    assert code_of(study.submit(2, 4, "study2")) == "FULL4"


def test_a_study_is_not_ready_without_questions_or_with_nothing_to_train_on(lab):
    campaign = coded_campaign(lab, "question,type,opinion\nmood,number,yes\n", screening="train")
    Study(campaign, quota=2)
    text = campaign.page("/recruiting").text
    assert "not ready yet" in text and "no question has a right answer to train on" in text
    assert "Mark more gold" not in text
    write(campaign, Codebook(()))
    assert "no questions yet" in campaign.page("/recruiting").text
