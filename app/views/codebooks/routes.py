"""The codebook and the questionnaire have the same pages, under two addresses."""

from collections.abc import Callable
from typing import Any, TypeVar

from flask import Blueprint, flash, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug import Response

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.services.codebooks import changes, listing, previews
from crowdsift.app.views.codebooks.forms import TYPE_WORDS
from crowdsift.app.views.common.pages import as_id, campaign, campaign_pages, go_to, instance

View = TypeVar("View", bound=Callable[..., ResponseReturnValue])

pages = campaign_pages("codebook", __name__)
questionnaire_pages = Blueprint("questionnaire", __name__, url_prefix="/questionnaire")
pages.register_blueprint(questionnaire_pages)


def for_both(rule: str, *methods: str) -> Callable[[View], View]:
    def register(view: View) -> View:
        pages.add_url_rule(f"/questions{rule}", view_func=view, methods=methods)
        questionnaire_pages.add_url_rule(rule, view_func=view, methods=methods)
        return view

    return register


def in_questionnaire() -> bool:
    return request.blueprint != pages.name


def questions() -> Codebook:
    return listing.questions_of(instance(), campaign(), in_questionnaire())


def render(name: str, preview: previews.Preview | None = None, **context: Any) -> str:
    card = None
    if preview and not in_questionnaire():
        after = request.args.get("after", 0, type=as_id)
        card = previews.sample_card(instance(), campaign(), preview.codebook, after)
    context |= {"questionnaire": in_questionnaire(), "type_words": TYPE_WORDS}
    return render_template(f"codebooks/{name}.html", preview=preview, card=card, **context)


def planned(edit: changes.Edit) -> changes.Change:
    return changes.plan(instance(), campaign().id, edit, questionnaire=in_questionnaire())


def consent_page(change: changes.Change, **context: Any) -> tuple[str, int] | None:
    """The page that says what a change will do, unless the posted form agreed to just that."""
    agreed, problem = request.form.get("agreed"), None
    if agreed and agreed != change.digest:
        problem = "Something changed meanwhile, so nothing was saved. This is how it stands now."
    elif agreed and change.reopening and _reopen() is None:
        problem = "Choose whether the finished tasks are asked too."
    elif agreed:
        return None
    return render("change", change=change, problem=problem, **context), 400 if problem else 200


def carry_out(change: changes.Change) -> Response:
    changes.apply(instance(), change, reopen=_reopen(), note=request.form.get("note", ""))
    flash("Nothing has changed." if change.is_empty else "Saved.")
    return go_to(".show")


def save(edit: changes.Edit, **context: Any) -> ResponseReturnValue:
    """Makes an edit, after asking first if it is a grave one."""
    change = planned(edit)
    return (change.needs_consent and consent_page(change, **context)) or carry_out(change)


def _reopen() -> bool | None:
    return {"yes": True, "no": False}.get(request.form.get("reopen", ""))
