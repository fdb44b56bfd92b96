"""The owner's list of tasks, and each task's page."""

import math
from collections.abc import Mapping
from functools import partial

from flask import flash, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.services.campaigns.overview import overview
from crowdsift.app.services.tasks import cards, corrections, known, task_search
from crowdsift.app.services.tasks.kinds import kinds_of
from crowdsift.app.services.tasks.known_forms import Fields, filled
from crowdsift.app.views.common.edits import posted_seen
from crowdsift.app.views.common.known_forms import attempt
from crowdsift.app.views.common.pages import (
    as_id,
    campaign,
    campaign_pages,
    from_htmx,
    go_to,
    instance,
    posted_responses,
    renamed_choices,
    send_media,
)
from crowdsift.app.views.common.refusals import refusal_shown_on

pages = campaign_pages("tasks", __name__)


@pages.get("/tasks")
def search() -> ResponseReturnValue:
    wanted = task_search.Search(
        words=request.args.get("q", ""),
        status=request.args.get("status", ""),
        domain_id=request.args.get("domain", type=as_id),
        least_sure_first=request.args.get("order") == "unsure",
        page=request.args.get("page", 1, type=int),
        question_id=request.args.get("question", type=as_id),
    )
    found = task_search.find(instance(), campaign(), wanted)
    if from_htmx():
        return render_template("tasks/task_rows.html", found=found)
    return render_template(
        "tasks/tasks.html",
        found=found,
        filters=task_search.filters(campaign(), kinds_of(instance(), campaign())),
        overview=overview(instance(), campaign()),
    )


@pages.route("/tasks/<id:task_id>", methods=["GET", "POST"])
def one(task_id: int) -> ResponseReturnValue:
    page = partial(_task_page, task_id)
    if request.method != "POST":
        return page()
    correction = corrections.Correction(
        texts=request.form,
        explanation=request.form.get("explanation", ""),
        domain=request.form.get("domain", ""),
        gold=request.form.get("gold", type=as_id),
        renamed_choices=renamed_choices(),
        added_choice=request.form.get("added_choice", ""),
        seen=posted_seen(),
        seen_card=request.form.get("shown"),
    )
    with refusal_shown_on(page):
        corrections.correct(instance(), campaign().id, task_id, correction)
    flash("The task is saved.")
    return go_to(".one", task_id=task_id)


@pages.post("/tasks/<id:task_id>/gold")
def set_gold(task_id: int) -> ResponseReturnValue:
    sent = {} if "remove" in request.form else posted_responses()
    mark = partial(known.mark, instance(), campaign().id, task_id, sent)
    with refusal_shown_on(partial(_task_page, task_id)):
        tried = attempt(task_id, None, mark, sent)
    if tried.outdated or tried.problems:
        problem = tried.outdated or "Nothing was saved. Please look at the marked questions."
        return _task_page(task_id, problem, sent or None, tried.problems), 400
    flash("The gold is saved." if any(map(filled, sent.values())) else "This task has no gold now.")
    return go_to(".one", task_id=task_id)


@pages.post("/tasks/<id:task_id>/retired")
def set_retired(task_id: int) -> ResponseReturnValue:
    corrections.set_retired(
        instance(), campaign().id, task_id, request.form.get("retired") == "yes"
    )
    return go_to(".one", task_id=task_id)


@pages.post("/tasks/<id:task_id>/flags/dismiss")
def dismiss_flags(task_id: int) -> ResponseReturnValue:
    until = request.form.get("until", math.inf, type=float)
    corrections.dismiss_flags(instance(), campaign(), task_id, until)
    return go_to(".one", task_id=task_id)


@pages.get("/tasks/<id:task_id>/media")
def media(task_id: int) -> ResponseReturnValue:
    card = cards.card_of(instance(), campaign(), task_id)
    return send_media(card.media_file(request.args.get("field", type=int)))


def _task_page(
    task_id: int,
    problem: str | None = None,
    sent: Fields | None = None,
    problems: Mapping[int, str] | None = None,
) -> str:
    """`sent` and `problems` are those of a gold form that was refused."""
    detail = corrections.detail(instance(), campaign(), task_id)
    return render_template(
        "tasks/task.html",
        detail=detail,
        gold_form=known.gold_form(instance(), detail.card),
        problem=problem,
        sent=sent,
        problems=problems or {},
    )
