"""A form that is sent twice is carried out once.

Each rendered form has a random key. A request with the same key and content as an earlier one
waits for it, and gets its redirect and its changes to the cookie, which a browser drops along
with the first response. The content includes the CSRF token, so only the same browser can match.
"""

import hashlib
import os
import threading
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from flask import Flask, g, redirect, request, session
from werkzeug import Response

from crowdsift.algorithms.core.phrases import phrase
from crowdsift.app.errors import UserError
from crowdsift.app.views.common.pages import from_htmx, instance

REMEMBERED_SECONDS = 600
LONGEST_WAIT_SECONDS = 60


@dataclass
class _Submission:
    began: float
    running: threading.Lock = field(default_factory=threading.Lock)
    location: str | None = None
    put_in_cookie: dict[str, Any] = field(default_factory=dict)
    taken_from_cookie: set[str] = field(default_factory=set)


class _Submissions:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._recent: dict[str, _Submission] = {}  # The oldest first.

    def like(self, content: str, now: float) -> _Submission:
        with self._lock:
            while oldest := next(iter(self._recent), None):
                if self._recent[oldest].began > now - REMEMBERED_SECONDS:
                    break
                del self._recent[oldest]
            return self._recent.setdefault(content, _Submission(now))


def install(app: Flask) -> None:
    """Makes the app answer a repeated form as it did the first time.

    Call it after the login and CSRF checks are installed: a repeat must pass both.
    """
    submissions = _Submissions()
    app.before_request(lambda: _begin(submissions))
    app.after_request(_remember)
    app.teardown_request(_end)


def _begin(submissions: _Submissions) -> Response | None:
    # An annotator's lease already makes each answer count once.
    if request.blueprint == "work" or request.method != "POST" or from_htmx():
        return None
    if not request.form.get("once") or request.endpoint is None:
        return None
    submission = submissions.like(_content(), instance().clock())
    if not submission.running.acquire(timeout=LONGEST_WAIT_SECONDS):
        raise UserError(
            phrase("That was sent already, and is still being done. Look again in a minute.")
        )
    g.submission, g.cookie_before = submission, deepcopy(dict(session))
    if submission.location is None:
        return None
    session.update(deepcopy(submission.put_in_cookie))
    for name in submission.taken_from_cookie:
        session.pop(name, None)
    return redirect(submission.location, 303)


def _remember(response: Response) -> Response:
    """Keeps the reply to a form, for its repeats.

    Only a redirect is kept. A form that was refused may be tried again.
    """
    submission: _Submission | None = g.get("submission")
    if submission and submission.location is None and response.status_code == 303:
        before, after = g.cookie_before, deepcopy(dict(session))
        submission.put_in_cookie = {k: v for k, v in after.items() if before.get(k) != v}
        submission.taken_from_cookie = before.keys() - after.keys()
        submission.location = response.location
    return response


def _end(_error: BaseException | None) -> None:
    if submission := g.pop("submission", None):
        submission.running.release()


def _content() -> str:
    files = []
    for name, file in request.files.items(multi=True):
        files.append((name, file.filename, file.stream.seek(0, os.SEEK_END)))
        file.stream.seek(0)
    content = (request.full_path, list(request.form.items(multi=True)), files)
    return hashlib.sha256(ascii(content).encode()).hexdigest()
