"""The manual's nginx configuration and service command, with HTTPS and under a path."""

import os
import re
import shlex
import shutil
import socket
import subprocess
from pathlib import Path

import httpx
import pytest
from browsing import answer_by_key, create_campaign, join
from full_lab import png
from lab import PASSWORD
from playwright.sync_api import expect
from real_server import Server, wait_until

import crowdsift

MANUAL = (Path(__file__).parents[2] / "docs/how-to/hosting.md").read_text(encoding="utf-8")
TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@pytest.fixture
def proxied(tmp_path):
    if not (nginx := shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")):
        pytest.skip("nginx is not installed.")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    options = re.search(r"ExecStart=\S+ serve (.*)", MANUAL)[1].replace("lab.example.org", address)
    server = Server(tmp_path / "lab", *shlex.split(options))
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=lab -keyout lab.key -out lab.pem"
    certify += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(certify.split(), cwd=tmp_path, check=True, capture_output=True)
    site = re.search(r"```nginx\n(.*?)```", MANUAL, re.DOTALL)[1]
    site = re.sub(r"/etc/ssl/\S+(\.\w+);", r"lab\1;", site)
    site = site.replace("listen 443", f"listen {address}").replace("8350", server.port)
    folders = "".join(f"{kind}_temp_path {kind};" for kind in TEMPORARY)
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {} "
        f"http {{ access_log off; {folders} {site} }}"
    )
    proxy = subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"])
    wait_until(lambda: (tmp_path / "nginx.pid").exists() or proxy.poll() is not None)
    assert proxy.poll() is None
    yield server, f"https://{address}/crowdsift"
    proxy.kill()
    proxy.wait()
    server.kill()
    assert "Traceback" not in server.log.read_text()


def test_from_the_first_password_to_the_labels(proxied, new_page, tmp_path):
    server, root = proxied
    owner, annotator = (new_page(ignore_https_errors=True) for _ in range(2))
    responses = []
    for page in (owner, annotator):
        page.on("response", lambda response: responses.append((response.url, response.status)))
    rows = "".join(f"Is {n} even?,{n}.png\n" for n in range(3))
    (tmp_path / "tasks.csv").write_text("text,image\n" + rows)
    for n in range(3):
        (tmp_path / f"{n}.png").write_bytes(png(n) + bytes(1024**2))

    owner.goto(server.setup_url)
    owner.get_by_label("Password").fill(PASSWORD)
    owner.keyboard.press("Enter")
    link = create_campaign(owner, [tmp_path / "tasks.csv", *tmp_path.glob("*.png")], way="A crowd")
    join(annotator, link, "Ann")
    expect(annotator.locator("#answer img")).to_have_js_property("naturalWidth", 60)
    for _ in range(2):
        answer_by_key(annotator)
    server.kill()
    annotator.keyboard.press("1")
    expect(annotator.locator("#offline")).to_contain_text("not saved yet")
    server.start()
    expect(annotator.get_by_text("All done")).to_be_visible()

    for tab in ("Tasks", "Annotators", "Training", "Review", "Plan", "Settings", "Overview"):
        owner.get_by_label("Campaign", exact=True).get_by_role("link", name=tab).click()
    wanted = owner.url
    owner.get_by_role("button", name="Log out").click()
    owner.goto(wanted)
    owner.get_by_label("Password").fill(PASSWORD)
    owner.keyboard.press("Enter")
    with owner.expect_download() as download:
        owner.locator("a[href$='answers.csv']").click()

    assert Path(download.value.path()).read_text().count(",Ann,") == 3
    assert all(url.startswith(f"{root}/") or url.startswith("data:") for url, _ in responses)
    # A slow run lasts until the finished annotator's page polls, which gets a 204.
    assert {status for _, status in responses} <= {200, 204, 303, 304, 502}
    for page in (owner, annotator):
        (cookie,) = page.context.cookies()
        assert (cookie["secure"], cookie["httpOnly"], cookie["path"]) == (True, True, "/crowdsift")


def test_a_forged_address_gains_no_more_guesses(proxied, new_page):
    server, root = proxied
    owner = new_page(ignore_https_errors=True)
    owner.goto(server.setup_url)
    form = {"csrf_token": owner.locator("[name=csrf_token]").input_value(), "password": "wrong"}
    forged = ({"X-Forwarded-For": f"192.0.2.{n}"} for n in range(11))
    statuses = [owner.request.post(f"{root}/login", form=form, headers=h).status for h in forged]
    assert statuses == [400] * 10 + [429]


def test_a_notebook_drives_the_lab(proxied, tmp_path, monkeypatch):
    server, root = proxied
    token = server.command("token", "create", "notebook").stdout
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with pytest.raises(crowdsift.LabError, match="set SSL_CERT_FILE"):
        crowdsift.connect(root, token)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "lab.pem"))
    with pytest.raises(crowdsift.LabError, match="with its path if it has one"):
        crowdsift.connect(root.removesuffix("/crowdsift"), token)

    monkeypatch.setattr("crowdsift.client.connection.PAGE_ROWS", 20)
    tasks = [{"id": n, "text": f"{n} " + "word " * 12_000} for n in range(50)]  # Over 2 MB.
    with crowdsift.connect(root, token) as lab:
        campaign = lab.create_campaign("Long", tasks, choices=["yes", "no"])
        campaign.add_answers([(0, "Ann", "yes")])
        assert [row["label"] for row in campaign.labels()] == ["yes"] + [None] * 49
        assert campaign.join_url.startswith(f"{root}/join/")
        assert campaign.add_annotators(["Ben"])[0]["link"].startswith(f"{root}/work/")

    with httpx.Client(headers={"Authorization": f"Bearer {token.strip()}"}) as http:
        started = http.post(
            f"{root}/api/v1/campaigns/{campaign.id}/tasks", json={"rows": [{"text": "One more"}]}
        )
        job = http.get(started.url.join(started.headers["Location"]))
        assert job.json()["id"] == started.json()["id"]
        described = http.get(f"{root}/api/v1/openapi.json")
        [served_at] = described.json()["servers"]
        assert str(described.url.join(served_at["url"])).startswith(root)
