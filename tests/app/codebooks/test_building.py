"""Building a codebook on its page, and uploading one."""

import io

import pytest
from building import add, agree, change, open_editor, press_beside, row_form, upload
from coded import EVERY_TYPE, coded_campaign, fill, stored_codebook
from lab import Campaign, fields_of, table
from workbooks import workbook

from crowdsift.app.services.common import campaigns

TONE = "question,type,choice\ntone,single,kind\n,,rude\nwhy,text,\n"


def without_questions(lab, tasks):
    sent = [(io.BytesIO(tasks.encode()), "tasks.csv")]
    lab.owner.open("/uploads").press("Upload", files=sent, build="on")
    assert "What should annotators be asked?" in lab.confirm().text
    return Campaign(lab, "/campaigns/1", f"/join/{campaigns.get(lab.instance, 1).join_token}")


def names(made):
    return [question.name for question in stored_codebook(made).active]


def ticked_by_text(editor, text):
    [label] = [one for one in editor.page.select(".ticks label") if one.text.strip() == text]
    return label.input["value"]


def test_a_campaign_starts_from_tasks_alone_and_gets_every_type(lab):
    made = without_questions(lab, "id,query,a,b\n1,Why?,So,No")
    ann = made.join("Ann")
    assert not ann.page.select("#answer")
    for tab in ("", "/tasks", "/annotators", "/review", "/results", "/settings", "/preview"):
        assert made.page(tab).status == 200, tab
    add(made, "tone", "single", "kind\r\n\r\n rude ", prompt="What <b>tone</b>?")
    rude = ticked_by_text(open_editor(made), "rude")
    add(made, "how", "multi", "curt\nmocking", shown_by=rude)
    add(made, "stars", "scale", least="1", most="5", opinion="on")
    add(made, "words", "number", "left over", least="0")
    add(made, "why", "text", required=[])
    page = add(made, "better", "pair", ties=[])
    assert "Each task is asked 6 questions" in page.text and "What <b>tone</b>?" in page.text
    assert len(page.page.select("#preview .question")) == 6 and page.page.select("#preview .sides")
    given = {"What <b>": "rude", "how": ["curt"], "stars": "4", "words": 7, "better": "A"}
    assert "Tie" not in ann.reload().text
    fill(ann, given)
    [row] = made.export("answers")
    assert [row[name] for name in names(made)[:5]] == ["rude", "curt", "4", "7", ""]
    assert row["better"] == ("b" if row["swapped"] == "yes" else "a")


def test_the_preview_shows_what_is_typed_beside_a_task_and_saves_nothing(lab):
    made = coded_campaign(lab, TONE)
    editor = open_editor(made)
    typed = {"name": "how", "type": "multi", "added": "curt\nmocking"}
    typed["shown_by"] = ticked_by_text(editor, "rude")
    fields = fields_of(editor.page.select_one("#editor")) | typed
    for headers, do in (({"HX-Request": "true"}, "save"), ({}, "preview")):
        page = editor.post(editor.url, fields | {"do": do}, headers=headers).page
        assert page.select_one(".task-text").text == "Is 0 even?"
        shown = page.select(".question:not(.out-of-view)")
        assert [[s.text for s in q.select("label span")] for q in shown] == [
            ["kind", "rude"],
            ["curt", "mocking"],
        ]
    assert names(made) == ["tone", "why"]
    editor.press("Save question", **{"code-1": "m", "exclusive-1": "on"})
    _, mocking = stored_codebook(made).named("how").choices
    assert (mocking.code, mocking.exclusive) == ("m", True)


@pytest.mark.parametrize(
    ("typed", "refusal"),
    [
        ({"name": "Tone", "type": "text"}, "Another question is named"),
        ({"name": "", "type": "text"}, "needs a name"),
        ({"name": "n", "type": "single", "choices": "one"}, "at least two choices"),
        ({"name": "n", "type": "single", "choices": "yes, no"}, "“yes, no” is read as one"),
        ({"name": "n", "type": "number", "least": "few"}, "cannot be read as a number"),
        ({"name": "n", "type": "pair"}, "6 tasks do not show both"),
        ({"name": "n", "type": "text", "shown_by": "999"}, "are gone"),
    ],
)
def test_a_refused_question_keeps_what_was_typed(lab, typed, refusal):
    made = coded_campaign(lab, TONE)
    page = add(made, prompt="Long thought over", **typed)
    assert page.status == 400 and refusal in page.page.select_one("[role=alert]").text
    assert "“”" not in page.text
    assert fields_of(page.page.select_one("#editor"))["prompt"] == ["Long thought over"]
    assert names(made) == ["tone", "why"]


def test_saving_an_untouched_form_changes_nothing(lab):
    awkward = 'lines,single,"Two\nlines","a\nb"\n,,,c\nstars,scale,,,,,,,1,5\n'
    made = coded_campaign(lab, EVERY_TYPE + awkward)
    before = stored_codebook(made)
    for name in names(made):
        assert "Nothing has changed" in change(made, name).text, name
    assert stored_codebook(made) == before


def test_questions_and_choices_move_up_but_no_follow_up_passes_its_parent(lab):
    made = coded_campaign(lab)
    assert "must come after “even”" in press_beside(made, "factors", "Move up").text
    press_beside(made, "half", "Move up")
    assert names(made)[:3] == ["even", "half", "factors"]
    open_editor(made, "even").press("Move up").press("Save question")
    assert [choice.text for choice in stored_codebook(made).named("even").choices] == ["no", "yes"]


def test_a_form_sent_twice_is_carried_out_once(lab):
    made = coded_campaign(lab, TONE)
    editor = open_editor(made)
    typed = {"name": "n", "type": "number", "do": "save"}
    adding = editor.url, fields_of(editor.page.select_one("#editor")) | typed
    assert [lab.owner.post(*adding).status for _ in range(2)] == [200, 200]
    moving = row_form(made, "n", "Move up")
    assert [lab.owner.post(*moving).status for _ in range(2)] == [200, 200]
    lab.restart()
    assert "changed meanwhile" in lab.owner.post(*moving).text
    assert "Another question is named" in lab.owner.post(*adding).text
    assert names(made) == ["tone", "n", "why"]


def test_a_stale_form_overwrites_nothing_until_it_is_sent_again(lab):
    made = coded_campaign(lab, TONE)
    editor = open_editor(made, "tone")
    stale = editor.url, fields_of(editor.page.select_one("#editor")) | {"do": "save"}
    change(made, "tone", prompt="Theirs")
    assert (
        "changed after you opened it"
        in lab.owner.post(stale[0], stale[1] | {"prompt": "Mine"}).text
    )
    assert stored_codebook(made).named("tone").prompt == "Theirs"
    lab.owner.press("Save question")
    assert stored_codebook(made).named("tone").prompt == "Mine"
    agree(press_beside(made, "tone", "Remove"))
    assert "Saving adds it as a new one" in lab.owner.post(*stale).text
    lab.owner.press("Save question")
    assert names(made) == ["why", "tone"]


def test_an_upload_is_shown_first_and_a_download_changes_nothing(lab):
    made = coded_campaign(lab, TONE, table(2))
    page = upload(made, EVERY_TYPE)
    assert "Add “ liking ” A scale question with 3 choices" in page.text
    assert "Delete “ tone ”" in page.text and names(made) == ["tone", "why"]
    agree(page)
    assert [q.name for q in stored_codebook(made).questions] == names(made)
    assert names(made) == ["even", "factors", "half", "liking", "comment"]
    assert not list(lab.instance.uploads.glob("*"))
    for format in ("csv", "xlsx"):
        downloaded = lab.owner.client.get(f"{made.url}/questions/download.{format}").data
        assert "Nothing would change" in upload(made, downloaded).text


def test_an_upload_that_was_agreed_to_before_another_change_is_shown_again(lab):
    made = coded_campaign(lab, TONE)
    form = upload(made, TONE + "n,number,").page.select_one(".consent form")
    add(made, "theirs", "text")
    page = lab.owner.post(form["action"], fields_of(form))
    assert "changed meanwhile" in page.text and "Delete “ theirs ”" in page.text
    assert names(made) == ["tone", "why", "theirs"]


def test_the_owner_chooses_the_sheet_of_a_workbook(lab):
    made = coded_campaign(lab, TONE)
    book = workbook(Notes=[["Read me"]], Codes=[["question", "type"], ["n", "number"]])
    agree(upload(made, book).follow("Codes"))
    assert names(made) == ["n"]


def test_a_bad_upload_names_its_row(lab):
    made = coded_campaign(lab, TONE)
    page = upload(made, TONE + "n,wheel,")
    assert page.status == 400 and "Line 5: There is no type “wheel”" in page.text
    assert "Choose a table" in page.press("Upload").text
    assert names(made) == ["tone", "why"]
