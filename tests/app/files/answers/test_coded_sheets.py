import pytest
from coded import EVERY_TYPE, codebook_from

from crowdsift.app.errors import UserError
from crowdsift.app.files.answers.coded.form_rules import FormRules
from crowdsift.app.files.answers.coded.gold import read_coded_gold
from crowdsift.app.files.answers.coded.reader import holds_coded_answers, read_coded
from crowdsift.app.files.answers.layout import ColumnOptions
from crowdsift.app.files.tables.table import read_table

TAGS = "question,type,choice,required\nok,single,yes,\n,,no,\ntags,multi,a,no\n,,b,\n,,NA,\n"
ONE = "question,type,choice\nmood,single,glad\n,,sad\n"


def read(*texts, codebook=EVERY_TYPE, **options):
    """{"task worker": {question: cell}}, and the notes."""
    book = codebook_from(codebook)
    tables = [read_table(text.encode(), f"f{n}.csv") for n, text in enumerate(texts, 1)]
    found, rules = read_coded(tables, book, ColumnOptions(**options)), FormRules(book)
    answers = {
        " ".join(pair): cells(book, rules.visible(one)) for pair, one in found.answers.items()
    }
    return answers, "\n".join(found.notes + rules.notes())


def cells(book, responses):
    return {book.by_id[id].name: book.by_id[id].to_cell(value) for id, value in responses.items()}


def test_wide_long_and_a_row_a_tick_read_alike_by_code_or_text():
    expected = {
        "t1 ann": {"even": "yes", "factors": "3|4", "half": 6, "liking": "3"},
        "t2 ann": {"even": "no", "half": 0.5, "liking": "1", "comment": "odd"},
    }
    wide = "task,worker,even,factors,half,liking,comment\nt1,ann,YES,four|3,6.0,a lot,\n"
    assert read(wide + "t2,ann,no,NA,0.5,1.0,odd")[0] == expected
    long = "task,worker,{}\nt1,ann,even,yes\nt1,ann,half,6\nt2,ann,even,no\nt2,ann,half,.5\n"
    long += "t2,ann,liking,1\nt2,ann,comment,odd\nt1,ann,liking,3\nt1,ann,comment,NaN\n"
    assert read(long.format("question,label") + "t1,ann,factors,3|4")[0] == expected
    by_tick = "t1,ann,factors,3\nt1,ann,factors,four"
    assert read(long.format("variable,value") + by_tick)[0] == expected


def test_questions_may_have_the_names_of_our_columns():
    names = ["label", "question", "type", "time", "user", "text"]
    codebook = "question,type\n" + "".join(f"{name},number\n" for name in names)
    expected = {"7 2": dict(zip(names, range(6), strict=True))}
    wide = f"post_id,coder_id,{','.join(names)}\n7,2,0,1,2,3,4,5"
    assert read(wide, codebook=codebook) == (expected, "")
    long = "task,worker,question,label\n" + "".join(f"7,2,{n},{at}\n" for at, n in enumerate(names))
    assert read(long, codebook=codebook) == (expected, "")


def test_a_blank_is_nothing_ticked_but_a_lacking_question_is_not_answered():
    assert read("task,worker,ok,tags\nt,w,yes,", codebook=TAGS)[0]["t w"] == {
        "ok": "yes",
        "tags": "",
    }
    answers, notes = read("task,worker,ok,colour\nt,w,yes,red", codebook=TAGS)
    assert answers == {"t w": {"ok": "yes"}}
    assert "ignored “colour”" in notes
    assert "do not cover “tags”" in notes
    answers, notes = read("task,worker,ok,tags\nt,w,NA,NA\nu,w,,", codebook=TAGS)
    assert answers == {"t w": {"tags": "NA"}}
    assert "left out 1 answer with no response (first at line 3)" in notes


def test_hidden_responses_are_dropped_and_broken_rules_reported():
    answers, notes = read("task,worker,even,factors\na,w,no,3\nb,w,yes,3|0\nc,w,yes,\nd,w,no,4")
    assert [own.get("factors") for own in answers.values()] == [None, "3|0", None, None]
    assert "Dropped 2 responses to “factors”" in notes
    assert "f1.csv, line 3): “neither” cannot be ticked with anything else." in notes
    assert "1 answer with no response to the required “factors” (first in f1.csv, line 4)" in notes


def test_every_bad_cell_of_every_file_is_named():
    with pytest.raises(UserError) as refusal:
        read(
            "task,worker,even,half\na,w,maybe,1\nb,w,yes,101\nc,w,maybe,1",
            "task,worker,question,label\na,v,half,lots",
        )
    for words in (
        "Line 2, column “even”: “maybe” is not one of its choices",
        "Line 3, column “half”: The number must be from 0 to 100",
        "Line 4, column “even”",
        "Line 2, column “label” (question “half”): “lots”",
    ):
        assert words in str(refusal.value)


def test_the_later_of_two_answers_counts_and_other_questions_merge():
    timed = "task,worker,even,comment,time\nt,w,no,,2024-05-02T10:00\nt,w,yes,hm,2024-05-01T10:00"
    answers, notes = read(timed, "task,worker,half\nt,w,2", "task,worker,half\nt,w,3")
    assert answers == {"t w": {"even": "no", "half": 3}}
    assert "f1.csv: left out 1 row replaced" in notes
    assert "f2.csv: left out" not in notes
    assert "f3.csv: left out 1 row replaced" in notes
    long = "task,worker,question,label\nt,w,tags,a|b\nt,w,tags,a|NA\nt,w,size,4"
    answers, notes = read(long, codebook=TAGS)
    assert answers == {"t w": {"tags": "a|NA"}}
    assert "ignored 1 row for “size”" in notes


def test_the_shapes_of_plain_files_are_read_too():
    expected = {"t ann": {"mood": "glad"}, "t ben": {"mood": "sad"}}
    assert read("task,worker,label\nt,ann,glad\nt,ben,sad", codebook=ONE)[0] == expected
    assert read("task,ann,ben\nt,glad,sad", codebook=ONE, label="ann,ben")[0] == expected
    named = "what,who,how\nt,ann,glad\nt,ben,sad"
    assert read(named, codebook=ONE, task="what", worker="who", label="how")[0] == expected
    assert list(read("task,even\nt,no", "task,even\nt,yes")[0]) == ["t f1", "t f2"]
    by_coder, _ = read("task,question,coder1,coder2\nt,even,no,yes\nt,half,1,2")
    assert by_coder["t coder2"] == {"even": "yes", "half": 2}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("task,worker,odd\nt,w,1", "none of the codebook’s questions"),
        ("task,worker,question,label\nt,w,odd,1", "It has “odd”"),
        ("task,who,even\nt,w,no", "holds the worker"),
        ("task,worker,even,simulated\nt,w,no,yes", "comes from a rehearsal"),
        ("task,worker,Even,EVEN\nt,w,no,yes", "could each be the question"),
    ],
)
def test_refusals(text, words):
    with pytest.raises(UserError, match=words):
        read(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("task,worker,even\nt,w,no", True),
        ("task,user,even\nt,w,no\nt,v,no", True),
        ("task,rater,variable,value\nt,w,even,no", True),
        ("task,agent,user,even\nt,Hi,Hello,no\nu,Bye,So long,no", False),
        ("task,text,even\nt,Is 2 even?,yes", False),
    ],
)
def test_answers_are_told_from_tasks_with_gold(text, expected):
    table = read_table(text.encode(), "f.csv")
    assert holds_coded_answers(table, codebook_from(EVERY_TYPE)) is expected


def test_gold_is_read_long_or_wide():
    book, notes = codebook_from(EVERY_TYPE), []

    def gold(text):
        found = read_coded_gold(read_table(text.encode(), "gold.csv"), book, None, notes)
        return {task: cells(book, known) for task, known in found.items()}

    expected = {"t": {"even": "yes", "factors": "3|4"}}
    assert gold("task,question,truth\nt,even,yes\nt,factors,3\nt,factors,4\nu,even,") == expected
    assert gold("task,even_gold,gold_factors\nt,yes,3|4\nu,NA,") == expected
    assert gold("task,even,factors,liking\nt,yes,3|4,2") == expected
    assert "“liking”, with no right answer" in notes[-1]
    with pytest.raises(UserError, match="Line 3, task “t”: “even” is “yes” and “no”"):
        gold("task,even\nt,yes\nt,no")
