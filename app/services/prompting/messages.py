"""A task as it is sent: what an annotator would see, and nothing else."""

import base64
import re
from io import BytesIO
from pathlib import Path
from typing import Any

from crowdsift.app.errors import UserError
from crowdsift.app.services.prompting.chat import Content
from crowdsift.app.services.tasks.cards import Card
from crowdsift.app.storage.media import media_type

LONGEST_SIDE = 1568  # Pixels. Services shrink a larger image themselves, or refuse it.


def fenced(text: str) -> str:
    """The text between lines that it cannot imitate, so that it cannot pose as what follows."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def text_of(card: Card, shared: dict[int, str]) -> str:
    """A task's texts under their headings, and its choices if they are not the `shared` ones."""
    texts = [(f.heading, f.text) for f in card.fields if not f.files] or [("", card.text)]
    parts = [(heading, text) for heading, text in texts if heading or text.strip()]
    if card.choices and card.choices != shared:
        parts.append(("Choices", "\n".join(card.choices.values())))
    return "\n\n".join(f"{heading or 'Text'}:\n{fenced(text)}" for heading, text in parts)


def files_of(card: Card) -> list[tuple[str, str]]:
    """The heading and stored name of each of a task's images and sounds."""
    named = [(field.heading, file.name) for field in card.fields for file in field.files]
    return named or ([("", card.media)] if card.media else [])


def content_of(card: Card, shared: dict[int, str], media: Path | None) -> Content:
    """A task's message. Without the `media` folder, it has the text alone."""
    text, files = text_of(card, shared), files_of(card) if media else []
    if not files and not card.text.strip():
        raise UserError("It was not sent: it has no text, and images are switched off.")
    if not media or not files:
        return text
    parts: list[dict[str, Any]] = [{"type": "text", "text": text}] if text else []
    for heading, name in files:
        if not media_type(name).startswith("image"):
            raise UserError("It was not sent: it has audio. Switch images off to send its text.")
        if heading:
            parts.append({"type": "text", "text": f"{heading}:"})
        parts.append({"type": "image_url", "image_url": {"url": _data_url(media / name)}})
    return parts


def _data_url(path: Path) -> str:
    """An image as PNG or JPEG, which every service reads, without the camera's notes."""
    from PIL import Image, ImageOps

    try:
        content = path.read_bytes()
        with Image.open(BytesIO(content)) as image:
            kind = "JPEG" if image.format in ("JPEG", "MPO") else "PNG"
            if image.format != kind or max(image.size) > LONGEST_SIDE or image.getexif():
                image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
                upright, written = ImageOps.exif_transpose(image), BytesIO()
                upright.convert("RGB" if kind == "JPEG" else "RGBA").save(written, kind, quality=90)
                content = written.getvalue()
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise UserError("It was not sent: its image could not be read.") from error
    return f"data:image/{kind.lower()};base64,{base64.b64encode(content).decode()}"
