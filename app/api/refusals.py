"""The API's refusals of a whole request, which the web server may make before the API is loaded."""

from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, RequestEntityTooLarge, Unauthorized

from crowdsift.app.limits import MAX_JSON_BYTES, MAX_UPLOAD_BYTES, MEGABYTE


def no_token(authorization: str) -> Unauthorized:
    cause = (
        "That token is not known here. It may have been revoked, or copied only in part."
        if authorization.lower().startswith("bearer ")
        else "This needs a token, in the header “Authorization: Bearer TOKEN”."
    )
    remedy = "Make one on the Server page, or with “crowdsift token create NAME”."
    return Unauthorized(f"{cause} {remedy}", www_authenticate=WWWAuthenticate("Bearer"))


def read_only() -> Forbidden:
    return Forbidden("This token is read-only. To change anything, use a full one.")


def too_large() -> RequestEntityTooLarge:
    return RequestEntityTooLarge(
        f"That is too large. JSON can be at most {MAX_JSON_BYTES // MEGABYTE} MB, and files "
        f"{MAX_UPLOAD_BYTES // 1024**3} GB. Send it in several requests."
    )


def largest_body(content_type: str) -> int:
    """The most bytes that a full token may send."""
    has_files = content_type.lower().startswith("multipart/form-data")
    return MAX_UPLOAD_BYTES if has_files else MAX_JSON_BYTES


def error_body(message: str, **found: object) -> dict[str, object]:
    return {"error": {"message": message, "problems": [], "fields": {}, **found}}
