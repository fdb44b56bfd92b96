"""The client against a server that replies as each test tells it to."""

import json
import socket
import subprocess
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

import crowdsift
from crowdsift.client import connection
from crowdsift.client.connection import Connection

TOKEN = "a-secret-token"
EMPTY = (200, {"rows": [], "next": None}, {})
DROPPED = None


def job(state, status=200, **more):
    return status, {"id": 4, "title": "Importing", "state": state, "progress": 0.5} | more, {}


@pytest.fixture
def scripted(monkeypatch):
    script = SimpleNamespace(replies=[], requests=[], pauses=[])

    class Handler(BaseHTTPRequestHandler):
        def reply(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            script.requests.append((self.command, self.path, self.headers["Idempotency-Key"], body))
            if (reply := script.replies.pop(0)) is DROPPED:
                return
            status, content, headers = reply
            self.send_response_only(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write((content if type(content) is str else json.dumps(content)).encode())

        do_GET = do_POST = do_DELETE = reply

    monkeypatch.setattr(connection, "time", SimpleNamespace(sleep=script.pauses.append))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        script.url = f"http://127.0.0.1:{server.server_port}"
        script.client = Connection(script.url, TOKEN, progress=True)
        yield script
        script.client.close()
        server.shutdown()


def test_a_request_is_sent_again_with_the_same_key_and_the_next_with_another(scripted):
    slow_down = (429, {"error": {"message": "Slow down."}}, {"Retry-After": "7"})
    scripted.replies += [EMPTY, slow_down, DROPPED, (502, "<h1>Bad gateway</h1>", {}), EMPTY, EMPTY]
    scripted.client.get("/campaigns")
    for _ in range(2):
        scripted.client.send("POST", "/campaigns", {"name": "Owls"})
    _, *tries, other = scripted.requests
    assert tries == [tries[0]] * 4 and other[2] != tries[0][2]
    assert scripted.pauses == [7, 0.5, 1]


def test_it_gives_up_in_the_end(scripted):
    scripted.replies += [EMPTY, *[DROPPED] * 7]
    scripted.replies += [(429, {"error": {"message": "Slow down."}}, {"Retry-After": "200"})] * 2
    scripted.client.get("/campaigns")
    with pytest.raises(crowdsift.LabError, match="all of this request or none"):
        scripted.client.send("POST", "/campaigns", {})
    with pytest.raises(crowdsift.LabError, match="Slow down") as refused:
        scripted.client.get("/campaigns")
    assert refused.value.status == 429 and not scripted.replies


def test_it_waits_for_a_job_and_raises_its_problems(scripted):
    error = {"message": "Bad rows.", "problems": ["Record 2: No text."], "fields": {}}
    scripted.replies += [job("running", 202), job("running"), job("failed", error=error)]
    scripted.replies += [job("running", 202), job("cancelled", message="It was cancelled.")]
    with pytest.raises(crowdsift.LabError, match="Bad rows") as failed:
        scripted.client.send("POST", "/campaigns", {})
    assert failed.value.problems == error["problems"]
    with pytest.raises(crowdsift.LabError, match="It was cancelled"):
        scripted.client.send("POST", "/campaigns", {})


@pytest.mark.parametrize("progress", [True, False])
def test_a_job_shows_a_bar_if_asked(scripted, monkeypatch, capsys, progress):
    monkeypatch.setattr(connection, "BAR_AFTER_SECONDS", 0)
    scripted.replies += [job("running", 202), job("done")]
    with closing(Connection(scripted.url, TOKEN, progress)) as client:
        assert client.send("POST", "/campaigns", {})["state"] == "done"
    assert ("Importing:   0%|" in capsys.readouterr().err) == progress


@pytest.mark.parametrize(
    ("reply", "said"),
    [(job("cancelled"), "stored nothing"), ((409, {"error": {}}, {}), "may still store")],
)
def test_an_interrupt_cancels_the_job(scripted, reply, said):
    def interrupt(_):
        raise KeyboardInterrupt

    connection.time.sleep = interrupt
    scripted.replies += [job("running", 202), reply]
    with pytest.raises(KeyboardInterrupt, match=said):
        scripted.client.send("POST", "/campaigns", {})
    assert scripted.requests[-1][:2] == ("DELETE", "/api/v1/jobs/4")


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ((200, "<h1>Welcome</h1>", {}), "home page"),
        ((200, {"status": "fine"}, {}), "home page"),
        ((404, {"error": "Not found"}, {}), "home page"),
        ((301, "", {"Location": "/lab/api/v1/campaigns"}), r"points to http://[\d.:]+/lab\. "),
        ((502, "<h1>Bad gateway</h1>", {}), "Check that crowdsift is running"),
    ],
)
def test_a_wrong_address_is_named_at_once(scripted, reply, said):
    scripted.replies.append(reply)
    with pytest.raises(crowdsift.LabError, match=said):
        crowdsift.connect(scripted.url, TOKEN)
    assert len(scripted.requests) == 1


def test_the_address_of_the_reference_page_will_do(scripted):
    scripted.replies.append((200, {"rows": []}, {}))
    crowdsift.connect(f"{scripted.url}/lab/api/v1/docs#group-1", TOKEN).close()
    assert scripted.requests[0][1] == "/lab/api/v1/campaigns?limit=1"


def test_no_error_holds_the_token():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        for arguments, said in [
            ((url, TOKEN), "that the server is running"),
            ((TOKEN, url), "address first"),
            ((url.replace("//", f"//me:{TOKEN}@"), TOKEN), "no user name"),
            ((url, f"{TOKEN}\nand more"), "more than the token"),
            ((url, None), "token is missing"),
        ]:
            with pytest.raises((crowdsift.LabError, ValueError), match=said) as raised:
                crowdsift.connect(*arguments)
            assert TOKEN not in repr(raised.value)


def test_httpx_is_loaded_only_to_connect_and_server_code_never(scripted):
    scripted.replies.append(EMPTY)
    program = f"""
import sys, crowdsift
heavy = {{"httpx", "flask", "werkzeug", "waitress", "sqlalchemy", "sqlite3", "pydantic", "pandas"}}
print(heavy & set(sys.modules))
crowdsift.connect("{scripted.url}/api/v1/", "{TOKEN}")
print(heavy & set(sys.modules))
"""
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert said.stdout == "set()\n{'httpx'}\n", said.stderr
    assert scripted.requests[0][1] == "/api/v1/campaigns?limit=1"
