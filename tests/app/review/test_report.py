from dataclasses import replace
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

from crowdsift.algorithms.inference.aggregation import METHODS, Result
from crowdsift.app.cli import main
from crowdsift.app.report import CollectionFacts, ReportSource, render_report

GIVEN = {"Ottoline": "xyxy", "Quentin": "xyy", "Zebedee": "xx"}
STUDY = ReportSource(
    title="Moths",
    answers=[(task, who, label) for who, own in GIVEN.items() for task, label in enumerate(own)],
    result=Result(
        labels=dict(enumerate("xyxy")),
        confidence=dict(enumerate([1, 0.9, 0.5, 0.7])),
        answers=dict(enumerate([3, 3, 2, 1])),
    ),
    method="majority",
    gold={0: "x"},
    domain_of={0: "wings", 1: "wings", 3: "legs"},
)


def page(**changes):
    return BeautifulSoup(render_report(replace(STUDY, **changes)), "html.parser")


def rows(soup):
    cells = ([cell.text.strip() for cell in row(["th", "td"])] for row in soup.select("tbody tr"))
    return {name: rest for name, *rest in cells}


def test_the_tables_hold_the_figures_of_a_worked_example():
    table = rows(page())
    assert table["Answers per task, gold aside"] == ["2.0 (1 to 3)"]
    assert rows(page(gold={}))["Answers per task"] == ["2.2 (1 to 3)"]
    assert table["x"][:2] == ["2", "50.0%"]
    assert table["0.9 and above"][:2] == ["1", "33.3%"]
    assert table["All tasks"][:2] == ["3", f"{1 - 4 * 7 / 30:.3f}"]
    assert table["legs"] == ["0", *["not available"] * 3]
    assert table["A1"] == ["4", "50.0% of 2", "100.0% of 1"]
    assert table["A1 and A2"] == ["3", "0.400"]


def test_no_worker_is_named():
    html = render_report(STUDY)
    assert [name for name in GIVEN if name in html] == []


def test_the_paragraph_says_what_each_accuracy_rests_on():
    assert "70.0%, which is the method’s own estimate" in page().blockquote.text
    checked = page(
        result=replace(STUDY.result, calibrated_on=30),
        audit=(45, 50),
        calibrating_audits=20,
        collection=CollectionFacts(excluded=2, excluded_answers=9),
    )
    assert "own estimate" not in checked.text
    for said in (
        "calibrated on 10 gold tasks and 20 audited tasks",
        "78.6% to 95.7%",
        "9 answers from 2 further annotators",
    ):
        assert said in checked.blockquote.text
    assert "no audit" in page(audit=(0, 0)).text


def test_a_task_can_be_unsure_without_a_confidence_rule():
    said = page(collection=CollectionFacts(unsure=2)).blockquote.text
    assert "2 tasks took no more answers but remained unsure, with a label that no " in said


def test_a_label_that_nobody_chose_is_counted():
    assert "had chosen" not in page().text
    overturned = replace(STUDY.result, labels=dict(enumerate("xyxx")))
    assert "On 1 task, no annotator had chosen the inferred label" in page(result=overturned).text


@pytest.mark.parametrize("method", ["auto", "dawid-skene"])
def test_no_confusion_matrix_is_claimed_where_tasks_have_their_own_choices(method):
    assert "Dawid" in page(method=method).text
    assert "Dawid" not in page(method=method, shared_choices=False).text


@pytest.mark.parametrize("method", METHODS)
def test_the_references_are_the_works_cited(method):
    soup = page(method=method)
    references = soup.select_one(".sources").extract().text
    for year in ("1927", "1960", "1971", "1979", "2004", "2016", "2019"):
        assert (f", {year})" in soup.text) == (f"({year})" in references)


def test_text_is_escaped_and_nothing_is_fetched():
    markup = "<script src=x.js></script>"
    soup = page(
        title=markup,
        result=replace(STUDY.result, labels={0: markup}),
        domain_of={0: markup},
        order=["x", "y", markup],
        screening=[markup],
    )
    assert soup.h1.text == markup
    assert soup.select("script, [src], [href]:not([href^='data:'])") == []


def test_a_study_without_answers_still_has_a_report():
    soup = page(answers=[], result=Result({}, {}, {}), gold={})
    assert rows(soup)["All tasks"] == ["0", *["not available"] * 3]


def test_tasks_with_their_own_choices_have_no_label_distribution():
    assert "x" not in rows(page(shared_choices=False))


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(options, low="2", middle="9", high="10"):
        pairs = [(low, low), (low, middle), (high, high), (middle, high)]
        lines = [f"{t},Ottoline,{a}\n{t},Quentin,{b}\n" for t, (a, b) in enumerate(pairs)]
        Path("Ottoline.csv").write_text("task,worker,label\n" + "".join(lines))
        return CliRunner().invoke(main, f"aggregate Ottoline.csv {options}")

    return run


def written():
    return BeautifulSoup(Path("r.html").read_bytes(), "html.parser")


def test_the_command_orders_numbers_by_value_and_words_as_told(run):
    assert run("--report r.html").stdout.startswith("task,label")
    assert "2 < 9 < 10" in written().text and "Ottoline" not in str(written())
    assert written().blockquote.text.startswith("We analysed 8 answers to 4 tasks from 2 ")
    assert written().select("a") == []
    numeric = rows(written())["All tasks"]
    run("--report r.html --order Poor,fair,good", "poor", "fair", "good")
    assert rows(written())["All tasks"] == numeric
    run("--report r.html", "poor", "fair", "good")
    assert "ordinal" not in written().text


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--report r.html --order 2,9", "lacks “10”"),
        ("--order 2,9,10", "needs --report"),
        ("--report missing/r.html", "Cannot write"),
        ("--report Ottoline.csv", "would overwrite"),
    ],
)
def test_mistakes_in_asking_for_a_report_are_explained(run, options, said):
    result = run(options)
    assert result.exit_code == 1 and said in result.stderr
