"""What the views share."""

import re
from collections.abc import Sequence
from io import BytesIO
from typing import IO, Any

from flask import Blueprint, current_app, g, redirect, render_template, request, send_file, url_for
from werkzeug import Response
from werkzeug.utils import secure_filename

from crowdsift.algorithms.core.phrases import phrase
from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.files.tables.table import Table, read_table
from crowdsift.app.files.tables.writers import FORMATS, Rows, write_table
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign
from crowdsift.app.services.admin import addresses
from crowdsift.app.services.common import campaigns
from crowdsift.app.storage.media import media_type

LARGEST_ID = 2**63 - 1  # SQLite refuses to look up a larger number.


def instance() -> Instance:
    found: Instance = current_app.extensions["crowdsift"]
    return found


def campaign() -> Campaign:
    """The campaign in the address of a page under `campaign_pages`."""
    found: Campaign = g.campaign
    return found


def campaign_pages(name: str, import_name: str) -> Blueprint:
    pages = Blueprint(name, import_name, url_prefix="/campaigns/<id:campaign_id>")

    @pages.url_value_preprocessor
    def take_id(_endpoint: str | None, values: dict[str, Any] | None) -> None:
        g.campaign_id = (values or {}).pop("campaign_id")

    @pages.before_request
    def load_campaign() -> None:
        g.campaign = campaigns.get(instance(), g.campaign_id)

    @pages.url_defaults
    def supply_id(_endpoint: str, values: dict[str, Any]) -> None:
        values.setdefault("campaign_id", g.get("campaign_id"))

    return pages


def go_to(endpoint: str, **values: Any) -> Response:
    return redirect(url_for(endpoint, **values), 303)


def go_back(wanted: str | None = None) -> Response:
    """Redirects to a path that a form or link names, provided that it is on this site."""
    wanted = wanted or request.form.get("back", "").removeprefix(request.script_root)
    on_this_site = re.fullmatch(r"/[a-z][\w/.?=&%+-]*", wanted)
    return redirect(request.script_root + (wanted.rstrip("?") if on_this_site else "/"), 303)


def from_htmx() -> bool:
    return "HX-Request" in request.headers


def render_card(name: str, **context: Any) -> str:
    """One of the owner's keyboard forms: its card alone for htmx, else the page around it."""
    page = f"{name}_form.html" if from_htmx() else "common/card_page.html"
    return render_template(page, form_name=name, **context)


def as_id(text: str) -> int:
    if not 0 < int(text) <= LARGEST_ID:
        raise ValueError(text)
    return int(text)


def posted_id(field: str) -> int:
    posted = request.form.get(field, type=as_id)
    if posted is None:
        raise UserError(phrase("The form was incomplete. Reload the page and try again."))
    return posted


def posted_responses() -> dict[int, list[str]]:
    """The fields of a codebook's form, by question id."""
    named = ((re.fullmatch(r"q(-?[0-9]{1,18})", name), sent) for name, sent in request.form.lists())
    return {int(name[1]): sent for name, sent in named if name}


def sent_files(field: str = "files") -> list[tuple[str, IO[bytes]]]:
    return [(file.filename, file.stream) for file in request.files.getlist(field) if file.filename]


def uploaded_tables(field: str) -> list[Table]:
    return [read_table(stream.read(), name) for name, stream in sent_files(field)]


def renamed_choices() -> dict[int, str]:
    ids = request.form.getlist("choice_id", type=as_id)
    return dict(zip(ids, request.form.getlist("choice_text"), strict=False))


def public_url(endpoint: str, **values: Any) -> str:
    """A link to send to someone else."""
    base, visited = current_app.config["BASE_URL"], request.url_root.rstrip("/")
    root = addresses.root_for_links(instance(), base, visited)
    return root + url_for(endpoint, **values).removeprefix(request.script_root)


def send_table(name: str, columns: Sequence[str], rows: Rows, format: str) -> Response:
    if format not in FORMATS:
        raise NotFound("There is no download in that format.")
    content = BytesIO(write_table(columns, rows, format))
    response = send_file(
        content, as_attachment=True, download_name=secure_filename(f"{name}.{format}")
    )
    response.content_type = FORMATS[format]
    return response


def send_media(name: str | None) -> Response:
    if name is None or not (instance().media.folder / name).is_file():
        raise NotFound(phrase("This task has no image or audio."))
    # No file name or date goes out: either could tell gold from other tasks.
    response = send_file(
        instance().media.folder / name, media_type(name), download_name="task", etag=name
    )
    del response.headers["Last-Modified"]
    # An SVG opened by itself is a document, and must not run its scripts.
    response.headers["Content-Security-Policy"] = "sandbox; default-src 'none'; media-src 'self'"
    response.headers["Cache-Control"] = "private, no-cache"
    return response
