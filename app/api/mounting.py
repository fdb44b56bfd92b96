"""Hands requests under /api to the API, which is loaded only when the first one comes."""

import threading
from collections.abc import Iterable
from functools import cache
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask

_loading = threading.Lock()


def is_for_api(path: str) -> bool:
    return f"{path}/".startswith("/api/")


def install(pages: Flask) -> None:
    show_page = pages.wsgi_app

    @cache
    def api() -> Flask:
        from crowdsift.app.api.application import create_api

        return create_api(pages)

    def dispatch(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        if not is_for_api(environ["PATH_INFO"]):
            return show_page(environ, start)
        with _loading:
            application = api()
        return application(environ, start)

    pages.wsgi_app = dispatch  # type: ignore[method-assign, assignment]
