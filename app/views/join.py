"""The link that everyone gets."""

from flask import Blueprint, render_template, request, session
from flask.typing import ResponseReturnValue

from crowdsift.app.errors import UserError
from crowdsift.app.services import members
from crowdsift.app.views.common import go_to, instance

pages = Blueprint("join", __name__)

REMEMBERED_LINKS = 40  # A cookie holds 4 KB.


def remember(token: str) -> None:
    """Keep a personal link in the browser's cookie, the latest first."""
    tokens = session.get("links", [])
    if tokens[:1] != [token]:
        session["links"] = [token, *(t for t in tokens if t != token)][:REMEMBERED_LINKS]
        session.permanent = True


@pages.route("/join/<join_token>", methods=["GET", "POST"])
def join(join_token: str) -> ResponseReturnValue:
    campaign = members.campaign_to_join(instance(), join_token)
    session["last_join_token"] = join_token
    tokens = session.get("links", [])
    name, problem = request.form.get("name", ""), None
    if request.method == "POST":
        try:
            token = members.join(instance(), campaign.id, name, tokens).token
            remember(token)
            return go_to("work.desk", token=token)
        except UserError as error:
            problem = str(error)
    else:
        for membership, worker in members.holders(instance(), tokens):
            if membership.campaign_id == campaign.id:
                return go_to("work.desk", token=membership.token)
            name = name or worker.name
    page = render_template("work/join.html", campaign=campaign, name=name, problem=problem)
    return page, 400 if problem else 200


@pages.post("/leave")
def leave() -> ResponseReturnValue:
    """For a shared computer: forget who was here."""
    session.pop("links", None)
    if join_token := session.get("last_join_token"):
        return go_to(".join", join_token=join_token)
    return render_template("work/left.html")
