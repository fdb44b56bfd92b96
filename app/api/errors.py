"""Every refusal and failure, as JSON."""

from flask import Flask, Response, current_app, jsonify, request
from pydantic import ValidationError
from pydantic_core import ErrorDetails
from werkzeug.exceptions import HTTPException, TooManyRequests

from crowdsift.app.api import refusals
from crowdsift.app.api.routing import PREFIX
from crowdsift.app.errors import Busy, NotFound, UserError
from crowdsift.app.files.problems import SHOWN, quoted
from crowdsift.app.services.common.refusals import details
from crowdsift.app.storage.failures import STORAGE_FAILURES, is_bug, storage_trouble

RETRY_SECONDS = 1


def install(app: Flask) -> None:
    app.register_error_handler(UserError, _mistake)
    app.register_error_handler(HTTPException, refusal)
    for failure in STORAGE_FAILURES:
        app.register_error_handler(failure, _storage_failure)


def misshapen(error: ValidationError) -> Response:
    """The reply to a request whose fields are not those of its schema."""
    fields = dict(map(_field_problem, error.errors(include_input=False)[:SHOWN]))
    return _error(400, "\n".join(fields.values()), fields=fields)


def refusal(error: HTTPException) -> Response:
    reference = f"{request.script_root}{PREFIX}/docs"
    plain_words = {
        413: refusals.too_large().description,
        500: "Something went wrong on the server. Its log says what.",
    }
    if request.routing_exception is error:
        message = f"The API has no {request.method} at this address. {reference} lists its routes."
    else:
        message = plain_words.get(error.code or 500) or error.description or error.name
    response = _error(error.code or 500, message)
    response.headers.extend(pair for pair in error.get_headers() if pair[0] != "Content-Type")
    return response


def _field_problem(found: ErrorDetails) -> tuple[str, str]:
    field = ".".join(map(str, found["loc"]))
    if found["type"] == "missing":
        return field, f"Please give {quoted(field)}."
    if found["type"] == "extra_forbidden":
        return field, f"{quoted(field)} is not known here. Check its spelling."
    said = found["msg"].removeprefix("Value error, ").rstrip(".")
    return field, f"{quoted(field)}: {said}." if field else f"{said}."


def _mistake(error: UserError) -> Response:
    if isinstance(error, Busy):
        return refusal(TooManyRequests(str(error), retry_after=RETRY_SECONDS))
    return _error(404 if isinstance(error, NotFound) else 400, str(error), **details(error))


def _storage_failure(error: Exception) -> Response:
    if is_bug(error):
        raise error
    current_app.logger.error("Storage failed: %s", getattr(error, "orig", error))
    return _error(507, storage_trouble(error))


def _error(status: int, message: str, **found: object) -> Response:
    # Not through Pydantic, which cannot write a message that quotes half an emoji.
    response = jsonify(refusals.error_body(message, **found))
    response.status_code = status
    return response
