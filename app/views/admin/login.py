"""The owner's password."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.services.admin import owners
from crowdsift.app.views.common.guards import begin_login, end_login
from crowdsift.app.views.common.pages import go_back, go_to, instance
from crowdsift.app.views.common.refusals import refusal_shown_on

pages = Blueprint("login", __name__)


@pages.route("/setup/<token>", methods=["GET", "POST"])
def set_password(token: str) -> ResponseReturnValue:
    owner = owners.awaiting_setup(instance(), token)
    is_alone = not owner.reviews_campaign_id and len(owners.everyone(instance())) == 1

    def page(problem: str | None = None) -> str:
        return render_template(
            "admin/setup.html",
            owner=owner,
            is_alone=is_alone,
            problem=problem,
            shortest=owners.SHORTEST_PASSWORD,
        )

    if request.method != "POST":
        return page()
    with refusal_shown_on(page):
        begin_login(owners.set_password(instance(), token, request.form.get("password", "")))
    return go_to("home.campaign_list")


@pages.route("/login", methods=["GET", "POST"])
def log_in() -> ResponseReturnValue:
    if request.method != "POST":
        return _login_page()
    name, password = request.form.get("name", ""), request.form.get("password", "")
    with refusal_shown_on(_login_page):
        begin_login(owners.log_in(instance(), name, password))
    return go_back(request.args.get("next"))


@pages.post("/logout")
def log_out() -> ResponseReturnValue:
    end_login()
    return go_to("login.log_in")


def _login_page(problem: str | None = None) -> str:
    return render_template(
        "admin/login.html", problem=problem, owners=owners.with_passwords(instance())
    )
