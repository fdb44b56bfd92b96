"""What follows a request that went wrong: back to the form, or a page that says why."""

from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from flask import (
    Flask,
    Response,
    current_app,
    flash,
    g,
    get_flashed_messages,
    redirect,
    render_template,
    request,
    url_for,
)
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import HTTPException

from crowdsift.algorithms.core.phrases import chained, phrase
from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.limits import MAX_FORM_BYTES, MAX_UPLOAD_BYTES, MEGABYTE
from crowdsift.app.storage.failures import STORAGE_FAILURES, is_bug, storage_trouble
from crowdsift.app.views.common.pages import from_htmx
from crowdsift.app.views.common.translation import translated

LONGEST_ALERT = 600  # It travels in the cookie, which holds 4 kB.
PREVIEWING_AREAS = ("imports", "answer_imports")

PLAIN_WORDS = {
    404: phrase("There is no page at this address. Check that the whole link was copied."),
    413: phrase(
        "That is too large. A form can be at most %(form)s MB, and an upload %(upload)s GB.",
        form=MAX_FORM_BYTES // MEGABYTE,
        upload=MAX_UPLOAD_BYTES // 1024**3,
    ),
    429: phrase("There have been too many tries. Wait a minute, then try again."),
    500: phrase("Something went wrong on the server. Its log says what."),
}


def install(app: Flask) -> None:
    app.register_error_handler(UserError, _mistake)
    app.register_error_handler(CSRFError, _stale_form)
    app.register_error_handler(HTTPException, _refusal)
    for failure in STORAGE_FAILURES:
        app.register_error_handler(failure, _storage_failure)


def _mistake(error: UserError) -> ResponseReturnValue:
    if isinstance(error, NotFound) and from_htmx() and request.blueprint in PREVIEWING_AREAS:
        # The import overtook its own preview. A redirect would pull them off the new campaign.
        return Response(status=204)
    return _refuse(str(error), 404 if isinstance(error, NotFound) else 400)


def _stale_form(_error: CSRFError) -> ResponseReturnValue:
    return _refuse(
        phrase("That was not saved: the page is out of date, or cookies are blocked."), 400
    )


def _refusal(error: HTTPException) -> ResponseReturnValue:
    status = error.code or 500
    message = PLAIN_WORDS.get(status) or error.description or error.name
    return _refuse(message, status) if status == 413 else _page(message, status)


def _storage_failure(error: Exception) -> ResponseReturnValue:
    if is_bug(error):
        raise error
    current_app.logger.error("Storage failed: %s", getattr(error, "orig", error))
    lost = [phrase("That was not saved.")] if request.method == "POST" else []
    return _page(chained([*lost, storage_trouble(error)]), 507)


def _refuse(message: str, status: int) -> ResponseReturnValue:
    """Sends an owner back to the form that they posted, with the message as an alert on it."""
    form = _posted_from() if request.method == "POST" and "owner" in g else None
    if form is None:
        return _page(message, status)
    flash(message if len(message) <= LONGEST_ALERT else f"{message[:LONGEST_ALERT]}…", "problem")
    if from_htmx():
        return Response(status=status, headers={"HX-Redirect": form})
    return redirect(form, 302)  # `once` takes a 303 as done, and would not let them try again.


def _posted_from() -> str | None:
    """The referring page on this site. If it was itself a reply to a post, the page above it."""
    if not request.referrer:
        return None
    referrer = urlsplit(request.referrer)
    path = PurePosixPath(referrer.path.removeprefix(request.script_root) or "/")
    routes = current_app.url_map.bind("")
    for page in map(str, (path, *path.parents)):
        if not page.startswith("//") and routes.test(unquote(page), "GET"):
            query = f"?{referrer.query}" if referrer.query and page == str(path) else ""
            return request.script_root + page + query
    return None


def _page(message: str, status: int) -> ResponseReturnValue:
    if "owner" in g and request.method == "GET" and not from_htmx():
        # The form that they were sent back to may be gone too. Its alert must not turn up later.
        alerts = map(str, get_flashed_messages(category_filter=["problem"]))
        message = "\n".join(dict.fromkeys([*alerts, message]))
    way_back = None
    if request.blueprint == "work" and status != 404:
        way_back = url_for("work.current", token=(request.view_args or {})["token"])
    template = "common/problem_fragment.html" if from_htmx() else "common/problem.html"
    return render_template(template, message=translated(message), way_back=way_back), status
