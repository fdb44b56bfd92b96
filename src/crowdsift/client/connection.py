"""Requests to one server: sending them again where that is safe, paging, and waiting for jobs."""

import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

import httpx
from tqdm import tqdm  # tqdm.auto warns in a notebook that has no widgets.

from crowdsift.client.errors import LabError
from crowdsift.client.rows import plain_value

PAGE_ROWS = 10_000
TIMEOUT = httpx.Timeout(300, connect=10)
# Seconds between tries while the server is out of reach. Together they outlast a restart.
PAUSES = (0.5, 1, 2, 4, 8, 15)
MOST_SECONDS_HELD_BACK = 300
POLL_SECONDS = 0.25
BAR_AFTER_SECONDS = 1

_NEW_TOKEN = "Make one on the Server page, or with `crowdsift token create NAME`."
_UNAVAILABLE = (502, 503, 504)


class Connection:
    def __init__(self, url: str, token: str, progress: bool) -> None:
        self.url = _home(url)
        self._progress = progress
        self._reached = False
        self._http = httpx.Client(
            base_url=f"{self.url}/api/v1", headers=_authorization(token), timeout=TIMEOUT
        )

    def close(self) -> None:
        self._http.close()

    def check(self) -> None:
        """Raises a `LabError` unless crowdsift is at the address, and takes the token."""
        response = self.request("GET", "/campaigns", {"limit": 1})
        if not isinstance(page := self._json(response), dict) or "rows" not in page:
            raise self._not_the_api(response)

    def get(self, path: str, **query: Any) -> Any:
        return self._json(self.request("GET", path, query))

    def send(self, method: str, path: str, body: Mapping[str, Any]) -> Any:
        """Sends a body of plain values. Returns the reply, or the finished job if it began one."""
        # Half an emoji becomes its JSON escape, so that the server can name the row.
        content = json.dumps(body, ensure_ascii=False).encode(errors="backslashreplace")
        return self.outcome(self.request(method, path, content=content))

    def outcome(self, response: httpx.Response) -> Any:
        reply = self._json(response)
        return self._finished(reply) if response.status_code == 202 else reply

    def pages(self, path: str, **query: Any) -> Iterator[dict[str, Any]]:
        with self._bar(desc=path.rpartition("/")[2].capitalize(), unit=" rows") as bar:
            cursor = None
            while True:
                page = self.get(path, **query, limit=PAGE_ROWS, cursor=cursor)
                bar.update(len(page["rows"]))
                yield page
                if (cursor := page["next"]) is None:
                    return

    def rows(self, path: str, **query: Any) -> list[dict[str, Any]]:
        return [row for page in self.pages(path, **query) for row in page["rows"]]

    def request(
        self, method: str, path: str, query: Mapping[str, Any] | None = None, **body: Any
    ) -> httpx.Response:
        """Sends a request until it is answered, and raises a `LabError` unless it succeeded.

        Every try has the same key, so a request whose reply was lost is not carried out twice.
        """
        headers = {"Idempotency-Key": uuid4().hex} if method != "GET" else {}
        if "content" in body:
            headers["Content-Type"] = "application/json"
        params = {k: plain_value(v) for k, v in (query or {}).items() if v is not None}
        pauses = iter(PAUSES if self._reached else ())  # A wrong address should fail at once.
        held_back = 0
        while True:
            try:
                response = self._http.request(method, path, params=params, headers=headers, **body)
            except httpx.RequestError as error:
                if (pause := next(pauses, None)) is None:
                    raise self._out_of_reach(method, error) from None
            else:
                if response.is_success:
                    self._reached = True
                    return response
                pause = next(pauses, None) if response.status_code in _UNAVAILABLE else None
                if response.status_code == 429:
                    asked = response.headers.get("Retry-After", "")
                    seconds = max(int(asked), 1) if asked.isdecimal() else 1
                    held_back += seconds
                    pause = seconds if held_back <= MOST_SECONDS_HELD_BACK else None
                if pause is None:
                    raise self._refusal(response)
            time.sleep(pause)

    def _finished(self, job: dict[str, Any]) -> dict[str, Any]:
        path = f"/jobs/{job['id']}"
        try:
            with self._bar(desc=job.get("title"), total=1.0, bar_format="{l_bar}{bar}") as bar:
                while job["state"] == "running":
                    time.sleep(POLL_SECONDS)
                    job = self.get(path)
                    bar.update(job["progress"] - bar.n)
        except KeyboardInterrupt as interrupt:
            interrupt.add_note(self._cancel(path))
            raise
        if job["state"] != "done":
            raise _error(job.get("error") or job, None)
        return job

    def _cancel(self, path: str) -> str:
        """Cancels a job, with one quick try, and says what came of that."""
        with suppress(httpx.RequestError, ValueError):
            if self._http.delete(path, timeout=5).json().get("state") == "cancelled":
                return "The job was cancelled, and stored nothing."
        return "The job could not be cancelled, so the server may still store all of it."

    def _bar(self, **look: Any) -> "tqdm[Any]":
        return tqdm(
            delay=BAR_AFTER_SECONDS, miniters=0, leave=False, disable=not self._progress, **look
        )

    def _json(self, response: httpx.Response) -> Any:
        try:
            return response.json() if response.status_code != 204 else None
        except ValueError:
            raise self._not_the_api(response) from None

    def _refusal(self, response: httpx.Response) -> LabError:
        with suppress(ValueError, LookupError, TypeError):
            return _error(response.json()["error"], response.status_code)
        return self._not_the_api(response)

    def _not_the_api(self, response: httpx.Response) -> LabError:
        status = response.status_code
        if response.has_redirect_location:
            onward = str(response.url.join(response.headers["Location"])).partition("/api/v1")[0]
            advice = f"It points to {onward}. If that is your lab's home page, connect to that."
        elif status == 413:
            advice = "A proxy refused the size. Raise its limit, or send fewer rows at once."
        elif status in _UNAVAILABLE:
            advice = "Its proxy gets no reply from crowdsift. Check that crowdsift is running."
        else:
            advice = "Give the address of the lab's home page, with its path if it has one."
        return LabError(f"{self.url} did not answer as crowdsift does ({status}). {advice}", status)

    def _out_of_reach(self, method: str, error: httpx.RequestError) -> LabError:
        advice = "Check the address, and that the server is running."
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            advice = "If the lab has a certificate of its own, set SSL_CERT_FILE to that file."
        elif method != "GET":
            advice += " It has stored all of this request or none, so look before you repeat it."
        return LabError(f"Cannot reach {self.url} ({error or type(error).__name__}). {advice}")


def _error(said: Mapping[str, Any], status: int | None) -> LabError:
    return LabError(said["message"], status, said.get("problems") or (), said.get("fields"))


def _home(url: str) -> str:
    """The lab's address. A wrong one is not repeated in the error: it may be the token."""
    parts = urlsplit(str(url).strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
        raise ValueError(
            "Give the lab's address first, with no user name in it, and then the token: "
            'connect("http://127.0.0.1:8350", token).'
        )
    path = re.sub(r"/api/v1(/.*)?$", "", parts.path.rstrip("/"))
    return f"{parts.scheme}://{parts.netloc}{path}"


def _authorization(token: str) -> dict[str, str]:
    if not isinstance(token, str) or not re.fullmatch(r"[!-~]+", token.strip()):
        raise ValueError(f"The token is missing, or holds more than the token. {_NEW_TOKEN}")
    return {"Authorization": f"Bearer {token.strip()}"}
