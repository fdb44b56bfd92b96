"""Settings of the whole instance: its address, its owners, its tokens and its backups."""

from urllib.parse import urlsplit

from flask import (
    Blueprint,
    current_app,
    flash,
    g,
    redirect,
    render_template,
    request,
    session,
    url_for,
)
from flask.typing import ResponseReturnValue

from crowdsift.app.services.admin import addresses, backups, owners, tokens
from crowdsift.app.views.common.pages import go_to, instance
from crowdsift.app.views.common.refusals import refusal_shown_on

pages = Blueprint("server", __name__, url_prefix="/server")


@pages.get("")
def show() -> ResponseReturnValue:
    return _page()


@pages.post("")
def set_address() -> ResponseReturnValue:
    with refusal_shown_on(_page):
        saved = addresses.set_base_url(instance(), request.form.get("base_url", ""))
    current_app.config["BASE_URL"] = saved
    flash("Saved.")
    # This request's own links still start with the old path.
    return redirect(urlsplit(saved).path + url_for(".show").removeprefix(request.script_root), 303)


@pages.post("/owners")
def add_owner() -> ResponseReturnValue:
    with refusal_shown_on(_page):
        owners.add(instance(), request.form.get("name", ""))
    return go_to(".show")


@pages.route("/owners/<id:owner_id>/remove", methods=["GET", "POST"])
def remove_owner(owner_id: int) -> ResponseReturnValue:
    if request.method != "POST":
        return _confirmation(owner_id, removing=True)
    owners.remove(instance(), owner_id, by=g.owner)
    flash("They are removed, and logged out. Replace any join or personal link that they know.")
    return go_to(".show")


@pages.route("/owners/<id:owner_id>/reset", methods=["GET", "POST"])
def reset_password(owner_id: int) -> ResponseReturnValue:
    if owner_id == g.owner.id:
        return go_to(".change_password")
    if request.method != "POST":
        return _confirmation(owner_id, removing=False)
    owners.reset_password(instance(), owner_id)
    return go_to(".show")


@pages.route("/password", methods=["GET", "POST"])
def change_password() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("admin/password.html", shortest=owners.SHORTEST_PASSWORD)
    owners.change_password(instance(), session["owner"], request.form.get("password", ""))
    flash("Your password is changed.")
    return go_to("home.campaign_list")


@pages.post("/tokens")
def add_token() -> ResponseReturnValue:
    name, read_only = request.form.get("token_name", ""), "read_only" in request.form
    with refusal_shown_on(lambda problem: _page(token_problem=problem)):
        secret = tokens.create(instance(), name, read_only, by=g.owner)
    _unseen_tokens().setdefault(session["owner"], []).append(secret)
    return go_to(".show", _anchor="tokens")


@pages.route("/tokens/<id:token_id>/revoke", methods=["GET", "POST"])
def revoke_token(token_id: int) -> ResponseReturnValue:
    if request.method == "POST":
        tokens.revoke(instance(), token_id)
        flash("The token is revoked.")
    elif token := next((t for t in tokens.listed(instance()) if t.id == token_id), None):
        return render_template("admin/revoke_token.html", token=token)
    return go_to(".show")


def _unseen_tokens() -> dict[str, list[str]]:
    """New tokens, by the login that made them, until the page after the redirect shows them.

    In the cookie they would be written to disk, and a reply to the post could not be reloaded.
    """
    unseen: dict[str, list[str]] = current_app.extensions.setdefault("unseen_tokens", {})
    return unseen


def _confirmation(owner_id: int, *, removing: bool) -> ResponseReturnValue:
    owner = next((o for o in owners.everyone(instance()) if o.id == owner_id), None)
    if owner is None or owner.id == g.owner.id:
        return go_to(".show")
    return render_template(
        "admin/confirm_owner.html",
        owner=owner,
        removing=removing,
        logins=owners.count_logins(instance(), owner),
        tokens=tokens.made_by(instance(), owner),
        invited=owners.links_known_to(instance(), owner),
    )


def _page(problem: str | None = None, token_problem: str | None = None) -> str:
    unseen = _unseen_tokens().pop(session["owner"], [])
    return render_template(
        "admin/server.html",
        base_url=request.form.get("base_url", addresses.base_url(instance())),
        owners=owners.everyone(instance()),
        backups=backups.dailies(instance()),
        tokens=tokens.listed(instance()),
        unseen={made.id: secret for secret in unseen if (made := tokens.find(instance(), secret))},
        problem=problem,
        token_problem=token_problem,
    )
