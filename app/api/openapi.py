"""The OpenAPI file: what flask-openapi3 makes of the routes, and what all of them share."""

from copy import deepcopy
from typing import Any

from crowdsift.app.api import repeats
from crowdsift.app.api.guards import READING
from crowdsift.app.limits import (
    MAX_JSON_BYTES,
    MAX_NAME_LENGTH,
    MAX_PAGE_ROWS,
    MAX_REQUESTS_A_MINUTE,
    MAX_REQUESTS_AT_ONCE,
    MAX_UPLOAD_BYTES,
    MEGABYTE,
)

INTRODUCTION = f"""\
Do from a program what an owner does on the pages. Make a token on the Server page, or with
`crowdsift token create NAME`, and send it in the header `Authorization: Bearer TOKEN`.
In Python, `crowdsift.connect(url, token)` does all of the following for you.

- **Lists** come a page at a time. Pass `next` as `cursor`, until it is null.
- **Long work** answers 202 with a job. Ask for the job until it is no longer `running`.
  Bad rows get a 400 if they are found at once, and otherwise end the job as `failed`.
- **Repeats** add nothing twice. A change that is sent again with the same `{repeats.HEADER}`
  header also gets the first reply.
- **Limits**: {MAX_JSON_BYTES // MEGABYTE} MB of JSON or {MAX_UPLOAD_BYTES // 1024**3} GB of files
  in a request, {MAX_PAGE_ROWS:,} rows in a page, {MAX_REQUESTS_A_MINUTE:,} requests a minute for
  each token, and {MAX_REQUESTS_AT_ONCE} at once for all of them.
"""
# The routes' tags, in the order of a study.
GROUPS = (
    *("Campaigns", "Codebook", "Tasks", "Annotators", "Answers", "Predictions", "Decisions"),
    *("Results", "Jobs"),
)
ERRORS = {
    "400": "Something in the request is wrong. Nothing was stored.",
    "401": "There is no token, or it is not known or was revoked.",
    "403": "The token is read-only.",
    "404": "There is no such campaign, task, annotator, job or route.",
    "409": "It does not fit what has happened since.",
    "410": "The cursor has lapsed. Start the list again.",
    "413": "The request is too large.",
    "429": "Too much is being asked. Wait for the seconds in Retry-After, and send it again.",
    "507": "The server’s storage failed. Its disk may be full.",
}
_KEY = {
    "name": repeats.HEADER,
    "in": "header",
    "description": "Any text that is new for each change, and the same when it is sent again.",
    "schema": {"type": "string", "maxLength": MAX_NAME_LENGTH},
}


def completed(generated: dict[str, Any]) -> dict[str, Any]:
    document = deepcopy(generated)
    document["tags"] = [{"name": name} for name in GROUPS]
    for methods in document["paths"].values():
        for method, operation in methods.items():
            if "description" in operation:  # The library joins a docstring's lines with HTML.
                operation["description"] = operation["description"].replace("<br/>", "\n").strip()
            if method.upper() not in READING:
                operation.setdefault("parameters", []).append(_KEY)
            for status in ERRORS.keys() & operation["responses"].keys():
                operation["responses"][status]["description"] = ERRORS[status]
    return document
