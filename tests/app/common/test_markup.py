"""Whatever people or models wrote in a study stays text, on every page and in every download."""

import csv
import io
import re
from zipfile import ZipFile

import pytest
from api import Api, done, ok
from bs4 import BeautifulSoup
from chat_server import ChatServer, completion, refusal
from lab import Campaign, Lab
from recoding import send_back
from teams import invited_reviewer


def marked(word):
    """A formula that would also leave an attribute, open an element and run in a template."""
    return f"={word}\"' x-mark=1><x-mark>{{{{6*7}}}}%s&"


KIND, TAGS, NOTE, YES, NO, ANN, BEN, MODEL = map(
    marked, ["kind", "tags", "note", "yes", "no", "ann", "ben", "model"]
)
TASKS = [
    {"id": marked(f"t{n}"), "text": marked("text"), marked("column"): marked(f"group{n % 2}")}
    for n in range(6)
]
CODEBOOK = [
    {
        "question": "kind",
        "type": "single",
        "prompt": KIND,
        "choice": YES,
        "definition": marked("d"),
    },
    {"choice": NO},
    {"question": TAGS, "type": "multi", "prompt": TAGS, "choice": YES, "required": "no"},
    {"choice": NO},
    {"question": NOTE, "type": "text", "prompt": NOTE},
]


def study(lab, api, **design):
    name = marked("team" if design else "crowd")
    wanted = {"name": name, "tasks": TASKS, "codebook": CODEBOOK, "show": ["text"], **design}
    made = Campaign(lab, f"/campaigns/{done(api.post('/campaigns', wanted))['campaign_id']}", None)
    answers = [
        {"task": task["id"], "worker": worker, "kind": kind, TAGS: [kind], NOTE: marked("said")}
        for task in TASKS[:4]
        for worker, kind in ((ANN, YES), (BEN, NO))
    ]
    done(api.post(f"{made.url}/answers", {"rows": answers}))
    done(api.post(f"{made.url}/gold", {"rows": [{"task": TASKS[5]["id"], "kind": YES}]}))
    guess = {"model": MODEL, "question": "kind", "label": NO, "rationale": marked("because")}
    done(api.post(f"{made.url}/predictions", {"rows": [guess | {"task": t["id"]} for t in TASKS]}))
    decision = {
        "task": TASKS[0]["id"],
        "question": "kind",
        "decision": YES,
        "reason": marked("why"),
    }
    ok(api.post(f"{made.url}/decisions", {"rows": [decision]}))
    return made


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """{address: response}, for one page of each kind that links lead to, and its downloads."""
    lab = Lab(tmp_path_factory.mktemp("markup"))
    api = Api(lab)
    crowd, team = study(lab, api), study(lab, api, team=[ANN, BEN])
    send_back(team, "conflicts", "kind")
    invited_reviewer(team, marked("reviewer"))
    with ChatServer() as chat:
        replies = [refusal(400, marked("error")), completion({"kind": marked("nonsense")})]
        chat.reply = lambda _: replies[len(chat.bodies) % 2]
        page = crowd.page("/models/prompt").press("Save", url=chat.url, model=marked("chat"))
        page.press("Try it on 6 tasks", concurrency=1)
    [newcomer] = ok(api.post(f"{crowd.url}/annotators", {"names": [marked("cy")]}))["rows"]
    coder = api.rows(f"{team.url}/annotators")[0]
    waiting = ["/", lab.owner.url, newcomer["link"], coder["link"]]
    tabs = ("models", "models/ask", "training", "pay", "domains", "report", "review/audit")
    waiting += [f"{made.url}/{tab}" for made in (crowd, team) for tab in tabs]
    found = {}
    while waiting:
        address = waiting.pop().partition("#")[0]
        kind = re.sub(r"(?<!campaigns)/\d+|=[^&]*", "", address)
        if kind in found or re.match("/(plans|experiments|designs|api|static)", address):
            continue
        response = lab.owner.client.get(address, follow_redirects=True)
        response.get_data()
        found[kind] = response
        assert response.status_code < 500, address
        if response.mimetype == "text/html":
            response.page = BeautifulSoup(response.text, "html.parser")
            links = response.page.select("a[href^='/'], [hx-get^='/']")
            waiting += [link.get("hx-get") or link["href"] for link in links]
    lab.instance.close()
    return found


def test_no_page_takes_it_for_markup_or_escapes_it_twice(seen):
    pages = {kind: sent.page for kind, sent in seen.items() if sent.mimetype == "text/html"}
    for kind, page in pages.items():
        assert not page.select("x-mark, [x-mark]"), kind
        assert not re.search(r"&(lt|gt|amp|#3[49]);|mark>42", page.text), kind
    everything = "".join(page.text for page in pages.values())
    words = ["kind", "tags", "yes", "ann", "model", "chat", "said", "why", "because", "error"]
    assert [word for word in words if marked(word) not in everything] == []


def test_no_download_takes_it_for_a_formula(seen):
    tables = {kind: sent for kind, sent in seen.items() if sent.mimetype == "text/csv"}
    workbooks = {kind: sent for kind, sent in seen.items() if sent.mimetype.endswith(".sheet")}
    assert len(tables) > 8 and workbooks
    for kind, sent in tables.items():
        rows = csv.reader(io.StringIO(sent.data.decode("utf-8-sig"), newline=""))
        assert [cell for row in rows for cell in row if cell.startswith("=")] == [], kind
    for kind, sent in workbooks.items():
        with ZipFile(io.BytesIO(sent.data)) as parts:
            assert not any(b"<f>" in parts.read(name) for name in parts.namelist()), kind
