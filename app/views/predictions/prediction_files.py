"""Uploading, downloading and removing a model's predictions."""

from crowdsift.app.views.common.pages import campaign_pages

pages = campaign_pages("prediction_files", __name__)
