"""The owner's password."""

from flask import Blueprint, render_template, request, session
from flask.typing import ResponseReturnValue

from crowdsift.app.errors import UserError
from crowdsift.app.services import owners
from crowdsift.app.views.common import go_back, go_to, instance
from crowdsift.app.views.guards import begin_login

pages = Blueprint("login", __name__)


@pages.route("/setup/<token>", methods=["GET", "POST"])
def set_password(token: str) -> ResponseReturnValue:
    owner = owners.awaiting_setup(instance(), token)
    problem = None
    if request.method == "POST":
        try:
            begin_login(owners.set_password(instance(), token, request.form.get("password", "")))
            return go_to("home.campaign_list")
        except UserError as error:
            problem = str(error)
    named = owner.name if len(owners.everyone(instance())) > 1 else None
    page = render_template(
        "setup.html", named=named, problem=problem, shortest=owners.SHORTEST_PASSWORD
    )
    return page, 400 if problem else 200


@pages.route("/login", methods=["GET", "POST"])
def log_in() -> ResponseReturnValue:
    problem = None
    if request.method == "POST":
        name, password = request.form.get("name", ""), request.form.get("password", "")
        try:
            begin_login(owners.log_in(instance(), name, password))
        except UserError as error:
            problem = str(error)
        else:
            return go_back(request.args.get("next"))
    page = render_template("login.html", problem=problem, owners=owners.with_passwords(instance()))
    return page, 400 if problem else 200


@pages.post("/logout")
def log_out() -> ResponseReturnValue:
    session.pop("owner", None)
    return go_to("login.log_in")
