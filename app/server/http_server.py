"""waitress, set up for many annotators and for strangers."""

import json
import logging
import socket
from copy import copy
from typing import Any

from flask import Flask, Request
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from waitress.utilities import Error, RequestEntityTooLarge
from werkzeug.exceptions import HTTPException

from crowdsift.app.api import mounting, refusals
from crowdsift.app.limits import MAX_FORM_BYTES, MAX_UPLOAD_BYTES
from crowdsift.app.server import tuning
from crowdsift.app.server.proxy import own_path
from crowdsift.app.services.admin import owners, tokens

MOST_CONNECTIONS = 4000  # A browser opens up to six.
SHORT_REPLY_BYTES = 64 * 1024


def answer_requests(app: Flask, listener: socket.socket, proxy: str | None) -> None:
    """Serves the app on a socket. Only `proxy` is believed about a visitor's address and scheme."""
    trust: dict[str, Any] = {
        "trusted_proxy": proxy,
        "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
    }
    server: Any = create_server(
        app,
        sockets=[listener],
        threads=8,
        connection_limit=tuning.allow_connections(MOST_CONNECTIONS),
        asyncore_use_poll=True,
        recv_bytes=256 * 1024,  # Each read of an upload costs a pass over every connection.
        max_request_body_size=MAX_FORM_BYTES,
        clear_untrusted_proxy_headers=False,
        **(trust if proxy else {}),
    )
    server.channel_class = _channel_for(app)
    # A short queue is normal here, and waitress would warn of each one.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server.run()


def _channel_for(app: Flask) -> type[HTTPChannel]:
    """Makes the connection class that refuses a stranger's big request unread.

    waitress stores a whole body before the app sees it, so only an owner or a full token may send
    a big one.
    """
    instance = app.extensions["crowdsift"]

    class Parser(HTTPRequestParser):
        path: str
        api_refusal: HTTPException | None = None  # What a program is told if its body is too big.

        def parse_header(self, header_plus: bytes) -> None:
            super().parse_header(header_plus)
            if self.chunked or self.content_length >= MAX_FORM_BYTES:
                path = own_path(app, self.path, self.headers.get("AUTHORIZATION", ""))
                for_api = mounting.is_for_api(path)
                self.adj = copy(self.adj)
                self.adj.max_request_body_size = self.api_limit() if for_api else self.page_limit()

        def page_limit(self) -> int:
            request = Request({"HTTP_COOKIE": self.headers.get("COOKIE", "")})
            cookie: Any = app.session_interface.open_session(app, request) or {}
            is_owner = owners.logged_in(instance, cookie.get("owner"))
            return MAX_UPLOAD_BYTES if is_owner else MAX_FORM_BYTES

        def api_limit(self) -> int:
            authorization = self.headers.get("AUTHORIZATION", "")
            token = tokens.in_header(instance, authorization)
            if token is None or token.read_only:
                self.api_refusal = (
                    refusals.read_only() if token else refusals.no_token(authorization)
                )
                return MAX_FORM_BYTES
            self.api_refusal = refusals.too_large()
            return refusals.largest_body(self.headers.get("CONTENT_TYPE", "")) + 1

        def received(self, data: bytes) -> int:
            consumed = super().received(data)
            if self.api_refusal and isinstance(self.error, RequestEntityTooLarge):
                self.error = _JsonError(self.api_refusal)
                self.expect_continue = False  # Or waitress would ask for the body all the same.
            return consumed

    class Channel(HTTPChannel):
        parser_class = Parser

        def writable(self) -> bool:
            """Leaves a short reply to the thread that makes it, which wakes the loop when done.

            Otherwise the loop spins while that thread sends, which costs benchmarks/load.py a
            tenth of its answers.
            """
            is_in_hand = self.requests and self.total_outbufs_len < SHORT_REPLY_BYTES
            return bool(self.will_close or (not is_in_hand and super().writable()))

    return Channel


class _JsonError(Error):
    def __init__(self, refusal: HTTPException) -> None:
        self.refusal = refusal

    def to_response(self, ident: str | None = None) -> Any:  # Its stub says text, for bytes.
        headers = dict(self.refusal.get_headers()) | {"Content-Type": "application/json"}
        body = json.dumps(refusals.error_body(self.refusal.description or ""))
        return f"{self.refusal.code} {self.refusal.name}", list(headers.items()), body.encode()
