"""What a fresh process loads. Each library named here costs megabytes, or tenths of a second."""

import subprocess
import sys

from lab import table

RARELY_USED = {
    *("alembic", "bs4", "faker", "flask_openapi3", "httpx", "markdown_it", "nh3", "openai"),
    *("PIL", "python_calamine", "sklearn", "tqdm", "xlsxwriter"),
    *("scipy.linalg", "scipy.optimize", "scipy.special", "scipy.stats"),
}
SERVE_NOBODY = """
import sys
from crowdsift.app.cli import main
from crowdsift.app.server import serving

def build_engines(app, listener, proxy):
    app.extensions["crowdsift"].live(1).refresh()

serving.answer_requests = build_engines
main(["serve", "--no-browser", "--port", "0", "--instance", sys.argv[1]], standalone_mode=False)
"""


def loaded_by(script, *arguments):
    command = [sys.executable, "-c", f"{script}\nimport sys; print(*sys.modules)", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.split())


def test_an_idle_server_loads_nothing_that_few_campaigns_use(lab):
    lab.campaign(table(3))
    loaded = loaded_by(SERVE_NOBODY, lab.folder)
    assert {"waitress", "crowdsift.algorithms.engine.router"} <= loaded
    assert loaded & (RARELY_USED | {"crowdsift.app.cli.plan", "crowdsift.client"}) == set()


def test_a_command_loads_neither_the_web_app_nor_the_other_commands(lab):
    script = "from crowdsift.app.cli import main; main(standalone_mode=False)"
    loaded = loaded_by(script, "campaign", "list", "--instance", lab.folder)
    assert "crowdsift.app.cli.campaign" in loaded
    assert loaded & (RARELY_USED | {"flask", "crowdsift.app.cli.plan"}) == set()


def test_the_package_and_its_client_load_no_algorithms():
    loaded = loaded_by("from crowdsift import LabError, connect")
    assert loaded & (RARELY_USED | {"scipy", "flask", "sqlalchemy"}) == set()


def test_the_public_names_load_no_web_or_database_code():
    script = "import crowdsift; assert {*crowdsift.__all__} <= {*dir(crowdsift)}"
    loaded = loaded_by(f"{script}\nfrom crowdsift import *")
    assert loaded & (RARELY_USED | {"flask", "sqlalchemy", "pandas"}) == set()
