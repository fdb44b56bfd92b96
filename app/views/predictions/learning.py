"""How predictions and the tasks' text are used."""

from crowdsift.app.views.common.pages import campaign_pages

pages = campaign_pages("learning", __name__)
