"""A change that is sent again with the same Idempotency-Key gets the first reply.

Replies may hold names and links, so they are kept only in memory, and not for long.
"""

import hashlib
import threading
from dataclasses import dataclass
from typing import IO

from flask import Flask, Response, abort, g, request

from crowdsift.app.api.guards import READING
from crowdsift.app.api.routing import instance
from crowdsift.app.errors import Busy, UserError
from crowdsift.app.limits import MAX_NAME_LENGTH

HEADER = "Idempotency-Key"
REMEMBERED_SECONDS = 3600
MOST_REMEMBERED = 10_000

Key = tuple[int, str]  # The token's id, and the header.


@dataclass
class _Change:
    content: str
    began: float
    reply: tuple[bytes, int, list[tuple[str, str]]] | None = None


class _Changes:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._recent: dict[Key, _Change] = {}  # The oldest first.

    def begin(self) -> Response | None:
        if "token" not in g or request.method in READING or not request.headers.get(HEADER):
            return None
        if len(request.headers[HEADER]) > MAX_NAME_LENGTH:
            raise UserError(f"An {HEADER} can have at most {MAX_NAME_LENGTH} characters.")
        key, change = (g.token.id, request.headers[HEADER]), _Change(_content(), instance().clock())
        with self._lock:
            self._forget_before(change.began - REMEMBERED_SECONDS)
            first = self._recent.setdefault(key, change)
        if first is change:
            g.change = key, change
            return None
        if first.content != change.content:
            abort(409, f"That {HEADER} was used for another request. Give each its own.")
        if first.reply is None:
            raise Busy("That was sent already, and is still being done. Ask again in a moment.")
        return Response(*first.reply)

    def remember(self, response: Response) -> Response:
        if "change" in g and response.status_code < 300:
            _, change = g.pop("change")
            change.reply = response.get_data(), response.status_code, list(response.headers)
        return response

    def end(self, _error: BaseException | None) -> None:
        """Frees the key of a request that was refused, so that it can be tried again."""
        if "change" in g:
            with self._lock:
                self._recent.pop(g.pop("change")[0], None)

    def _forget_before(self, moment: float) -> None:
        while oldest := next(iter(self._recent), None):
            if self._recent[oldest].began > moment and len(self._recent) <= MOST_REMEMBERED:
                break
            del self._recent[oldest]


def install(app: Flask) -> None:
    """Call it after the guards are installed: a repeat must pass them too."""
    changes = _Changes()
    app.before_request(changes.begin)
    app.after_request(changes.remember)
    app.teardown_request(changes.end)


def _content() -> str:
    body: object
    if request.mimetype == "multipart/form-data":  # Its boundary differs each time it is sent.
        files = [(n, f.filename, _digest(f.stream)) for n, f in request.files.items(multi=True)]
        body = list(request.form.items(multi=True)), files
    else:
        body = _digest(request.input_stream)  # The web server has stored all of it.
    return hashlib.sha256(ascii((request.method, request.full_path, body)).encode()).hexdigest()


def _digest(stream: IO[bytes]) -> str:
    digest = hashlib.sha256()
    while piece := stream.read(2**20):
        digest.update(piece)
    stream.seek(0)
    return digest.hexdigest()
