"""Every refusal and failure, as JSON."""

from flask import Flask, Response, current_app
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException

from crowdsift.app.api.routing import reply
from crowdsift.app.api.schemas import Error, Problem
from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.services.common.refusals import details
from crowdsift.app.storage.failures import STORAGE_FAILURES, is_bug, storage_trouble


def install(app: Flask) -> None:
    app.register_error_handler(UserError, _mistake)
    app.register_error_handler(HTTPException, _refusal)
    for failure in STORAGE_FAILURES:
        app.register_error_handler(failure, _storage_failure)


def misshapen(error: ValidationError) -> Response:
    fields = {".".join(map(str, found["loc"])): found["msg"] for found in error.errors()}
    return reply(Error(error=Problem(message=str(fields), fields=fields)), 400)


def _mistake(error: UserError) -> Response:
    problem = Problem(message=str(error), **details(error))
    return reply(Error(error=problem), 404 if isinstance(error, NotFound) else 400)


def _refusal(error: HTTPException) -> Response:
    return reply(Error(error=Problem(message=error.description or error.name)), error.code or 500)


def _storage_failure(error: Exception) -> Response:
    if is_bug(error):
        raise error
    current_app.logger.error("Storage failed: %s", getattr(error, "orig", error))
    return reply(Error(error=Problem(message=storage_trouble(error))), 507)
