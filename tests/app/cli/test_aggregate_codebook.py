import csv
import io
import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from coded import EVERY_TYPE

from crowdsift.app.advice import Place, advising_for
from crowdsift.app.cli.aggregate import aggregate
from crowdsift.app.errors import UserError

ANSWERS = """task,worker,even,factors,half,liking
t1,a,yes,3|4,5,1
t1,b,yes,3,6,3
t1,c,yes,3,10,3
t2,a,no,,1,2
t2,b,no,,1,2
t2,c,yes,4,1,2
"""
BATCH = """HITId,AssignmentId,WorkerId,Input.text,Answer.pets,Answer.mood
h1,1,A,One,cat|dog,glad
h1,2,B,One,cat|dog,glad
h2,3,A,Two,cat,sad
h2,4,B,Two,dog,sad
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(arguments, **files):
        for name, text in {"answers": ANSWERS, "book": EVERY_TYPE, **files}.items():
            Path(f"{name}.csv").write_text(text, encoding="utf-8")
        with advising_for(Place.COMMAND):
            return CliRunner().invoke(aggregate, arguments, catch_exceptions=False)

    return run


def rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_a_row_a_task_with_each_question_s_columns(run):
    result = run("answers.csv --codebook book.csv")
    first, second = rows(result)
    assert [first[c] for c in ("task", "even", "factors", "liking")] == ["t1", "yes", "3", ""]
    assert (float(first["half"]), float(first["liking_3"])) == (7, 0.6667)
    assert (second["even"], second["factors"]) == ("no", "")
    assert "6 answers from 3 workers to 2 tasks." in result.stderr
    assert "factors (multi): 4 responses to 2 tasks; 1 label" in result.stderr


def test_gold_domains_method_and_json(run):
    files = {"gold": "task,question,truth\nt2,even,yes\nt1,half,6", "tasks": "task,domain\nt1,x"}
    flags = "--gold gold.csv --tasks tasks.csv --method docs --json"
    first, second = json.loads(run(f"answers.csv --codebook book.csv {flags}", **files).stdout)
    assert (first["half"], first["half_mean"]) == (6, 7)
    assert (second["even"], second["even_confidence"]) == ("yes", 1)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--codebook book.csv --order a,b", "--order is not for a codebook"),
        ("--codebook book.csv -o book.csv", "would overwrite"),
        ("--suggest-codebook book.csv", "exists already"),
        ("--suggest-codebook new.csv -o labels.csv", "leave out --output"),
    ],
)
def test_flags_that_do_not_fit_are_refused(run, flags, words):
    with pytest.raises(UserError, match=words):
        run(f"answers.csv {flags}")


def test_a_refused_export_leads_to_a_codebook_that_reads_it(run):
    with pytest.raises(UserError, match="--suggest-codebook"):
        run("batch.csv", batch=BATCH)
    assert "Wrote 2 questions" in run("batch.csv --suggest-codebook new.csv").stderr
    first, second = rows(run("batch.csv --codebook new.csv"))
    assert (first["pets"], first["mood"], second["mood"]) == ("cat|dog", "glad", "sad")


def test_a_real_study_with_other_names_for_task_and_worker(run, real_data):
    study = real_data / "studies" / "populism"
    labels = rows(run([str(study / "answers.csv"), "--codebook", str(study / "codebook.csv")]))
    assert len(labels) == 45
    assert (labels[0]["type"], labels[0]["type_responses"]) == ("photo", "6")
