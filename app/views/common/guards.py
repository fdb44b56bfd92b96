"""Who may make a request, how often and how large; and the headers on every response."""

from typing import Any

from flask import Flask, abort, g, request, session, url_for
from flask_limiter import Limiter
from flask_limiter.util import get_remote_address
from werkzeug import Response
from werkzeug.routing import IntegerConverter

from crowdsift.app.limits import MAX_TASKS, MAX_UPLOAD_BYTES
from crowdsift.app.models import Owner
from crowdsift.app.services.admin import owners
from crowdsift.app.views.common.pages import from_htmx, go_to, instance

# Everything else needs the owner's login, so a new page is private unless it is listed here.
PUBLIC_AREAS = {"login", "join", "study", "work"}
# All that a reviewer may use, and only for their own campaign.
REVIEWERS_AREA = "conflicts"
# These take files, as does any view whose name starts with "upload".
UPLOADS = {"annotators.import_history", "plans.new", "domains.show"}

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # An annotator's address is their key.
    "Cache-Control": "no-store",
}


class IdConverter(IntegerConverter):
    regex = r"[0-9]{1,18}"


def install(app: Flask) -> None:
    app.url_map.converters["id"] = IdConverter
    app.before_request(_require_owner)
    app.after_request(add_headers)


def limit_rates(app: Flask) -> None:
    limiter = Limiter(get_remote_address, app=app, storage_uri="memory://")
    limits = {
        "login.log_in": limiter.limit(
            "10/minute", methods=["POST"], deduct_when=lambda response: response.status_code >= 400
        ),
        # A whole lecture hall may join from one address.
        "join.join": limiter.limit("600/minute", methods=["POST"]),
        "study.arrive": limiter.limit("600/minute", methods=["POST"]),
    }
    limiter.request_filter(lambda: request.endpoint not in limits)
    for endpoint, limit in limits.items():
        view: Any = app.view_functions[endpoint]
        app.view_functions[endpoint] = limit(view)


def begin_login(owner: Owner) -> None:
    end_login()
    session["owner"] = owners.begin_login(instance(), owner)
    session.permanent = True


def end_login() -> None:
    owners.end_login(instance(), session.get("owner"))
    session.pop("owner", None)


def _require_owner() -> Response | None:
    if request.endpoint in (None, "static") or request.blueprint in PUBLIC_AREAS:
        return None
    owner = owners.logged_in(instance(), session.get("owner"))
    if owner is None:
        if from_htmx():
            return Response(status=401, headers={"HX-Redirect": url_for("login.log_in")})
        wanted = request.full_path.rstrip("?") if request.method == "GET" else "/"
        return go_to("login.log_in", next=wanted if wanted != "/" else None)
    if owner.reviews_campaign_id and not _is_open_to_reviewer(owner):
        if request.endpoint == "home.campaign_list":
            return go_to("conflicts.show", campaign_id=owner.reviews_campaign_id)
        abort(403, "As a reviewer you can open only the conflicts of your campaign.")
    g.owner = owner
    if request.endpoint in UPLOADS or request.endpoint.rpartition(".")[2].startswith("upload"):
        request.max_content_length = MAX_UPLOAD_BYTES
        request.max_form_parts = MAX_TASKS
    return None


def _is_open_to_reviewer(reviewer: Owner) -> bool:
    if request.blueprint == REVIEWERS_AREA:
        return bool(g.campaign_id == reviewer.reviews_campaign_id)
    return request.endpoint == "server.change_password"


def add_headers(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response
