from flask import abort

from crowdsift.app.views.common.pages import campaign_pages

pages = campaign_pages("conflicts", __name__)


@pages.get("/conflicts")
def show() -> str:
    abort(404)
