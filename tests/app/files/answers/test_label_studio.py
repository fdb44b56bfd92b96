import json

import pytest
from answer_files import csv_of, read, said, told

from crowdsift.app.errors import UserError

FLAT = ["id", "annotator", "annotation_id", "lead_time", "image", "pet"]


def annotation(who, value, **more):
    value = {"choices": [value]} if isinstance(value, str) else value
    return {"completed_by": who, "result": [{"from_name": "pet", "value": value}], **more}


def export(*annotations, key="annotations"):
    return {"export.json": json.dumps([{"id": 7, "data": {"text": "Purr"}, key: annotations}])}


@pytest.mark.parametrize("key", ["annotations", "completions"])
def test_full_json_without_skips_or_history(key):
    earlier = [annotation(1, "bird")]
    given = annotation(1, "cat", lead_time=2.5, history=earlier), annotation({"id": 2}, "dog")
    found = read(export(*given, annotation(3, "dog", was_cancelled=True), key=key))
    assert said(found) == {"7 1 cat", "7 2 dog"}
    assert found.inputs == {"7": {"text": "Purr"}}
    assert found.timings["7", "1"].seconds == 2.5
    assert "1 row marked as skipped" in told(found)


def test_ground_truth_is_gold_and_a_rating_is_a_choice():
    assert read(export(annotation(1, "cat", ground_truth=True))).gold == {"7": "cat"}
    assert said(read(export(annotation(1, {"rating": 4})))) == {"7 export 4"}


def test_json_min_and_csv_read_alike_without_the_upload_prefix():
    image = "/data/upload/3/0a1b2c3d-tom.jpg"
    rows = [7, 1, 1, 2.5, image, "cat"], [7, 2, 2, 3, image, "dog"]
    records = [dict(zip(FLAT, row, strict=True)) for row in rows]
    for files in ({"min.json": json.dumps(records)}, csv_of(FLAT, *rows)):
        found = read(files)
        assert said(found) == {"7 1 cat", "7 2 dog"}
        assert found.inputs == {"7": {"image": "tom.jpg"}}


def test_separate_installations_are_annotators_whose_tasks_match_by_media():
    def installed(prefix, *labelled):
        rows = [
            [number, 1, number, 2, f"/data/upload/1/{prefix}-{image}", pet]
            for number, (image, pet) in enumerate(labelled, start=1)
        ]
        return csv_of(FLAT, *rows)

    ana = installed("0a1b2c3d", ("tom.jpg", "cat"), ("rex.jpg", "dog"))
    ben = installed("ffee0011", ("rex.jpg", "dog"), ("tom.jpg", "dog"))
    found = read({"ana.csv": ana, "ben.csv": ben})
    assert said(found) == {
        "tom.jpg ana cat",
        "rex.jpg ana dog",
        "tom.jpg ben dog",
        "rex.jpg ben dog",
    }
    assert "matched by text or media name" in told(found)


def test_two_exports_of_the_same_work_do_not_count_twice():
    [text] = export(annotation(1, "cat", created_at="2026-03-01T10:00:00Z")).values()
    assert said(read({"may.json": text, "june.json": text})) == {"7 may cat"}


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ({"choices": ["cat", "dog"]}, "multi-select answers"),
        ({"taxonomy": [["pet", "cat"], ["pet", "dog"]]}, "multi-select taxonomy"),
        ({"start": 0, "end": 4, "labels": ["sound"]}, "spans"),
        ({"x": 1, "y": 2, "rectanglelabels": ["cat"]}, "regions of images"),
        ({"text": ["A cat."]}, "free text"),
    ],
)
def test_other_controls_are_refused_by_name(value, kind):
    with pytest.raises(UserError, match=f"“pet” holds {kind}"):
        read(export(annotation(1, value)))
