from flask import abort

from crowdsift.app.views.common.pages import campaign_pages

pages = campaign_pages("team", __name__)


@pages.get("/team")
def show() -> str:
    abort(404)
