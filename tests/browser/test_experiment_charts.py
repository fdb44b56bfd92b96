from click.testing import CliRunner
from playwright.sync_api import expect

from crowdsift.app.cli import main

SERIES = "canvas => Chart.getChart(canvas).data.datasets.map(one => one.label)"


def test_a_run_from_the_page_ends_in_charts(server, owner):
    owner.goto(f"{server.url}/experiments")
    form = owner.get_by_role("form", name="Inference")
    form.get_by_label("Study").select_option("convergence")
    form.get_by_label("Seeds").fill("2")
    form.get_by_role("button").click()
    expect(owner.get_by_role("button", name="Download CSV")).to_be_visible(timeout=90_000)
    assert owner.locator("canvas").first.evaluate(SERIES) == ["docs-published", "docs"]


def test_the_chart_file_draws_by_itself(new_page, tmp_path):
    file = tmp_path / "chart.html"
    options = ["--study", "convergence", "--seeds", "2", "--data", tmp_path, "--chart", file]
    CliRunner().invoke(
        main, ["experiment", "inference", *map(str, options)], catch_exceptions=False
    )
    page, requested = new_page(), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(file.as_uri())
    assert page.locator("canvas").evaluate(SERIES) == ["docs-published", "docs"]
    assert requested == [file.as_uri()]
