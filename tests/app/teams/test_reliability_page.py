"""The Reliability page, its examples and its downloads."""

import csv
import pickle
import threading

import pytest
from click.testing import CliRunner
from coded import EVERY_TYPE, ask_once, coded_campaign
from coded_answers import add_answers, right_cells
from lab import table, truth, wrong
from sqlmodel import select
from teams import with_team

from crowdsift.app.cli import main
from crowdsift.app.models import (
    Answer,
    Campaign,
    Membership,
    Profile,
    Recode,
    RecodeRound,
    Revision,
)
from crowdsift.app.services.results import long_reads, reliability
from crowdsift.app.services.results.profiles import read_profiles


def lines(page, part):
    return [" ".join(row.get_text(" ").split()) for row in page.page.select(f"{part} tbody tr")]


def download(made, **query):
    sent = made.lab.owner.client.get(f"{made.url}/reliability/table.csv", query_string=query)
    return list(csv.DictReader(sent.data.decode("utf-8-sig").splitlines()))


def split_on_liking(lab):
    """Ann and Bo agree on everything. Cy likes the first two numbers more."""
    made = coded_campaign(lab)

    def cells(who, number):
        return right_cells(number) | {"liking": "3" if who == "Cy" and number < 2 else "1"}

    return made, add_answers(made, ["Ann", "Bo", "Cy"], range(6), cells)


def test_the_page_the_download_and_the_command_give_one_table(lab, tmp_path):
    made, _ = split_on_liking(lab)
    page = made.page("/review").follow("Reliability")
    assert "reaches 0.80 on 3 of 3 questions that can be judged" in page.text
    rows = download(made)
    liking = rows[-1]
    shown = (f"{float(liking[name]):.2f}" for name in ("alpha", "alpha_low", "alpha_high"))
    assert "liking ordinal, opinion 6 78% {} {} to {}".format(*shown) in lines(page, "#figures")[-1]
    (tmp_path / "answers.csv").write_bytes(lab.owner.client.get(f"{made.url}/answers.csv").data)
    (tmp_path / "codebook.csv").write_text(EVERY_TYPE)
    files = [str(tmp_path / "answers.csv"), "--codebook", str(tmp_path / "codebook.csv")]
    printed = CliRunner().invoke(main, ["agreement", *files]).stdout
    assert list(csv.DictReader(printed.splitlines())) == rows


@pytest.mark.parametrize(
    ("tasks", "both_yes", "split", "reached"),
    [
        (11, 3, 1, 1),  # 1 - 21 * 1 / (7 * 15) is 0.8 exactly.
        (20, 7, 2, 0),  # 1 - 39 * 2 / (16 * 24) is 0.797.
    ],
)
def test_an_alpha_that_only_rounds_to_the_mark_does_not_reach_it(
    lab, tasks, both_yes, split, reached
):
    made = coded_campaign(lab, tasks=table(tasks))

    def cells(who, number):
        return {"even": "yes" if number < both_yes + split * (who == "Bo") else "no"}

    add_answers(made, ["Ann", "Bo"], range(tasks), cells)
    text = made.page("/reliability").text
    assert f"reaches 0.80 on {reached} of 1 question" in text
    assert ("just under 0.80 for “ even ”" in text) == (not reached)


def test_confusions_and_pairs_are_one_click_from_their_tasks(lab):
    made, _ = split_on_liking(lab)
    page = made.page("/reliability").follow("liking")
    assert "“ not at all ” and “ a lot ” 2 tasks" in lines(page, "article")
    pairs = {line.partition(" 6 ")[0]: line for line in lines(page, "#pairs")}
    assert pairs["Ann and Bo"].endswith("none") and pairs["Bo and Cy"].endswith("2 tasks")
    confused, pair = (page.page.select_one(f"a[href*='{by}=']") for by in ("choice", "worker"))
    for link, heading in ((confused, "are confused"), (pair, "Cy differ")):
        examples = lab.owner.open(link["href"])
        assert heading in examples.text and "Is 0 even" in examples.text
        assert lines(examples, "article") == ["Ann not at all", "Bo not at all", "Cy a lot"] * 2
    assert len(download(made, pairs=1)) == 4 * 3


def test_examples_show_nothing_of_another_campaign(lab):
    split_on_liking(lab)
    other = lab.campaign(table(2), name="Other")
    assert "no such tasks" in other.page("/reliability/examples?question=0&task=1").text
    assert other.page("/reliability?question=1").status == 404


def test_groups_of_annotators_are_measured_apart(lab):
    made, ids = split_on_liking(lab)
    ask_once(made, "question,type\nage,number\n")
    with lab.instance.db.write() as session:
        [age] = read_profiles(session, session.get_one(Campaign, made.id)).questions
        for member in session.exec(select(Membership)).all():
            years = 20 if member.worker_id == ids["Bo"] else 30
            session.add(
                Profile(membership_id=member.id, responses={str(age.id): years}, given_at=0)
            )
    page = made.page("/reliability").follow("liking")
    assert page.page.select_one("#groups option[value=age]")
    page = lab.owner.open(f"{page.url}&by=age")
    alone, both = lines(page, "#groups")
    assert alone.startswith("20 0 –") and both.startswith("30 6 67%") and both.endswith("2 tasks")
    last = download(made, by="age")[-1]
    assert (last["question"], last["group"], last["annotators"]) == ("liking", "30", "2")


def test_first_answers_are_the_default_and_later_rounds_are_called_recodes(lab):
    made = lab.campaign(table(6))
    ann, ben = with_team(made, ["Ann", "Ben"]).values()
    assert "No task has two responses yet" in made.page("/reliability").text
    ann.answer_all(truth)
    ben.answer_all(lambda text: wrong(text) if "Is 0 " in text else truth(text))
    with lab.instance.db.write() as session:
        right, mistaken = session.exec(select(Answer).filter_by(task_id=1).order_by(Answer.id))
        earlier = {"answer_id": mistaken.id, "earlier_choice_id": mistaken.choice_id}
        theirs = {"campaign_id": made.id, "task_id": 1, "worker_id": mistaken.worker_id}
        session.add(RecodeRound(campaign_id=made.id, number=2, version=0, began_at=0))
        session.add_all(
            [Revision(**earlier, revised_at=0, round=2), Recode(**theirs, round=2, done_at=0)]
        )
        mistaken.choice_id = right.choice_id
    page = made.page("/reliability")
    assert "Agreement is 0.69" in page.text  # 1 - 11 / (5 * 7): one split among 12 responses.
    assert [cell.text for cell in page.page.select("#rounds strong")] == ["0.69", "1.00"]
    assert lines(page.follow("1 task"), "article") == ["Ann yes", "Ben no"]
    page = made.page("/reliability").follow("Round 2")
    assert "Agreement is 1.00" in page.text and "no longer independent" in page.text
    assert [download(made, round=n)[0]["percent"] for n in (1, 2)] == ["83.33", "100.0"]
    assert made.page("/reliability?round=3").status == 404


def test_a_large_campaign_is_read_in_another_process_and_under_no_lock(lab, monkeypatch):
    made, _ = split_on_liking(lab)
    here, sent = download(made), []

    def through_pickle(work, progress, niceness):
        sent.append(work)
        return pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(work))(progress)))

    monkeypatch.setattr(long_reads, "in_other_process", through_pickle)
    monkeypatch.setattr(long_reads, "Scheduler", object)
    monkeypatch.setattr(reliability, "LONG_WORK", 0)
    with lab.instance.db.write():
        assert download(made) == here
        assert "Pair by pair" in made.page("/reliability").follow("liking").text
    assert len(sent) == 3
    monkeypatch.setattr(long_reads, "_places", threading.Semaphore(0))
    assert "Try again in a moment" in made.page("/reliability").text
