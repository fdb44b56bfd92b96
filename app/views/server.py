"""Settings of the whole instance: its address, its owners and its backups."""

from urllib.parse import urlsplit

from flask import Blueprint, current_app, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from crowdsift.app.errors import UserError
from crowdsift.app.services import addresses, backups, owners
from crowdsift.app.views.common import go_to, instance

pages = Blueprint("server", __name__, url_prefix="/server")


@pages.get("")
def show() -> ResponseReturnValue:
    return _page()


@pages.post("")
def set_address() -> ResponseReturnValue:
    try:
        saved = addresses.set_base_url(instance(), request.form.get("base_url", ""))
    except UserError as error:
        return _page(str(error)), 400
    current_app.config["BASE_URL"] = saved
    flash("Saved.")
    # This request's own links still start with the old path.
    return redirect(urlsplit(saved).path + url_for(".show").removeprefix(request.script_root), 303)


@pages.post("/owners")
def add_owner() -> ResponseReturnValue:
    try:
        owners.add(instance(), request.form.get("name", ""))
    except UserError as error:
        return _page(str(error)), 400
    return go_to(".show")


@pages.post("/owners/<id:owner_id>/remove")
def remove_owner(owner_id: int) -> ResponseReturnValue:
    owners.remove(instance(), owner_id, by=g.owner)
    flash("They are removed, and logged out. Replace any join or personal link that they know.")
    return go_to(".show")


@pages.post("/owners/<id:owner_id>/reset")
def reset_password(owner_id: int) -> ResponseReturnValue:
    if owner_id == g.owner.id:
        token = owners.begin_password_change(instance(), owner_id).setup_token
        return go_to("login.set_password", token=token)
    owners.reset_password(instance(), owner_id)
    return go_to(".show")


def _page(problem: str | None = None) -> str:
    return render_template(
        "owner/server.html",
        base_url=request.form.get("base_url", addresses.base_url(instance())),
        owners=owners.everyone(instance()),
        backups=backups.dailies(instance()),
        problem=problem,
    )
