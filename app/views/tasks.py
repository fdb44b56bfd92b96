"""The owner's list of tasks, and each task's page."""

from flask import flash, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.errors import UserError
from crowdsift.app.services import cards, task_search, tasks
from crowdsift.app.services.overview import overview
from crowdsift.app.views.common import (
    as_id,
    campaign,
    campaign_pages,
    from_htmx,
    go_to,
    instance,
    renamed_choices,
    send_media,
)

pages = campaign_pages("tasks", __name__)


@pages.get("/tasks")
def search() -> ResponseReturnValue:
    wanted = task_search.Search(
        words=request.args.get("q", ""),
        status=request.args.get("status", ""),
        domain_id=request.args.get("domain", type=as_id),
        least_sure_first=request.args.get("order") == "unsure",
        page=request.args.get("page", 1, type=int),
    )
    found = task_search.find(instance(), campaign(), wanted)
    if from_htmx():
        return render_template("owner/task_rows.html", found=found)
    return render_template(
        "owner/tasks.html",
        found=found,
        filters=task_search.FILTERS,
        overview=overview(instance(), campaign()),
    )


@pages.route("/tasks/<id:task_id>", methods=["GET", "POST"])
def one(task_id: int) -> ResponseReturnValue:
    problem = None
    if request.method == "POST":
        correction = tasks.Correction(
            text=request.form.get("text", ""),
            explanation=request.form.get("explanation", ""),
            domain=request.form.get("domain", ""),
            gold_choice_id=request.form.get("gold", type=as_id),
            renamed_choices=renamed_choices(),
            added_choice=request.form.get("added_choice", ""),
        )
        try:
            tasks.correct(instance(), campaign().id, task_id, correction)
            flash("The task is saved.")
            return go_to(".one", task_id=task_id)
        except UserError as error:
            problem = str(error)
    detail = tasks.detail(instance(), campaign(), task_id)
    page = render_template("owner/task.html", detail=detail, problem=problem)
    return page, 400 if problem else 200


@pages.post("/tasks/<id:task_id>/retired")
def set_retired(task_id: int) -> ResponseReturnValue:
    tasks.set_retired(instance(), campaign().id, task_id, request.form.get("retired") == "yes")
    return go_to(".one", task_id=task_id)


@pages.post("/tasks/<id:task_id>/flags/dismiss")
def dismiss_flags(task_id: int) -> ResponseReturnValue:
    tasks.dismiss_flags(instance(), campaign(), task_id)
    return go_to(".one", task_id=task_id)


@pages.get("/tasks/<id:task_id>/media")
def media(task_id: int) -> ResponseReturnValue:
    return send_media(cards.card_of(instance(), campaign(), task_id).media)
