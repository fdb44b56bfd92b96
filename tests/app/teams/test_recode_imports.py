"""Recodes that come in a file."""

from click.testing import CliRunner
from lab import table
from recoding import coded_team, history, plain_team, send_back, upload_answers

from crowdsift.app.cli import main

LATER = "task,worker,even\nt0,ann,no\nt0,Ben,no\nt9,Ben,no\n"


def test_a_file_becomes_a_round_once(lab):
    made, ann, _ = coded_team(lab)
    send_back(made, "conflicts", "even")
    owner = upload_answers(made, LATER)
    assert "2 new recodes, 1 with a change" in owner.text and "“Ben on t9”" in owner.text
    assert "takes the place of 2 recodes" in owner.text
    lab.confirm()
    assert ann.reload().task is None

    send_back(made, "named", "even", tasks="t0")
    upload_answers(made, "task,worker,even,why\nt0,Ann,yes,halving\n")
    lab.confirm()
    assert "imported before" in upload_answers(made, LATER).text
    lab.confirm()
    assert list(history(made, "t0", "Ann", "even", "why", "size").values()) == [
        ("yes", "digit", "small"),
        ("no", "", "small"),
        ("yes", "halving", "small"),
    ]


def test_an_ordinary_import_keeps_first_answers_and_points_to_recodes(lab):
    made, *_ = plain_team(lab)
    upload_answers(made, "task,worker,label\nt0,Ben,yes\n", recodes=False)
    lab.confirm()
    assert history(made, "t0", "Ben", "label") == {1: ("no",)}

    owner = upload_answers(made, "task,worker,label\nt0,Ben,yes\n", recodes=False)
    owner.follow("Read these answers as recodes")
    lab.confirm()
    assert history(made, "t0", "Ben", "label") == {1: ("no",), 2: ("yes",)}
    assert made.labels()["t0"]["label"] == "yes"


def test_the_command_imports_recodes(tmp_path, monkeypatch):
    def run(line):
        return CliRunner().invoke(main, [*line.split(), "--instance", "lab"])

    monkeypatch.chdir(tmp_path)
    (tmp_path / "tasks.csv").write_text(table(2))
    for name, label in (("first", "no"), ("later", "YES"), ("bad", "maybe")):
        (tmp_path / f"{name}.csv").write_text(f"task,worker,label\nt0,Ann,yes\nt0,Ben,{label}\n")
    run("campaign create N tasks.csv --choices yes,no --team Ann,Ben")
    run("campaign import N first.csv")

    assert "Ben on task t0" in run("campaign import N bad.csv --recodes").stderr
    assert "only answers" in run("campaign import N tasks.csv --recodes").stderr
    assert "2 added as round 2, of which 1" in run("campaign import N later.csv --recodes").stderr
    assert "Recodes: 0 added" in run("campaign import N later.csv --recodes").stderr
    exported = run("export N --answers").stdout
    assert "t0,Ben,yes" in exported and exported.count(",2\n") == 2
    (tmp_path / "own.csv").write_text(exported)
    assert "2 already there" in run("campaign import N own.csv").stderr
