import json

from answer_files import csv_of, jsonl_of, read, tables_of
from hypothesis import given
from hypothesis import strategies as st

from crowdsift.app.errors import UserError
from crowdsift.app.files.answers import holds_answers

TOOLS = [
    *("", "task worker label", "id rater1 rater2", "id annotator_1 label_1 annotator_2 label_2"),
    *("HITId WorkerId Answer.a", "HITId WorkerId Answer.taskAnswers", "id text label"),
    *("HITId WorkerId Answer.q.x Answer.q.y", "OUTPUT:a ASSIGNMENT:worker_id INPUT:text"),
    *("_unit_id _worker_id a a_gold", "id annotator annotation_id lead_time a"),
    *("id data annotations", "StartDate ResponseId Q1 1_Q2", "Timestamp a b"),
    "task worker label phase revisions excluded",
]
COLUMNS = st.sampled_from(["", *" ".join(TOOLS).split(), "gold", "time", "seconds", "Status"])
KEYS = st.sampled_from(["result", "value", "choices", "from_name", "completed_by", "taxonomy", "a"])
NESTED = st.recursive(
    st.sampled_from([None, True, 1, "x"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)
CELLS = st.one_of(
    st.sampled_from(["", "x", "y", "1", "true", "x|y", "a@example.org", "[]", "{}", "0001-01-01"]),
    st.text(max_size=4),
    NESTED.map(json.dumps),
    NESTED.map(lambda value: json.dumps([{"result": [{"from_name": "a", "value": value}]}])),
)
OPTIONS = st.dictionaries(
    st.sampled_from(["task", "worker", "label"]),
    COLUMNS | st.sampled_from(["*", "[", ","]),
    max_size=2,
)


@st.composite
def odd_files(draw):
    header = draw(st.sampled_from(TOOLS)).split() + draw(st.lists(COLUMNS, max_size=2))
    row = st.lists(CELLS, min_size=len(header), max_size=len(header))
    return csv_of(header, *draw(st.lists(row, min_size=1, max_size=3)))


@given(st.lists(odd_files(), min_size=1, max_size=2), OPTIONS)
def test_any_table_gives_whole_answers_or_a_message(texts, options):
    files = {f"{number}.csv": text for number, text in enumerate(texts)}
    try:
        for table in tables_of(files):
            holds_answers(table)
        found = read(files, **options)
    except UserError:
        return
    assert all(all(answer) and "\0" not in answer.label for answer in found.answers)
    assert len({answer[:2] for answer in found.answers}) == len(found.answers) > 0


@given(
    st.lists(
        st.lists(st.sampled_from(["x", "-1", "très bien", 'a, "b"', "是"]), min_size=2, max_size=2),
        min_size=1,
        max_size=5,
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_shape_and_separator_do_not_change_the_answers(grid, separator, end):
    def saved(header, rows):
        return csv_of(header.split(), *rows, separator=separator, end=end)

    raters = ["rater1", "rater2"]
    wide = [(f"0{task}", *labels) for task, labels in enumerate(grid)]
    long = [(row[0], rater, row[at]) for row in wide for at, rater in enumerate(raters, start=1)]
    shapes = [
        saved("task worker label", long),
        saved("HITId WorkerId Answer.q", long),
        saved("ASSIGNMENT:task_id ASSIGNMENT:worker_id OUTPUT:q", long),
        saved("_unit_id _worker_id q", long),
        saved("id rater1 rater2", wide),
        jsonl_of(*({"item": task, "rater": who, "answer": label} for task, who, label in long)),
        {
            f"{rater}.csv": saved("id label", [row[::2] for row in long if row[1] == rater])
            for rater in raters
        },
    ]
    for files in shapes:
        assert set(read(files).answers) == set(long)
