"""A campaign's overview, preview and downloads."""

from flask import abort, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.files.tables.writers import FORMATS
from crowdsift.app.services.campaigns import next_step, pages_in_use
from crowdsift.app.services.campaigns.exporting import exports
from crowdsift.app.services.campaigns.overview import overview as overview_of
from crowdsift.app.services.tasks import cards
from crowdsift.app.services.tasks.kinds import QuestionKinds, kinds_of
from crowdsift.app.views.common.pages import (
    as_id,
    campaign,
    campaign_pages,
    from_htmx,
    go_to,
    instance,
    send_table,
)

pages = campaign_pages("campaigns", __name__)


@pages.app_template_global()
def question_kinds() -> QuestionKinds:
    """The kinds of question that the page's campaign asks."""
    return kinds_of(instance(), campaign())


@pages.app_template_global()
def pages_applying() -> pages_in_use.Applying:
    return pages_in_use.applying(instance(), campaign())


@pages.get("")
def overview() -> ResponseReturnValue:
    fragment = "campaigns/team_progress.html" if campaign().has_team else "campaigns/progress.html"
    template = fragment if from_htmx() else "campaigns/overview.html"
    now = overview_of(instance(), campaign())
    step = next_step.next_step(instance(), campaign(), now)
    return render_template(template, fragment=fragment, overview=now, step=step)


@pages.post("/steps/skip")
def skip_step() -> ResponseReturnValue:
    next_step.skip(instance(), campaign().id, request.form.get("step", ""))
    return go_to(".overview")


@pages.post("/steps/bring-back")
def bring_back_steps() -> ResponseReturnValue:
    next_step.bring_back(instance(), campaign().id)
    return go_to(".overview")


@pages.get("/preview")
def preview() -> ResponseReturnValue:
    card = cards.card_after(instance(), campaign(), request.args.get("after", 0, type=as_id))
    return render_template("campaigns/preview.html", card=card)


@pages.get("/<kind>.<format>")
def download(kind: str, format: str) -> ResponseReturnValue:
    if kind not in exports.TABLES or format not in FORMATS:
        abort(404)
    table = exports.table_of(instance(), campaign(), kind, "pseudonyms" in request.args)
    return send_table(f"{campaign().name} {kind}", table.columns, table.rows, format)
