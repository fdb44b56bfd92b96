"""Who may make a request, how often and how large."""

from flask import Flask, abort, g, request

from crowdsift.app.api.routing import instance, routes
from crowdsift.app.limits import MAX_TASKS, MAX_UPLOAD_BYTES
from crowdsift.app.services.admin import tokens


def install(app: Flask) -> None:
    app.before_request(_require_token)


def _require_token() -> None:
    if request.blueprint != routes.name:
        return
    token = tokens.in_header(instance(), request.headers.get("Authorization", ""))
    if token is None:
        abort(401, "This needs a token.")
    g.token = token
    if token.read_only and request.method not in ("GET", "HEAD"):
        abort(403, "This token is read-only.")
    if request.mimetype == "multipart/form-data":
        request.max_content_length, request.max_form_parts = MAX_UPLOAD_BYTES, MAX_TASKS
