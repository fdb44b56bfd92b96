"""A campaign's settings. Each section of the page is a form of its own."""

from collections.abc import Callable

from flask import abort, flash, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.errors import UserError
from crowdsift.app.models import CampaignState
from crowdsift.app.services import campaigns, choices, cleanup, gold
from crowdsift.app.views.common import campaign, campaign_pages, go_to, instance, renamed_choices
from crowdsift.app.views.filters import markdown
from crowdsift.app.views.forms import CORRECT_THE_FIELDS, CollectionForm

pages = campaign_pages("settings", __name__)


@pages.get("/settings")
def show() -> ResponseReturnValue:
    return _page()


@pages.post("/settings/description")
def describe() -> ResponseReturnValue:
    name, instructions = request.form.get("name", ""), request.form.get("instructions", "")
    return _save(lambda: campaigns.describe(instance(), campaign().id, name, instructions))


@pages.post("/settings/instructions-preview")
def preview_instructions() -> ResponseReturnValue:
    return markdown(request.form.get("instructions", ""))


@pages.post("/settings/collection")
def set_collection() -> ResponseReturnValue:
    form = CollectionForm()

    def save() -> None:
        if not form.validate():
            raise UserError(CORRECT_THE_FIELDS)
        campaigns.set_collection(instance(), campaign().id, form.collection())
        gold.set_starters(instance(), campaign().id, form.data["starters"])

    return _save(save, form)


@pages.post("/settings/choices")
def edit_choices() -> ResponseReturnValue:
    added, ordered = request.form.get("added_choice", ""), "ordered" in request.form
    return _save(
        lambda: choices.edit_shared(instance(), campaign().id, renamed_choices(), added, ordered)
    )


@pages.post("/settings/state")
def set_state() -> ResponseReturnValue:
    state = request.form.get("state", type=CampaignState)
    if state is None or state == CampaignState.HIDDEN:
        abort(400)
    campaigns.set_state(instance(), campaign().id, state)
    flash(f"The campaign is {state}.")
    return go_to("campaigns.overview")


@pages.post("/settings/join-link")
def replace_join_link() -> ResponseReturnValue:
    campaigns.replace_join_link(instance(), campaign().id)
    flash("The old join link no longer works. Personal links still do.")
    return go_to("campaigns.overview")


@pages.post("/settings/delete")
def delete() -> ResponseReturnValue:
    try:
        cleanup.delete_campaign(instance(), campaign().id, request.form.get("confirmation", ""))
    except UserError as error:
        return _page(str(error)), 400
    flash(f"“{campaign().name}” is deleted.")
    return go_to("home.campaign_list")


def _save(change: Callable[[], None], form: CollectionForm | None = None) -> ResponseReturnValue:
    try:
        change()
    except UserError as error:
        return _page(str(error), form), 400
    flash("Saved.")
    return go_to(".show")


def _page(problem: str | None = None, form: CollectionForm | None = None) -> str:
    return render_template(
        "owner/settings.html",
        problem=problem,
        form=form or CollectionForm.showing(campaign()),
        choices=choices.shared_choices(instance(), campaign().id),
    )
