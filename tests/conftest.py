import os
from pathlib import Path

import pytest
from hypothesis import settings
from lab import Lab
from real_server import Server

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has Chromium and the data, so a skip there hides a test that should have run."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("CROWDSIFT_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("The public data sets are absent; point CROWDSIFT_DATA at them.")
    return folder


@pytest.fixture
def lab(tmp_path):
    running = Lab(tmp_path / "lab")
    yield running
    running.instance.close()


@pytest.fixture
def server(tmp_path):
    running = Server(tmp_path / "lab")
    yield running
    running.kill()
    assert "Traceback" not in running.log.read_text()
