import io
import zipfile

import pytest
from lab import table

from crowdsift.app.services.importing import writing

OWN_CHOICES = "id,text,choices,gold\nq,Pick one,{},{}"


def test_nothing_is_retyped_and_other_columns_are_exported(lab):
    campaign = lab.campaign('id,text,note,status\n007," NA ",1e3,=1+1\n7,null,,-1', choices="NA,01")
    campaign.join("a").answer_all("01")
    row = campaign.labels()["007"]
    assert (row["text"], row["label"], row["note"]) == (" NA ", "01", "1e3")
    assert not row["input status"].startswith("=")
    assert campaign.labels()["7"]["input status"] == "-1"


@pytest.mark.parametrize("content", [table(3), "text\nsame\nsame\nother"])
def test_importing_twice_adds_nothing(lab, content):
    campaign = lab.campaign(content)
    assert "0 new tasks, 3 already there" in lab.upload(content, into=campaign).text
    lab.confirm()
    assert len(campaign.export()) == 3


def test_changed_row_is_shown_as_an_update_and_keeps_its_answers(lab):
    campaign = lab.campaign(table(2), overlap=1)
    campaign.join("a").answer_all()
    shown = lab.upload(table(3).replace("Is 1 even", "Is one even"), into=campaign).text
    assert "1 new task, 1 to update, 1 already there" in shown
    assert "Line 3, task t1: new text" in shown
    lab.confirm()
    assert [campaign.labels()["t1"][key] for key in ("text", "answers")] == ["Is one even?", "1"]
    assert campaign.join("b").answer_all() == ["Is 2 even?"]


def test_changed_choices_keep_answers_or_are_refused(lab):
    campaign = lab.campaign(OWN_CHOICES.format("a|b|c", ""), choices="")
    campaign.join("w").answer("b")
    assert "Line 2: The choice “b”" in lab.upload(OWN_CHOICES.format("a|c", ""), into=campaign).text
    for choices, gold in (("d|b|a", "a"), ("b|e", "e")):
        lab.upload(OWN_CHOICES.format(choices, gold), into=campaign)
        lab.confirm()
        assert campaign.labels()["q"]["label"] == gold
        assert campaign.export("answers")[0]["label"] == "b"


def test_guessed_columns_can_be_corrected(lab):
    lab.upload("text,headline,label\nlong words,short,yes")
    lab.confirm(name="N", choices="yes,no", text="headline", gold="")
    row = lab.owner.client.get(f"{lab.owner.url}/labels.jsonl").get_json(force=True)
    assert (row["text"], row["status"], row["input label"]) == ("short", "open", "yes")


def test_bad_rows_are_named_by_line_and_nothing_is_imported(lab):
    lab.upload("id,text,gold\n1,fine,yes\n2,stray,comma,no\n3,fine,maybe")
    refused = lab.confirm(name="N", choices="yes,no")
    assert refused.status == 400
    assert "Line 3" in refused.text and "Line 4" in refused.text
    assert "Start your first campaign" in lab.owner.open("/").text


def test_import_that_dies_midway_shows_nothing_and_can_be_repeated(lab, monkeypatch):
    campaign = lab.campaign(table(2), overlap=1)
    with monkeypatch.context() as patch:
        patch.setattr(writing, "CHUNK", 2)
        patch.setattr(writing.gold, "share_out", lambda *_: 1 / 0)
        lab.upload(table(7), into=campaign)
        with pytest.raises(ZeroDivisionError):
            lab.confirm()
    lab.restart()
    assert len(campaign.export()) == len(campaign.join("a").answer_all()) == 2
    lab.upload(table(7), into=campaign)
    lab.confirm()
    assert list(campaign.labels()) == [f"t{n}" for n in range(7)]


def test_zipped_media_is_served_by_lease_without_its_name(lab):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("sounds/yes-it-is.mp3", b"0123456789")
    campaign = lab.campaign({"sounds.zip": archive.getvalue()})
    annotator = campaign.join("a")
    source = annotator.page.select_one("audio")["src"]
    part = annotator.client.get(source, headers={"Range": "bytes=2-4"})
    assert (part.status_code, part.data, part.mimetype) == (206, b"234", "audio/mpeg")
    assert "yes-it-is" not in annotator.html + str(part.headers)
    other = campaign.join("b")
    assert other.client.get(source.replace(annotator.url, other.url)).status_code == 404


def test_upload_names_cannot_leave_their_folder(lab):
    lab.upload({"../../../outside.csv": b"text\nhello"})
    assert [path.parent.parent for path in lab.folder.parent.rglob("outside.csv")] == [
        lab.instance.uploads
    ]


def test_taken_campaign_name_is_refused_and_the_upload_kept(lab):
    lab.campaign(table(1), name="Birds")
    lab.upload(table(2))
    assert "already a campaign" in lab.confirm(name="birds", choices="yes,no").text
    assert "2 added" in lab.confirm(name="More birds").text
