"""`crowdsift agreement` on files of answers."""

import csv

import pytest
from click.testing import CliRunner

from crowdsift.app.cli import main

FIRST_COLUMNS = "question,choice,level,tasks,annotators,percent,alpha,alpha_low,alpha_high,kappa"
ANSWERS = "task,worker,label\n" + "".join(
    f"{task},ana,{one}\n{task},ben,{other}\n"
    for task, (one, other) in enumerate(["11", "12", "22", "33", "33", "23", "11", "22"])
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "answers.csv").write_text(ANSWERS)
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(main, ["agreement", *map(str, arguments)], catch_exceptions=False)


def rows_of(result):
    assert result.exit_code == 0 and result.stdout.startswith(FIRST_COLUMNS + ","), result.output
    return list(csv.DictReader(result.stdout.splitlines()))


def test_populism_has_its_published_alphas(real_data):
    study = real_data / "studies" / "populism"
    rows = rows_of(run(study / "answers.csv", "--codebook", study / "codebook.csv"))
    own = {
        r["question"]: (r["level"], round(float(r["alpha"]), 3)) for r in rows if not r["choice"]
    }
    assert own == {
        "type": ("nominal", 1),
        "n_pictures": ("interval", 0.768),
        "pop_elite": ("nominal", 0.339),
        "pop_people": ("nominal", 0.287),
        "pop_othering": ("nominal", 0.566),
    }
    assert {(row["tasks"], row["annotators"]) for row in rows} == {("45", "6")}


def test_numeric_codes_are_a_scale_only_if_the_codebook_says_so(folder):
    plain = run("answers.csv")
    assert [(r["question"], r["choice"], r["level"], r["percent"]) for r in rows_of(plain)] == [
        ("label", "", "nominal", "75.0"),
        ("label", "1", "nominal", "87.5"),
        ("label", "2", "nominal", "75.0"),
        ("label", "3", "nominal", "87.5"),
    ]
    assert "unordered" in plain.stderr
    (folder / "codebook.csv").write_text("question,type,choice\nlabel,scale,1\n,,2\n,,3\n")
    [row] = rows_of(run("answers.csv", "--codebook", "codebook.csv"))
    assert (row["level"], row["kappa_form"]) == ("ordinal", "Cohen, quadratic weights")


@pytest.mark.parametrize(
    "table",
    [
        "task,worker,question,label\n1,a,tone,x\n1,b,tone,x\n1,a,topic,y\n1,b,topic,z\n",
        "task,worker,label_tone,label_topic\n1,a,x,y\n1,b,x,z\n2,a,w,z\n2,b,w,y\n",
    ],
)
def test_several_questions_without_a_codebook_are_refused_and_not_pooled(folder, table):
    (folder / "two.csv").write_text(table)
    refused = run("two.csv", "--label", "label*")
    assert refused.exit_code == 1 and not refused.stdout
    assert "several questions" in refused.stderr and "--codebook" in refused.stderr


def test_columns_can_be_named_and_a_repeat_replaces_the_earlier_answer(folder):
    renamed = ANSWERS.replace("task,worker,label\n", "photo,who,verdict\n0,ana,3\n")
    (folder / "other.csv").write_text(renamed)
    named = run("other.csv", "--task", "photo", "--worker", "who", "--label", "verdict")
    assert rows_of(named) == [row | {"question": "verdict"} for row in rows_of(run("answers.csv"))]


def test_each_pair_has_a_row(folder):
    (folder / "more.csv").write_text("task,worker,label\n0,cy,1\n1,cy,1\n")
    rows = rows_of(run("answers.csv", "more.csv", "--pairs"))
    assert {(r["annotator_a"], r["annotator_b"], r["tasks"], r["percent"]) for r in rows} == {
        ("ana", "ben", "8", "75.0"),
        ("ana", "cy", "2", "100.0"),
        ("ben", "cy", "2", "50.0"),
    }


def test_it_says_when_nothing_is_shared_and_never_writes_over_its_input(folder):
    (folder / "alone.csv").write_text("task,worker,label\n1,a,x\n2,b,y\n")
    alone = run("alone.csv")
    assert "nothing to compare" in alone.stderr and rows_of(alone)[0]["alpha"] == ""
    assert "would overwrite" in run("answers.csv", "-o", "answers.csv").stderr
    assert (folder / "answers.csv").read_text() == ANSWERS


def test_a_teams_recodes_are_not_taken_for_independent_answers(folder):
    first = ANSWERS.splitlines()[1:]
    rounds = [f"{row},,1,,no" for row in first] + ["1,ben,1,,2,yes,no", "0,cy,3,,1,,yes"]
    header = "task,worker,label,version,round,changed,excluded"
    (folder / "rounds.csv").write_text("\n".join([header, *rounds]))
    (folder / "codebook.csv").write_text("question,type,choice\nlabel,scale,1|2|3")
    for options in ([], ["--codebook", "codebook.csv"]):
        result = run("rounds.csv", *options)
        assert rows_of(result) == rows_of(run("answers.csv", *options))
        assert "left out 1 recode" in result.stderr

    header = "task,worker,label,phase,revisions,excluded,version,round\n"
    for round, warned in ((1, False), (2, True)):
        (folder / "now.csv").write_text(f"{header}1,a,x,work,0,no,,1\n1,b,y,work,0,no,,{round}")
        assert ("has 1 recoded answer" in run("now.csv").stderr) == warned
