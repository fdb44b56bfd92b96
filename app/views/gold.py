"""The owner answers representative tasks, which makes them gold."""

from flask import request
from flask.typing import ResponseReturnValue

from crowdsift.app.services import gold
from crowdsift.app.services.training import setup
from crowdsift.app.views.common import as_id, campaign, campaign_pages, instance, render_desk

pages = campaign_pages("gold", __name__)


@pages.route("/gold", methods=["GET", "POST"])
def mark() -> ResponseReturnValue:
    task_id = request.form.get("task", type=as_id)
    choice_id = request.form.get("choice", type=as_id)
    if task_id:
        # Without a choice this is the undo button.
        gold.mark(instance(), campaign().id, task_id, choice_id)
    passed = request.form.getlist("passed", type=as_id)
    needs = setup.needs_of(instance(), campaign(), campaign().candidates)
    # The Training page gives its own figure, which counts the candidates who have really joined.
    aim = request.args.get("aim", type=as_id)
    return render_desk(
        "gold",
        card=gold.suggestion(instance(), campaign(), set(passed)),
        passed=passed,
        last_marked=task_id if choice_id else None,
        gold_count=needs.gold_there,
        aim=aim,
        for_training=aim or needs.gold_needed,
    )
