"""A folder and a backup of the first release open whole, with their links and open pages."""

import csv
import io
from contextlib import closing
from copy import copy
from types import SimpleNamespace
from zipfile import ZipFile

import pytest
from first_release import browser_at, unpack
from full_lab import png, rows_of
from lab import PASSWORD, Clock, wrong

from crowdsift.app.instance import DATABASE_NAME, Instance
from crowdsift.app.services.admin import upkeep
from crowdsift.app.services.admin.restoring import restore
from crowdsift.app.web import create_app


@pytest.fixture(scope="module", params=["folder", "backup"])
def old(request, tmp_path_factory):
    """The tests share it, and each changes only what the later ones do not look at."""
    scratch = tmp_path_factory.mktemp("first")
    left, folder, clock = unpack(scratch), scratch / "lab", Clock()
    if request.param == "backup":
        restore(scratch / "backup.zip", folder := scratch / "restored")
    clock.now = left["clock"]
    with closing(Instance(folder, clock=clock)) as instance:
        upgraded = rows_of(instance.db.path)
        upkeep.before_start(instance)
        app = create_app(instance)
        app.testing = True
        pages = {name: browser_at(app, page) for name, page in left["pages"].items()}
        owner = copy(pages["/server"]).open("/server")
        assert owner.url.startswith("/login")  # Those logins could not be ended, so none is kept.
        owner.press("Log in", password=PASSWORD)
        for name, visitor in pages.items():
            if name.startswith("/") or name == "upload":
                visitor.client = owner.client
        downloads = {address: owner.client.get(address).text for address in left["downloads"]}
        yield SimpleNamespace(
            scratch=scratch,
            instance=instance,
            left=left,
            upgraded=upgraded,
            pages=pages,
            downloads=downloads,
        )


def table_in(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_every_row_file_and_download_is_kept(old):
    with ZipFile(old.scratch / "backup.zip") as backup:
        before = rows_of(backup.extract(DATABASE_NAME, old.scratch / "unpacked"))
        media = {name: backup.read(name) for name in backup.namelist() if name.startswith("media/")}
    del before["alembic_version"], before["sqlite_sequence"]
    for name, rows in before.items():
        kept = zip(rows, old.upgraded[name], strict=True)
        assert all(then.items() <= now.items() for then, now in kept), name
    assert len(media) == 26
    assert {name: (old.instance.folder / name).read_bytes() for name in media} == media
    for address, text in old.left["downloads"].items():
        then, now = table_in(text), table_in(old.downloads[address])
        assert list(now[0])[: len(then[0])] == list(then[0])
        # Confidences are worked out afresh, by today's inference, and a status follows them.
        same = then[0].keys() - {"confidence", "status"}
        kept = zip(then, now, strict=True)
        assert [(a, b) for a, b in kept if any(a[c] != b[c] for c in same)] == [], address


def test_every_link_and_medium_on_an_open_page_is_still_there(old):
    seen = set()
    for visitor in old.pages.values():
        for element in visitor.page.select("a[href^='/'], [hx-get], img, audio"):
            address = element.get("hx-get") or element.get("href") or element["src"]
            if (kind := address.translate(dict.fromkeys(b"0123456789"))) not in seen:
                seen.add(kind)
                assert visitor.client.get(address, follow_redirects=True).status_code == 200, (
                    address
                )
    assert len(seen) > 50
    task = old.pages["task"]
    assert task.client.get(task.page.img["src"]).data == png(int(task.task.split()[1]))


def test_a_cookie_still_leads_from_the_join_link_to_ones_own_work(old):
    eve = copy(old.pages["task"])
    assert eve.open(old.pages["join"].url).url == old.pages["task"].url


# {the open page: its button, what is typed, the table that must gain a row}
ADDITIONS = {
    "task": ("yes", {}, "answer"),
    "sound": ("no", {}, "answer"),
    "practice": ("yes", {}, "answer"),
    "study task": ("yes", {}, "answer"),
    "skip": ("Skip", {}, "skip"),
    "flag": ("Send", {"note": "Blurred"}, "flag"),
    "earlier": (None, {}, "revision"),
    "join": ("Join", {"name": "New"}, "membership"),
    "consent": ("I agree", {}, "membership"),
    "login": ("Log in", {"password": PASSWORD}, "login"),
    "/campaigns/1/gold": ("yes", {}, "gold"),
    "/campaigns/1/review/audit": ("yes", {}, "gold"),
    "/campaigns/2/training": ("Admit", {}, "decision"),
}


@pytest.mark.parametrize("name", ["feedback", "instructions"])
def test_an_open_page_that_is_only_read_leads_on(old, name):
    visitor = copy(old.pages[name])
    button = visitor.page.select_one("#desk button").text
    assert visitor.press(button).status == 200
    assert not visitor.page.select(".lesson") and "Before you start" not in visitor.text


@pytest.mark.parametrize("name", ADDITIONS)
def test_a_form_on_an_open_page_is_taken(old, name):
    visitor, (button, typed, table) = copy(old.pages[name]), ADDITIONS[name]
    before = len(rows_of(old.instance.db.path)[table])
    assert visitor.press(button or wrong(visitor.task), **typed).status == 200
    assert len(rows_of(old.instance.db.path)[table]) == before + 1, visitor.text


def test_open_settings_are_saved_and_a_completion_code_is_shown_again(old):
    settings = old.pages["/campaigns/1/settings"]
    copy(settings).press("Save collection rules", budget=500)
    copy(settings).press("Save instructions", instructions="Look twice.")
    campaign = rows_of(old.instance.db.path)["campaign"][0]
    assert (campaign["budget"], campaign["instructions"]) == (500, "Look twice.")
    assert copy(old.pages["completion"]).reload().page.select_one("#code")["value"] == "DONE1"
