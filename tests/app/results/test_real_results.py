"""Real studies give, by page and by command, what a plain count of their files gives."""

import csv
from collections import Counter
from statistics import fmean, stdev

import pytest
from small_studies import printed, study_in


@pytest.fixture
def results(lab, real_data):
    """Gives a study's answers as its file has them, the command's figures and the page's text."""

    def of(name):
        folder = real_data / "studies" / name
        made = study_in(lab, folder)
        answers = list(csv.DictReader((folder / "answers.csv").read_text().splitlines()))
        rows = printed(lab, "results", "Study")
        figures = {(row["question"], row["measure"], row["choice"]): row for row in rows}
        return answers, figures, made.page("/results").text

    return of


@pytest.mark.parametrize(
    ("name", "asked"),
    [("abuse", "type"), ("relations", "relation"), ("replies", "coverage_deep")],
)
def test_shares(results, name, asked):
    answers, figures, text = results(name)
    counts = Counter(tick for row in answers for tick in row[asked].split("|") if tick)
    assert len(counts) > 2
    for choice, count in counts.items():
        row = figures[asked, "share", choice]
        share = count / int(row["total"])
        assert int(row["count"]) == count and float(row["low"]) < share < float(row["high"])
        assert f"{share:.1%}" in text


def test_emotions_means_and_spreads(results):
    answers, figures, text = results("emotion")
    for asked in {row["question"] for row in answers}:
        numbers = [float(row["label"]) for row in answers if row["question"] == asked]
        found = [float(figures[asked, measure, ""]["value"]) for measure in ("mean", "sd")]
        assert found == pytest.approx([fmean(numbers), stdev(numbers)], abs=1e-4)
        assert f"standard deviation of {stdev(numbers):.2f}" in text
