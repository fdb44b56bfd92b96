"""What a task shows: named fields, Markdown, chat turns, several images, and two sides."""

import io
import json
import zipfile

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from lab import Campaign
from PIL import Image

from crowdsift.app.cli import main
from crowdsift.app.files.tasks.chat import read_turns
from crowdsift.app.files.tasks.formats import guess_format
from crowdsift.app.files.tasks.rows import Stored
from crowdsift.app.services.admin import backups
from crowdsift.app.services.campaigns import deletion
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.importing import big_files, cleanup
from crowdsift.app.services.importing.task_files import Reading, open_tasks
from crowdsift.app.services.planning.rehearsal.copying import copy_campaign
from crowdsift.app.views.common.task_markup import task_markdown

PAIR = "question,type,opinion\nbetter,pair,yes\n"
TALK = [("User", "Hi"), ("Assistant", "Hello")]
OPENAI = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
ALBUM = 'id,text,photos,map\n1,Where?,"[""red.png"", ""blue.png""]",green.png\n'


def picture(colour):
    packed = io.BytesIO()
    Image.new("RGB", (4, 4), colour).save(packed, "PNG")
    return packed.getvalue()


PICTURES = {f"{colour}.png": picture(colour) for colour in ("red", "blue", "green")}


@pytest.fixture
def create(lab, tmp_path):
    """Makes a campaign by the command, from a table with the pictures beside it."""

    def run(tasks, *options, codebook=None):
        files = {"tasks.csv": tasks.encode(), "codebook.csv": (codebook or "").encode()}
        for name, content in (files | PICTURES).items():
            (tmp_path / name).write_bytes(content)
        asked = ["--codebook", tmp_path / "codebook.csv"] if codebook else ["--choices", "x,y"]
        arguments = [tmp_path / "tasks.csv", *asked, *options, "--instance", lab.folder, "--json"]
        result = CliRunner().invoke(main, ["campaign", "create", "Study", *map(str, arguments)])
        assert result.exit_code == 0, result.stderr
        made = json.loads(result.stdout)
        return Campaign(lab, f"/campaigns/{made['id']}", "/join/" + made["join_url"].split("/")[-1])

    return run


def images_on(visitor):
    names = {content: name for name, content in PICTURES.items()}
    shown = visitor.page.select(".task-content img")
    return [names[visitor.client.get(image["src"]).data] for image in shown]


@pytest.mark.parametrize(
    "cell",
    [
        json.dumps(OPENAI),
        json.dumps({"model": "secret", "messages": OPENAI}),
        repr(OPENAI),
        '[{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Hello"}]',
        json.dumps([{**m, "content": [{"type": "text", "text": m["content"]}]} for m in OPENAI]),
        "\n\nUser: Hi\r\n\r\nAssistant:\nHello",
    ],
)
def test_a_conversation_is_read_as_tools_write_it(cell):
    assert read_turns(cell) == TALK


@pytest.mark.parametrize(
    "cell", ["[1, 2]", "[]", "{oops", '[{"role": "user"}]', "Hi\nUser: x", "[" * 9999]
)
def test_other_cells_are_no_conversation(cell):
    assert read_turns(cell) is None


def test_a_speaker_inside_code_starts_no_turn():
    assert read_turns("User: Fix\n```\nmodel: x\n```") == [("User", "Fix\n```\nmodel: x\n```")]


@pytest.mark.parametrize(
    ("cell", "format"),
    [
        ("Try:\n```py\nx\n```", "markdown"),
        ("It is **very** good", "markdown"),
        ("- one\r\n- two", "markdown"),
        ("f**k this s**t", "text"),
        ("# a comment\nx**2 + y**2", "text"),
        ("User: Hi\nAssistant: Hello", "chat"),
        ("a.png|b.JPG", "media"),
    ],
)
def test_a_column_s_format_is_guessed(cell, format):
    assert guess_format([cell]) == format


def test_markdown_fetches_nothing_and_runs_nothing():
    text = (
        "<script>x()</script> ![a <cat>](https://example.org/c.png) [bad](javascript:x()) "
        "[good](https://example.org)\n\n| n |\n|--:|\n| 1 |\n\n```html\n<b>\n  code</b>\n```"
    )
    page = BeautifulSoup(task_markdown(text), "html.parser")
    assert not page.select("script, img, b, [style]") and page.select("table")
    assert [(a["href"], "noreferrer" in a["rel"]) for a in page("a")] == [
        ("https://example.org", True)
    ]
    assert "<script>x()</script> [image: a <cat>]" in page.text
    assert page.pre.text == "<b>\n  code</b>\n"


def test_sides_are_shuffled_with_their_buttons_and_their_names_never_sent(create):
    tasks = (
        'id,query,A name,B name,A,B\n1,"User: Hi\nAssistant: Yes?",llama9,gpt9,Left one,Right one'
    )
    made = create(tasks, "--show", "a,b,query,a_name", "--answers-per-task", 30, codebook=PAIR)
    first_by_button = {}
    for number in range(30):
        ann = made.join(f"Ann {number}")
        assert "llama9" not in ann.html and "gpt9" not in ann.html
        assert [turn.text for turn in ann.page.select(".speaker")] == ["User", "Assistant"]
        assert [name.text for name in ann.page.select(".sides .field-name")] == ["A", "B"]
        first_by_button[int(ann.form("A")[1]["value"])] = ann.page.select_one(
            ".sides .task-text"
        ).text
        if len(first_by_button) == 2:
            break
    assert [first_by_button[key] for key in sorted(first_by_button)] == ["Left one", "Right one"]


def test_two_images_stand_side_by_side(create):
    made = create("id,a,b\n1,red.png,blue.png", codebook=PAIR)
    ann = made.join("Ann")
    assert (
        sorted(images_on(ann)) == ["blue.png", "red.png"]
        and len(ann.page.select(".sides img")) == 2
    )
    assert "red.png" not in ann.html


def test_several_images_are_served_backed_up_copied_and_cleared(lab, create, tmp_path):
    made = create(ALBUM, "--show", "photos,map,text")
    ann = made.join("Ann")
    assert images_on(ann) == images_on(made.task_page("Where")) == list(PICTURES)
    url = ann.page.select_one(".task-content img")["src"]
    assert [ann.client.get(url.replace("=0", n)).status_code for n in ("=3", "=-1")] == [404, 404]
    assert "1 already there" in lab.upload(ALBUM, made).text  # Without its files.

    copy = copy_campaign(lab.instance, made.id)
    deletion.delete_campaign(lab.instance, made.id, "Study")
    cleanup.clear_away(lab.instance)
    assert backups.back_up(lab.instance, tmp_path / "backup.zip") == 0
    with zipfile.ZipFile(tmp_path / "backup.zip") as packed:
        kept = {packed.read(name) for name in packed.namelist() if name.endswith(".png")}
    assert kept == set(PICTURES.values())
    deletion.delete_campaign(lab.instance, copy.id, copy.name)
    cleanup.clear_away(lab.instance)
    assert not list(lab.instance.media.folder.iterdir())


def test_an_answer_to_images_that_were_replaced_is_not_saved(lab, create):
    made = create(ALBUM, "--show", "photos,map,text")
    ann = made.join("Ann")
    lab.upload({"t.csv": ALBUM.replace("green", "red").encode(), **PICTURES}, made)
    assert "1 updated" in lab.confirm().text
    assert "look again" in ann.press("x").text
    assert images_on(ann) == ["red.png", "blue.png", "red.png"]


def test_a_plain_campaign_has_fields_only_if_asked(lab, create):
    tasks = "id,premise,hypothesis\n1,**It** rains.,It is wet."
    usual = lab.campaign(tasks)
    joined = "premise:\n**It** rains.\n\nhypothesis:\nIt is wet."
    assert usual.join("Ann").task == joined
    assert campaigns.get(lab.instance, usual.id).field_formats is None
    named = create(tasks, "--show", "premise,hypothesis")
    shown = named.join("Ben").page.select(".task-field")
    assert [" ".join(f.text.split()) for f in shown] == [
        "premise It rains.",
        "hypothesis It is wet.",
    ]
    assert named.labels()["1"]["text"] == joined
    exported = lab.owner.client.get(f"{named.url}/labels.csv").data
    assert "1 already there" in lab.upload({"labels.csv": exported}, named).text


def test_files_of_fields_survive_parsing_in_another_process(tmp_path, monkeypatch, forking):
    with zipfile.ZipFile(path := tmp_path / "album.zip", "w") as packed:
        for name, content in {"tasks.csv": ALBUM, **PICTURES}.items():
            packed.writestr(name, content)
    monkeypatch.setattr(big_files, "need_a_process", lambda *_: True)
    with open_tasks(None, Reading(path, choices="x,y", show="photos,map"), Stored()) as parsed:
        [row] = parsed.checked_rows()
        assert [file.read() for file in row.supplied] == list(PICTURES.values())
