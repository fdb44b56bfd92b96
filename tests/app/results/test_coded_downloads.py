"""The exports of a campaign with a codebook or a questionnaire."""

import csv
import io
import json
from dataclasses import replace

from coded import codebook_from, coded_campaign, fill, give_gold, stored_codebook
from coded_answers import add_answers, right_cells
from lab import table
from small_studies import command, printed, study

from crowdsift.app import models
from crowdsift.app.files.tables.table import read_table
from crowdsift.app.storage.codebooks import write_codebook

DETAILS = ["phase", "seconds", "time", "revisions", "excluded"]
OPTIONAL_TICKS = "question,type,choice,required\ntags,multi,x,no\n,,y,\n"
ABOUT_YOU = "question,type,choice\nphase,single,student\n,,staff\naddress,text,\n"


def cells(row, *columns):
    return [row[column] for column in columns]


def store(made, codebook, **options):
    with made.lab.instance.db.write() as session:
        write_codebook(session, session.get_one(models.Campaign, made.id), codebook, **options)


def test_answers_have_a_column_for_each_question(lab):
    made = coded_campaign(lab)
    add_answers(made, ["Ann"], [0, 1])
    even, odd = made.export("answers")
    asked = ["task", "worker", "even", "factors", "half", "liking", "comment"]
    assert list(even) == asked + DETAILS
    assert cells(even, *asked) == ["t0", "Ann", "yes", "3|4", "0", "2", ""]
    assert cells(odd, *asked) == ["t1", "Ann", "no", "", "0.5", "2", ""]


def test_labels_have_each_types_columns_and_an_opinion_has_no_label(lab):
    made = coded_campaign(lab)
    own = {"Ann": {"half": "1", "liking": "1"}, "Bo": {"half": "3", "liking": "3"}, "Cy": {}}
    add_answers(made, own, [3, 4], lambda who, number: right_cells(number) | own[who])
    give_gold(made, {"t3": {"half": "1.5"}})
    labels = made.labels()
    assert " ".join(labels["t4"]) == (
        "task even even_confidence even_responses "
        "factors factors_confidence factors_3 factors_4 factors_0 factors_responses "
        "half half_confidence half_mean half_sd half_responses "
        "liking liking_confidence liking_mean liking_sd liking_1 liking_2 liking_3 "
        "liking_responses comment_responses answers status half_source domain text"
    )
    four = labels["t4"]
    assert cells(four, "even", "factors", "half", "half_sd") == ["yes", "4", "2.0", "1.0"]
    assert cells(four, "liking", "liking_mean", "liking_3") == ["", "2.0", "0.3333"]
    assert cells(labels["t3"], "factors", "half", "half_source") == ["", "1.5", "gold"]
    assert cells(labels["t5"], "even", "half", "answers", "text") == ["", "", "0", "Is 5 even?"]
    assert printed(lab, "export", "Numbers") == list(labels.values())


def test_a_retired_question_keeps_its_columns_only_if_it_has_responses(lab):
    made = coded_campaign(lab)
    add_answers(made, ["Ann"], [0])
    asked = stored_codebook(made)
    store(made, replace(asked, questions=asked.questions[:3]))
    [answer], label = made.export("answers"), made.labels()["t0"]
    assert (answer["liking"], label["liking_mean"]) == ("2", "2.0")
    assert "comment" not in answer and "comment_responses" not in label


def test_the_side_shown_is_exported_with_the_column_chosen(lab):
    codebook = "question,type,prompt\nbetter,pair,Which?\n"
    tasks = "id,a,b\n" + "".join(f"t{n},left {n},right {n}\n" for n in range(24))
    made = study(lab, codebook=codebook, tasks=tasks, answers="task,worker,better\nt0,old,tie\n")
    made.join_url = made.page().page.select_one("#join-link")["value"]
    ann, a_was_first = made.join("Ann"), []
    while ann.page.select_one("#answer"):
        a_was_first.append(ann.text.index("left ") < ann.text.index("right "))
        fill(ann, {"Which": "A"})
    imported, *given = (cells(row, "better", "swapped") for row in made.export("answers"))
    assert imported == ["tie", ""] and set(a_was_first) == {True, False}
    assert given == [["a", "no"] if first else ["b", "yes"] for first in a_was_first]


def test_the_questionnaire_follows_the_released_columns_and_its_texts_are_not_shared(lab):
    made = lab.campaign(table(1), overlap=2)
    made.join("Early").answer_all()
    before = {kind: list(made.export(kind)[0]) for kind in ("answers", "annotators")}
    assert before["answers"] == ["task", "worker", "label", *DETAILS]
    store(made, codebook_from(ABOUT_YOU), questionnaire=True)
    fill(
        made.join("Ann"), {"phase": "staff", "address": "1 High St"}, "#questionnaire"
    ).answer_all()
    for kind, columns in before.items():
        rows = {row["worker"]: row for row in made.export(kind)}
        assert list(rows["Ann"]) == [*columns, "phase_2", "address"]
        assert cells(rows["Ann"], "phase_2", "address") == ["staff", "1 High St"]
        assert cells(rows["Early"], "phase_2", "address") == ["", ""]
        shared = made.export(kind, pseudonyms="yes")
        assert "staff" in str(shared) and "High St" not in str(shared)


def test_a_question_keeps_its_name_where_a_column_of_ours_has_it(lab):
    made = study(
        lab,
        codebook="question,type\ntime,number\nstatus,number\n",
        tasks="id,text,time_sd\nt,Run,mine\n",
        answers="task,worker,question,label\nt,ann,time,12\nt,ann,status,404\n",
    )
    [answer], [shared] = made.export("answers"), made.export("answers", pseudonyms="yes")
    assert answer["time"] == shared["time"] == "12"
    assert "time_2" in answer and "time_2" not in shared
    [label] = made.export()
    assert cells(label, "status", "status_2", "input time_sd") == ["404.0", "open", "mine"]


def test_ticking_nothing_is_told_from_not_being_asked_and_imports_again_as_it_was(lab, tmp_path):
    made = study(
        lab,
        codebook="question,type\nwhy,text\n",
        tasks="id,text\nt,Hello\n",
        answers='task,worker,why\nt,ann,"a, b\nc"\n',
    )
    asked, added = stored_codebook(made), codebook_from(OPTIONAL_TICKS)
    store(made, replace(asked, questions=asked.questions + added.questions))
    add_answers(made, ["bo", "cy"], [""], lambda who, _: {"tags": "y|x" * (who == "cy")})
    before = made.export("answers")
    ticks = [cells(row, "tags", "not_asked") for row in before]
    assert ticks == [["", "tags"], ["", ""], ["x|y", ""]]
    printed(lab, "export", "Study", "--answers", "-o", tmp_path / "out.xlsx")
    printed(lab, "campaign", "import", "Study", tmp_path / "out.xlsx")
    assert made.export("answers") == before


def test_text_that_looks_like_a_formula_stays_text(lab):
    made = study(
        lab,
        codebook="question,type,choice\n=kind,single,@home\n,,-1\n+note,text,\n",
        tasks="id,text,=batch\nt,Hello,=2+2\n",
        answers="task,worker,=kind,+note\nt,ann,@home,=SUM(A1)\n",
    )
    for path, typed in (
        ("answers.{}", {"=kind", "@home", "=SUM(A1)"}),
        ("labels.{}", {"=kind_confidence", "@home", "=2+2"}),
        ("results/table.{}?by=%3Dbatch", {"=kind", "@home", "=2+2"}),
    ):
        sent = {
            f: lab.owner.client.get(f"{made.url}/{path.format(f)}").data for f in ("csv", "xlsx")
        }
        written = {
            c for row in csv.reader(io.StringIO(sent["csv"].decode("utf-8-sig"))) for c in row
        }
        assert {f"'{text}" for text in typed} <= written
        assert {cell for cell in written if cell.startswith(tuple("=+-@"))} <= {"-1"}
        book = read_table(sent["xlsx"], "book.xlsx")
        assert typed <= {*book.columns, *(c for name in book.columns for c in book.values(name))}
    [exact] = json.loads(command(lab, "export", "Study", "--answers", "--json").stdout)
    assert exact["+note"] == "=SUM(A1)"
