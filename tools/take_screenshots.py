"""Retake the pictures in docs/images, by following each tutorial on a server of its own.

It needs the `test` extra, and Chromium on the PATH.
"""

import argparse
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Browser, Page, ViewportSize, expect, sync_playwright
from tutorial_reader import TUTORIALS, Reader

WINDOW: ViewportSize = {"width": 1040, "height": 720}
IMAGES = TUTORIALS.parent / "images"
PHONE: ViewportSize = {"width": 360, "height": 720}


@contextmanager
def new_lab(browser: Browser) -> Iterator[Page]:
    """The owner's tab on an empty lab, with the password set."""
    with TemporaryDirectory() as folder:
        serve = ["serve", "--no-browser", "--port", "0", "--instance", folder]
        command = [sys.executable, "-m", "crowdsift.app.cli", *serve]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                links = (re.search(r"\S+/setup/\S+", line) for line in server.stderr or ())
                page = browser.new_context(viewport=WINDOW).new_page()
                page.goto(next(filter(None, links))[0])
                page.get_by_label("Password").fill("only for screenshots")
                page.get_by_role("button", name="Set password").click()
                yield page
            finally:
                server.terminate()


def picture_of(page: Page) -> Image.Image:
    page.mouse.move(0, 0)
    page.evaluate("scrollTo(0, 0)")
    page.wait_for_timeout(1200)  # For previews and charts to be drawn.
    return Image.open(BytesIO(page.screenshot())).convert("RGB")


def save(picture: Image.Image, path: Path) -> None:
    """With a palette, which keeps the file small."""
    picture.quantize().save(path, optimize=True)
    print(path)


def side_by_side(*names: str) -> Image.Image:
    pictures, gap = [Image.open(IMAGES / name) for name in names], 12
    width = sum(picture.width + gap for picture in pictures) - gap
    joined, left = Image.new("RGB", (width, WINDOW["height"]), "slategrey"), 0
    for picture in pictures:
        joined.paste(picture, (left, 0))
        left += picture.width + gap
    return joined


def main() -> None:
    names = sorted(path.stem for path in TUTORIALS.glob("*.md"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=names)
    only = parser.parse_args().only
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        program = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=program, args=["--no-proxy-server"])
        for name in [only] if only else names:
            with new_lab(browser) as owner:
                reader = Reader(
                    owner,
                    lambda: browser.new_page(viewport=PHONE),
                    lambda page, path: save(picture_of(page), path),
                )
                reader.follow(TUTORIALS / f"{name}.md")
    save(side_by_side("crowd-overview.png", "crowd-task.png"), IMAGES / "overview.png")


if __name__ == "__main__":
    main()
