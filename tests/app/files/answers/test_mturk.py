import json
from datetime import UTC, datetime

import pytest
from answer_files import csv_of, read, said, told

from crowdsift.app.errors import UserError
from crowdsift.app.files.answers import Timing, UnclearColumns


def batch(columns, *rows):
    """One HIT, with a row for each of the workers A, B, C and D."""
    body = [["H", worker, *row] for worker, row in zip("ABCD", rows, strict=False)]
    return csv_of(["HITId", "WorkerId", *columns.split(), "Approve", "Reject"], *body)


def packed(form):
    return [json.dumps([form])]


@pytest.mark.parametrize(
    "text",
    [
        batch("Answer.pet", ["cat"], ["dog"]),
        batch("Answer.pet.label", ["cat"], ["dog"]),
        batch("Answer.pet.cat Answer.pet.dog", ["true", "false"], ["false", "true"]),
        batch("Answer.pet.cat Answer.pet.dog", ["WAHR", "FALSCH"], ["FALSCH", "WAHR"]),
        batch("Answer.cat.on Answer.dog.on", ["TRUE", "FALSE"], ["FALSE", "TRUE"]),
        batch("Answer.comments Answer.pet", ["Fun", "cat"], ["", "dog"]),
        batch("Answer.taskAnswers", packed({"pet": "cat"}), packed({"pet": "dog"})),
        batch("Answer.taskAnswers", *(packed({"pet": {"label": pet}}) for pet in ("cat", "dog"))),
        batch(
            "Answer.taskAnswers",
            packed({"pet": {"cat": True, "dog": False}}),
            packed({"pet": {"cat": False, "dog": True}}),
        ),
        "hitid,workerid,answer.pet\nH,A,cat\nH,B,dog",
    ],
)
def test_every_shape_of_one_question_gives_the_same_answers(text):
    found = read(text)
    assert said(found) == {"H A cat", "H B dog"}
    assert found.readings[0].format == "MTurk batch results"


def test_each_slot_is_a_task_with_its_own_input_and_a_share_of_the_time():
    columns = "WorkTimeInSeconds Input.image_1 Input.image_10 Answer.pet_1 Answer.pet_10"
    rows = ["20", "a.jpg", "b.jpg", "cat", "dog"], ["30", "a.jpg", "b.jpg", "cat", ""]
    found = read(batch(columns, *rows))
    assert said(found) == {"H/pet_1 A cat", "H/pet_10 A dog", "H/pet_1 B cat"}
    assert found.inputs == {"H/pet_1": {"image": "a.jpg"}, "H/pet_10": {"image": "b.jpg"}}
    assert [found.timings["H/pet_1", worker].seconds for worker in "AB"] == [10, 30]
    assert "1 answer left blank (first at line 3)" in told(found)


def test_times_are_pacific():
    row = ["12", "Thu Jan 15 04:00:00 PST 2026", "cat"]
    found = read(batch("WorkTimeInSeconds SubmitTime Answer.pet", row))
    assert found.timings["H", "A"] == Timing(12, datetime(2026, 1, 15, 12, tzinfo=UTC).timestamp())


def test_only_rejected_work_is_left_out():
    rows = [["Submitted", "cat"], ["Approved", "cat"], ["Rejected", "dog"]]
    found = read(batch("AssignmentStatus Answer.pet", *rows, ["Submitted", "dog", "", "Spam"]))
    assert said(found) == {"H A cat", "H B cat"}
    assert "1 row marked as rejected (first at line 4)" in told(found)
    assert "1 row with a reason under “Reject” (first at line 5)" in told(found)


def test_both_boxes_or_neither_is_no_answer():
    rows = ["true", "false"], ["false", "true"], ["true", "true"], ["false", "false"]
    found = read(batch("Answer.pet.cat Answer.pet.dog", *rows))
    assert said(found) == {"H A cat", "H B dog"}
    assert "1 row with more than one box ticked (first at line 4)" in told(found)
    assert "1 row with no box ticked (first at line 5)" in told(found)


def test_two_questions_need_label_with_or_without_the_prefix():
    text = batch("Answer.pet Answer.size", ["cat", "small"])
    with pytest.raises(UnclearColumns, match="Pass --label") as unclear:
        read(text)
    assert unclear.value.candidates == {"label": ["Answer.pet", "Answer.size"]}
    assert said(read(text, label="Answer.size")) == said(read(text, label="size")) == {"H A small"}


def test_batches_with_the_same_inputs_can_be_merged_by_them():
    header = "HITId,WorkerId,Input.text,Answer.pet\n"
    files = {"one.csv": header + "H1,A,Purr,cat", "two.csv": header + "H2,B,Purr,dog"}
    assert "Pass --task text to merge" in told(read(files))
    assert said(read(files, task="text")) == {"Purr A cat", "Purr B dog"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (batch("Answer.pet.cat Answer.pet.dog", ["true", "true"]), "“pet” holds multi-select"),
        (batch("Answer.pet", ["cat|dog"], ["cat"]), "“pet” holds multi-select"),
        (batch("Answer.pet.labels", ['["cat", "dog"]']), "“pet.labels” holds multi-select"),
        (batch("Answer.entities", ['[{"startOffset": 0, "label": "cat"}]']), "holds spans"),
        (batch("Answer.boxes", ['[{"left": 3, "label": "cat"}]']), "holds regions of images"),
        (batch("Answer.taskAnswers", ['[{"pet": "ca']), "Line 2.*not the JSON"),
    ],
)
def test_what_is_not_one_choice_is_refused_by_name(text, cause):
    with pytest.raises(UserError, match=cause):
        read(text)


def test_a_slot_may_have_a_number_of_any_length():
    header = f"HITId,WorkerId,Input.text,Answer.a1,Answer.a{'2' * 5000}"
    assert len(read(f"{header}\nh,w,t,x,y\n").answers) == 2
