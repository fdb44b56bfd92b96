"""The Training page and its settings."""

from flask import abort, flash, g, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.errors import UserError
from crowdsift.app.models import Outcome, Phase
from crowdsift.app.services import gold
from crowdsift.app.services.training import overrides, rounds, setup
from crowdsift.app.services.training.progress import progress_of
from crowdsift.app.views.common import (
    campaign,
    campaign_pages,
    from_htmx,
    go_to,
    instance,
    posted_id,
)
from crowdsift.app.views.forms import CORRECT_THE_FIELDS, TrainingForm

pages = campaign_pages("training", __name__)


@pages.get("/training")
def show() -> ResponseReturnValue:
    progress = progress_of(instance(), campaign())
    joined = progress.phases[Phase.CANDIDATE]
    planned_for = joined if joined > campaign().keep else campaign().candidates
    return render_template(
        "owner/training_progress.html" if from_htmx() else "owner/training.html",
        progress=progress,
        needs=setup.needs_of(instance(), campaign(), planned_for),
        gold=gold.split(instance(), campaign()),
    )


@pages.route("/training/setup", methods=["GET", "POST"])
def configure() -> ResponseReturnValue:
    posted = request.method == "POST"
    form = TrainingForm() if posted else TrainingForm.showing(campaign())
    valid, problem = not posted or form.validate(), None
    needs = setup.needs_if(instance(), campaign(), form.training()) if valid else None
    if from_htmx():
        return render_template("owner/training_needs.html", needs=needs)
    if posted:
        try:
            if not valid:
                raise UserError(CORRECT_THE_FIELDS)
            setup.configure(instance(), campaign().id, form.training())
            flash("Saved.")
            if needs and request.form.get("then") == "gold":
                return go_to("gold.mark", aim=needs.gold_needed)
            return go_to(".show")
        except UserError as error:
            problem = str(error)
    page = render_template("owner/training_setup.html", form=form, needs=needs, problem=problem)
    return page, 400 if problem else 200


@pages.post("/training/start")
def start_rounds() -> ResponseReturnValue:
    rounds.start(instance(), campaign().id)
    return go_to(".show")


@pages.post("/training/end-round")
def end_round() -> ResponseReturnValue:
    rounds.end_by_hand(instance(), campaign().id, posted_id("round"))
    return go_to(".show")


@pages.post("/training/more-time")
def give_more_time() -> ResponseReturnValue:
    rounds.give_more_time(instance(), campaign().id, posted_id("round"))
    return go_to(".show")


@pages.post("/training/<id:worker_id>")
def overrule(worker_id: int) -> ResponseReturnValue:
    outcome = request.form.get("outcome", type=Outcome) or abort(400)
    overrides.overrule(instance(), campaign().id, worker_id, outcome, g.owner.name)
    return go_to(".show")
