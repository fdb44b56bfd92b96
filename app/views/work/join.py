"""The link that everyone gets."""

from flask import Blueprint, g, render_template, request, session
from flask.typing import ResponseReturnValue

from crowdsift.app.services.admin import owners
from crowdsift.app.services.workers import members
from crowdsift.app.translations import LANGUAGES
from crowdsift.app.views.common.pages import go_to, instance
from crowdsift.app.views.common.refusals import refusal_shown_on

pages = Blueprint("join", __name__)

REMEMBERED_LINKS, OWNERS_LINKS = 40, 10  # A cookie holds 4 KB.


def remember(token: str) -> None:
    """Keeps a personal link in the browser's cookie, unless an owner is looking in on someone."""
    if not _is_owner():
        _keep("links", token, REMEMBERED_LINKS)


@pages.route("/join/<join_token>", methods=["GET", "POST"])
def join(join_token: str) -> ResponseReturnValue:
    campaign = members.campaign_to_join(instance(), join_token)
    session["last_join_token"], g.language = join_token, campaign.language
    tokens = session.get("links", [])
    name = request.form.get("name", "")

    def page(problem: str | None = None) -> str:
        return render_template("work/join.html", campaign=campaign, name=name, problem=problem)

    if request.method == "POST":
        with refusal_shown_on(page):
            token = members.join(instance(), campaign.id, name, tokens).token
        _keep("links", token, REMEMBERED_LINKS)
        if _is_owner():
            _keep("own_links", token, OWNERS_LINKS)
        return go_to("work.current", token=token)
    # An owner's browser may hold other people's links from before the login.
    own = session.get("own_links", []) if _is_owner() else tokens
    for membership, worker in members.holders(instance(), own):
        if membership.campaign_id == campaign.id:
            return go_to("work.current", token=membership.token)
        name = name or worker.name
    return page()


@pages.post("/leave")
def leave() -> ResponseReturnValue:
    """Forgets this browser's personal links, for a shared computer."""
    session.pop("links", None)
    session.pop("own_links", None)
    if join_token := session.get("last_join_token"):
        return go_to(".join", join_token=join_token)
    if (language := request.form.get("language")) in LANGUAGES:
        g.language = language
    return render_template("work/left.html")


def _is_owner() -> bool:
    return "owner" in session and owners.logged_in(instance(), session["owner"]) is not None


def _keep(listed: str, token: str, most: int) -> None:
    """Stores personal links in the cookie. The latest comes first."""
    tokens = session.get(listed, [])
    if tokens[:1] != [token]:
        session[listed] = [token, *(t for t in tokens if t != token)][:most]
        session.permanent = True
