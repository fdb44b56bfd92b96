from flask import abort

from crowdsift.app.views.common.pages import campaign_pages

pages = campaign_pages("recodes", __name__)


@pages.get("/recodes")
def show() -> str:
    abort(404)
