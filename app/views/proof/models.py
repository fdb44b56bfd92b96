"""The Models page."""

from flask import render_template

from crowdsift.app.views.common.pages import campaign_pages

pages = campaign_pages("models", __name__)


@pages.get("/models")
def show() -> str:
    return render_template("proof/models.html")
