"""The owner answers representative tasks, which makes them gold."""

from functools import partial

from flask import flash, request
from flask.typing import ResponseReturnValue

from crowdsift.app.services.tasks import cards, gold, known
from crowdsift.app.services.tasks.kinds import kinds_of
from crowdsift.app.services.training import setup
from crowdsift.app.views.common.known_forms import Attempt, attempt
from crowdsift.app.views.common.pages import (
    as_id,
    campaign,
    campaign_pages,
    go_to,
    instance,
    posted_responses,
    render_card,
)

pages = campaign_pages("gold", __name__)


@pages.route("/gold", methods=["GET", "POST"])
def mark() -> ResponseReturnValue:
    if not kinds_of(instance(), campaign()).can_have_gold:
        flash("No question here has a right answer, so there is no gold to mark.")
        return go_to("tasks.search")
    # A card says what it showed; the undo button has only its task.
    is_undo = "shown" not in request.form and "choice" not in request.form
    tried = _apply(is_undo)
    passed = request.form.getlist("passed", type=as_id)
    needs = setup.needs_of(instance(), campaign(), campaign().candidates)
    # The Training page gives its own figure, which counts the candidates who have really joined.
    aim = request.args.get("aim", type=as_id)
    if tried.to_correct:
        card: cards.Card | None = cards.card_of(instance(), campaign(), tried.to_correct)
    else:
        card = gold.suggestion(instance(), campaign(), set(passed))
    return render_card(
        "tasks/gold",
        card=card,
        form=card and known.gold_form(instance(), card),
        passed=passed,
        tried=tried,
        last_marked=None if is_undo else tried.decided,
        gold_count=needs.gold_there,
        aim=aim,
        for_training=aim or needs.gold_needed,
    )


def _apply(is_undo: bool) -> Attempt:
    task_id, where = request.form.get("task", type=as_id), (instance(), campaign().id)
    if not task_id:
        return Attempt()
    if campaign().has_codebook:
        sent = posted_responses()
        action = partial(known.mark, *where, task_id, sent, may_be_blank=is_undo)
        return attempt(task_id, None, action, sent)
    choice_id = request.form.get("choice", type=as_id)
    return attempt(task_id, choice_id, partial(gold.mark, *where, task_id, choice_id))
