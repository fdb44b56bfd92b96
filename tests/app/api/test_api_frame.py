"""What all the API's routes share: errors, limits, repeats, jobs and the reference."""

import io
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest
from api import Api, done, ok, refusal
from bs4 import BeautifulSoup
from lab import table
from real_server import Server

from crowdsift.app.api import cursors, guards, refusals, repeats
from crowdsift.app.errors import InvalidValues
from crowdsift.app.files.problems import BadRows
from crowdsift.app.limits import MAX_JSON_BYTES, MAX_REQUESTS_AT_ONCE, MAX_UPLOAD_BYTES
from crowdsift.app.services.admin import addresses
from crowdsift.app.services.common import jobs

KEY = {"Idempotency-Key": "one"}
ROWS = {"rows": [{"id": "new", "text": "Is 9 even?"}]}


@pytest.mark.parametrize(
    "body, words",
    [
        (b"", "not valid JSON at line 1"),
        (b'{"name":\n oops}', "line 2, character 2"),
        ('{"name": "café"}'.encode("cp1252"), "UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
        (b'"{}"', "one JSON object"),
        (b'{"instructions": "\\ud83d"}', "half an emoji"),
        (b'{"\\ud83d": 1}', ""),
        (b" " * 3_000_000, "limit of 2 MB"),
        (b'{"nmae": "x"}', "nmae"),
    ],
    ids=range(9),
)
def test_a_bad_body_is_refused_with_its_cause(lab, body, words):
    campaign = lab.campaign(table(2))
    response = Api(lab).patch(campaign.url, data=body)
    assert response.status_code == 400 and words in refusal(response)["message"]


def test_json_is_read_with_a_byte_order_mark_and_any_content_type(lab):
    campaign, body = lab.campaign(table(2)), '{"name": "Café"}'.encode("utf-8-sig")
    sent = {"data": body, "content_type": "application/x-www-form-urlencoded"}
    assert ok(Api(lab).patch(campaign.url, **sent))["name"] == "Café"


def test_a_file_sent_to_a_route_for_rows_is_told_where_to_go(lab):
    path, file = f"{lab.campaign(table(2)).url}/tasks", (io.BytesIO(b"text\nOne"), "tasks.csv")
    assert "/files" in refusal(Api(lab).post(path, data={"files": file}))["message"]


def test_an_unknown_route_or_method_is_refused_in_json(lab):
    missing, wrong = Api(lab).get("/nowhere"), Api(lab).put("/jobs/1")
    assert (missing.status_code, wrong.status_code) == (404, 405) and "GET" in wrong.allow
    assert "/api/v1/docs" in refusal(missing)["message"]
    assert refusal(wrong).keys() == {"message", "problems", "fields"}
    assert lab.owner.client.get("/apiary").mimetype == "text/html"


@pytest.mark.parametrize("cursor", ["?", "é", "MQ", cursors.write("b", 1), cursors.write("a", -1)])
def test_only_a_lists_own_cursor_is_read(cursor):
    assert cursors.read("a", cursors.write("a", 7)) == [7]
    with pytest.raises(InvalidValues, match="not from this list"):
        cursors.read("a", cursor)


def test_each_token_has_its_own_rate(lab, monkeypatch):
    monkeypatch.setattr(guards, "MAX_REQUESTS_A_MINUTE", 3)
    api = Api(lab)
    replies = [api.get(path) for path in ("/campaigns", "/jobs/1", "/campaigns", "/jobs/1")]
    assert [reply.status_code for reply in replies] == [200, 404, 200, 429]
    assert 50 < int(replies[-1].headers["Retry-After"]) <= 61
    assert "3 requests a minute" in refusal(replies[-1])["message"]
    assert ok(Api(lab).get("/campaigns"))


def test_slow_requests_leave_threads_for_annotators(lab, monkeypatch):
    api, everyone = Api(lab), threading.Barrier(MAX_REQUESTS_AT_ONCE + 1, timeout=60)
    get = jobs.get

    def held_up(*arguments):
        everyone.wait()
        everyone.wait()
        return get(*arguments)

    monkeypatch.setattr(jobs, "get", held_up)
    with ThreadPoolExecutor(MAX_REQUESTS_AT_ONCE) as pool:
        slow = [pool.submit(api.get, "/jobs/1") for _ in range(MAX_REQUESTS_AT_ONCE)]
        everyone.wait()
        extra = api.get("/campaigns")
        everyone.wait()
    assert (extra.status_code, extra.headers["Retry-After"]) == (429, "1")
    assert {reply.result().status_code for reply in slow} == {404} and ok(api.get("/campaigns"))


def test_too_much_json_is_refused(lab, monkeypatch):
    campaign = lab.campaign(table(2))
    monkeypatch.setattr(refusals, "MAX_JSON_BYTES", 10)
    assert Api(lab).post(f"{campaign.url}/tasks", ROWS).status_code == 413


@pytest.fixture
def proxied(tmp_path):
    running = Server(tmp_path / "lab", "--base-url", "http://127.0.0.1/lab")
    yield running
    running.kill()


@pytest.mark.parametrize("sent_with", ["", "/lab"])
def test_a_big_body_is_refused_unread_unless_a_full_token_sends_it(proxied, sent_with):
    full = proxied.command("token", "create", "a").stdout.strip()
    reader = proxied.command("token", "create", "b", "--read-only").stdout.strip()

    def send(token, length, body=None, **headers):
        headers |= {"Authorization": f"Bearer {token}", "Content-Length": str(length)}
        with closing(HTTPConnection("127.0.0.1", int(proxied.port), timeout=60)) as connection:
            connection.request("POST", f"{sent_with}/api/v1/campaigns/1/tasks", body, headers)
            response = connection.getresponse()
            return response.status, json.load(response)["error"]["message"]

    assert send("unknown", 3_000_000, Expect="100-continue")[0] == 401
    assert send(reader, 3_000_000)[0] == 403
    assert send(full, MAX_JSON_BYTES + 1) == (413, refusals.too_large().description)
    assert send(full, MAX_UPLOAD_BYTES + 1, **{"Content-Type": "multipart/form-data"})[0] == 413
    body = json.dumps(ROWS).ljust(3_000_000)
    assert "no such campaign" in send(full, len(body), body, **KEY)[1]


def test_a_change_with_the_same_key_gets_the_first_reply_for_an_hour(lab):
    api, path = Api(lab), f"{lab.campaign(table(2)).url}/tasks"
    first, again = (api.post(path, ROWS, headers=KEY) for _ in range(2))
    assert done(again) == done(first) and again.location == first.location
    assert api.post(path, {"rows": [{"text": "Another"}]}, headers=KEY).status_code == 409
    assert done(Api(lab).post(path, ROWS, headers=KEY))["id"] != done(first)["id"]
    lab.clock.now += repeats.REMEMBERED_SECONDS
    assert done(api.post(path, ROWS, headers=KEY))["id"] != done(first)["id"]
    assert len(api.rows(path)) == 3


def test_the_same_files_are_a_repeat_and_others_of_that_size_are_not(lab):
    api, path = Api(lab), f"{lab.campaign(table(2)).url}/files"
    first, again, other = (
        api.post(path, data={"files": (io.BytesIO(content), "more.csv")}, headers=KEY)
        for content in (b"id,text\nx,One", b"id,text\nx,One", b"id,text\nx,Two")
    )
    assert done(again) == done(first) and other.status_code == 409


def test_a_refused_request_frees_its_key(lab):
    api, path = Api(lab), lab.campaign(table(2)).url
    assert api.patch(path, {"name": " "}, headers=KEY).status_code == 400
    assert ok(api.patch(path, {"name": "Sums"}, headers=KEY))["name"] == "Sums"


def test_a_repeat_that_overtakes_the_first_is_told_to_wait(lab, monkeypatch):
    api, repeated = Api(lab), []

    def cancel(*_):
        with ThreadPoolExecutor(1) as pool:
            repeated.append(pool.submit(api.send, "DELETE", "/jobs/1", headers=KEY).result())

    monkeypatch.setattr(jobs, "cancel", cancel)
    api.send("DELETE", "/jobs/1", headers=KEY)
    assert [reply.status_code for reply in repeated] == [429]


def test_a_job_is_watched_until_it_is_done_and_is_then_too_late_to_cancel(stepped):
    api, path = Api(stepped), f"{stepped.campaign(table(2)).url}/tasks"
    started = api.post(path, ROWS)
    job = started.location.removeprefix("/api/v1")
    assert started.json["state"] == ok(api.get(job))["state"] == "running"
    stepped.runner.finish()
    assert (ok(api.get(job))["state"], ok(api.get(job))["progress"]) == ("done", 1)
    assert api.delete(job).status_code == 409


def test_a_cancelled_job_stores_nothing_and_makes_room_for_another(stepped):
    api, path = Api(stepped), f"{stepped.campaign(table(2)).url}/tasks"
    started = [ok(api.post(path, ROWS)) for _ in range(jobs.MOST_AT_ONCE)]
    assert api.post(path, ROWS).status_code == 429
    assert {ok(api.delete(f"/jobs/{job['id']}"))["state"] for job in started} == {"cancelled"}
    stepped.runner.finish()
    assert len(api.rows(path)) == 2 and api.post(path, ROWS).status_code == 202


def test_a_failed_import_lists_more_bad_rows_than_its_message(lab):
    problems = [f"Record {number}: It is wrong." for number in range(30)]

    def work(_):
        raise BadRows("rows", problems)

    job = jobs.start(lab.instance, "import", "Importing", work)
    error = refusal(Api(lab).get(f"/jobs/{job.id}"))
    assert error["problems"] == problems and "and 20 more" in error["message"]


@pytest.mark.parametrize("sent_with", ["", "/lab"])
def test_under_a_sub_path_every_address_starts_with_it(lab, sent_with):
    campaign = lab.campaign(table(2))
    addresses.set_base_url(lab.instance, "https://example.org/lab")
    lab.restart()
    root, client = f"{sent_with}/api/v1", lab.app.test_client()
    headers = {"Authorization": f"Bearer {Api(lab).token}"}
    started = client.post(f"{root}{campaign.url}/tasks", json=ROWS, headers=headers)
    assert started.location == f"/lab/api/v1/jobs/{done(started)['id']}"
    assert ok(client.get(f"{root}/openapi.json"))["servers"] == [{"url": "/lab"}]
    page = BeautifulSoup(client.get(f"{root}/docs").text, "html.parser")
    for element in page.select("[src], [href]:not([href^='#'])"):
        address = element.get("src") or element["href"]
        assert address.startswith("/lab/") and client.get(address).status_code == 200


def test_the_reference_has_every_route_and_no_dead_link(lab):
    client = lab.app.test_client()
    paths = client.get("/api/v1/openapi.json").json["paths"]
    operations = [operation for methods in paths.values() for operation in methods.values()]
    page = BeautifulSoup(client.get("/api/v1/docs").text, "html.parser")
    ids = [element["id"] for element in page.select("[id]")]
    assert len(ids) == len(set(ids)) and len(operations) > 25
    assert all(o["operationId"] in ids and o["summary"] and o["security"] for o in operations)
    assert {link["href"][1:] for link in page.select("a[href^='#']")} <= set(ids)


def test_a_server_does_not_load_the_api_before_it_is_used():
    check = (
        "import sys, crowdsift.app.web, crowdsift.app.server.serving;"
        "assert not {'flask_openapi3', 'crowdsift.app.api.routing', 'httpx'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", check], check=True)
