"""Every route of the API with no token, a revoked one, a read-only one and a cookie."""

import re

import pytest
from api import Api
from full_lab import FullLab, rows_of

from crowdsift.app.api.application import create_api
from crowdsift.app.services.admin import tokens

OPEN_TO_ALL = {"reference.document", "reference.page", "static"}


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    lab = FullLab(tmp_path_factory.mktemp("full"))
    yield lab
    lab.instance.close()


def requests_for(app, **values):
    return [
        (method, rule.build({name: values.get(name, 1) for name in rule.arguments})[1])
        for rule in app.url_map.iter_rules()
        if rule.endpoint not in OPEN_TO_ALL
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"})
    ]


def stored(lab):
    return rows_of(lab.instance.db.path)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.mark.parametrize("who", ["nobody", "revoked", "cookie", "annotator", "hash", "basic"])
def test_nothing_is_given_or_changed_without_a_valid_token(full, who):
    valid, revoked = Api(full).token, Api(full).token
    tokens.revoke(full.instance, tokens.find(full.instance, revoked).id)
    headers = {
        "revoked": bearer(revoked),
        "annotator": bearer(full.annotator.url.rsplit("/", 1)[1]),
        "hash": bearer(tokens.find(full.instance, valid).token_hash),
        "basic": {"Authorization": f"Basic {valid}"},
    }.get(who)
    client = full.owner.client if who == "cookie" else full.app.test_client()
    asked, before = requests_for(create_api(full.app)), stored(full)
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
    changes = [asked for asked in requests_for(create_api(full.app)) if asked[0] != "GET"]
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
        if value and isinstance(value, str) and re.search(r"token|_code$|^code$", column)
    }
    api, client = create_api(full.app), full.app.test_client()
    places = [{"campaign_id": row["id"]} for row in rows["campaign"]]
    places += [{"job_id": row["id"]} for row in rows["job"]]
    reads = {a for at in places for method, a in requests_for(api, **at) if method == "GET"}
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
    headers, before = bearer(Api(full).token), stored(full)
    private = [
        (method, address)
        for method, address in requests_for(full.app, kind="answers", format="csv")
        if address.split("/")[1] in ("", "campaigns", "server", "jobs", "uploads")
    ]
    assert len(private) > 100
    for method, address in private:
        response = full.app.test_client().open(address, method=method, headers=headers)
        assert response.headers["Location"].startswith("/login"), address
    assert stored(full) == before
