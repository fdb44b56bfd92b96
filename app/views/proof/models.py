"""The Models page: can their predictions be trusted?"""

from flask import render_template, request

from crowdsift.algorithms.quality.alternative_annotator import EPSILONS, FEWEST_TASKS
from crowdsift.app.services.proof.overview import overview
from crowdsift.app.views.common.pages import as_id, campaign, campaign_pages, instance

pages = campaign_pages("models", __name__)


@pages.get("/models")
def show() -> str:
    question, model = (request.args.get(name, type=as_id) for name in ("question", "model"))
    found = overview(instance(), campaign(), question, model)
    return render_template(
        "proof/models.html", **vars(found), epsilons=EPSILONS, fewest_tasks=FEWEST_TASKS
    )
