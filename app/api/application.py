"""The API's Flask application."""

from flask import Flask
from flask_openapi3.openapi import OpenAPI

from crowdsift.app.api import errors, guards
from crowdsift.app.api.resources import (  # noqa: F401 - importing one adds its routes
    annotators,
    answers,
    campaigns,
    codebook,
    decisions,
    files,
    imports,
    jobs,
    results,
    tasks,
)
from crowdsift.app.api.routing import routes
from crowdsift.app.api.schemas import Error
from crowdsift.app.limits import MAX_JSON_BYTES
from crowdsift.app.views.common.guards import IdConverter


def create_api(pages: Flask) -> Flask:
    api = OpenAPI(
        __name__,
        static_folder=None,
        doc_ui=False,
        validation_error_status=400,
        validation_error_model=Error,
        validation_error_callback=errors.misshapen,
    )
    api.config.update(MAX_CONTENT_LENGTH=MAX_JSON_BYTES, TESTING=pages.testing)
    api.json.sort_keys = False  # type: ignore[attr-defined]
    api.extensions.update(crowdsift=pages.extensions["crowdsift"], pages=pages)
    api.url_map.converters["id"] = IdConverter
    guards.install(api)
    errors.install(api)
    api.register_api(routes)
    return api
