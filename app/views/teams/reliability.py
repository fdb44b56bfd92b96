from flask import abort

from crowdsift.app.views.common.pages import campaign_pages

pages = campaign_pages("reliability", __name__)


@pages.get("/reliability")
def show() -> str:
    abort(404)
