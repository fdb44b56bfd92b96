"""A campaign's settings. Each section of the page is a form of its own."""

from functools import partial

from flask import abort, flash, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.files.problems import counted, quoted
from crowdsift.app.models import CampaignState
from crowdsift.app.services.campaigns import deletion, named_settings, renaming, settings
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.recruiting import payments
from crowdsift.app.services.tasks import choices
from crowdsift.app.views.campaigns.forms import CollectionForm
from crowdsift.app.views.campaigns.overview import question_kinds
from crowdsift.app.views.common.edits import posted_seen
from crowdsift.app.views.common.filters import markdown
from crowdsift.app.views.common.pages import (
    campaign,
    campaign_pages,
    go_to,
    instance,
    renamed_choices,
)
from crowdsift.app.views.common.refusals import refusal_shown_on

pages = campaign_pages("settings", __name__)


@pages.get("/settings")
def show() -> ResponseReturnValue:
    return _page()


@pages.post("/settings/description")
def describe() -> ResponseReturnValue:
    name, instructions = request.form.get("name", ""), request.form.get("instructions", "")
    with refusal_shown_on(_page):
        settings.describe(instance(), campaign().id, name, instructions, posted_seen())
    return _saved()


@pages.post("/settings/instructions-preview")
def preview_instructions() -> ResponseReturnValue:
    return markdown(request.form.get("instructions", ""))


@pages.post("/settings/way")
def set_way() -> ResponseReturnValue:
    before = campaign()
    with refusal_shown_on(_page):
        named_settings.change(instance(), before.id, {"way": request.form.get("way", "")})
    after = campaigns.get(instance(), before.id)
    said = ["Saved."]
    if after.stop_confidence and after.fewest_answers != before.fewest_answers:
        said.append(f"A task now gets at least {counted(after.fewest_answers, 'answer')}.")
    if after.model_answers != before.model_answers:
        may = "can now" if after.model_rule.closes else "can no longer"
        said.append(f"A model {may} close a sure task with one answer.")
    flash(" ".join(said))
    return go_to("campaigns.overview")


@pages.post("/settings/collection")
def set_collection() -> ResponseReturnValue:
    form = CollectionForm.showing(campaign(), question_kinds())
    with refusal_shown_on(partial(_page, form=form)), form.checked():
        settings.set_collection(instance(), campaign().id, form.collection())
    return _saved()


@pages.post("/settings/choices")
def edit_choices() -> ResponseReturnValue:
    added, ordered = request.form.get("added_choice", ""), "ordered" in request.form
    renamed, seen = renamed_choices(), posted_seen()
    with refusal_shown_on(_page):
        choices.edit_shared(instance(), campaign().id, renamed, added, ordered, seen)
    return _saved()


@pages.post("/settings/renamed-choice")
def rename_choice() -> ResponseReturnValue:
    old, new = request.form.get("old_text", ""), request.form.get("new_text", "")
    with refusal_shown_on(_page):
        tasks = renaming.rename_everywhere(instance(), campaign().id, old, new)
    flash(f"{quoted(old.strip())} is renamed to {quoted(new.strip())} in {counted(tasks, 'task')}.")
    return go_to(".show")


@pages.post("/settings/state")
def set_state() -> ResponseReturnValue:
    state = request.form.get("state", type=CampaignState) or abort(400)
    settings.set_state(instance(), campaign().id, state)
    flash(f"The campaign is {state}.")
    return go_to("campaigns.overview")


@pages.post("/settings/join-link")
def replace_join_link() -> ResponseReturnValue:
    settings.replace_join_link(instance(), campaign().id)
    flash("The old join link no longer works. Personal links still do.")
    return go_to("campaigns.overview")


@pages.post("/settings/delete")
def delete() -> ResponseReturnValue:
    with refusal_shown_on(_page):
        deletion.delete_campaign(instance(), campaign().id, request.form.get("confirmation", ""))
    flash(f"“{campaign().name}” is deleted.")
    return go_to("home.campaign_list")


def _saved() -> ResponseReturnValue:
    flash("Saved.")
    return go_to(".show")


def _page(problem: str | None = None, form: CollectionForm | None = None) -> str:
    return render_template(
        "campaigns/settings.html",
        problem=problem,
        form=form or CollectionForm.showing(campaign(), question_kinds(), formdata=None),
        choices=choices.shared_choices(instance(), campaign().id),
        own_choices=renaming.common_choices(instance(), campaign().id),
        unpaid=payments.unpaid_in(instance(), campaign()),
    )
