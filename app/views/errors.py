"""The page for a request that went wrong."""

from flask import Flask, current_app, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import HTTPException

from crowdsift.app.db import STORAGE_FAILURES, storage_trouble
from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.limits import MAX_FORM_BYTES, MAX_UPLOAD_BYTES, MEGABYTE
from crowdsift.app.views.common import from_htmx

PLAIN_WORDS = {
    404: "There is no page at this address. Check that the whole link was copied.",
    413: f"That is too large. A form can be at most {MAX_FORM_BYTES // MEGABYTE} MB, "
    f"and an upload {MAX_UPLOAD_BYTES // 1024**3} GB.",
    429: "There have been too many tries. Wait a minute, then try again.",
    500: "Something went wrong on the server. Its log says what.",
}


def install(app: Flask) -> None:
    app.register_error_handler(UserError, _mistake)
    app.register_error_handler(CSRFError, _stale_form)
    app.register_error_handler(HTTPException, _refusal)
    for failure in STORAGE_FAILURES:
        app.register_error_handler(failure, _storage_failure)


def _mistake(error: UserError) -> ResponseReturnValue:
    return _page(str(error), 404 if isinstance(error, NotFound) else 400)


def _stale_form(_error: CSRFError) -> ResponseReturnValue:
    return _page("That was not saved: the page is out of date, or cookies are blocked.", 400)


def _refusal(error: HTTPException) -> ResponseReturnValue:
    status = error.code or 500
    return _page(PLAIN_WORDS.get(status) or error.description or error.name, status)


def _storage_failure(error: Exception) -> ResponseReturnValue:
    current_app.logger.error("Storage failed: %s", getattr(error, "orig", error))
    return _page(f"That was not saved. {storage_trouble(error)}", 507)


def _page(message: str, status: int) -> ResponseReturnValue:
    way_back = None
    if request.blueprint == "work" and status != 404:
        way_back = url_for("work.desk", token=(request.view_args or {})["token"])
    template = "problem_fragment.html" if from_htmx() else "problem.html"
    return render_template(template, message=message, way_back=way_back), status
