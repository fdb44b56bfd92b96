"""Reading and writing a codebook as a table."""

from dataclasses import replace
from pathlib import Path

import pytest
from coded import EVERY_TYPE, codebook_from
from hypothesis import assume, given
from hypothesis import strategies as st

from crowdsift.algorithms.questions.base import CodedChoice, Condition
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.single import Single
from crowdsift.algorithms.questions.text import FreeText
from crowdsift.app.errors import UserError
from crowdsift.app.files.codebooks.reader import ignored_columns, is_codebook, read_codebook
from crowdsift.app.files.codebooks.rules import faults
from crowdsift.app.files.codebooks.writer import codebook_table
from crowdsift.app.files.tables.table import read_table, read_table_file
from crowdsift.app.files.tables.writers import FORMATS, write_table

HEADER = "question,type,choice,code,exclusive,show_if,required,min,max\n"
TONE = "tone,single,kind\n,,rude\n"


def meaning(codebook):
    """The questions, with their places for ids."""
    places = {c.id: at for q in codebook.questions for at, c in enumerate(q.choices)}
    return [
        (
            replace(q, id=0, show_if=None, choices=tuple(replace(c, id=0) for c in q.choices)),
            q.show_if and codebook.by_id[q.show_if.question].name,
            q.show_if and sorted(places[choice] for choice in q.show_if.choices),
        )
        for q in codebook.questions
    ]


def written_and_read(codebook, format):
    return read_codebook(read_table(write_table(*codebook_table(codebook), format), f"a.{format}"))


def test_every_type_is_read_with_its_settings():
    even, factors, half, liking, comment = codebook_from(EVERY_TYPE).questions
    assert (even.type, even.wording, even.required) == ("single", "Is it even?", True)
    assert [(c.text, c.name, c.exclusive) for c in factors.choices] == [
        ("three", "3", False),
        ("four", "4", False),
        ("neither", "0", True),
    ]
    assert factors.show_if == Condition(even.id, frozenset([even.choices[0].id]))
    assert (half.least, half.most, half.margin) == (0, 100, 10)
    assert liking.opinion and list(liking.values.values()) == [1, 2, 3]
    assert (comment.type, comment.required) == ("text", False)


@pytest.mark.parametrize(
    ("study", "types"),
    [
        ("abuse", {"scale", "multi"}),
        ("emotion", {"number"}),
        ("populism", {"single", "number"}),
        ("relations", {"multi"}),
        ("replies", {"pair"}),
    ],
)
def test_a_real_study_is_read_whole_and_comes_back_the_same(real_data, study, types):
    table = read_table_file(real_data / "studies" / study / "codebook.csv")
    codebook = read_codebook(table)
    assert is_codebook(table) and not ignored_columns(table)
    assert [q.name for q in codebook.questions] == list(filter(None, table.values("question")))
    assert {question.type for question in codebook.questions} == types
    if "choice" in table.columns:
        texts = [choice.text for question in codebook.questions for choice in question.choices]
        assert texts == list(filter(None, table.values("choice")))
    for format in FORMATS:
        assert meaning(written_and_read(codebook, format)) == meaning(codebook)


WORDS = st.text("aB1 =|,;\"'-+@é\n", min_size=1, max_size=6).filter(lambda t: t == t.strip())


@given(WORDS, st.lists(st.tuples(WORDS, st.just("") | WORDS), min_size=2, max_size=3), WORDS)
def test_awkward_names_come_back_the_same(name, listed, definition):
    choices = tuple(CodedChoice(10 + at, *choice) for at, choice in enumerate(listed))
    parent = Single(1, name, definition=definition, choices=choices)
    codebook = Codebook((parent, FreeText(2, "why", show_if=Condition(1, frozenset([11])))))
    assume(not list(faults(codebook)))
    assert meaning(written_and_read(codebook, "csv")) == meaning(codebook)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace(",", ";").encode("utf-8-sig"),
        lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("\n", "\n,,,\n\n").replace(",", " , ").encode(),
        lambda text: text.replace("question,type", "Variable,Question type").encode(),
        lambda text: text.replace("single", "Radio").replace("\n,,,no", "\neven,,,no").encode(),
    ],
)
def test_a_table_as_people_save_it_means_the_same(saved):
    codebook = read_codebook(read_table(saved(EVERY_TYPE), "codebook.csv"))
    assert meaning(codebook) == meaning(codebook_from(EVERY_TYPE))


def test_choices_that_go_without_saying_or_share_a_cell():
    codebook = codebook_from(HEADER + "s,scale,,,,,,-1,2\np,pair\nt,single,a|b|c")
    assert [[choice.text for choice in q.choices] for q in codebook.questions] == [
        ["-1", "0", "1", "2"],
        ["a", "b", "tie"],
        ["a", "b", "c"],
    ]


@pytest.mark.parametrize(
    ("rows", "line", "cause"),
    [
        ("tone,wheel,a", 2, "no type “wheel”"),
        (",single,a\n,,b", 2, "needs a name"),
        ("Worker,text", 2, "have a column “Worker” already"),
        (TONE + "why,text\nTone,text", 5, "Another question is named “Tone”"),
        ("tone,single,kind", 2, "at least two choices"),
        (TONE + ",,kind", 4, "“kind” is repeated"),
        ("tone,single,kind,1\n,,rude,1", 3, "both be exported as “1”"),
        ("tone,single,kind\n,,rude,,yes", 3, "Only a choice of a multi"),
        ("tone,multi,kind\n,,so|so", 3, "holds a |"),
        ("tone,single,kind\n,multi,rude", 3, "has another type"),
        ("why,text,a", 2, "cannot have choices"),
        ("why,text,,,,,maybe", 2, "write yes or no"),
        ("n,number,,,,,,5,1", 2, "is above the max"),
        ("n,number,,,,,,few", 2, "cannot be read as a number"),
        ("s,scale,,,,,,1,1000", 2, "at most 200 points"),
        ("p,pair,left\n,,right", 2, "a, b and"),
        (TONE + "why,text,,,,tone", 4, "Write show_if as"),
        (TONE + "why,text,,,,mood = rude", 4, "no such question"),
        (TONE + "why,text,,,,tone = sad", 4, "“sad” is not one of its choices"),
        ("why,text,,,,tone = rude\n" + TONE, 2, "must come after “tone”"),
        ("n" * 256 + ",text", 2, "256 characters, of at most 255"),
        (TONE + ",," + "c" * 2001, 4, "2,001 characters, of at most 2,000"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_a_bad_row_is_named_with_its_cause(rows, line, cause):
    with pytest.raises(UserError) as refusal:
        codebook_from(HEADER + rows)
    [problem] = refusal.value.problems
    assert problem.startswith(f"Line {line}: ") and cause in problem


def test_all_bad_rows_are_named_at_once_but_not_what_follows_from_them():
    with pytest.raises(UserError) as refusal:
        codebook_from(HEADER + "a,wheel\nb,text,,,,a = 1\nc,single,x")
    assert [problem[:6] for problem in refusal.value.problems] == ["Line 2", "Line 4"]


def sized(questions, choices):
    each = "|".join(f"c{n}" for n in range(choices))
    return HEADER + "".join(f"q{n},single,{each}\n" for n in range(questions))


@pytest.mark.parametrize(
    ("most", "more", "refusal"),
    [
        ((200, 2), (201, 2), "201 questions; the limit is 200"),
        ((1, 200), (1, 201), "201 choices; the limit is 200"),
        ((10, 200), (11, 182), "2,002 choices in all; the limit is 2,000"),
    ],
)
def test_the_limits_are_as_stated(most, more, refusal):
    assert len(codebook_from(sized(*most)).questions) == most[0]
    with pytest.raises(UserError, match=refusal):
        codebook_from(sized(*more))


@pytest.mark.parametrize(
    ("text", "refusal"),
    [("question,type\n", "no questions under it"), ("question,choice\na,b", "Name that.*“type”")],
)
def test_a_table_that_is_no_codebook_is_refused(text, refusal):
    with pytest.raises(UserError, match=refusal):
        codebook_from(text)


def test_the_example_in_the_manual_is_read():
    manual = (Path(__file__).parents[3] / "docs/how-to/codebooks.md").read_text(encoding="utf-8")
    codebook = codebook_from(manual.split("```csv\n")[1].split("```")[0])
    assert [len(question.choices) for question in codebook.questions] == [2, 3, 5, 0]
    assert codebook.named("how").show_if and codebook.named("upset").opinion
