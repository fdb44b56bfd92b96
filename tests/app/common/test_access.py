"""Every route, as a stranger, annotators, a reviewer, a program and the owner."""

import io
import re
from copy import copy

import pytest
from api import Api
from full_lab import FullLab, get_pages, png, rows_of
from lab import Annotator, Visitor, table

from crowdsift.app.api.application import create_api
from crowdsift.app.services.admin import tokens
from crowdsift.app.services.admin.addresses import OWN_PATHS

# A route that is added to this list needs a test of its own below.
OPEN_TO_ALL = {"static", "login.log_in", "login.log_out", "join.leave"}
OPEN_TO_REVIEWERS = {"home.campaign_list", "server.change_password"}
BEHIND_A_LINK = {"login.set_password", "join.join", "study.arrive"}
OPEN_IN_THE_API = {"static", "reference.document", "reference.page"}
VALUES = {
    "language": "de",
    **dict.fromkeys(["campaign_id", "task_id", "worker_id", "job_id", "owner_id"], 1),
    **dict.fromkeys(["lease_id", "answer_id", "skip_id", "question_id", "token_id"], 1),
    **{"kind": "answers", "format": "csv", "name": "bonuses", "design": "rating"},
    **dict.fromkeys(["token", "join_token", "study_token", "upload_id", "filename"], "0abc"),
}


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    lab = FullLab(tmp_path_factory.mktemp("full"))
    yield lab
    lab.instance.close()


def requests_for(app, wanted, **values):
    values = VALUES | values
    return [
        (method, rule.build({name: values[name] for name in rule.arguments})[1])
        for rule in app.url_map.iter_rules()
        if wanted(rule.endpoint)
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"})
    ]


def is_work(endpoint):
    return endpoint.startswith("work.")


def is_owners(endpoint):
    return not is_work(endpoint) and endpoint not in OPEN_TO_ALL | BEHIND_A_LINK


def csrf_of(visitor):
    return {
        "csrf_token": copy(visitor).open("/login").page.select_one("[name=csrf_token]")["value"]
    }


def stored(lab):
    return rows_of(lab.instance.db.path)


@pytest.mark.parametrize("who", ["stranger", "annotator", "trainee", "participant"])
@pytest.mark.parametrize("headers", [{}, {"HX-Request": "true"}])
def test_only_the_owner_gets_anything_from_the_owners_routes(full, who, headers):
    visitor = Visitor(full.app) if who == "stranger" else getattr(full, who)
    form, before = csrf_of(visitor), stored(full)
    asked = requests_for(full.app, is_owners)
    assert len(asked) > 80
    for method, address in asked:
        response = visitor.client.open(address, method=method, data=form, headers=headers)
        onward = response.headers.get("Location") or response.headers["HX-Redirect"]
        assert onward.startswith("/login") and b"secret" not in response.data, address
    assert stored(full) == before


@pytest.mark.parametrize("own_campaign", [True, False])
def test_a_reviewer_gets_nothing_but_their_own_campaigns_conflicts(full, own_campaign):
    def is_barred(endpoint):
        theirs = own_campaign and endpoint.startswith("conflicts.")
        return is_owners(endpoint) and not theirs and endpoint not in OPEN_TO_REVIEWERS

    form, before = csrf_of(full.reviewer), stored(full)
    asked = requests_for(full.app, is_barred, campaign_id=full.team.id if own_campaign else 1)
    assert len(asked) > 100
    for method, address in asked:
        response = full.reviewer.client.open(address, method=method, data=form)
        assert response.status_code == 403 and b"secret" not in response.data, address
    assert stored(full) == before


def test_a_reviewers_pages_reach_no_other_campaigns_task_and_lead_nowhere_barred(full):
    reviewer = copy(full.reviewer)
    for path in ("/conflicts/1", "/conflicts/1/media"):
        assert reviewer.open(full.team.url + path).status == 404
    for page in ("/", full.conflict):
        for link in reviewer.open(page).page.select("a[href^='/']"):
            assert reviewer.client.get(link["href"]).status_code < 400, link["href"]


def test_the_owner_gets_every_page_with_its_protective_headers(full):
    known = dict.fromkeys(("campaign_id", "task_id", "worker_id"), 1)
    pages = get_pages(full.app, **known, kind="answers", format="csv", name="bonuses")
    for address in [*pages, full.plan, full.experiment]:
        response = full.owner.client.get(address, follow_redirects=True)
        assert response.status_code == (400 if address == "/plans/compare" else 200), address
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'self';" in policy or "default-src 'none';" in policy
        assert "script-src" not in policy and response.headers["X-Content-Type-Options"]
        assert response.mimetype != "text/html" or b"<script>" not in response.data, address


def test_no_post_works_without_the_csrf_token(full):
    before, token = stored(full), full.annotator.url.rsplit("/", 1)[1]
    for method, address in requests_for(full.app, bool, token=token):
        if method == "POST":
            for form in ({}, csrf_of(Visitor(full.app))):
                assert "out of date" in copy(full.owner).post(address, form).text, address
    assert stored(full) == before


def test_a_wrong_link_opens_nothing(full):
    visitor, before = Visitor(full.app), stored(full)
    form = csrf_of(visitor) | {"lease": 1, "choice": 1, "answer": 1, "through": 1, "name": "X"}
    form |= {"version": 1, "recode": 1}
    for method, address in requests_for(full.app, lambda e: is_work(e) or e in BEHIND_A_LINK):
        assert visitor.client.open(address, method=method, data=form).status_code == 404, address
    assert stored(full) == before


@pytest.mark.parametrize("who", ["annotator", "trainee", "participant", "coder", "recoder"])
def test_annotators_reach_only_their_own_tasks_answers_and_media(full, who):
    visitor, before = getattr(full, who), stored(full)
    token = visitor.url.rsplit("/", 1)[1]
    (me,) = (row["worker_id"] for row in before["membership"] if row["token"] == token)
    leases, answers = (
        {row["id"] for row in before[table] if row["worker_id"] != me}
        for table in ("lease", "answer")
    )
    theirs = next(row["id"] for row in before["recode"] if row["worker_id"] != me)
    assert leases and answers
    form, seen = csrf_of(visitor) | {"choice": 1, "through": 0, "note": "x"}, []
    for lease, answer in zip(sorted(leases) * len(answers), sorted(answers), strict=False):
        sent = form | {"lease": lease, "answer": answer, "recode": theirs}
        ids = {"token": token, "lease_id": lease, "answer_id": answer}
        for method, address in requests_for(full.app, is_work, **ids):
            seen.append(visitor.client.open(f"{address}?to={answer}", method=method, data=sent))
            if address.endswith("/media") or (method, address[-5:]) == ("GET", "/back"):
                assert seen[-1].status_code in (400, 404), address
    seen.append(visitor.client.get(full.pictures.join_url, follow_redirects=True))
    for response in seen:
        assert b"secret" not in response.data and "secret" not in str(response.headers)
    after = stored(full)
    assert {name for name in before if before[name] != after[name]} <= {"membership", "submission"}
    # Only their own clock has moved.
    assert {row["worker_id"] for row in after["submission"] if row not in before["submission"]} <= {
        me
    }


@pytest.mark.parametrize("through", ["coded", "team"])
def test_one_campaigns_address_reaches_no_task_question_or_person_of_another(full, through):
    here, rows = getattr(full, through).id, stored(full)
    foreign = {
        f"{name}_id": next(row[column] for row in rows[table] if row["campaign_id"] != here)
        for name, table, column in (
            ("task", "task", "id"),
            ("question", "question", "id"),
            ("worker", "membership", "worker_id"),
        )
    }
    form, headers = csrf_of(full.owner) | {"choice": 1, "do": "save"}, bearer(Api(full).token)
    api, asked = create_api(full.app), []
    for app in (full.app, api):
        rules = app.url_map.iter_rules()
        named = {rule.endpoint for rule in rules if rule.arguments & foreign.keys()}
        asked += requests_for(app, named.__contains__, campaign_id=here, **foreign)
    assert len(asked) > 35
    before = stored(full)
    for method, address in asked:
        sent = {"json": {"excluded": True}} if address.startswith("/api") else {"data": form}
        response = full.owner.client.open(address, method=method, headers=headers, **sent)
        assert response.status_code >= 300, (method, address)
    after = stored(full)
    assert {name for name in before if before[name] != after[name]} <= {"apitoken"}


def api_requests(api, **values):
    return requests_for(api, lambda endpoint: endpoint not in OPEN_IN_THE_API, **values)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.mark.parametrize("who", ["nobody", "revoked", "cookie", "annotator", "hash", "basic"])
def test_the_api_gives_and_changes_nothing_without_a_valid_token(full, who):
    valid, revoked = Api(full).token, Api(full).token
    tokens.revoke(full.instance, tokens.find(full.instance, revoked).id)
    headers = {
        "revoked": bearer(revoked),
        "annotator": bearer(full.annotator.url.rsplit("/", 1)[1]),
        "hash": bearer(tokens.find(full.instance, valid).token_hash),
        "basic": {"Authorization": f"Basic {valid}"},
    }.get(who)
    client = full.owner.client if who == "cookie" else full.app.test_client()
    asked, before = api_requests(create_api(full.app)), stored(full)
    assert len(asked) > 25
    for method, address in asked:
        response = client.open(address, method=method, headers=headers, json={})
        assert response.status_code == 401, address
        assert "crowdsift token create" in response.json["error"]["message"]
        assert response.headers["WWW-Authenticate"] == "Bearer"
        assert "Set-Cookie" not in response.headers
    assert stored(full) == before


def test_a_read_only_token_changes_nothing(full):
    headers, before = bearer(Api(full, read_only=True).token), stored(full)
    changes = [asked for asked in api_requests(create_api(full.app)) if asked[0] != "GET"]
    assert len(changes) > 10
    for method, address in changes:
        response = full.app.test_client().open(address, method=method, headers=headers, json={})
        assert response.status_code == 403 and "read-only" in response.text, address
    assert stored(full) == before


def test_a_read_only_token_reads_everything_but_links_and_codes(full):
    rows = stored(full)
    keys = {
        value
        for table in rows.values()
        for row in table
        for column, value in row.items()
        if value and isinstance(value, str) and re.search(r"token|_code$", column)
    }
    api, client = create_api(full.app), full.app.test_client()
    places = [{"campaign_id": row["id"]} for row in rows["campaign"]]
    places += [{"job_id": row["id"]} for row in rows["job"]]
    reads = {a for at in places for method, a in api_requests(api, **at) if method == "GET"}
    reader, writer = bearer(Api(full, read_only=True).token), bearer(Api(full).token)
    seen_in_full = set()
    for address in sorted(reads):
        response = client.get(address, headers=reader)
        assert response.status_code in (200, 400, 404), address
        assert [key for key in keys if key.encode() in response.data] == [], address
        if not address.endswith(("report", "agreement")):  # These are slow.
            whole = client.get(address, headers=writer)
            assert whole.status_code == response.status_code, address
            seen_in_full |= {key for key in keys if key.encode() in whole.data}
    assert {full.pictures.join_url[-22:], full.coder.url[-22:]} <= seen_in_full


def test_the_pages_take_no_token(full):
    visitor, headers = Visitor(full.app), bearer(Api(full).token)
    form, before = csrf_of(visitor), stored(full)
    for method, address in requests_for(full.app, is_owners):
        response = visitor.client.open(address, method=method, data=form, headers=headers)
        assert response.headers["Location"].startswith("/login"), address
    assert stored(full) == before


def test_a_tasks_own_image_comes_without_its_name_or_date(full):
    visitor = copy(full.annotator).reload()
    image = visitor.client.get(visitor.page.select_one("#answer img")["src"])
    assert image.data == png(int(visitor.task.split()[1]))
    assert "secret" not in str(image.headers) and "Last-Modified" not in image.headers


def test_static_files_lead_nowhere_else(full):
    for path in ("../web.py", "..%2fweb.py", "%2e%2e/%2e%2e/instance/secret-key"):
        assert Visitor(full.app).open(f"/static/{path}").status == 404


def test_no_route_can_be_mistaken_for_a_proxys_path(full):
    starts = {rule.rule.split("/")[1] for rule in full.app.url_map.iter_rules()}
    assert starts == OWN_PATHS | {""}


def test_replaced_links_stop_working(lab):
    campaign = lab.campaign(table(3))
    annotator = campaign.join("a")
    form = csrf_of(lab.owner)
    lab.owner.post(f"{campaign.url}/settings/join-link", form)
    assert Annotator(lab.app).open(campaign.join_url).status == 404
    assert annotator.reload().task
    lab.owner.post(f"{campaign.url}/annotators/1/link", form)
    assert annotator.answer().status == 404 and campaign.export("answers") == []


def test_a_classroom_behind_one_address_can_join_and_a_flood_cannot(lab):
    campaign = lab.campaign(table(3))
    form, post = csrf_of(lab.owner), lab.owner.client.post
    statuses = [post(campaign.join_url, data=form | {"name": n}).status_code for n in range(601)]
    assert statuses == [303] * 600 + [429]


@pytest.mark.parametrize("name", ["drawing.svg", "page.html"])
def test_svg_and_html_are_not_taken_as_media(lab, name):
    files = {name: b"<svg onload='alert(1)'/>", "tasks.csv": f"text,image\nHello,{name}".encode()}
    lab.upload(files)
    typed = {"media": "image"} if name.endswith("html") else {}
    assert name in lab.confirm(name="N", choices="a,b", **typed).text and lab.owner.status == 400
    assert list(lab.instance.media.folder.iterdir()) == []


def test_a_page_hidden_in_an_image_is_served_as_an_inert_image(lab):
    annotator = lab.campaign({"cat.png": png(1) + b"<html><script>alert(1)</script>"}).join("a")
    image = annotator.client.get(annotator.page.select_one("#answer img")["src"])
    assert (image.mimetype, image.headers["X-Content-Type-Options"]) == ("image/png", "nosniff")
    assert image.headers["Content-Security-Policy"].startswith("sandbox;")


def test_an_oversized_form_is_refused(lab):
    form = csrf_of(lab.owner) | {"password": (io.BytesIO(bytes(3 * 1024**2)), "big")}
    assert lab.owner.post("/login", form).status == 413
