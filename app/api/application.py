"""The API's Flask application."""

from flask import Flask
from flask_openapi3.models.info import Info
from flask_openapi3.openapi import OpenAPI

from crowdsift.app.api import errors, guards, openapi, reference, repeats
from crowdsift.app.api.bodies import JsonRequest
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
from crowdsift.app.limits import MAX_FORM_BYTES
from crowdsift.app.translations import ENGLISH
from crowdsift.app.views.common.guards import IdConverter, add_headers


def create_api(pages: Flask) -> Flask:
    api = OpenAPI(
        __name__,
        info=Info(title="crowdsift", version="1", description=openapi.INTRODUCTION),
        security_schemes={"token": {"type": "http", "scheme": "bearer"}},
        template_folder=pages.template_folder,
        static_folder=None,
        doc_ui=False,
        validation_error_status=400,
        validation_error_model=Error,
        validation_error_callback=errors.misshapen,
    )
    api.request_class = JsonRequest
    api.config.update(MAX_CONTENT_LENGTH=MAX_FORM_BYTES, TESTING=pages.testing)
    api.json.sort_keys = False  # type: ignore[attr-defined]
    api.extensions.update(crowdsift=pages.extensions["crowdsift"], pages=pages)
    api.jinja_env.globals.update(_=str, language=lambda: ENGLISH)  # For the pages' base template.
    api.url_map.converters["id"] = IdConverter
    guards.install(api)
    repeats.install(api)
    errors.install(api)
    api.after_request(add_headers)
    api.register_api(routes)
    api.extensions["openapi"] = openapi.completed(api.api_doc)
    api.register_blueprint(reference.pages)
    api.add_url_rule("/static/<path:filename>", "static", build_only=True)  # The pages serve them.
    return api
