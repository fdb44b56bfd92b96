"""The review queue, the audit, agreement and the quality report."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from flask import flash, g, make_response, render_template, request, url_for
from flask.typing import ResponseReturnValue

from crowdsift.app.models import GoldRole
from crowdsift.app.report import CONTENT_POLICY
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.proof import report as reports
from crowdsift.app.services.review import adjudication, question_rulings, queue
from crowdsift.app.services.review import audit as audits
from crowdsift.app.services.review.reporting import publishing
from crowdsift.app.services.review.shares import audited_shares
from crowdsift.app.services.tasks import cards, labels
from crowdsift.app.services.tasks.known_forms import filled
from crowdsift.app.views.common.edits import decide_as_seen, posted_seen
from crowdsift.app.views.common.known_forms import Attempt, attempt
from crowdsift.app.views.common.pages import (
    as_id,
    campaign,
    campaign_pages,
    from_htmx,
    go_to,
    instance,
    posted_id,
    posted_responses,
    render_card,
)

pages = campaign_pages("review", __name__)

QUEUE_SHOWN = 15


@pages.app_template_global()
def outdated_audits() -> int:
    return audits.outdated_audits(instance(), campaign())


@pages.get("/review")
def show() -> ResponseReturnValue:
    current = labels.current(instance(), campaign())
    to_review = [] if campaign().has_team else queue.review_items(instance(), campaign(), current)
    return render_template(
        "review/review.html",
        to_review=to_review,
        first=queue.tasks_of(instance(), to_review[:QUEUE_SHOWN]),
        accuracy=None if current.sheet else audits.accuracy(instance(), campaign(), current),
        by_question=audits.by_question(instance(), campaign(), current),
        audited=audits.audited_tasks(instance(), campaign()),
        shares=audited_shares(instance(), campaign(), current),
    )


@pages.route("/review/queue", methods=["GET", "POST"])
def decide() -> ResponseReturnValue:
    if campaign().has_team:
        if request.method == "POST":
            flash("That was not saved. The campaign has a team, which decides here.", "problem")
        if from_htmx():
            return "", 204, {"HX-Redirect": url_for("conflicts.show")}
        return go_to("conflicts.show")
    tried = _apply(GoldRole.ADJUDICATED)
    passed = request.form.getlist("passed", type=as_id)
    current = labels.current(instance(), campaign())
    left = [
        d for d in queue.review_items(instance(), campaign(), current) if d.task_id not in passed
    ]
    item = left[0] if left else None
    if tried.to_correct:
        its_own = (one for one in left if one.task_id == tried.to_correct)
        item = next(its_own, queue.ReviewItem(tried.to_correct, 0.0, ""))
    case = item and queue.case_of(instance(), campaign(), current, item)
    asked, seen = (case.asked, case.digests) if case else ([], {})
    if tried.to_correct:
        # What the owner changed is still told from what they were first shown.
        asked, seen = request.form.getlist("asked", type=as_id), posted_seen()
    return render_card(
        "review/review",
        case=case,
        asked=asked,
        first_shown=seen,
        waiting=len(left),
        passed=passed,
        tried=tried,
    )


@pages.route("/review/audit", methods=["GET", "POST"])
def audit() -> ResponseReturnValue:
    tried = _apply(GoldRole.AUDIT)
    current = labels.current(instance(), campaign())
    passed = request.form.getlist("passed", type=as_id) if current.sheet else []
    if current.sheet and tried.decided and not any(map(filled, posted_responses().values())):
        # Every question was optional and left blank, which leaves nothing to store.
        passed, tried = [*passed, tried.decided], Attempt()
    if tried.to_correct:
        card: cards.Card | None = cards.card_of(instance(), campaign(), tried.to_correct)
    else:
        card = audits.next_card(instance(), campaign(), current, passed)
    task = None
    if card and card.codebook:
        task = question_rulings.open_task(instance(), campaign(), current, card.task_id)
    return render_card(
        "review/audit",
        card=card,
        form=task and task.audit_form,
        audited=audits.audited_tasks(instance(), campaign()),
        passed=passed,
        tried=tried,
    )


@pages.post("/review/<id:task_id>/undo")
def undo_from_task(task_id: int) -> ResponseReturnValue:
    decide_as_seen(task_id, None, _undoing(task_id))
    return go_to("tasks.one", task_id=task_id)


@pages.get("/review/agreement")
def agreement() -> ResponseReturnValue:
    if campaign().has_codebook:
        return go_to("reliability.show")
    found = publishing.agreements(instance(), campaign())
    return render_template("review/agreement.html", **vars(found))


@pages.get("/report")
def report() -> ResponseReturnValue:
    response = make_response(reports.report(instance(), campaign()))
    response.headers["Content-Security-Policy"] = CONTENT_POLICY
    return response


def _apply(role: GoldRole) -> Attempt:
    """Carries out the decision or the undo in the form."""
    tried = Attempt()
    if task_id := request.form.get("task", type=as_id):
        tried = (_rule_on_questions if campaign().has_codebook else _rule)(task_id, role)
    elif undone := request.form.get("undo", type=as_id):
        tried = replace(attempt(undone, None, _undoing(undone)), decided=None)
    g.campaign = campaigns.get(instance(), campaign().id)
    return tried


def _rule(task_id: int, role: GoldRole) -> Attempt:
    choice_id, owner = posted_id("choice"), g.owner.name
    rule = partial(adjudication.adjudicate, instance(), campaign(), task_id, choice_id, role, owner)
    return attempt(task_id, choice_id, rule)


def _rule_on_questions(task_id: int, role: GoldRole) -> Attempt:
    sent, owner = posted_responses(), g.owner.name
    where = instance(), campaign(), task_id
    if role == GoldRole.AUDIT:
        return attempt(task_id, None, partial(question_rulings.audit, *where, sent, owner), sent)
    asked = request.form.getlist("asked", type=as_id)
    decided = question_rulings.decided_in(sent, asked, posted_seen())
    rule = partial(question_rulings.adjudicate, *where, sent, decided, owner)
    return attempt(task_id, None, rule, decided)


def _undoing(task_id: int) -> Callable[[], None]:
    return partial(adjudication.undo, instance(), campaign().id, task_id)
