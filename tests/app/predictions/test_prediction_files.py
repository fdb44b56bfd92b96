"""Models' labels going in and out as files, by command and by page."""

import csv
import io
import sqlite3
from contextlib import closing

import building
import pytest
from click.testing import CliRunner
from coded import coded_campaign
from lab import fields_of, table

from crowdsift.app.cli import main
from crowdsift.app.errors import UserError
from crowdsift.app.files.predictions.reader import PredictionRow
from crowdsift.app.files.tables.writers import write_table
from crowdsift.app.services.common.jobs import Cancelled
from crowdsift.app.services.importing import prediction_changes, steps
from crowdsift.app.services.importing.predictions.adding import add_predictions
from crowdsift.app.services.planning.rehearsal.copying import copy_campaign

LONG = "task,model,label\nt0,gpt,yes\nt1,gpt,no\nt0,tiny,no\n"
SAID = {("t0", "gpt", "yes"), ("t1", "gpt", "no"), ("t0", "tiny", "no")}
LABELLED = "id,text,label,rationale\na,Is 2 even?,yes,It halves\nb,Is 3 even?,no,It does not\n"


@pytest.fixture
def made(lab):
    return lab.campaign(table(4))


@pytest.fixture
def run(lab, tmp_path):
    """Runs a command, in which FILE stands for a file that holds `text`."""

    def run_command(*arguments, text="", name="guesses.csv", fails=False):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        arguments = [str(tmp_path / name) if one == "FILE" else one for one in arguments]
        result = CliRunner().invoke(
            main, [*arguments, "--instance", str(lab.folder)], catch_exceptions=False
        )
        assert bool(result.exit_code) == fails, result.output
        return result

    return run_command


@pytest.fixture
def add(run):
    def add_file(text, *flags, **options):
        arguments = ("campaign", "import", "Numbers", "FILE", "--predictions", *flags)
        return run(*arguments, text=text, **options).stderr

    return add_file


def exported(run, *flags, name="Numbers"):
    return list(csv.DictReader(io.StringIO(run("export", name, *flags).stdout)))


def held(made, *columns):
    rows = made.export("models/predictions")
    return {tuple(row[c] for c in columns or ("task", "model", "label")) for row in rows}


def upload(made, text, **typed):
    sent = (io.BytesIO(text.encode()), "guesses.csv")
    return made.page("/models/upload").press("Import predictions", files=sent, **typed)


def count(lab, table_name):
    with closing(sqlite3.connect(lab.instance.db.path)) as connection:
        return connection.execute(f"SELECT count(*) FROM {table_name}").fetchone()[0]


@pytest.mark.parametrize(
    "text",
    [
        LONG,
        "\ufeffRun 3\r\n\r\nTask ID;LLM;Prediction\r\nt0;gpt; YES\r\nt1;GPT;No.\r\nt0;tiny;no\r\n",
        "id,text,gold,gpt,tiny\nt0,Is 0 even?,yes,yes,no\nt1,Is 1 even?,no,no,NA\n",
        "text,gpt,tiny\nIs 0 even?,yes,no\nis 1  even?,no,\n",
        "task,model,question,label\nt0,gpt,label,yes\nt1,gpt,,no\nt0,tiny,,no\nt0,tiny,,no\n",
        write_table(["task", "model", "label"], sorted(SAID), "xlsx"),
        write_table(["task", "model", "label"], sorted(SAID), "jsonl"),
    ],
    ids=["long", "messy", "wide", "by text", "repeated", "xlsx", "jsonl"],
)
def test_every_layout_says_the_same(made, add, text):
    assert "3 added" in add(text)
    assert held(made) == SAID


def test_a_model_is_no_annotator(made, add):
    add(LONG)
    assert made.export("answers") == made.export("annotators") == []


def test_without_a_column_the_model_is_named_by_the_flag_or_the_file(made, add):
    add("task,label\nt0,yes\n", name="llama 3.csv")
    add("task,label\nt0,no\n", "--model", "qwen")
    assert held(made) == {("t0", "llama 3", "yes"), ("t0", "qwen", "no")}


@pytest.mark.parametrize("cells", [("0.9", "1"), ("90%", "100 %"), ("90", "100"), ('"0,9"', "1")])
def test_confidence_is_a_share_however_it_is_written(made, add, cells):
    add("task,label,confidence\nt0,yes,{}\nt1,no,{}\n".format(*cells))
    assert held(made, "task", "confidence") == {("t0", "0.9"), ("t1", "1.0")}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("t1,gpt,maybe,", "“maybe” is not one of the choices"),
        ("t9,gpt,yes,", "The campaign has no task “t9”"),
        ("t1,,yes,", "The model is blank"),
        ("t1,gpt,yes,4", "The confidence “4” is not a share"),
        ("t2,gpt,no,", "An earlier row has another label"),
    ],
)
def test_a_bad_row_stops_the_import_unless_it_may_be_left_out(lab, made, add, row, cause):
    text = f"task,model,label,confidence\nt0,gpt,yes,0.5\nt2,gpt,yes,\n{row}\n"
    refusal = add(text, fails=True)
    assert f"Line 4: {cause}" in refusal and "--skip-invalid" in refusal
    assert count(lab, "predictor") == 0
    assert cause in add(text, "--skip-invalid")
    assert held(made, "task") == ({("t0",)} if row.startswith("t2") else {("t0",), ("t2",)})


def test_the_same_file_adds_nothing_and_a_new_label_replaces(made, add, run):
    add("task,model,label,confidence,rationale\nt0,gpt,yes,0.8,=even\nt1,gpt,no,0.7,odd\n")
    assert ": 2 already there." in add(run("export", "Numbers", "--predictions").stdout)
    assert "1 replaced, 1 already there" in add("task,model,label\nt0,GPT,yes\nt1,GPT,yes\n")
    assert held(made, "task", "label", "confidence") == {("t0", "yes", "0.8"), ("t1", "yes", "")}


def test_predictions_without_the_flag_change_no_task(made, run):
    said = run("campaign", "import", "Numbers", "FILE", text=LONG, fails=True).stderr
    assert "--predictions" in said and made.labels()["t0"]["text"] == "Is 0 even?"


def test_the_labels_of_a_campaign_with_models_come_back_as_the_same_tasks(lab, add, run):
    lab.campaign("id,text,gold,source\nt0,Is 0 even?,yes,web\nt1,Is 1 even?,,print\n")
    add(LONG)
    labels = run("export", "Numbers").stdout
    assert labels.splitlines()[0].endswith("source,source_2")
    assert (
        "Tasks: 2 already there."
        in run("campaign", "import", "Numbers", "FILE", text=labels).stderr
    )


def test_a_codebook_takes_long_and_wide_files(lab, add, run):
    made = coded_campaign(lab)
    add(
        "task,even,even_confidence,factors,half,comment\nt0,yes,90%,3|four,0,12\nt1,no,,3,0.5,\n",
        *("--model", "gpt"),
    )
    assert held(made, "task", "question", "label", "confidence") == {
        *(("t0", "even", "yes", "0.9"), ("t0", "factors", "3|4", ""), ("t0", "half", "0", "")),
        *(("t0", "comment", "12", ""), ("t1", "even", "no", ""), ("t1", "half", "0.5", "")),
    }
    assert ": 6 already there." in add(run("export", "Numbers", "--predictions").stdout)
    assert "no question “odd”" in add("task,question,label\nt0,odd,yes\n", fails=True)
    assert "three, four" in made.task_page("t0").text


def test_the_command_says_that_it_makes_labels_gold(run):
    said = run("campaign", "create", "Numbers", "FILE", text=LABELLED).stderr
    assert "taken as gold" in said and "--predictions" in said
    assert {row["status"] for row in exported(run)} == {"gold"}


def test_a_task_file_brings_its_predictions_along(run, add):
    run("campaign", "create", "Numbers", "FILE", "--predictions", text=LABELLED, name="gpt.csv")
    said = add(LABELLED + "c,Is 4 even?,yes,\n", name="gpt.csv")
    assert "Tasks: 1 added, 2 already there. Predictions of “gpt”: 1 added, 2 already" in said
    assert [(r["task"], r["label"], r["rationale"]) for r in exported(run, "--predictions")] == [
        *(("a", "yes", "It halves"), ("b", "no", "It does not"), ("c", "yes", ""))
    ]
    assert all(row["status"] != "gold" and "rationale" not in row for row in exported(run))


def test_a_task_file_for_a_new_codebook_keeps_gold_and_predictions_apart(lab, run, tmp_path):
    coded_campaign(lab, name="Earlier")
    (tmp_path / "book.csv").write_text("question,type,choice\neven,single,yes|no\n")
    flags = ("--predictions", "--codebook", str(tmp_path / "book.csv"))
    text = "text,even,gold_even\nIs 2 even?,no,yes\n"
    run("campaign", "create", "Numbers", "FILE", *flags, text=text)
    assert [(r["task"], r["label"]) for r in exported(run, "--predictions")] == [("1", "no")]
    assert exported(run)[0]["even"] == "yes"


def test_labels_that_were_made_gold_by_mistake_are_pointed_out(run, add):
    text = LABELLED + "c,Is 4 even?,yes,\n"
    run("campaign", "create", "Numbers", "FILE", text=text)
    assert "is its task’s gold too" in add(text)
    assert "gold too" not in add(text.replace("4 even?,yes", "4 even?,no"))


@pytest.mark.parametrize(
    ("answer", "gold", "predictions"), [("gold", 2, 0), ("model", 0, 2), ("ignored", 0, 0)]
)
def test_the_page_asks_whose_labels_they_are(lab, answer, gold, predictions):
    assert "What are the labels in “ label ”?" in lab.upload(LABELLED).text
    assert "Say first what the labels" in lab.confirm().text and count(lab, "campaign") == 0
    lab.confirm(labels=answer)
    assert [count(lab, name) for name in ("task", "gold", "prediction")] == [2, gold, predictions]
    assert count(lab, "task WHERE explanation != ''") == gold


def test_the_page_imports_and_removes_a_model(lab, made):
    assert upload(made, LONG + "t1,tiny,perhaps\n").status == 400 and "Line 5" in lab.owner.text
    page = upload(made, LONG + "t1,tiny,perhaps\n", skip_invalid="on")
    assert page.url.endswith("/models") and "3 added" in page.text
    form, _ = page.form("Remove this model")
    stale = form["action"], fields_of(form)
    upload(made, "task,model,label\nt2,gpt,yes\n")
    assert "nothing was removed" in lab.owner.post(*stale).text
    assert "Removed “gpt” and its 3 predictions" in lab.owner.press("Remove this model").text
    assert held(made) == {("t0", "tiny", "no")}
    lab.owner.press("Remove this model")
    assert count(lab, "campaign WHERE has_predictions") == 0


def test_a_cancelled_import_leaves_nothing(lab, made, monkeypatch):
    def cancel(*_):
        assert count(lab, "importstep") == 4
        raise Cancelled

    monkeypatch.setattr(prediction_changes, "ROWS_PER_STEP", 1)
    monkeypatch.setattr(steps, "commit", cancel)
    with pytest.raises(Cancelled):
        add_predictions(
            lab.instance, made.id, [PredictionRow(f"t{n}", "m", "no") for n in range(4)]
        )
    assert [count(lab, name) for name in ("importstep", "predictor", "prediction")] == [0, 0, 0]


def test_a_file_cannot_speak_for_a_model_that_was_asked(lab, made, add):
    add(LONG)
    with lab.instance.db.write() as session:
        session.info["driver"].execute("UPDATE predictor SET kind = 'CHAT'")
    assert "3 already there" in add(LONG)
    assert "another name" in add("task,model,label\nt3,gpt,no\n", fails=True)


def test_predictions_follow_a_renamed_choice_into_a_codebook(lab, made, add):
    add(LONG)
    made.page("/settings").press("Save choices", choice_text=["even", "no"])
    building.agree(building.add(made, "size", "single", "small\nlarge"))
    assert held(made) == {("t0", "gpt", "even"), ("t1", "gpt", "no"), ("t0", "tiny", "no")}
    assert "3 already there" in add(LONG.replace("model,label", "model,Label"))


def test_a_question_with_predictions_is_retired_and_not_deleted(lab, add):
    made = coded_campaign(lab)
    add("task,half\nt2,1\n")
    building.agree(building.press_beside(made, "half", "Remove"))
    assert held(made, "question", "label") == {("half", "1")}


def test_predictions_follow_a_tasks_own_choices(lab, add, run):
    tasks = "id,text,choices\na,Pet?,{}\nb,Tree?,{}\n"
    made = lab.campaign(tasks.format("cat|dog", "oak|elm"), choices="")
    add("task,model,label\na,gpt,B\nb,gpt,elm\n")
    run("campaign", "import", "Numbers", "FILE", text=tasks.format("dog|emu", "oak|ash"))
    assert held(made) == {("a", "gpt", "dog")} and count(lab, "prediction") == 1


def test_a_rehearsal_has_no_models_and_deletion_takes_them(lab, made, add):
    add(LONG)
    copy = copy_campaign(lab.instance, made.id)
    assert not copy.uses_models
    with pytest.raises(UserError, match="rehearsal"):
        add_predictions(lab.instance, copy.id, [PredictionRow("t0", "gpt", "yes")])
    made.page("/settings").press("Delete campaign", confirmation="Numbers")
    assert count(lab, "prediction") == count(lab, "predictor") == 0
