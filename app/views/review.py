"""The review queue, the audit, agreement and the quality report."""

from flask import g, make_response, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.models import GoldRole
from crowdsift.app.services import campaigns, labels
from crowdsift.app.services.review import audit as audits
from crowdsift.app.services.review import publishing, queue, rulings
from crowdsift.app.views.common import (
    as_id,
    campaign,
    campaign_pages,
    go_to,
    instance,
    posted_id,
    render_desk,
)

pages = campaign_pages("review", __name__)

QUEUE_SHOWN = 15


@pages.get("/review")
def show() -> ResponseReturnValue:
    current = labels.current(instance(), campaign())
    doubts = queue.doubts(instance(), campaign(), current)
    return render_template(
        "owner/review.html",
        doubts=doubts,
        first=queue.tasks_of(instance(), doubts[:QUEUE_SHOWN]),
        accuracy=audits.accuracy(instance(), campaign(), current),
    )


@pages.route("/review/queue", methods=["GET", "POST"])
def decide() -> ResponseReturnValue:
    last_ruled = _apply(GoldRole.ADJUDICATED)
    passed = request.form.getlist("passed", type=as_id)
    current = labels.current(instance(), campaign())
    left = [d for d in queue.doubts(instance(), campaign(), current) if d.task_id not in passed]
    case = queue.case_of(instance(), campaign(), current, left[0]) if left else None
    return render_desk("review", case=case, waiting=len(left), passed=passed, last_ruled=last_ruled)


@pages.route("/review/audit", methods=["GET", "POST"])
def audit() -> ResponseReturnValue:
    last_ruled = _apply(GoldRole.AUDIT)
    current = labels.current(instance(), campaign())
    return render_desk(
        "audit",
        card=audits.next_card(instance(), campaign(), current),
        audited=audits.accuracy(instance(), campaign(), current).audited,
        last_ruled=last_ruled,
    )


@pages.post("/review/<id:task_id>/undo")
def undo_from_task(task_id: int) -> ResponseReturnValue:
    rulings.undo(instance(), campaign().id, task_id)
    return go_to("tasks.one", task_id=task_id)


@pages.get("/review/agreement")
def agreement() -> ResponseReturnValue:
    found = publishing.agreements(instance(), campaign())
    return render_template("owner/agreement.html", **vars(found))


@pages.get("/report")
def report() -> ResponseReturnValue:
    response = make_response(publishing.report(instance(), campaign()))
    # The report is one self-contained file, so its styles are inline; nothing may run.
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    response.headers["Content-Security-Policy"] = policy
    return response


def _apply(role: GoldRole) -> int | None:
    """Carries out the ruling or the undo in the form, and returns the task that was ruled on."""
    task_id = request.form.get("task", type=as_id)
    if task_id:
        rulings.rule(instance(), campaign(), task_id, posted_id("choice"), role, g.owner.name)
    elif undone := request.form.get("undo", type=as_id):
        rulings.undo(instance(), campaign().id, undone)
    g.campaign = campaigns.get(instance(), campaign().id)
    return task_id
