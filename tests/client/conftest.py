import pytest
from real_server import Server

import crowdsift


@pytest.fixture(autouse=True)
def _straight_to_loopback(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """One server for a module's tests, with a full token."""
    running = Server(tmp_path_factory.mktemp("served") / "lab")
    running.token = running.command("token", "create", "tests").stdout.strip()
    yield running
    running.kill()
    assert "Traceback" not in running.log.read_text()


@pytest.fixture
def remote(served):
    with crowdsift.connect(served.url, served.token) as lab:
        yield lab
