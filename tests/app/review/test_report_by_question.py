"""Agreement and the quality report of a study with a codebook."""

from bs4 import BeautifulSoup
from click.testing import CliRunner
from coded import coded_campaign, fill, give_gold, right_responses
from coded_answers import OPINIONS, add_answers, right_cells

from crowdsift.app.cli import main


def test_each_question_has_its_own_alpha_and_none_is_pooled(lab):
    made = coded_campaign(lab)
    liking = {"Ann": {"liking": "1"}, "Bo": {"liking": "3"}}
    add_answers(made, liking, range(6), lambda who, number: right_cells(number) | liking[who])
    text = made.page("/report").text
    assert "1.00 for “even” (nominal, 6 tasks, 95% interval" in text
    assert "Rubin, D. B. (1981)" in text and "-0.83 for “liking” (ordinal" in text
    assert "; 1.00 for 3 choices of “factors”" in text
    assert "We inferred labels for “even” and “factors”" in text
    assert "We treated “liking” as a matter of opinion" in text
    assert "Ann " not in text and "Is 0 even" not in text


def test_the_report_tells_of_gold_and_the_audit_by_question(lab):
    made = coded_campaign(lab)
    add_answers(made, ["Ann", "Bo"], range(6), lambda _, n: right_cells(n) | {"half": "2.5"})
    give_gold(made, {"t1": {"even": "no"}})
    page = made.page("/review/audit")
    while form := page.page.select_one("form:has(.questions)"):
        right = right_responses(page.page.select_one(".task-text").text)
        fill(page, {k: v for k, v in right.items() if k in form.text}, "form:has(.questions)")
    text = made.page("/report").text
    assert "1 label was given as gold." in text and "5 of 5 for “even”" in text
    assert "half, within 10" in text


def test_a_report_without_answers_or_labels_claims_none(lab):
    made = coded_campaign(lab, OPINIONS)
    assert "There are no answers" in made.page("/report").text
    assert "No task has two responses yet" in made.page("/review/agreement").text
    add_answers(made, ["Ann"], [0], lambda *_: {"offensive": "no", "warmth": "5"})
    text = made.page("/report").text
    assert "no label was inferred by a model" in text and "We inferred" not in text


def test_populism_has_its_published_alphas(real_data, tmp_path):
    folder, report = real_data / "studies" / "populism", tmp_path / "report.html"
    files = [folder / "answers.csv", "--codebook", folder / "codebook.csv", "--report", report]
    done = CliRunner().invoke(main, ["aggregate", *map(str, files)])
    assert len(done.stdout.splitlines()) == 1 + 45
    rows = BeautifulSoup(report.read_text(), "html.parser").select(
        "[aria-label=Agreement] tbody tr"
    )
    assert {row.th.text: row.select("td")[-2].text for row in rows} == {
        "type": "1.000",
        "n_pictures": "0.768",
        "pop_elite": "0.339",
        "pop_people": "0.287",
        "pop_othering": "0.566",
    }
