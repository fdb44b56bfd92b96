"""The ready designs: their demos, their files, and starting one's own campaign from them."""

import csv
import io

import pytest
from full_lab import png
from lab import Lab, table
from sqlmodel import select

from crowdsift.app.demo.designs import DESIGNS
from crowdsift.app.models import Campaign, Job, JobState, Source, Worker
from crowdsift.app.services.campaigns.exporting import lists
from crowdsift.app.services.common import campaigns, jobs

SIZES = {"content_analysis": 36, "screening": 32, "rating": 30, "images": 54, "replies": 72}


def open_demo(lab, key):
    page = lab.owner.open("/demos")
    token = page.page.select_one("[name=csrf_token]")["value"]
    return page.post(f"/demos/{key}", {"csrf_token": token})


def stored(lab, url):
    return campaigns.get(lab.instance, int(url.split("/")[2]))


def rows_at(lab, url):
    sent = lab.owner.client.get(url)
    assert sent.status_code == 200
    return list(csv.DictReader(io.StringIO(sent.data.decode("utf-8-sig"), newline="")))


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("demos"))
    lab.demos = {key: open_demo(lab, key).url for key in DESIGNS}
    yield lab
    lab.instance.close()


@pytest.mark.parametrize("key", DESIGNS)
def test_every_tab_and_the_report_say_that_it_is_simulated(shown, key):
    url = shown.demos[key]
    overview = shown.owner.open(url)
    assert (
        f"The annotators gave {len(rows_at(shown, f'{url}/answers.csv'))} answers" in overview.text
    )
    assert "left for the simulated annotators" not in overview.text
    tabs = [tab["href"] for tab in overview.page.select(".tabs a")]
    report = overview.follow("Read the report")
    assert "No person gave any of these answers" in report.text
    assert "This is a simulation" in report.text
    for tab in (tab for tab in tabs if tab.startswith(url)):
        assert "This is a demo." in shown.owner.open(tab).text, tab


@pytest.mark.parametrize(
    ("key", "path", "words"),
    [
        ("content_analysis", "/conflicts", "Start deciding"),
        ("content_analysis", "/reliability", "frames nominal"),
        ("screening", "/report", "Records identified 32"),
        ("rating", "/results", "The mean response is"),
        ("rating", "/review", "Start reviewing"),
        ("images", "/review", "8 tasks audited so far"),
        ("images", "/training", "in round 1, where 4 went on"),
        ("replies", "/results", "“ system 1 ” ranks first of 4"),
        ("replies", "/models", "of 30 random tasks"),
    ],
)
def test_each_demo_shows_what_it_promises(shown, key, path, words):
    assert words in shown.owner.open(shown.demos[key] + path).text


@pytest.mark.parametrize("key", DESIGNS)
def test_the_labels_follow_what_the_tasks_say(shown, key):
    truths = DESIGNS[key].example().truths
    question = next(iter(truths[0]))
    labels = [row[question] for row in rows_at(shown, f"{shown.demos[key]}/labels.csv")]
    right = sum(label == truth[question] for label, truth in zip(labels, truths, strict=True))
    assert right > 0.6 * len(truths)


@pytest.mark.parametrize(
    ("key", "path"),
    [
        *(("content_analysis", kind) for kind in ("labels", "answers", "annotators", "rounds")),
        ("content_analysis", "conflicts/sheet"),
        ("content_analysis", "reliability/table"),
        ("replies", "models/predictions"),
        ("images", "pay"),
    ],
)
def test_downloads_are_marked(shown, key, path):
    assert {row["simulated"] for row in rows_at(shown, f"{shown.demos[key]}/{path}.csv")} == {"yes"}


def test_lists_for_programs_are_marked(shown):
    demo, paging = stored(shown, shown.demos["replies"]), lists.Paging(None, 5)
    pages = [
        lists.table_page(shown.instance, demo, k, paging) for k in ("decisions", "predictions")
    ]
    pages.append(lists.agreement_page(shown.instance, demo, 1, False, paging))
    assert [page.rows[0]["simulated"] for page in pages] == ["yes"] * 3


def test_a_marked_meeting_sheet_goes_back_in(shown):
    url = shown.demos["screening"]
    sheet = io.BytesIO(shown.owner.client.get(f"{url}/conflicts/sheet.csv").data)
    checked = shown.owner.open(f"{url}/conflicts").press("Check the sheet", files=(sheet, "m.csv"))
    assert checked.status == 200 and not checked.page.select("[role=alert]")


def test_real_and_simulated_people_never_meet(shown):
    with shown.instance.db.read() as session:
        assert set(session.exec(select(Worker.source))) == {Source.SIMULATED}
    team = shown.demos["content_analysis"]
    page = shown.owner.open(f"{team}/team")
    assert "/work/" not in page.html
    assert shown.owner.open(f"/join/{stored(shown, team).join_token}").status == 404

    answers = shown.owner.client.get(f"{team}/answers.csv").data
    real = shown.campaign(table(2))
    importing = shown.owner.open(f"/answer-uploads?into={real.id}")
    refused = importing.press("Upload", files=(io.BytesIO(answers), "answers.csv"))
    assert "Its answers are simulated" in refused.text
    real.join("Simulated coder 1")
    with shown.instance.db.read() as session:
        namesakes = session.exec(select(Worker.source).filter_by(name="Simulated coder 1")).all()
    assert namesakes.count(Source.IN_HOUSE) == 1


def test_nothing_is_sent_back_to_simulated_coders(shown):
    page = shown.owner.open(f"{shown.demos['screening']}/recodes").press("See who gets what")
    assert "Simulated coders do not recode" in page.text


def test_the_model_shares_enough_tasks_to_be_tested_beside_people(shown):
    page = shown.owner.open(f"{shown.demos['replies']}/models")
    assert "Could it stand in" in page.text and "test needs annotators" not in page.text


def test_bare_pictures_are_enough_for_the_images_design(lab):
    sent = [(io.BytesIO(png(number)), f"{number}.png") for number in range(3)]
    lab.owner.open("/uploads?design=images").press("Upload", files=sent, way="colleagues")
    made = stored(lab, lab.confirm().url)
    assert (made.size, made.way, made.has_codebook) == (3, "colleagues", True)


def test_a_demo_that_cannot_start_leaves_nothing(lab):
    with lab.instance.db.write() as session:
        running = {"kind": "plan", "title": "Busy", "state": JobState.RUNNING, "started_at": 0}
        session.add_all(Job(**running) for _ in range(jobs.MOST_AT_ONCE))
    assert "running already" in open_demo(lab, "screening").text
    assert campaigns.summaries(lab.instance) == []
    assert open_demo(lab, "unknown").status == lab.owner.open("/uploads?design=no").status == 404


@pytest.mark.parametrize("key", DESIGNS)
def test_a_design_starts_a_real_campaign_from_its_example(lab, key):
    design, card = DESIGNS[key], lab.owner.open("/").follow("Ready designs").page.find(id=key)
    links = {link.text: link["href"] for link in card.select("a")}
    example = lab.owner.client.get(links["Example tasks"])
    name = example.headers["Content-Disposition"].split("filename=")[1]
    lab.owner.open(links["Use with my tasks"]).press(
        "Upload", files=(io.BytesIO(example.data), name)
    )
    questions = lab.confirm()

    assert questions.url.endswith("/questions")
    for row in rows_at(lab, links["Codebook"]):
        assert row["prompt"] in questions.text
    with lab.instance.db.read() as session:
        [made] = session.exec(select(Campaign)).all()
        assert not session.exec(select(Worker)).all()
    assert (made.way, made.rehearsal, made.demo, made.instructions) == (design.way, False, None, "")
    assert made.size == SIZES[key]
    assert b"true_" not in example.data


def test_a_codebook_among_the_files_wins_over_the_design(lab):
    files = {"tasks.csv": b"text\nOne short text.", "mine.csv": b"question,type\nsize,number"}
    sent = [(io.BytesIO(content), name) for name, content in files.items()]
    page = lab.owner.open("/uploads?design=rating").press("Upload", files=sent)
    assert "Each task is asked 1 question: size" in page.text


@pytest.mark.parametrize("path", ["/questions", "/conflicts", "/team"])
def test_a_demo_offers_nothing_that_it_would_refuse(shown, path):
    page = shown.owner.open(shown.demos["content_analysis"] + path).page
    offered = {tag.text.strip() for tag in page.select("main a, main button")}
    refused = {"Edit", "Move up", "Retire", "Add a question", "Upload", "Add a questionnaire"}
    assert not offered & {*refused, "Send tasks back to be recoded"}


def test_a_demo_that_ended_early_does_not_say_that_its_annotators_go_on(lab, monkeypatch):
    monkeypatch.setattr("crowdsift.app.services.designs.running.play", lambda *_: None)
    assert open_demo(lab, "screening").page.select_one("#next-step")["data-step"] == "done"
