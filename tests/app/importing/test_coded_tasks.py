"""Tasks that come with a codebook: which columns they show, and their gold by question."""

import io
import json

import pytest
from click.testing import CliRunner
from coded import EVERY_TYPE, codebook_from, fill, stored_codebook
from lab import Campaign
from sqlmodel import select

from crowdsift.app.cli import main
from crowdsift.app.errors import UserError
from crowdsift.app.files.tasks.rows import Stored
from crowdsift.app.models import Gold, Known, KnownSource, Task
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.importing import writing
from crowdsift.app.services.importing.task_files import Reading, open_tasks
from crowdsift.app.services.tasks.sides import check_sides
from crowdsift.app.storage.codebooks import write_codebook
from crowdsift.app.storage.responses import read_known

TONE = "question,type,choice\ntone,single,kind\n,,rude\nwhy,text,\n"
PAIR = "question,type,opinion\nbetter,pair,yes\n"
GOLDEN = """id,text,gold_even,factors gold,Gold-Half,explanation
t4,Is 4 even?,Yes,four,2.0,It is twice 2.
t5,Is 5 even?,no,,NA,
t6,Is 6 even?,,,,
"""


@pytest.fixture
def read(tmp_path):
    """Parses tasks by a codebook, as an import does."""

    def parse(tasks, codebook=TONE, **options):
        (path := tmp_path / "tasks.csv").write_text(tasks, encoding="utf-8")
        stored = Stored(codebook=codebook_from(codebook))
        with open_tasks(None, Reading(path, **options), stored) as parsed:
            return parsed

    return parse


def upload(lab, tasks, codebook=None, **typed):
    lab.owner.open("/uploads")
    if codebook:
        typed["codebook"] = (io.BytesIO(codebook.encode()), "codebook.csv")
    return lab.owner.press("Upload", files=(io.BytesIO(tasks.encode()), "tasks.csv"), **typed)


def create(lab, tasks, codebook, **typed):
    upload(lab, tasks, codebook)
    lab.confirm(**typed)
    return Campaign(lab, lab.owner.url, lab.owner.page.select_one("#join-link")["value"])


def gold_of(made):
    """{task: {question: cell}}, after checking that just those tasks have a role."""
    codebook = stored_codebook(made)
    with made.lab.instance.db.read() as session:
        names = dict(session.exec(select(Task.id, Task.name)).all())
        known = read_known(session, codebook, Known.source == KnownSource.GOLD)
        assert set(session.exec(select(Gold.task_id))) == set(known)
    return {
        names[task]: {q.name: q.to_cell(own[q.id]) for q in codebook.active if q.id in own}
        for task, own in known.items()
    }


@pytest.mark.parametrize(
    ("study", "shown", "hidden"),
    [
        ("abuse", {"agent": "text", "user": "text"}, []),
        ("emotion", {"text": "text"}, []),
        ("relations", {"text": "text"}, []),
        ("replies", {"query": "text", "a": "markdown", "b": "markdown"}, ["a_name", "b_name"]),
    ],
)
def test_real_studies_show_the_right_columns_unasked(read, real_data, study, shown, hidden):
    folder = real_data / "studies" / study
    parsed = read(*((folder / f"{name}.csv").read_text("utf-8") for name in ("tasks", "codebook")))
    assert parsed.checked_rows()
    assert (parsed.columns.id, parsed.columns.formats, parsed.hidden) == ("task", shown, hidden)


def test_content_is_shown_and_what_could_give_the_answer_away_is_not(read):
    rows = [
        f"doc {n},A tale of {n}.,It ends {n}.,Big Model 4 Turbo,rude,I think {n} is rude,x"
        for n in range(8)
    ]
    parsed = read("\n".join(["task,story,digest,system,tone,notes,gold_tome", *rows]))
    assert (parsed.columns.id, list(parsed.columns.formats)) == ("task", ["story", "digest"])
    assert list(parsed.checked_rows()[0].extra) == ["system", "tone", "notes", "gold_tome"]
    assert "not as gold: “gold_tome”" in parsed.notes[0]
    assert "call it “gold_tone”" in parsed.notes[1]


@pytest.mark.parametrize(
    ("tasks", "codebook", "options", "said"),
    [
        ("text,choices\nHi,x|y", TONE, {}, "each task’s own choices"),
        (TONE, TONE, {}, "looks like a codebook"),
        ("text\nHi", TONE, {"choices": "x,y"}, "the choices are those of its questions"),
        ("text,left,right\nHi,x,y", PAIR, {}, "Rename the two to compare"),
        ("text,a,b\nHi,x,y", PAIR, {"show": "text,a"}, "compares the columns “a” and “b”"),
        ("text\nHi", TONE, {"show": "text:html"}, "“html” is not a format"),
        ("text,gold\nHi,yes", EVERY_TYPE, {}, "“gold_even”, “gold_factors”, “gold_half”"),
        ("text,a,b,gold\nHi,x,y,a", PAIR, {}, "no question has a right answer"),
        ("text,gold_liking\nHi,2", EVERY_TYPE, {}, "asks for an opinion"),
        ("text,why_gold\nHi,So", TONE, {}, "asks for a text"),
        ("text,gold_tone,tone_gold\nHi,kind,rude", TONE, {}, "Keep one"),
        ("text,gold\nHi,kind\nHo,odd", TONE, {}, "Line 3: The gold for “tone” cannot be used"),
        ("text,gold_half\nHi,101", EVERY_TYPE, {}, "from 0 to 100"),
        ("text,gold_factors\nHi,3|0", EVERY_TYPE, {}, "cannot be ticked with anything else"),
        ("text,gold_even,gold_factors\nHi,no,3", EVERY_TYPE, {}, "not asked when “even” is “no”"),
    ],
)
def test_what_does_not_fit_the_codebook_is_refused(read, tasks, codebook, options, said):
    with pytest.raises(UserError, match=said):
        read(tasks, codebook, **options).checked_rows()


def test_a_blank_is_no_gold_even_where_ticking_nothing_is_a_response(read):
    optional = "question,type,choice,required\ntags,multi,x,no\n,,y,\n"
    blank, ticked = read("text,gold\nHi,\nHo,y|x", optional).checked_rows()
    assert blank.known == {} and [len(ticks) for ticks in ticked.known.values()] == [2]


def test_the_command_makes_a_campaign_whole_or_not_at_all(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(main, [*map(str, arguments), "--instance", str(tmp_path / "lab")])

    tasks, codebook = tmp_path / "tasks.csv", tmp_path / "codebook.csv"
    codebook.write_text(TONE)
    tasks.write_text("id,me,you,gold\n1,Hi,Go,odd\n")
    creating = ("campaign", "create", "Chats", tasks, "--codebook", codebook, "--json")
    assert "Line 2" in run(*creating, "--show", "you,me").stderr
    tasks.write_text("id,me,you,gold\n1,Hi,Go,rude\n")
    made = run(*creating, "--show", "you:markdown,me")
    assert json.loads(made.stdout)["id"] == 1
    assert "text from “you”, “me”; gold from “gold”; “you” as markdown" in made.stderr
    tasks.write_text("id,me,you,gold\n1,Hi,Go,rude\n2,Ho,Stay,\n")
    added = run("campaign", "import", "Chats", tasks).stderr
    assert "1 added, 1 already there" in added and "“you” as markdown" in added


def test_gold_by_question_is_imported_and_updated_but_overrules_no_decision(lab):
    made = create(lab, GOLDEN, EVERY_TYPE)
    assert gold_of(made) == {"t4": {"even": "yes", "factors": "4", "half": 2}, "t5": {"even": "no"}}
    assert "3 already there" in lab.upload(GOLDEN, made).text
    half = stored_codebook(made).named("half")
    with lab.instance.db.write() as session:
        task = session.exec(select(Task).filter_by(name="t6")).one()
        decided = {"question_id": half.id, "value": 3.0, "source": KnownSource.ADJUDICATION}
        session.add(Known(task_id=task.id, campaign_id=made.id, **decided))
    again = "id,text,gold_half\nt4,Is 4 even?,2.5\nt5,Is 5 even?,\nt6,Is 6 even?,30"
    assert "decided in review, which stands: “t6”" in lab.upload(again, made).text
    assert "1 updated" in lab.confirm().text
    assert gold_of(made) == {
        "t4": {"even": "yes", "factors": "4", "half": 2.5},
        "t5": {"even": "no"},
    }


def test_the_page_lets_the_owner_choose_columns_formats_and_gold(lab):
    tasks = "id,text,reply,verdict\n1,Hello,**Go**,rude\n2,Bye,**Stay**,"
    chosen = {"text": ["text", "reply"], "gold_column": "verdict"}
    made = create(lab, tasks, TONE, **chosen, format_of="reply", format="markdown")
    assert gold_of(made) == {"1": {"tone": "rude"}}
    ann = made.join("Ann")
    assert ann.page.select_one(".marked-up strong").text in ("Go", "Stay")
    lab.owner.open(f"/uploads?into={made.id}").press("Save formats", format=["text", "text"])
    assert "look again" not in fill(ann, {"tone": "kind"}).text
    assert "**" in ann.page.select_one(".task-content").text


def test_a_bad_codebook_is_refused_by_row_before_anything_is_kept(lab):
    assert "Line 2" in upload(lab, "text\nHi", "question,type\ntone,wheel").text
    assert lab.owner.status == 400 and not list(lab.instance.uploads.glob("*"))


def test_questions_can_be_built_later_and_a_pair_needs_both_sides(lab):
    upload(lab, "id,query,a,b\n1,Why?,So,No", build="on")
    lab.confirm()
    [row] = campaigns.summaries(lab.instance)
    with lab.app.test_request_context():
        assert lab.owner.url == lab.app.url_for("codebook.show", campaign_id=1, _external=False)
    made = Campaign(lab, "/campaigns/1", f"/join/{row.campaign.join_token}")
    assert not made.join("Ann").page.select("#answer")
    with lab.instance.db.read() as session:
        check_sides(session, row.campaign)
    lab.upload("id,query\n2,When?", made)
    lab.confirm()
    with lab.instance.db.read() as session, pytest.raises(UserError, match="1 task does not show"):
        check_sides(session, campaigns.load(session, 1))


def test_rows_read_by_an_earlier_codebook_are_not_imported(lab, read):
    made = create(lab, "text\nHi", TONE)
    earlier = stored_codebook(made)
    with lab.instance.db.write() as session:
        write_codebook(session, campaigns.load(session, made.id), earlier)
    with pytest.raises(UserError, match="questions changed meanwhile"):
        writing.add_tasks(lab.instance, made.id, read("text\nHo").rows, (), "", codebook=earlier)


def test_a_labels_export_comes_back_as_the_same_tasks(lab):
    made = create(lab, "id,query,reply,batch\n1,Why is that so?,It just is so.,x", EVERY_TYPE)
    exported = lab.owner.client.get(f"{made.url}/labels.csv").data
    assert "0 new tasks, 1 already there" in lab.upload({"labels.csv": exported}, made).text
