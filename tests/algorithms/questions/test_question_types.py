import json

import numpy as np
import pytest
from small_codebooks import question

from crowdsift.algorithms.questions.base import BadResponse, QuestionLabel, read_number
from crowdsift.algorithms.questions.text import LONGEST_RESPONSE

MOOD = question(1, "single", [{"text": "Glad", "code": "1"}, {"text": "Very sad", "code": "2"}])
TOPICS = question(2, "multi", ["tax", "war", "art, old", {"text": "none", "exclusive": True}])
STARS = question(3, "scale", "12345")
SIZE = question(4, "number", least=0, most=10)
NOTE = question(5, "text")
BETTER = question(6, "pair", ["a", "b", "tie"])


@pytest.mark.parametrize(
    ("asked", "value"),
    [(MOOD, 101), (TOPICS, (200, 202)), (STARS, 304), (SIZE, 2.5), (SIZE, 0.0), (NOTE, "a\nb")]
    + [(BETTER, choice) for choice in BETTER.choice],
)
def test_a_response_survives_a_file_a_form_and_storage(asked, value):
    assert asked.from_cell(str(asked.to_cell(value))) == value
    assert asked.from_form(asked.to_form(value)) == value
    assert asked.from_json(json.loads(json.dumps(value))) == value


@pytest.mark.parametrize("asked", [MOOD, TOPICS, STARS, SIZE, NOTE, BETTER])
def test_a_blank_is_no_response(asked):
    assert asked.from_cell("  ") is asked.from_form([]) is asked.from_form([""]) is None
    assert asked.breach(None) == "This needs an answer."


@pytest.mark.parametrize("cell", ["2", "2.0", " 02 ", "Very sad", "very  SAD"])
def test_a_choice_is_found_by_its_code_or_its_text(cell):
    assert MOOD.from_cell(cell) == 101


def test_a_code_outranks_a_text_and_that_a_former_name():
    first = {"text": "1", "code": "0", "former_names": ("low", "2")}
    asked = question(1, "single", [first, {"text": "2", "code": "1"}])
    assert [asked.from_cell(cell) for cell in ("0", "1", "2", "low")] == [100, 101, 101, 100]


def test_a_name_that_fits_two_choices_loosely_is_refused():
    asked = question(1, "single", ["US", "us"])
    assert (asked.from_cell("US"), asked.from_cell("us")) == (100, 101)
    with pytest.raises(BadResponse, match="“Us” is not one of its choices: “US”, “us”"):
        asked.from_cell("Us")


def test_a_retired_choice_is_read_from_a_file_but_not_from_a_form():
    asked = question(1, "single", ["a", "b", {"text": "c", "retired_in": 2}])
    assert asked.from_cell("c") == 102
    for sent in (["102"], ["200"], ["a"], ["100", "101"]):
        with pytest.raises(BadResponse):
            asked.from_form(sent)


@pytest.mark.parametrize(
    "cell", ["tax|war", "war | tax | war|", "tax;war", "tax, war", "['tax', 'war']", "[tax,war]"]
)
def test_ticks_are_read_as_tools_write_them(cell):
    assert TOPICS.from_cell(cell) == (200, 201)


def test_ticks_in_a_json_list_may_hold_quotes_and_accents():
    asked = question(1, "multi", ['say "no"', "café", "a\\b"])
    assert asked.from_cell(r'["say \"no\"", "caf\u00e9", "a\\b"]') == (100, 101, 102)


def test_a_comma_within_a_choice_splits_nothing_and_an_unknown_tick_is_named():
    assert TOPICS.from_cell("art, old") == (202,)
    with pytest.raises(BadResponse, match="“sport” is not"):
        TOPICS.from_cell("tax|sport")


def test_an_exclusive_choice_binds_the_form_but_not_the_reading():
    assert "“none” cannot be ticked with" in TOPICS.breach(TOPICS.from_cell("tax|none"))
    assert TOPICS.breach((203,)) is None


def test_ticking_nothing_answers_an_optional_multi_select():
    assert question(2, "multi", "xy", required=False).from_form([]) == ()


@pytest.mark.parametrize(
    ("chances", "required", "label"),
    [
        ([0.9, 0.6, 0.1], True, [1, 1, 0]),
        ([0.9, 0.2, 0.6], True, [1, 0, 0]),
        ([0.6, 0.2, 0.9], True, [0, 0, 1]),
        ([0.3, 0.4, 0.1], True, [0, 1, 0]),
        ([0.3, 0.4, 0.1], False, [0, 0, 0]),
        ([0.0, 0.0, 0.0], True, [0, 0, 0]),
    ],
)
def test_a_multi_selects_label_keeps_the_forms_rules(chances, required, label):
    asked = question(2, "multi", ["x", "y", {"text": "none", "exclusive": True}], required=required)
    assert asked.likeliest(np.array([chances])).tolist() == [label]


def test_distances():
    assert TOPICS.distance((200, 201), (201, 202)) == pytest.approx(2 / 3)
    assert TOPICS.distance((), ()) == 0
    assert (STARS.distance(300, 303), SIZE.distance(1, 3.5), MOOD.distance(100, 101)) == (3, 2.5, 1)


@pytest.mark.parametrize(
    ("choices", "values"),
    [
        ([{"text": "1", "code": "-3"}, {"text": "2", "code": "0"}], [-3, 0]),
        ([{"text": "10", "code": "low"}, {"text": "20", "code": "high"}], [10, 20]),
        (["0", "5", "many"], [1, 2, 3]),
    ],
)
def test_a_scales_values_are_its_codes_else_its_texts_else_its_order(choices, values):
    assert list(question(3, "scale", choices).values.values()) == values


def test_a_number_or_scale_is_right_within_its_tolerance():
    assert SIZE.is_right(4, 5) and not SIZE.is_right(3.9, 5)  # A tenth of the range.
    assert question(4, "number", tolerance=0.1).is_right(0.4, 0.3)
    assert not question(4, "number").is_right(5.01, 5)
    assert not question(4, "number", least=0, most=10, tolerance=0).is_right(5.01, 5)
    lenient = question(3, "scale", "12345", tolerance=1)
    assert lenient.is_right(301, 302) and not lenient.is_right(300, 302)
    assert not STARS.is_right(301, 302)


def test_numbers_are_read_as_people_write_them():
    written = {"2,5": 2.5, "−3": -3, "1e3": 1000, ".5": 0.5, "0,125": 0.125, " +7 ": 7}
    assert {text: read_number(text) for text in written} == written
    for text in ("1,500", "nan", "inf", "1e999", "1_0", "3 kg", ""):
        assert read_number(text) is None


@pytest.mark.parametrize(
    ("asked", "cell", "cause"),
    [
        (SIZE, "11", "must be from 0 to 10, not 11"),
        (question(4, "number", least=1), "0", "must be 1 or more"),
        (SIZE, "1,500", "without a comma"),
        (NOTE, "x" * (LONGEST_RESPONSE + 1), "at most 10,000"),
    ],
    ids=["high", "low", "comma", "long"],
)
def test_a_bad_response_is_told_its_cause(asked, cell, cause):
    with pytest.raises(BadResponse, match=cause):
        asked.from_cell(cell)


def test_a_pair_names_the_column_whichever_side_it_stood_on():
    for swapped, under_a in ((False, "a"), (True, "b")):
        first = BETTER.as_shown(swapped).choices[0]
        assert (first.text, BETTER.outcome(first.id)) == ("A", under_a)


def cells(asked, label, values):
    return dict(zip(asked.label_columns(), asked.label_cells(label, values), strict=True))


def test_an_opinion_exports_shares_mean_and_spread_but_no_label():
    liking = question(3, "scale", "12345", opinion=True)
    ratings = [liking.from_cell(rating) for rating in "2431253"]
    assert cells(liking, QuestionLabel(responses=7), ratings) == {
        **{"q3": None, "q3_confidence": None, "q3_mean": 2.8571, "q3_sd": 1.3452},
        **{"q3_1": 0.1429, "q3_2": 0.2857, "q3_3": 0.2857, "q3_4": 0.1429, "q3_5": 0.1429},
    }


def test_a_numbers_label_is_its_mean_unless_it_is_known_or_hidden():
    assert list(cells(SIZE, QuestionLabel(), [1, 3, 5]).values()) == [3, None, 3, 2]
    assert cells(SIZE, QuestionLabel(4.0, 1.0, known=True), [1])["q4"] == 4
    assert cells(SIZE, QuestionLabel(applies=False), [1])["q4"] is None


def test_a_multi_select_exports_its_ticks_and_each_choices_probability():
    label = QuestionLabel((200, 201), 0.7, {200: 0.9, 201: 0.7, 203: 0.1})
    assert list(cells(TOPICS, label, []).values()) == ["tax|war", 0.7, 0.9, 0.7, None, 0.1]
