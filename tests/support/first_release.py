"""The lab that the first release left, from `tests/formats/open-pages.zip`."""

import json
from pathlib import Path
from zipfile import ZipFile

from lab import Annotator

SAMPLE = Path(__file__).parents[1] / "formats" / "open-pages.zip"


def unpack(folder):
    """Writes `lab/` and `backup.zip` there, and returns what the browsers held."""
    with ZipFile(SAMPLE) as archive:
        archive.extractall(folder)
    return json.loads((folder / "browsers.json").read_text())


def cookies_of(app, page):
    """The page's cookies, checked against the app's key and dated today, so that none expires."""
    signer = app.session_interface.get_signing_serializer(app)
    return {name: signer.dumps(signer.loads(value)) for name, value in page["cookies"].items()}


def browser_at(app, page):
    """A visitor who still has that page before them."""
    visitor = Annotator(app)
    for name, value in cookies_of(app, page).items():
        visitor.client.set_cookie(name, value)
    visitor.url, visitor.html, visitor._page = page["url"], page["html"], None
    return visitor
