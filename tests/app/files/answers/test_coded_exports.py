"""Other tools' exports with all their questions, and the codebook worked out from them."""

import json
from collections import Counter

import pytest
from answer_files import csv_of, jsonl_of, read, tables_of

from crowdsift.app.errors import UserError
from crowdsift.app.files.answers import answer_tables_at
from crowdsift.app.files.answers.coded.reader import read_coded
from crowdsift.app.files.answers.layout import ColumnOptions
from crowdsift.app.files.answers.tools.coded import coded_export, offered_codebook
from crowdsift.app.files.codebooks.reader import read_codebook
from crowdsift.app.files.codebooks.writer import codebook_table


def codebook_of(text):
    return read_codebook(*tables_of({"codebook.csv": text}))


def described(codebook):
    """Each question as `type choice/choice`, with a ? if it is optional."""
    return {
        q.name: f"{q.type}{'' if q.required else '?'} {'/'.join(c.text for c in q.choices)}".strip()
        for q in codebook.questions
    }


class Coded:
    """Files read by a codebook, or by the offered one after its download and upload."""

    def __init__(self, files, codebook=None, **options):
        tables = files if isinstance(files, list) else tables_of(files)
        options, notes = ColumnOptions(**options), []
        if codebook is None:
            offered, notes = offered_codebook(tables, options)
            columns, rows = codebook_table(offered)
            codebook = csv_of(columns, *rows)
            assert described(codebook_of(codebook)) == described(offered)
        self.codebook = codebook_of(codebook)
        self.read = read_coded(tables, self.codebook, options)
        self.questions = described(self.codebook)
        self.notes = "\n".join(notes + self.read.notes)
        self.answers = {
            " ".join(pair): self.cells(given.responses) for pair, given in self.read.answers.items()
        }

    def cells(self, responses):
        return {
            q.name: q.to_cell(responses[q.id]) for q in self.codebook.active if q.id in responses
        }


CONTROLS = [
    {
        "tone": {"choices": ["warm"]},
        "topics": {"choices": ["pets, wild", "food"]},
        "stars": {"rating": 4},
        "count": {"number": 2.5},
        "better": {"selected": "left"},
        "why": {"text": ["Ask ann@example.org"]},
        "names": {"start": 0, "end": 2, "labels": ["person"]},
    },
    {
        "tone": {"choices": ["cold"]},
        "topics": {"choices": ["food"]},
        "stars": {"rating": 3},
        "better": {"selected": "right"},
    },
]
SHOWN = {"text": "Hi", "reply1": "Purr", "reply2": "Woof"}


def label_studio(shape):
    full = [
        {
            "completed_by": who,
            "lead_time": 2.5,
            "ground_truth": who == 2,
            "result": [{"from_name": name, "value": value} for name, value in controls.items()],
        }
        for who, controls in enumerate(CONTROLS, 1)
    ]
    if shape == "json":
        skipped = {"completed_by": 3, "was_cancelled": True, "result": []}
        return {"e.json": json.dumps([{"id": 7, "data": SHOWN, "annotations": [*full, skipped]}])}
    if shape == "storage":
        task = {"task": {"id": 7, "data": SHOWN}}
        return {f"out/{n}.json": json.dumps(one | task) for n, one in enumerate(full, 1)}

    def short(value):
        listed = value.get("choices") or (value.get("text") if len(value) == 1 else None)
        return [value] if not listed else listed[0] if len(listed) == 1 else value

    records = [
        {"id": 7, "annotator": who, "annotation_id": who, "lead_time": 2.5, **SHOWN}
        | {name: short(value) for name, value in controls.items()}
        for who, controls in enumerate(CONTROLS, 1)
    ]
    if shape == "min":
        return {"e.json": json.dumps(records)}
    cells = ([record.get(key, "") for key in records[0]] for record in records)
    return csv_of(
        records[0], *([c if isinstance(c, str) else json.dumps(c) for c in r] for r in cells)
    )


@pytest.mark.parametrize("shape", ["json", "storage", "min", "csv"])
def test_label_studio_controls_keep_their_types(shape):
    found = Coded(label_studio(shape))
    assert found.questions == {
        "tone": "single cold/warm",
        "topics": "multi food/pets, wild",
        "stars": "scale 1/2/3/4",
        "count": "number?",
        "better": "pair a/b",
        "why": "text?",
    }
    assert found.answers["7 1"].pop("why").startswith("Ask annotator-")
    assert found.answers == {
        "7 1": {
            "tone": "warm",
            "topics": "food|pets, wild",
            "stars": "4",
            "count": 2.5,
            "better": "a",
        },
        "7 2": {"tone": "cold", "topics": "food", "stars": "3", "better": "b"},
    }
    assert found.read.inputs == {"7": {"text": "Hi", "a": "Purr", "b": "Woof"}}
    assert found.read.answers["7", "1"].timing.seconds == 2.5
    assert "left out “names”, which holds spans" in found.notes
    if shape in ("json", "storage"):
        assert found.cells(found.read.gold["7"]) == found.answers["7 2"]


MTURK = csv_of(
    [
        *("HITId", "WorkerId", "AssignmentStatus", "Input.text"),
        *(f"Answer.{n}" for n in ("pet.cat", "pet.dog", "size.label", "tags", "email", "time")),
    ],
    ["h", "A", "Approved", "Purr", "true", "true", "small", "x|y", "a@example.org", "day"],
    ["h", "B", "Submitted", "Purr", "false", "false", "big", "y", "b@example.org", "night"],
    ["h", "C", "Rejected", "Purr", "true", "false", "huge", "z", "", "day"],
    ["h", "D", "Submitted", "Purr", "FALSE", "TRUE", "Small", "x", "", "day"],
)


def test_mturk_boxes_lists_and_choices():
    found = Coded(MTURK)
    assert found.questions == {
        "pet": "multi? cat/dog",
        "size": "single big/small",
        "tags": "multi x/y",
        "time (question)": "single day/night",
    }
    assert [list(cells.values()) for cells in found.answers.values()] == [
        ["cat|dog", "small", "x|y", "day"],
        ["", "big", "y", "night"],
        ["dog", "small", "x", "day"],
    ]
    assert [given.line for given in found.read.answers.values()] == [2, 3, 5]
    assert "@" not in repr(found.read)
    assert "“Answer.email”, which may hold personal details" in found.notes


def test_a_codebook_of_ones_own_gives_codes_and_names_what_it_lacks():
    found = Coded(MTURK, "question,type,choice,code\nPet,single,cat,1\n,,dog,2\ntime,text,,")
    assert found.answers == {
        "h A": {"time": "day"},
        "h B": {"time": "night"},
        "h D": {"Pet": "2", "time": "day"},
    }
    assert "1 response to “Pet” with more than one choice (first at line 2)" in found.notes
    assert "left out “size.label”, “tags”, which the codebook does not have" in found.notes


def test_a_response_that_the_codebook_lacks_is_refused_by_its_line():
    with pytest.raises(UserError, match=r"Line 3.*“size”.*“big” is not one of its choices"):
        Coded(MTURK, "question,type,choice\nsize,single,small\n,,large")
    with pytest.raises(UserError, match=r"none of the codebook.s questions\. It has “pet”"):
        Coded(MTURK, "question,type\nmood,text")


def test_crowd_form_answers_are_unpacked():
    forms = [{"pet": {"cat": True, "dog": n > 0}, "weight": n * 7.5} for n in range(6)]
    rows = [["h", f"W{n}", json.dumps([form])] for n, form in enumerate(forms)]
    found = Coded(csv_of(["HITId", "WorkerId", "Answer.taskAnswers"], *rows))
    assert found.questions == {"pet": "multi cat/dog", "weight": "number"}
    assert found.answers["h W1"] == {"pet": "cat|dog", "weight": 7.5}


SLOTS = (
    "HITId,WorkerId,WorkTimeInSeconds,Input.text_1,Input.text_2,"
    "Answer.pet_1,Answer.pet_2,Answer.size_1,Answer.size_2,Answer.comments\n"
    "h,A,10,Purr,Woof,cat,dog,small,big,Thanks\n"
)


def test_numbered_slots_are_tasks_unless_the_codebook_names_them():
    found = Coded(SLOTS)
    assert found.answers == {
        "h/1 A": {"pet": "cat", "size": "small"},
        "h/2 A": {"pet": "dog", "size": "big"},
    }
    assert found.read.inputs == {"h/1": {"text": "Purr"}, "h/2": {"text": "Woof"}}
    assert found.read.answers["h/1", "A"].timing.seconds == 5
    assert "not asked of each of them: “comments”" in found.notes
    whole = Coded(SLOTS, "question,type\npet_1,text\npet_2,text")
    assert whole.answers == {"h A": {"pet_1": "cat", "pet_2": "dog"}}


def test_two_questions_about_two_sentences_are_one_task():
    text = "HITId,WorkerId,Input.s1,Input.s2,Answer.Q1,Answer.Q2\nh,A,Purr,Woof,yes,no"
    assert Coded(text).answers == {"h A": {"Q1": "yes", "Q2": "no"}}


def test_a_codebook_joins_columns_that_are_named_after_its_choices():
    text = "HITId,WorkerId,Answer.cat,Answer.dog\nh,A,on,on\nh,B,,on"
    found = Coded(text, "question,type,choice\npets,multi,cat\n,,dog\n,,fish")
    assert found.answers == {"h A": {"pets": "cat|dog"}, "h B": {"pets": "dog"}}


def test_potato_schemes():
    found = Coded(
        "user,instance_id,displayed_text,pet:::cat,pet:::dog,pet:::free_response,"
        "fun:::scale_2,fun:::scale_3,loud:::slider,why:::text_box,rate:::pace,rate:::plot\n"
        "ann,a,Hi,true,true,A fish,2,,30,Because,good,bad\nben,a,Hi,,true,,,3,55,,bad,good"
    )
    assert found.questions == {
        "pet": "multi cat/dog",
        "pet free_response": "text?",
        "fun": "scale 1/2/3",
        "loud": "number",
        "why": "text?",
        "rate pace": "single bad/good",
        "rate plot": "single bad/good",
    }
    assert list(found.answers["a ben"].values()) == ["dog", "3", 55, "bad", "good"]
    assert found.read.inputs == {"a": {"text": "Hi"}}


def test_toloka_outputs_and_their_gold():
    header = ["INPUT:text", "OUTPUT:ok", "OUTPUT:pets", "GOLDEN:ok", "ASSIGNMENT:task_id"]
    found = Coded(
        csv_of(
            [*header, "ASSIGNMENT:worker_id"],
            ["Purr", "true", '["cat","dog"]', "true", "t", "A"],
            ["Purr", "false", '{"cat":false,"dog":true}', "true", "t", "B"],
            separator="\t",
        )
    )
    assert found.answers == {
        "t A": {"ok": "true", "pets": "cat|dog"},
        "t B": {"ok": "false", "pets": "dog"},
    }
    assert found.cells(found.read.gold["t"]) == {"ok": "true"}


def test_figure_eight_lists_ticks_on_lines():
    found = Coded(
        "_unit_id,_worker_id,_ip,pets,size,remarks,pets_gold,size_gold,text\n"
        '1,A,192.0.2.1,"cat\ndog",big,"Hard.\nVery.",cat,"big\nsmall",Purr\n'
        '1,B,192.0.2.2,cat,big,,cat,"big\nsmall",Purr\n'
        "2,A,192.0.2.1,dog,small,,,,Woof\n"
    )
    assert found.questions == {
        "pets": "multi cat/dog",
        "size": "single big/small",
        "remarks": "text?",
    }
    assert found.answers["1 A"] == {"pets": "cat|dog", "size": "big", "remarks": "Hard.\nVery."}
    # A test question that accepts either size has no one right size.
    assert found.cells(found.read.gold["1"]) == {"pets": "cat"}
    assert found.read.inputs == {"1": {"text": "Purr"}, "2": {"text": "Woof"}}


def test_zooniverse_tasks_of_two_workflows_make_one_answer():
    def row(name, workflow, *values):
        tasks = [{"task": f"T{n}", "task_label": "Seen?", "value": v} for n, v in enumerate(values)]
        return [name, workflow, json.dumps(tasks), 5]

    found = Coded(
        csv_of(
            ["user_name", "workflow_id", "annotations", "subject_ids"],
            row("ann", 1, ["Fox", "Hare"], [{"x": 1, "y": 2}]),
            row("ann", 2, "Night"),
            row("ben", 1, [{"choice": "Fox", "answers": {"HOWMANY": "2"}}], []),
        )
    )
    assert found.answers == {
        "5 ann": {"workflow 1 T0": "Fox|Hare", "workflow 2 T0": "Night"},
        "5 ben": {"workflow 1 T0": "Fox"},
    }
    assert found.codebook.questions[0].prompt == "Seen?"
    assert "“workflow 1 T1”, which holds regions of images" in found.notes
    assert "not the details" in found.notes


def test_doccano_members_share_a_codebook_and_tasks_that_are_numbered_apart():
    ana = jsonl_of(
        {"id": 1, "text": "Purr", "label": ["cat", "a|b"]}, {"id": 2, "text": "Moo", "label": []}
    )
    ben = jsonl_of({"id": 9, "text": "Purr", "label": ["dog"]})
    found = Coded({"ana.jsonl": ana, "ben.jsonl": ben})
    assert found.questions == {"label": "multi a/b/cat/dog"}
    assert found.answers == {"1 ana": {"label": "a/b|cat"}, "1 ben": {"label": "dog"}}


def test_spans_alone_give_no_codebook():
    with pytest.raises(UserError, match="“label”, which holds spans"):
        Coded({"a.jsonl": jsonl_of({"id": 1, "text": "Purr", "label": [[0, 4, "sound"]]})})


def qualtrics(questions, *rows):
    """`questions` has each column's name, text and ImportId record."""
    names, texts, ids = zip(*questions, strict=True)
    return csv_of(
        ["StartDate", "ResponseId", *names],
        ["Start Date", "Response ID", *texts],
        [json.dumps(one) for one in ({"ImportId": "start"}, {"ImportId": "_recordId"}, *ids)],
        *(["", f"R{n}", *row] for n, row in enumerate(rows, 1)),
    )


def test_qualtrics_loops_with_ticks_in_one_cell_or_a_column_each():
    columns = [
        column
        for n, item in ((1, "Purr"), (2, "Woof"))
        for column in (
            (f"{n}_Q1", f"{item} - Which?", {"ImportId": f"{n}_QID1"}),
            (f"{n}_Q2_1", f"{item} - Where? - in", {"ImportId": f"{n}_QID2", "choiceId": "1"}),
            (f"{n}_Q2_2", f"{item} - Where? - out", {"ImportId": f"{n}_QID2", "choiceId": "2"}),
            (f"{n}_Q3", f"{item} - Age?", {"ImportId": f"{n}_QID3_TEXT"}),
        )
    ]
    first = ["cat,Dog, large", "in", "out", "3", "Dog, large", "", "out", "-99"]
    found = Coded(qualtrics(columns, first, ["cat", "1", "0", "4", "", "", "", ""]))
    assert found.answers == {
        "1 R1": {"Q1": "cat|Dog, large", "Q2": "in|out", "Q3": 3},
        "2 R1": {"Q1": "Dog, large", "Q2": "out"},
        "1 R2": {"Q1": "cat", "Q2": "in", "Q3": 4},
    }
    assert [q.prompt for q in found.codebook.questions] == ["Which?", "Where?", "Age?"]
    assert found.read.inputs == {"1": {"text": "Purr"}, "2": {"text": "Woof"}}


@pytest.mark.parametrize(
    "heading",
    [
        lambda item, question: f"{item} [{question}]",
        lambda item, question: f"{question} [{item}]",
        lambda item, question: f"{item} - {question}",
    ],
)
def test_a_surveys_grids_give_items_and_questions(heading):
    header = [heading(item, q) for item in ("Purr", "Woof", "Moo") for q in ("Loud", "Kind")]
    found = Coded({"f.csv": csv_of(["Timestamp", "Age", *header], ["1", 31, 1, 2, 2, 1, 2, 2])})
    by_text = {found.read.inputs[pair[:-4]]["text"]: cells for pair, cells in found.answers.items()}
    assert by_text == {
        "Purr": {"Loud": "1", "Kind": "2"},
        "Woof": {"Loud": "2", "Kind": "1"},
        "Moo": {"Loud": "2", "Kind": "2"},
    }
    assert "not asked of each of them: “Age”" in found.notes


def test_a_forms_questions_that_come_round_again():
    header = ["Timestamp", "Email Address", "Purr?", "Sure?", "Woof?", "Sure?"]
    rows = (
        ["1", "a@example.org", "cat;dog", "yes", "dog", "no"],
        ["2", "b@example.org", "cat", "no", "", ""],
    )
    found = Coded(csv_of(header, *rows))
    assert found.questions == {"answer": "multi cat/dog", "Sure?": "single no/yes"}
    assert [(pair[:15], *cells.values()) for pair, cells in found.answers.items()] == [
        ("Purr? annotator", "cat|dog", "yes"),
        ("Woof? annotator", "dog", "no"),
        ("Purr? annotator", "cat", "no"),
    ]


def form(*cells):
    return csv_of(
        ["Timestamp", "Which one", "Heard"], *([n, "c", cell] for n, cell in enumerate(cells))
    )


@pytest.mark.parametrize(
    ("cells", "question"),
    [
        (["Cat, Dog", "Cat", "Dog"], "multi Cat/Dog"),
        (["Yes, mostly", "Yes, fully", "No"], "single No/Yes, fully/Yes, mostly"),
        (["Yes", "Yes, mostly", "No", "No, mostly"], "single No/No, mostly/Yes/Yes, mostly"),
        (["Cat, Dog, if large", "Cat", "Dog, if large"], "multi Cat/Dog, if large"),
        (["Pet (Cat, Dog), Cow", "Cow", "Pet (Cat, Dog)"], "multi Cow/Pet (Cat, Dog)"),
        (["1,000", "2,000", "1,000"], "single 1,000/2,000"),
        (["1", "2", "10", "2.0", ""], "single 1/2/10"),
        ([str(n * 3) for n in range(20)], "number"),
        ([f"It was, I think, sound number {n}, or so" for n in range(6)], "text?"),
    ],
)
def test_a_type_is_worked_out_with_caution(cells, question):
    assert Coded(form(*cells), task="Which one").questions == {"Heard": question}


def test_a_codebook_tells_a_choices_own_comma():
    codebook = 'question,prompt,type,choice\nsound,Heard,multi,"Cat, Dog"\n,,,Cat\n,,,Cow'
    found = Coded(form("Cat, Dog, Cow", "Cat, Cow"), codebook, task="Which one")
    assert [cells["sound"] for cells in found.answers.values()] == ["Cat, Dog|Cow", "Cat|Cow"]


def test_a_labs_own_sheets_get_a_codebook_wide_or_long():
    wide = "task,worker,text,pets,size\n1,A,Purr,cat|dog,big\n1,B,Purr,cat,\n2,A,Woof,dog,small"
    ticks = "1,A,pets,cat\n1,A,pets,dog\n1,B,pets,cat\n2,A,pets,dog\n1,A,size,big\n2,A,size,small"
    found, long = Coded(wide), Coded("task,worker,question,label\n" + ticks)
    assert (
        found.questions == long.questions == {"pets": "multi cat/dog", "size": "single? big/small"}
    )
    assert found.answers == long.answers
    assert coded_export(tables_of(wide), ColumnOptions()) is None


def test_without_a_codebook_refusals_point_to_one():
    for text in (MTURK, "Timestamp,Pets?\n1,cat;dog\n2,cat\n3,dog"):
        with pytest.raises(UserError, match="--suggest-codebook"):
            read(text)


def test_real_exports_give_their_known_counts(real_data):
    folder = real_data / "exports"
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    del expected["wide_one_column_per_annotator.csv"]
    boxes = expected.pop("mturk_boolean_columns_rejected.csv")
    for name, facts in expected.items():
        found = Coded(answer_tables_at(folder / name))
        first = found.codebook.questions[0].name
        labels = [label for cells in found.answers.values() for label in cells[first].split("|")]
        assert Counter(labels) == facts["label_histogram"], name
        assert (len(found.read.tasks), len(found.read.workers)) == (
            facts["tasks"],
            facts["workers"],
        )
        assert "@" not in repr(found.read), name
    found = Coded(answer_tables_at(folder / "mturk_boolean_columns_rejected.csv"))
    ratings = Counter(cells["poem1rating"] for cells in found.answers.values())
    assert ratings == boxes["question_poem1rating_without_rejected"]["label_histogram"]
    rhymes = Counter(cells["isRhyming"] for cells in found.answers.values())
    assert {poem: rhymes[poem] for poem in ("Poem 1", "Poem 2")} == boxes["label_histogram"]
