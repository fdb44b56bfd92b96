"""The pages on which a language model is tried and run."""

from crowdsift.app.views.common.pages import campaign_pages

pages = campaign_pages("prompting", __name__)
