import json
from collections import namedtuple
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from crowdsift.client.rows import codebook_rows, plain_rows, plain_value


@pytest.mark.parametrize(
    ("value", "sent"),
    [
        *((blank, "null") for blank in (np.nan, pd.NA, pd.NaT, np.datetime64("NaT", "D"))),
        (np.int64(2**62 + 1), "4611686018427387905"),
        (np.float32(0.1), "0.1"),
        (7.0, "7"),
        (1e300, "1e+300"),
        (float("-inf"), '"-inf"'),
        (np.True_, "true"),
        (np.str_("007"), '"007"'),
        (Decimal("1.50"), '"1.50"'),
        (date(2024, 2, 29), '"2024-02-29"'),
        (pd.Timestamp("2024-02-29 12:00", tz="UTC"), '"2024-02-29T12:00:00+00:00"'),
        (np.datetime64("2024-02-29T12:00", "ns"), '"2024-02-29T12:00:00.000000000"'),
        (np.array([1.0, np.nan]), "[1, null]"),
        ({"b", "a"}, '["a", "b"]'),
        ({1: [np.int8(2)]}, '{"1": [2]}'),
    ],
)
def test_a_value_is_sent_as_plain_json(value, sent):
    assert json.dumps(plain_value(value), allow_nan=False) == sent


def test_a_frame_keeps_each_columns_type_and_only_a_named_index():
    frame = pd.DataFrame({"id": [2**62 + 1, 2], "my gold": [1, None]}, index=[5, 9])
    rows = [{"id": 2**62 + 1, "my gold": 1}, {"id": 2, "my gold": None}]
    assert plain_rows(frame) == rows
    assert plain_rows(frame.set_index("id")) == rows
    assert plain_rows(frame.set_index("id", drop=False)) == rows


def test_tuples_and_texts_are_given_their_columns():
    named = namedtuple("Row", "label task")("yes", 1)
    assert plain_rows([(1, "yes"), named], ["task", "label"]) == [{"task": 1, "label": "yes"}] * 2
    assert plain_rows(pd.Series(["One"]), ["text"]) == [{"text": "One"}]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("tasks.csv", "Read a file first"),
        ({"text": "One"}, "Put a single row in a list"),
        ([{"text": "One"}, {"text": b"Two"}], "Record 2: A value of type bytes"),
        ([(1, "yes")], r"Record 1: .* or \(task, worker, label\)"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "two columns called “a”"),
    ],
)
def test_what_is_no_table_is_refused_with_the_cause(rows, said):
    with pytest.raises((TypeError, ValueError), match=said):
        plain_rows(rows, ["task", "worker", "label"])


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_codebook_can_be_a_file(tmp_path, delimiter):
    text = '\ufeffquestion|type|choice\r\nmood|single|"très, très"\r\n||\r\n||01|\r\n'
    (path := tmp_path / "codebook.csv").write_bytes(text.replace("|", delimiter).encode())
    rows = [
        {"question": "mood", "type": "single", "choice": "très, très"},
        {"question": "", "type": "", "choice": "01"},
    ]
    assert codebook_rows(path) == codebook_rows(str(path)) == codebook_rows(rows) == rows


@pytest.mark.parametrize(
    ("name", "data", "said"),
    [
        ("codebook.xlsx", b"PK", "pass it as a data frame"),
        ("codebook.csv", "question\nété".encode("cp1252"), "not a CSV file in UTF-8"),
        ("codebook.csv", b"question,prompt\nmood,Glad, or sad?", "Record 1 .* more cells"),
    ],
)
def test_a_codebook_file_that_would_be_misread_is_refused(tmp_path, name, data, said):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(ValueError, match=said):
        codebook_rows(tmp_path / name)
