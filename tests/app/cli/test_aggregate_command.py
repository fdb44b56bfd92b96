import csv
import io
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from crowdsift.app.advice import Place, advising_for
from crowdsift.app.cli.aggregate import aggregate
from crowdsift.app.errors import UserError
from crowdsift.app.files.tables.table import read_table_file

ANSWERS = "task,worker,label\n007,a,NA\n007,b,NA\n007,c,-1\n8,a,-1\n8,b,-1\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(arguments, **files):
        for name, text in {"answers": ANSWERS, **files}.items():
            Path(f"{name}.csv").write_text(text, encoding="utf-8")
        with advising_for(Place.COMMAND):
            return CliRunner().invoke(aggregate, f"answers.csv {arguments}", catch_exceptions=False)

    return run


def labels(result):
    return {row["task"]: row["label"] for row in csv.DictReader(io.StringIO(result.stdout))}


def test_labels_go_to_standard_output_as_typed(run):
    result = run("")
    assert result.stdout.startswith("task,label,confidence,answers\n")
    assert labels(result) == {"007": "NA", "8": "-1"}
    missing, note = result.stderr.splitlines()
    assert "read “NA” as a label" in missing
    assert "the model's own estimate" in note


def test_json_has_numbers_for_confidence_and_answers(run):
    first = json.loads(run("--json").stdout)[0]
    assert (first["task"], first["answers"]) == ("007", 3)
    assert 0.5 < first["confidence"] <= 1


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "json", "jsonl"])
def test_an_output_file_follows_its_suffix(run, suffix):
    assert run(f"-o labels.{suffix}").stdout == ""
    path = Path(f"labels.{suffix}")
    starts = {"csv": "\ufefftask,", "tsv": "\ufefftask\t", "xlsx": "PK", "json": "[", "jsonl": "{"}
    assert path.read_bytes().startswith(starts[suffix].encode())
    assert read_table_file(path).values("label") == ["NA", "-1"]


def test_files_merge_and_what_was_left_out_is_reported(run):
    more = "Item ID;Annotator;Answer\n8;a;NA\n8;b;na\n9;a;\n"
    result = run("more.csv", more=more)
    assert labels(result) == {"007": "NA", "8": "NA"}
    assert "left out 2 rows replaced" in result.stderr
    assert "1 row with nothing in “Answer” (first at line 4)" in result.stderr
    assert "“na” as “NA”" in result.stderr


def test_ambiguous_columns_are_listed_with_the_option_to_pass(run):
    answers = "item,rater,answer,rating\n1,a,yes,5\n1,b,yes,4\n2,a,no,1\n"
    with pytest.raises(UserError, match="--label with one of “answer”, “rating”"):
        run("", answers=answers)
    assert labels(run("--label ans*", answers=answers)) == {"1": "yes", "2": "no"}


def test_gold_overrules_the_workers(run):
    result = run("--gold gold.csv", gold="task,truth\n8,na\n99,NA\n")
    assert labels(result)["8"] == "NA"
    assert "1 task with no answers" in result.stderr


def test_gold_as_r_and_pandas_write_it(run):
    answers = "task,worker,label\nh1,a,1\nh1,b,1\nh2,a,2\nh2,b,2\n"
    result = run("--gold gold.csv", answers=answers, gold="HITId,gold\nh1,1.0\nh1,1\nh2,NA\n")
    assert labels(result) == {"h1": "1", "h2": "2"}
    assert "read “NA” as no gold answer" in result.stderr


def test_gold_within_the_answers_is_used_only_when_asked_for(run):
    answers = "id,rater1,rater2,gold\n1,x,x,y\n2,y,y,\n"
    result = run("", answers=answers)
    assert labels(result)["1"] == "x"
    assert "pass the same file as --gold too" in result.stderr
    assert labels(run("--gold answers.csv", answers=answers))["1"] == "y"


def test_domains_let_a_specialist_win(run):
    rows, gold, tasks = ["task,worker,label"], ["task,gold"], ["id,domain,choices"]
    for domain, expert, novice in [("birds", "ann", "bob"), ("cars", "bob", "ann")]:
        for number in range(9):
            task, (right, wrong) = f"{domain}{number}", ["xy", "yx"][number % 2]
            rows += [f"{task},{expert},{right}", f"{task},{novice},{wrong}"]
            tasks.append(f"{task},{domain},X|Y")
            gold += [f"{task},{right}"] if number else []
    files = {"answers": "\n".join(rows), "gold": "\n".join(gold), "tasks": "\n".join(tasks)}
    found = labels(run("--method docs --gold gold.csv --tasks tasks.csv", **files))
    assert found["birds0"] == found["cars0"] == "X"


@pytest.mark.parametrize(
    ("arguments", "files", "cause"),
    [
        ("", {"answers": "task,worker,label\n1,a,x\n2,a,x,y\n"}, "Line 3.*stray comma"),
        ("", {"answers": "id,rater1,rater2\n"}, "no answers"),
        ("", {"answers": "task,label\n1,x\n"}, "no column for the worker"),
        ("--worker who", {}, "matches 0 columns"),
        ("--gold g.csv", {"g": "task,gold\n7,NA\n"}, "name tasks alike"),
        ("--gold g.csv", {"g": "task,gold\n8,NA\n8,-1\n"}, "Line 3.*two gold answers"),
        ("--tasks t.csv", {"t": "id,choices\n8,a|b\n"}, "not one of its choices"),
        ("--tasks t.csv", {"t": "id,text\n8,a\n"}, "no “domain” or “choices”"),
        ("--gold g.csv", {"g": "task,gold\n8,\n"}, "no gold answers in “gold”"),
        ("--gold g.csv", {"g": "task,gold\n8,0\n007,1\n"}, "Write the labels alike"),
        ("-o answers.csv", {}, "would overwrite"),
        ("-o missing/labels.csv", {}, "Cannot write"),
    ],
)
def test_a_mistake_names_its_cause(run, arguments, files, cause):
    with pytest.raises(UserError, match=cause):
        run(arguments, **files)


def test_predictions_label_the_tasks_that_nobody_answered(run):
    right = {str(task): "yes" if task % 2 else "no" for task in range(44)}
    answers = [f"{task},{who},{right[task]}\n" for task in list(right)[:40] for who in "ab"]
    guesses = [f"{task},llama,{label.upper()}\n" for task, label in right.items()]
    result = run(
        "--predictions llm.csv",
        answers="".join(["task,worker,label\n", *answers]),
        llm="".join(["task,model,label\n", *guesses, "44,llama,I cannot say\n"]),
    )
    assert labels(result) == right
    assert result.stdout.endswith(",0\n")
    assert "Left out 1 prediction" in result.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("", "name tasks alike"),
        ("--report r.html", "into a campaign"),
        ("--method majority", "cannot use"),
        ("-o llm.csv", "would overwrite"),
    ],
)
def test_predictions_that_cannot_be_used_are_refused(run, flags, cause):
    with pytest.raises(UserError, match=cause):
        run(f"--predictions llm.csv {flags}", llm="task,model,label\nother,llama,-1\n")
