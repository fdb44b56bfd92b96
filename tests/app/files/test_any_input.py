"""Whatever a lab's file holds, its reader gives a sound result or a UserError.

Bare tables are covered in test_tables.py, and files of answers in answers/test_properties.py.
"""

import io
import zipfile
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from answer_files import csv_of
from hypothesis import given
from hypothesis import strategies as st

from crowdsift.app.errors import UserError
from crowdsift.app.files.answers import Answer, answer_tables, read_gold
from crowdsift.app.files.glossary import read_glossary
from crowdsift.app.files.history import read_history
from crowdsift.app.files.sources import TaskSource, open_source
from crowdsift.app.files.tables import read_table
from crowdsift.app.files.task_columns import guess_columns
from crowdsift.app.files.task_facts import TaskFacts
from crowdsift.app.files.task_rows import parse_tasks, suggest_choices
from crowdsift.app.files.task_texts import read_task_texts

NUMBERS = ("0", "1", "85", "0,5", "50%", "1.000", "1 200", "1e999", "-1", "nan", "٣", "²")
LISTS = ("x|y", "x|x", '["x", "y"]', "['x', 'y']", "[[]]", '["\\ud83d", 1]', '{"x": 1}')
ODD_CELLS = st.sampled_from(["", " ", "X", "A", "NA", "a.png", *NUMBERS, *LISTS]) | st.text(
    max_size=4
)
# What each column should hold. Without these, hardly any file would get past its first row.
USUAL_CELLS = {
    **dict.fromkeys(["id", "task", "worker", "term"], tuple("123456")),
    **dict.fromkeys(["gold", "label", "A", "text", "domain", "concept"], ("x", "y")),
    "B": ("z",),
    "choices": ("x|y",),
    "media": ("",),
    "accuracy": ("0.5", "1"),
    "prior": ("0.5", ""),
    "tasks": ("20",),
}
COLUMNS = st.sampled_from(["", "explanation", "Accuracy %", "Task", *USUAL_CELLS])


@st.composite
def files(draw, *headers):
    """A table under one of the headers, with further columns and a few odd cells."""
    header = draw(st.sampled_from(headers)).split() + draw(st.lists(COLUMNS, max_size=2))
    usual = st.tuples(*(st.sampled_from(USUAL_CELLS.get(column, [""])) for column in header))
    rows = draw(st.lists(usual.map(list), max_size=3))
    for row in rows:
        for at in draw(st.lists(st.integers(0, len(header) - 1), max_size=2)):
            row[at] = draw(ODD_CELLS)
    return csv_of(header, *rows).encode()


TASK_FILES = files(
    *("id", "text", "id text gold", "id text choices gold domain", "id text A B gold", "id media"),
    "task label confidence answers status domain text media",
)
GOLD_FILES = files("task gold", "id label", "task")


def check_tasks(source):
    columns = guess_columns(source)
    shared = suggest_choices(source, columns) or ("x", "y")
    tasks = parse_tasks(source, columns, shared)
    ids = [task.id for task in tasks if task.id]
    assert len(set(ids)) == len(ids)
    for task in tasks:
        assert (task.media and task.media.read()) or task.text.strip()
        assert task.gold in (None, *(task.choices or shared))


@given(TASK_FILES)
def test_tasks(data):
    with suppress(UserError):
        check_tasks(TaskSource(read_table(data, "tasks.csv"), {}))


@given(TASK_FILES)
def test_texts_for_detecting_domains(data):
    with suppress(UserError):
        read = read_task_texts(read_table(data, "tasks.csv"))
        assert len(set(read.ids)) == len(read.texts) > 0


@given(GOLD_FILES)
def test_gold(data):
    with suppress(UserError):
        gold = read_gold(read_table(data, "gold.csv"))
        assert gold and all(gold) and all(gold.values())


@given(files("id choices", "task domain", "id A B domain"), GOLD_FILES)
def test_tasks_and_gold_beside_answers(tasks, gold):
    facts = TaskFacts([Answer(task, "ann", "x") for task in "123456"])
    with suppress(UserError):
        facts.add_tasks(read_table(tasks, "tasks.csv"), None)
    with suppress(UserError):
        facts.add_gold(read_table(gold, "gold.csv"), None)
        assert all(label in facts.choices.get(task, [label]) for task, label in facts.gold.items())


@given(files("worker domain accuracy tasks"))
def test_history(data):
    with suppress(UserError):
        rows = read_history(data, "history.csv")
        assert all(row.worker and row.domain and 0 <= row.correct <= row.total for row in rows)


@given(files("term domain", "term domain concept prior"))
def test_glossary(data):
    with suppress(UserError):
        entries = read_glossary(read_table(data, "terms.csv"))
        assert all(each.term and each.domain and 0 <= (each.prior or 0) <= 1 for each in entries)


ENTRIES = {
    **dict.fromkeys(["t.csv", "t.txt"], b"text\nhello\n"),
    **dict.fromkeys(["a.png", "é/b.png"], b"picture"),
    "media.csv": b"id,media\n1,a.png\n",
    **dict.fromkeys(["empty.png", "d/"], b""),
    **dict.fromkeys(["inner.zip", "t.xlsx", "../c.png"], b"PK\x03\x04"),
}


@st.composite
def zips(draw):
    """A small zip, in which a few bytes may be overwritten."""
    packed = io.BytesIO()
    method = draw(st.sampled_from([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED]))
    with zipfile.ZipFile(packed, "w") as archive:
        for name in draw(st.lists(st.sampled_from(list(ENTRIES)), unique=True, max_size=3)):
            archive.writestr(zipfile.ZipInfo(name), ENTRIES[name], method)
    data = bytearray(packed.getvalue())
    places = st.integers(0, len(data) - 1)
    for at, byte in draw(st.dictionaries(places, st.integers(0, 255), max_size=3)).items():
        data[at] = byte
    return bytes(data)


@given(zips())
def test_zips(data):
    with suppress(UserError):
        assert answer_tables(data, "answers.zip")
    with suppress(UserError):
        read_table(data, "table.zip")
    with TemporaryDirectory() as folder, suppress(UserError):
        path = Path(folder, "tasks.zip")
        path.write_bytes(data)
        with open_source(path) as source:
            check_tasks(source)
