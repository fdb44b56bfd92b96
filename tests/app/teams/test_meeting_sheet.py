import io

from answer_files import csv_of
from disputed import SCREENING, cells, decide, disputed, give, upload_sheet
from sqlmodel import select

from crowdsift.app.files.tables.table import read_table
from crowdsift.app.files.tables.writers import write_table
from crowdsift.app.models import Gold, Known, KnownSource

PLAIN = {
    "t0": {"Ann": "yes", "Ben": "yes"},
    "t1": {"Ann": "no", "Ben": "yes"},
    "t2": {"Ann": "yes", "Ben": "no"},
}
CODED = {
    "t1": {
        "Ann": {"keep": "1", "tags": "", "note": "=odd"},
        "Ben": {"keep": "0", "why": "design", "tags": "a|b"},
    }
}


def downloaded(made, format="csv"):
    sent = made.lab.owner.client.get(f"{made.url}/conflicts/sheet.{format}")
    table = read_table(sent.data, f"sheet.{format}")
    return [dict(zip(table.columns, row.cells, strict=True)) for row in table.rows]


def saved(rows, format="csv"):
    return write_table(list(rows[0]), [list(row.values()) for row in rows], format)


def test_a_workbook_goes_to_a_meeting_and_comes_back_as_adjudications(lab):
    made = disputed(lab, CODED, SCREENING)
    keep, why, tags = rows = downloaded(made, "xlsx")
    assert [(r["question"], r["Ann"], r["Ben"], r["notes"]) for r in rows] == [
        ("keep", "include", "exclude", "Ann: =odd"),
        ("why", "", "design", "Ann: =odd"),
        ("tags", "(none)", "a|b", "Ann: =odd"),
    ]
    keep |= {"decision": "Exclude", "reason": "No control group"}
    why["decision"], tags["decision"] = "topic", "(none)"
    sheet = saved(rows[::-1], "xlsx")
    page = upload_sheet(made, sheet, "meeting.xlsx")
    assert "would store 3 decisions" in page.text
    assert cells(made, "t1", "status") == ("conflict",)
    assert "Stored 3 decisions" in page.press("Store the decisions").text
    assert cells(made, "t1", "keep", "keep_reason", "why", "tags_source", "status") == (
        *("0", "No control group", "topic", "adjudicated", "adjudicated"),
    )
    assert "The sheet changes nothing" in upload_sheet(made, sheet, "meeting.xlsx").text
    assert "The sheet changes nothing" in upload_sheet(made, saved(downloaded(made))).text
    with lab.instance.db.read() as session:
        assert set(session.exec(select(Known.source))) == {KnownSource.ADJUDICATION}
        assert not session.exec(select(Gold)).all()


def test_every_bad_row_is_named_and_nothing_is_stored(lab):
    made = disputed(lab, CODED | {"t2": {"Ann": {"keep": "1"}}}, SCREENING)
    rows = ["t1,keep,1", "t9,keep,1", "t1,fun,yes", "t1,tags,c", "t1,keep,0", "t1,why,topic"]
    page = upload_sheet(made, "\n".join(["task,question,decision", *rows, "t2,keep,0"]))
    for problem in (
        "Line 3: This campaign has no task “t9”",
        "Line 4: There is no question “fun” with a right answer",
        "Line 5: “c” is not one of its choices",
        "Line 6: Line 2 decides the same question differently",
        "Line 7: That follow-up does not apply",
        "Line 8: Coders do not differ on task “t2”",
    ):
        assert problem in page.text
    assert "Store the decisions" not in page.text
    assert cells(made, "t1", "keep") == ("",)
    assert "Name that column “decision”" in upload_sheet(made, "task,question\nt1,keep").text


def test_an_old_sheet_says_what_has_changed_since(lab):
    made = disputed(lab, PLAIN)
    decide(made.page("/conflicts").follow("Start deciding"), "yes")
    first, second = downloaded(made)
    decide(made.page("/conflicts?pile=decided").follow("t1 Is 1 even?"), "no")
    give(made, {"t2": {"Cy": "no"}})
    page = upload_sheet(made, saved([first, second | {"decision": "yes"}]))
    assert "1 row holds nothing new" in page.text
    assert "t2 responses changed" in page.text
    give(made, {"t2": {"Cy": "yes"}})
    assert "Nothing was stored, since" in page.press("Store the decisions").text
    assert cells(made, "t2", "label") == ("",)
    page.press("Store the decisions")
    assert [row["label"] for row in made.export()[:3]] == ["yes", "no", "yes"]


def test_a_consensus_is_refused_as_gold_and_taken_as_decisions(lab):
    made = disputed(lab, PLAIN)
    rows = [(f"t{n}", f"Is {n} even?", label) for n, label in enumerate(("yes", "no", "yes"))]
    consensus = csv_of(("id", "text", "gold"), *rows)
    assert "upload it as decisions on the Conflicts page" in lab.upload(consensus, made).text
    lab.confirm()
    answers = io.BytesIO(b"task,worker,label,gold\nt1,Cy,no,no\nt2,Cy,yes,yes\n")
    page = lab.owner.open(f"/answer-uploads?into={made.id}").press(
        "Upload", files=(answers, "a.csv")
    )
    assert "Left out the file’s gold for 2 tasks" in page.text
    with lab.instance.db.read() as session:
        assert not session.exec(select(Gold)).all()
    upload_sheet(made, consensus).press("Store the decisions")
    assert [row["source"] for row in made.export()[:3]] == ["agreed", "adjudicated", "adjudicated"]
    assert "1 new task" in lab.upload("id,text,gold\nt9,Is 9 even?,no", made).text
