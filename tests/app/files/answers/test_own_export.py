import pytest
from answer_files import csv_of, read, said, told
from click.testing import CliRunner

from crowdsift.app.cli import main
from crowdsift.app.errors import UserError
from crowdsift.app.files.answers import answer_tables_at, read_answers

HEADER = "task,worker,label,phase,seconds,time,revisions,excluded"
AWKWARD = ["=1+1", "-1", "NA", "[0, 5]", "Apple", "apple", "1", "1.0", "1;NA", "Zoë"]


def test_exported_answers_read_back_unchanged(lab, tmp_path):
    tasks = [[f"00{at}", f"Pick {at}", f"{choice}|other"] for at, choice in enumerate(AWKWARD)]
    campaign = lab.campaign(csv_of(["id", "text", "choices"], *tasks), choices="", overlap=1)
    campaign.join("=Ana").answer_all(lambda text: AWKWARD[int(text.split()[1])])
    given = {(f"00{at}", "=Ana", choice) for at, choice in enumerate(AWKWARD)}
    for suffix in ("csv", "tsv", "xlsx", "json", "jsonl"):
        path = tmp_path / f"answers.{suffix}"
        command = ["export", "Numbers", "--answers", "-o", str(path), "--instance", str(lab.folder)]
        assert CliRunner().invoke(main, command, catch_exceptions=False).exit_code == 0
        found = read_answers(answer_tables_at(path))
        assert (set(found.answers), found.notes, found.inputs) == (given, [], {}), suffix
        assert all(abs(found.timings[answer[:2]].at - lab.clock.now) < 60 for answer in given)


def test_answers_that_did_not_count_there_do_not_count_here():
    found = read(f"{HEADER}\n1,A,x,work,,,0,no\n2,A,x,learning,,,0,no\n1,B,x,work,,,0,yes")
    assert said(found) == {"1 A x"}
    assert "1 row given on learning tasks" in told(found)
    assert "1 row from excluded annotators" in told(found)


def test_a_rehearsal_is_refused():
    with pytest.raises(UserError, match="comes from a rehearsal"):
        read(f"{HEADER},simulated\n1,A,x,work,,,0,no,yes")
