"""The Results page, and its table as a download."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.algorithms.results.intervals import FEWEST_TASKS
from crowdsift.algorithms.results.labels import has_label
from crowdsift.app.services.results.findings import result_table
from crowdsift.app.services.results.page import results_page
from crowdsift.app.views.common.pages import as_id, campaign, campaign_pages, instance, send_table
from crowdsift.app.views.common.refusals import refusal_shown_on

pages = campaign_pages("results", __name__)


@pages.get("/results")
def show() -> ResponseReturnValue:
    by, labels = _asked()
    only, number = request.args.get("question", type=as_id), request.args.get("page", 1, type=as_id)
    # A refusal comes with the plain page, so that another choice is one step away.
    with refusal_shown_on(lambda problem: _page(None, False, None, 1, problem)):
        return _page(by, labels, only, number)


@pages.get("/results/table.<format>")
def download(format: str) -> ResponseReturnValue:
    columns, rows = result_table(instance(), campaign(), *_asked())
    return send_table(f"{campaign().name} results", columns, rows, format)


def _asked() -> tuple[str | None, bool]:
    return request.args.get("by") or None, request.args.get("over") == "labels"


def _page(
    by: str | None, labels: bool, only: int | None, number: int, problem: str | None = None
) -> str:
    page = results_page(instance(), campaign(), by, labels, only, number)
    return render_template(
        "results/results.html",
        page=page,
        only=only,
        problem=problem,
        has_label=has_label,
        has_labels=any(map(has_label, page.study.questions)),
        fewest_tasks=FEWEST_TASKS,
    )
