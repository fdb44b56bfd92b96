"""Serving at the address that a proxy gives: under its path, and with HTTPS-only cookies."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, request
from flask.sessions import SecureCookieSessionInterface

from crowdsift.app.api.mounting import is_for_api
from crowdsift.app.services.admin import tokens
from crowdsift.app.services.admin.addresses import OWN_PATHS


def install(app: Flask, base_url: str) -> None:
    """Serves the app under the base URL's path.

    Every link starts with the base URL's path. A request may come with that path or without.

    So it does not matter whether the proxy strips it, and a wrong address locks nobody out.
    """
    app.config["BASE_URL"] = base_url
    app.session_interface = _Cookies()
    respond = app.wsgi_app

    def under_prefix(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        if prefix := urlsplit(app.config["BASE_URL"]).path:
            authorization = environ.get("HTTP_AUTHORIZATION", "")
            environ["PATH_INFO"] = own_path(app, environ["PATH_INFO"], authorization)
            environ["SCRIPT_NAME"] = prefix
        return respond(environ, start)

    app.wsgi_app = under_prefix  # type: ignore[method-assign, assignment]


def own_path(app: Flask, path: str, authorization: str) -> str:
    """A request's path, without the base URL's."""
    prefix: str = urlsplit(app.config["BASE_URL"]).path
    if not f"{path}/".startswith(f"{prefix}/"):
        return path
    rest = path.removeprefix(prefix) or "/"
    if path.startswith("/api/v1/") and not is_for_api(rest):
        # The base URL's path starts like the API's, and a proxy may have stripped it already.
        # Under /api/v1 itself, only a token tells the API's /campaigns from the pages'.
        is_page = rest.split("/")[1] in {"", *OWN_PATHS} and tokens.PREFIX not in authorization
        return rest if is_page else path
    return rest


class _Cookies(SecureCookieSessionInterface):
    """Marks the session cookie as HTTPS-only for visits through the proxy.

    A visit straight to the server's own port must still be able to keep its cookie.
    """

    def get_cookie_secure(self, app: Any) -> bool:
        return request.is_secure or (_by_proxy(app) and app.config["BASE_URL"].startswith("https"))

    def get_cookie_path(self, app: Any) -> str:
        return (request.script_root if _by_proxy(app) else "") or "/"


def _by_proxy(app: Flask) -> bool:
    """Whether a request came through the proxy.

    A header is believed from anyone here, as it can only make their own cookie stricter.
    """
    base, asked = urlsplit(app.config["BASE_URL"]), urlsplit(request.host_url)
    same_place = asked.hostname == base.hostname and asked.port in (None, base.port or 443)
    return request.is_secure or same_place or "X-Forwarded-For" in request.headers
