"""Starting a rehearsal. It is watched on the copy's ordinary pages."""

from flask import g, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.errors import UserError
from crowdsift.app.models import Job
from crowdsift.app.services import background, plans
from crowdsift.app.services.rehearsal import running
from crowdsift.app.views.common import as_id, campaign, campaign_pages, go_to, instance
from crowdsift.simulator.crowd import DESCRIPTIONS, PRESETS

pages = campaign_pages("rehearsals", __name__)


@pages.route("/rehearsal", methods=["GET", "POST"])
def start() -> ResponseReturnValue:
    crowds, described = dict(PRESETS), dict(DESCRIPTIONS)
    chosen = request.form.get("crowd", "paid")
    if plan_id := request.args.get("plan", type=as_id):
        crowds["plan"] = plans.finished(instance(), plan_id).plan.request.crowd
        described = {"plan": "The crowd of the plan"} | described
        chosen = request.form.get("crowd", "plan")
    workers = request.values.get("workers", running.usual_workers(campaign()), type=int)
    problem = None
    if request.method == "POST" and chosen in crowds:
        try:
            copy = running.start(instance(), campaign().id, crowds[chosen], workers)
        except UserError as error:
            problem = str(error)
        else:
            first_page = "campaigns.overview" if copy.screening == "none" else "training.show"
            return go_to(first_page, campaign_id=copy.id)
    page = render_template(
        "owner/rehearsal.html",
        crowds=described,
        chosen=chosen,
        workers=workers,
        most_workers=running.MOST_WORKERS,
        problem=problem,
    )
    return page, 400 if problem else 200


@pages.app_template_global()
def rehearsal_job() -> Job | None:
    return background.latest(instance(), running.KIND, g.campaign.id)
