"""Each larger change, with the disk refusing its writes from every one of its commits on.

That also leaves the file as a crash at that moment would. Once there is room again, or after a
restart, the lab must hold all of the change or none, and asking again must finish it.
"""

import io
import sqlite3
from concurrent.futures import Future
from contextlib import closing, contextmanager
from itertools import count

import pytest
from api import Api, done
from coded import fill
from full_lab import rows_of
from lab import Annotator, Campaign, Lab
from recoding import preview

from crowdsift.app.services.admin import upkeep
from crowdsift.app.services.importing import cleanup
from crowdsift.app.storage import db
from crowdsift.app.storage.failures import STORAGE_FAILURES, is_bug

CODED, PLAIN = "/campaigns/1", "/campaigns/2"
EVEN = {"question": "label", "type": "single", "prompt": "Is it even?", "choice": "yes|no"}
HALF = {"question": "half", "type": "number", "prompt": "What is half of it?"}
TASKS = [{"id": f"t{n}", "text": f"Is {n} even?"} for n in range(5)]
TEAM = {"tasks": TASKS[:3], "codebook": [EVEN, HALF], "team": ["Ann", "Ben"], "seed": 1}
ANSWERS = [
    {"task": task, "worker": worker, "label": label, "half": 0}
    for task in ("t0", "t1")
    for worker, label in (("Ann", "yes"), ("Ben", "no"))
]
GUESSES = [{"task": f"t{n}", "model": "m", "question": "label", "label": "no"} for n in range(3)]
DECISIONS = [{"task": f"t{n}", "question": "label", "decision": "yes"} for n in (0, 1)]
EDIT = {"confirm": True, "reopen": True}


def by_api(method, path, body=None):
    return lambda lab: lambda: lab.api.send(method, path, body).status_code


def coders_answer(lab):
    coder = Annotator(lab.app).open(lab.api.rows(f"{CODED}/annotators")[0]["link"])
    page = coder.html

    def send():
        coder.html, coder._page = page, None
        return fill(coder, {"Is it even": "yes", "What is half": 1}).status

    return send


def on_page(open_page, button, **typed):
    def prepare(lab):
        def send():
            sent = {name: value() if callable(value) else value for name, value in typed.items()}
            lab.owner.html, lab.owner._page, lab.owner.url = html, None, url
            return lab.owner.press(button, **sent).status

        html, url = open_page(lab).html, lab.owner.url
        return send

    return prepare


# Each opens the page that it needs, and returns a function that sends the request.
CHANGES = {
    "a team's campaign": by_api("POST", "/campaigns", {"name": "New", **TEAM}),
    "a team's tasks": by_api("POST", f"{CODED}/tasks", {"rows": TASKS}),
    "a coder": by_api("POST", f"{CODED}/annotators", {"names": ["Cy", "Di"]}),
    "gold": by_api("POST", f"{CODED}/gold", {"rows": [{"task": "t2", "label": "no"}]}),
    "answers": by_api("POST", f"{CODED}/answers", {"rows": [ANSWERS[0] | {"task": "t2"}]}),
    "predictions": by_api("POST", f"{CODED}/predictions", {"rows": GUESSES}),
    "decisions": by_api("POST", f"{CODED}/decisions", {"rows": DECISIONS}),
    "a first codebook": by_api("PUT", f"{PLAIN}/codebook", {"rows": [EVEN, HALF], **EDIT}),
    "a team's codebook": by_api("PUT", f"{CODED}/codebook", {"rows": [EVEN], **EDIT}),
    "settings": by_api("PATCH", PLAIN, {"name": "Other", "budget": 9, "state": "paused"}),
    "deletion": by_api("DELETE", f"{CODED}?name=Coded"),
    "a coder's answer": coders_answer,
    "a recode": on_page(
        lambda lab: preview(Campaign(lab, CODED, None), "conflicts", "label", tasks=""),
        "Send them back",
    ),
    "a file of predictions": on_page(
        lambda lab: lab.owner.open(f"{PLAIN}/models/upload"),
        "Import predictions",
        files=lambda: (io.BytesIO(b"task,model,label\nt0,m,yes\nt1,m,no"), "m.csv"),
    ),
}


class ForgivingRunner:
    """Runs work at once and, like the server's, keeps a failure of storage from the caller."""

    def submit(self, work):
        try:
            work()
        except STORAGE_FAILURES as error:
            assert not is_bug(error), error
        (future := Future()).set_result(None)
        return future


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("commits"), ForgivingRunner())
    lab.api = api = Api(lab)
    done(api.post("/campaigns", {"name": "Coded", **TEAM}))
    done(api.post("/campaigns", {"name": "Plain", "tasks": TASKS, "choices": ["yes", "no"]}))
    done(api.post(f"{CODED}/answers", {"rows": ANSWERS}))
    plain = [{name: row[name] for name in ("task", "worker", "label")} for row in ANSWERS]
    done(api.post(f"{PLAIN}/answers", {"rows": plain}))
    with closing(lab.instance), closing(sqlite3.connect(":memory:")) as lab.start:
        with closing(sqlite3.connect(lab.instance.db.path)) as file:
            file.backup(lab.start)
        yield lab


def start_over(lab):
    with closing(sqlite3.connect(lab.instance.db.path)) as file:
        lab.start.backup(file)
    lab.instance.engines.clear()


@contextmanager
def disk_full_after(commits):
    """Yields a list, which gets an item for each commit that is refused."""
    left, refused = commits, []

    def commit(connection):
        nonlocal left
        wrote = connection.total_changes != getattr(connection, "changes_seen", None)
        connection.changes_seen = connection.total_changes
        if wrote and (left := left - 1) < 0:
            refused.append(error := sqlite3.OperationalError("database or disk is full"))
            error.sqlite_errorcode = sqlite3.SQLITE_FULL
            raise error
        sqlite3.Connection.commit(connection)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(db, "CHUNK_SECONDS", 0)  # Every step of a long write is committed.
        patch.setattr(db, "PAUSE_SECONDS", 0)
        patch.setattr(db._Connection, "commit", commit)
        yield refused


def contents(lab):
    """What each campaign shows, and how many rows each table has once the unseen are gone."""
    shown = [
        (row["name"], row["tasks"], row["answers"], row["state"], row["settings"])
        for row in lab.api.rows("/campaigns")
    ]
    cleanup.clear_away(lab.instance)
    rows = rows_of(lab.instance.db.path)
    assert [job for job in rows.pop("job") if job["state"] == "RUNNING"] == []
    del rows["sqlite_sequence"], rows["lease"], rows["domain"]  # Domains outlive a campaign.
    return {"shown": shown} | {table: len(held) for table, held in rows.items()}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_whole_or_absent_wherever_it_is_cut_short(base, change):
    lab, prepare = base, CHANGES[change]
    start_over(lab)
    send, before = prepare(lab), contents(lab)
    assert send() < 300
    after = contents(lab)
    assert after != before
    for commits in count():
        for restarted in (False, True):
            start_over(lab)
            send = prepare(lab)
            with disk_full_after(commits) as refused:
                status = send()
            if not refused:
                assert commits and contents(lab) == after
                return
            if restarted:
                lab.instance.engines.clear()
                lab.instance.postponed.clear()
                upkeep.before_start(lab.instance)
            upkeep.finish_leftovers(lab.instance)
            found, at = contents(lab), f"{commits=} {restarted=} {status=}"
            if found == after:
                assert status < 300, at
            else:
                assert found == before, at
                assert prepare(lab)() < 300 and contents(lab) == after, at


def test_results_can_be_downloaded_from_a_full_disk(base):
    addresses = [f"{made}/{kind}.csv" for made in (CODED, PLAIN) for kind in ("labels", "answers")]
    start_over(base)
    with closing(sqlite3.connect(base.instance.db.path)) as file, file:
        file.execute("DELETE FROM record")  # A fit will want to store them.
    with disk_full_after(0) as refused:
        downloads = [base.owner.client.get(address).text for address in addresses]
    assert refused and downloads == [base.owner.client.get(address).text for address in addresses]
