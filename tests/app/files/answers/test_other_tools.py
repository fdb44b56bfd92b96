"""Toloka, Figure Eight, doccano, Qualtrics and Google Forms."""

import io
import zipfile

import pytest
from answer_files import csv_of, jsonl_of, read, said, tables_of, told

from crowdsift.app.errors import UserError
from crowdsift.app.files.answers import UnclearColumns, answer_tables, holds_answers, read_answers

TOLOKA = (
    "INPUT:text,OUTPUT:pet,GOLDEN:pet,ASSIGNMENT:worker_id,ASSIGNMENT:status,"
    "ASSIGNMENT:assignment_id,ASSIGNMENT:started,ASSIGNMENT:submitted\n"
    "Purr,cat,cat,A,APPROVED,p1,2026-03-01T10:00:00,2026-03-01T10:00:30\n"
    "Woof,dog,,A,APPROVED,p1,2026-03-01T10:00:00,2026-03-01T10:00:30\n"
    "Purr,dog,cat,B,SUBMITTED,p2,,\n"
    "Purr,dog,cat,C,REJECTED,p3,,\n"
    "Purr,,cat,D,EXPIRED,p4,,\n"
).replace(",", "\t")
FIGURE_EIGHT = """_unit_id,_worker_id,_tainted,_ip,_city,_started_at,_created_at,pet,pet_gold,text
1,A,false,192.0.2.1,Oslo,3/1/2026 10:00:00,3/1/2026 10:00:09,cat,cat,Purr
1,B,false,192.0.2.2,Lima,,,dog,cat,Purr
1,C,true,192.0.2.3,Pune,,,dog,cat,Purr
"""
QUALTRICS = csv_of(
    ["StartDate", "Status", "IPAddress", "ResponseId", "LocationLatitude", "Q1", "Q2", "Q3"],
    ["Start Date", "Response Type", "IP Address", "Response ID", "Latitude", "Age", "Purr", "Woof"],
    [
        f'{{"ImportId":"{name}"}}'
        for name in ["start", "status", "ip", "_recordId", "lat", "QID1", "QID2", "QID3"]
    ],
    ["", "IP Address", "192.0.2.1", "R_a", "59.91", "31", "cat", "dog"],
    ["", "IP Address", "192.0.2.2", "R_b", "59.91", "45", "dog", "-99"],
    ["", "Survey Preview", "", "R_c", "", "20", "cat", "cat"],
)
FORMS = "Timestamp,Your age,Purr?,Woof?\n3/1/2026 10:00,31,cat,dog\n3/1/2026 10:00,45,dog,dog\n"


def doccano(label, key="label"):
    return jsonl_of({"id": 1, "text": "Purr", key: label}, {"id": 2, "text": "Woof", key: []})


@pytest.mark.parametrize("text", [TOLOKA, FIGURE_EIGHT, QUALTRICS, FORMS, doccano(["cat"])])
def test_exports_are_told_from_files_of_tasks(text):
    assert holds_answers(*tables_of(text))


def test_toloka_without_task_ids_tells_tasks_by_their_inputs():
    found = read(TOLOKA)
    ids = {inputs["text"]: task for task, inputs in found.inputs.items()}
    purr, woof = ids["Purr"], ids["Woof"]
    assert said(found) == {f"{purr} A cat", f"{woof} A dog", f"{purr} B dog"}
    assert found.gold == {purr: "cat"}
    assert found.timings[purr, "A"].seconds == 15
    assert "1 row marked as rejected" in told(found)
    assert "1 row marked as expired" in told(found)


def test_toloka_with_task_ids():
    assert said(read("OUTPUT:pet\tASSIGNMENT:task_id\tASSIGNMENT:worker_id\ncat\tt\tA")) == {
        "t A cat"
    }


def test_figure_eight_answers_are_the_column_that_varies_within_a_unit():
    found = read(FIGURE_EIGHT)
    assert said(found) == {"1 A cat", "1 B dog"}
    assert (found.inputs, found.gold) == ({"1": {"text": "Purr"}}, {"1": "cat"})
    assert found.timings["1", "A"].seconds == 9
    assert "1 row marked as tainted" in told(found)


def test_figure_eight_with_two_questions_asks_which():
    with pytest.raises(UnclearColumns) as unclear:
        read("_unit_id,_worker_id,pet,size\n1,A,cat,small\n1,B,dog,big")
    assert unclear.value.candidates == {"label": ["pet", "size"]}


def test_doccano_has_a_file_for_each_annotator_in_a_zip():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("ana.jsonl", doccano(["cat"]))
        archive.writestr("ben.jsonl", doccano(["dog"], key="cats"))
        archive.writestr("__MACOSX/._ana.jsonl", b"\0\5")
        archive.writestr("readme.txt", "Labels from March")
    found = read_answers(answer_tables(data.getvalue(), "project.zip"))
    assert said(found) == {"1 ana cat", "1 ben dog"}
    assert "ana.jsonl: left out 1 row with nothing in “label”" in told(found)


def test_qualtrics_questions_that_share_choices_are_the_tasks():
    found = read(QUALTRICS)
    assert said(found) == {"Q2 R_a cat", "Q3 R_a dog", "Q2 R_b dog"}
    assert found.inputs == {"Q2": {"text": "Purr"}, "Q3": {"text": "Woof"}}
    assert "not “Q1”. Pass --label" in told(found)
    assert "1 row marked as a preview" in told(found)


def test_google_forms_responses_in_the_same_minute_are_different_people():
    found = read({"form.csv": FORMS})
    assert said(found) == {
        "Purr? form 1 cat",
        "Woof? form 1 dog",
        "Purr? form 2 dog",
        "Woof? form 2 dog",
    }


@pytest.mark.parametrize(
    "text",
    [FIGURE_EIGHT, QUALTRICS, "Timestamp,Email Address,City,Purr?\n1,a@example.org,Oslo,cat"],
)
def test_nothing_read_holds_an_address_or_a_place(text):
    everything = repr(read(text))
    assert "cat" in everything
    assert not [word for word in ("192.0", "Oslo", "59.91", "@") if word in everything]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (doccano(["cat", "dog"]), "multi-select"),
        (doccano([[0, 4, "sound"]]), "spans"),
        (doccano([{"start_offset": 0, "label": "sound"}], key="entities"), "spans"),
        ("Timestamp,Pets?\n1,cat;dog\n2,cat\n3,dog", "multi-select"),
        ('Timestamp,Pets?\n1,"cat, dog"\n2,cat\n3,dog', "multi-select"),
        ('_unit_id,_worker_id,pet\n1,A,"cat\ndog"\n1,B,cat', "multi-select"),
    ],
)
def test_spans_and_multi_select_are_refused(text, kind):
    with pytest.raises(UserError, match=f"holds {kind}"):
        read(text)
