"""Settings of the whole instance."""

from flask import Blueprint, flash, render_template, request
from flask.typing import ResponseReturnValue

from crowdsift.app.errors import UserError
from crowdsift.app.services import addresses
from crowdsift.app.views.common import go_to, instance

pages = Blueprint("server", __name__)


@pages.route("/server", methods=["GET", "POST"])
def show() -> ResponseReturnValue:
    base_url, problem = request.form.get("base_url", addresses.base_url(instance())), None
    if request.method == "POST":
        try:
            addresses.set_base_url(instance(), base_url)
            flash("Saved.")
            return go_to(".show")
        except UserError as error:
            problem = str(error)
    page = render_template("owner/server.html", base_url=base_url, problem=problem)
    return page, 400 if problem else 200
