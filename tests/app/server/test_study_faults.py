"""A real server that is killed or left without room amid a team's coding or a model's run."""

import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.client import HTTPException
from urllib.parse import urlencode

import pytest
from api import Api, done
from chat_server import ChatServer, rightly
from full_lab import rows_of
from lab import fields_of, table
from real_server import Server, wait_until
from web_bot import HTMX, Browser, OwnerBot

from crowdsift.app.instance import DATABASE_NAME

CODEBOOK = [{"question": name, "type": "number"} for name in ("once", "twice", "thrice")]


@contextmanager
def served(lab):
    lab.instance.close()
    server = Server(lab.folder)
    try:
        yield server
    finally:
        server.kill()
    assert "Traceback" not in server.log.read_text()


def stored(server):
    return rows_of(server.folder / DATABASE_NAME)


def code_everything(coder, acknowledged):
    """Gives each question a multiple of the task's number, and resends until that is answered."""
    while form := coder.page.select_one("#answer"):
        number = int(form.select_one(".task-text").text.split()[1])
        inputs = enumerate(form.select(".question [name]"), 1)
        body = urlencode(fields_of(form) | {i["name"]: number * by for by, i in inputs}, True)

        def arrives(form=form, body=body):
            with suppress(HTTPException, OSError):
                return coder.open(form["action"], body.encode(), HTMX)

        wait_until(arrives, pause=0.05)
        acknowledged.append(number)


def test_killed_while_a_team_codes(lab):
    api, tasks = Api(lab), [{"id": n, "text": f"Take {n}"} for n in range(30)]
    wanted = {"name": "Team", "tasks": tasks, "codebook": CODEBOOK, "team": ["Ann", "Ben", "Cy"]}
    done(api.post("/campaigns", wanted | {"answers_per_task": 2}))
    links = [row["link"].partition("/work/")[2] for row in api.rows("/campaigns/1/annotators")]
    acknowledged = []
    with served(lab) as server, ThreadPoolExecutor() as pool:
        coders = [Browser(f"{server.url}/work/{link}") for link in links]
        coding = [pool.submit(code_everything, coder, acknowledged) for coder in coders]
        for enough in (10, 35):
            wait_until(lambda: len(acknowledged) >= enough)  # noqa: B023
            server.kill()
            at_least, rows = len(acknowledged), stored(server)
            assert 3 * at_least <= 3 * len(rows["answer"]) == len(rows["response"])
            server.start()
        for coder in coding:
            coder.result()
    lab.restart()
    answers = api.rows("/campaigns/1/answers")
    assert Counter(int(row["task"]) for row in answers) == dict.fromkeys(range(30), 2)
    for row in answers:
        given = [float(row[question["question"]]) for question in CODEBOOK]
        assert given == [int(row["task"]) * by for by in (1, 2, 3)]


@pytest.fixture
def model(lab, monkeypatch):
    """Holds back its fourth reply until `go_on` is set. The lab is set up to ask it."""
    monkeypatch.delenv("CROWDSIFT_LLM_KEY", raising=False)
    with ChatServer() as chat:
        chat.go_on = threading.Event()

        def reply(body):
            in_time = len(chat.bodies) != 4 or chat.go_on.wait(120)
            return rightly(body) if in_time else None

        chat.reply = reply
        lab.campaign(table(8)).page("/models/ask").press("Save", url=chat.url, model="m")
        yield chat


def ask(server):
    OwnerBot(server.url).open("/campaigns/1/models/ask").press("Try it on 8 tasks", concurrency=1)


def job_states(server):
    return [job["state"] for job in stored(server)["job"] if job["kind"] == "predict"]


def test_a_killed_run_goes_on_and_pays_again_only_for_the_open_request(lab, model):
    with served(lab) as server:
        ask(server)
        wait_until(lambda: len(model.bodies) == 4)
        server.kill()
        assert len(stored(server)["prediction"]) == 3
        server.start()
        wait_until(lambda: job_states(server) == ["FAILED", "DONE"], pause=0.1)
    assert len(stored(server)["prediction"]) == 8 and len(model.bodies) == 9


@pytest.mark.skipif(sys.platform != "linux", reason="It limits another process.")
def test_a_run_stops_paying_when_the_disk_fills_and_can_be_started_again(lab, model):
    import resource

    unlimited = resource.RLIM_INFINITY
    with served(lab) as server:
        ask(server)
        wait_until(lambda: len(model.bodies) == 4)
        # The server's log, which is far smaller than this, can still grow.
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (4000, unlimited))
        model.go_on.set()
        wait_until(lambda: "A write has to wait" in server.log.read_text(), pause=0.1)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        wait_until(lambda: job_states(server) == ["FAILED"], pause=0.1)
        assert len(model.bodies) == 4 and "disk may be full" in stored(server)["job"][-1]["message"]
        owner = OwnerBot(server.url).open("/campaigns/1/models/ask")
        owner.press("Label the rest", concurrency=1)
        wait_until(lambda: job_states(server) == ["FAILED", "DONE"], pause=0.1)
    assert len(stored(server)["prediction"]) == 8
