"""The Reliability page, the tasks behind its figures, and its table as a download."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.algorithms.results.intervals import FEWEST_TASKS
from crowdsift.app.services.campaigns.exporting.export_table import Export, marked
from crowdsift.app.services.results.examples import examples_of
from crowdsift.app.services.results.reliability import (
    MOST_LISTED,
    Asked,
    reliability_page,
    reliability_table,
)
from crowdsift.app.storage.coding import FIRST_ROUND
from crowdsift.app.views.common.pages import (
    as_id,
    campaign,
    campaign_pages,
    go_to,
    instance,
    send_table,
)

pages = campaign_pages("reliability", __name__)


@pages.get("/reliability")
def show() -> ResponseReturnValue:
    asked = _asked()
    return render_template(
        "teams/reliability.html",
        page=reliability_page(instance(), campaign(), asked),
        round=asked.round,
        fewest_tasks=FEWEST_TASKS,
        most_listed=MOST_LISTED,
    )


@pages.get("/reliability/table.<format>")
def download(format: str) -> ResponseReturnValue:
    asked = _asked()
    columns, rows = reliability_table(instance(), campaign(), asked, "pairs" in request.args)
    recoded = "" if asked.round == FIRST_ROUND else f" after recodes of round {asked.round}"
    table = marked(campaign(), Export(list(columns), rows))
    return send_table(f"{campaign().name} reliability{recoded}", table.columns, table.rows, format)


@pages.get("/reliability/examples")
def examples() -> ResponseReturnValue:
    asked, tasks = _asked(), request.args.getlist("task", type=as_id)
    if asked.question is None:
        return go_to("reliability.show")
    question, found = examples_of(instance(), campaign(), asked.question, asked.round, tasks)
    choices = request.args.getlist("choice", type=int)
    return render_template(
        "teams/reliability_examples.html",
        question=question,
        examples=found,
        round=asked.round,
        total=request.args.get("of", 0, type=as_id),
        choices=[choice for choice in question.choices if choice.id in choices],
        workers=request.args.getlist("worker", type=as_id),
        group=request.args.get("group"),
    )


def _asked() -> Asked:
    sent = request.args
    round = sent.get("round", FIRST_ROUND, type=as_id)
    return Asked(round, sent.get("question", type=int), sent.get("by") or None)
