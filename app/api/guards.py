"""Who may make a request, how often and how large."""

import math
import threading
import time
from contextlib import suppress

from flask import Flask, Response, g, request
from flask_limiter import Limiter, RateLimitExceeded
from werkzeug.exceptions import TooManyRequests

from crowdsift.app.api import errors, refusals
from crowdsift.app.api.routing import instance, routes
from crowdsift.app.errors import Busy
from crowdsift.app.limits import MAX_REQUESTS_A_MINUTE, MAX_REQUESTS_AT_ONCE, MAX_TASKS
from crowdsift.app.services.admin import tokens
from crowdsift.app.storage.failures import STORAGE_FAILURES

READING = ("GET", "HEAD", "OPTIONS")
WAIT_FOR_TURN_SECONDS = 0.2


def install(app: Flask) -> None:
    app.before_request(_require_token)
    _limit_rate(app)
    _limit_threads(app)
    app.before_request(_note_use)


def _require_token() -> None:
    if request.blueprint != routes.name:  # The reference, or no route at all.
        return
    authorization = request.headers.get("Authorization", "")
    token = tokens.in_header(instance(), authorization)
    if token is None:
        raise refusals.no_token(authorization)
    if token.read_only and request.method not in READING:
        raise refusals.read_only()
    g.token = token
    request.max_content_length = largest = refusals.largest_body(request.mimetype)
    request.max_form_parts = MAX_TASKS
    if (request.content_length or 0) > largest:
        raise refusals.too_large()


def _limit_rate(app: Flask) -> None:
    limiter = Limiter(
        lambda: str(g.token.id),
        app=app,
        storage_uri="memory://",
        application_limits=[f"{MAX_REQUESTS_A_MINUTE}/minute"],
    )
    limiter.request_filter(lambda: "token" not in g)

    @app.errorhandler(RateLimitExceeded)
    def refuse(_error: RateLimitExceeded) -> Response:
        ends = limiter.current_limit.reset_at if limiter.current_limit else 0
        seconds = max(1, math.ceil(ends - time.time()))
        message = f"A token may make {MAX_REQUESTS_A_MINUTE:,} requests a minute. Wait {seconds} s."
        return errors.refusal(TooManyRequests(message, retry_after=seconds))


def _limit_threads(app: Flask) -> None:
    """Keeps programs from taking all the server's threads, which annotators need too."""
    turns = threading.BoundedSemaphore(MAX_REQUESTS_AT_ONCE)

    @app.before_request
    def take_turn() -> None:
        g.has_turn = "token" in g and turns.acquire(timeout=WAIT_FOR_TURN_SECONDS)
        if "token" in g and not g.has_turn:
            raise Busy(f"The API answers {MAX_REQUESTS_AT_ONCE} requests at once. Try again.")

    @app.teardown_request
    def end_turn(_error: BaseException | None) -> None:
        if g.pop("has_turn", False):
            turns.release()


def _note_use() -> None:
    if "token" in g:
        with suppress(*STORAGE_FAILURES):  # With a full disk, one must still get the data out.
            tokens.note_use(instance(), g.token)
