"""Checks that a file holds the image or audio that its name promises, and makes thumbnails."""

import io
import re
from base64 import b64encode
from contextlib import suppress
from typing import TYPE_CHECKING

import filetype

from crowdsift.app.errors import UserError
from crowdsift.app.files.bundles import BundledFile
from crowdsift.app.files.media_types import MEDIA_TYPES
from crowdsift.app.files.problems import quoted

if TYPE_CHECKING:
    from PIL.Image import Image

THUMBNAIL_SIZE = (240, 160)
MOST_PIXELS = 50_000_000  # 200 MB, decoded.
# Browsers go by content, so any of these works under any image's suffix, and likewise for audio.
_IMAGE_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP")
# Recorders also put sound alone into the containers of video.
_AUDIO_FORMATS = frozenset({"aac", "flac", "m4a", "mp3", "ogg", "wav", "3gp", "mp4", "webm"})
_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, RuntimeError)


class _Signature(filetype.Type):  # type: ignore[misc]
    """A format known by a pattern for its first bytes."""

    def __init__(self, extension: str, pattern: bytes) -> None:
        super().__init__(MEDIA_TYPES[f".{extension}"], extension)
        self.match = re.compile(pattern, re.DOTALL).match


# The library's list lacks some MPEG frames (8 kHz speech, layer II), AAC with checksums, and the
# WAV of field recorders.
_MATCHERS = [
    *filetype.types,
    _Signature("mp3", rb"\x00*\xff[\xe2-\xe5\xf2-\xf5\xfa-\xfd]"),
    _Signature("aac", rb"\xff[\xf0\xf8]"),
    _Signature("wav", rb"RF64....WAVE"),
]


def check_content(file: BundledFile) -> None:
    """Refuses a file that is not the image or audio that its name says.

    An image must decode to its end. Audio is known by its first bytes.
    """
    if _is_named_as_image(file):
        _decoded(file)
    elif (found := _format_of(file.read())) not in _AUDIO_FORMATS:
        raise _mismatch(file, found)


def thumbnail(file: BundledFile) -> str | None:
    """A data: address for a small copy of an image, or None for audio."""
    if not _is_named_as_image(file) or (image := _decoded(file)) is None:
        return None
    from PIL import ImageOps

    # Bad EXIF data does not keep a browser from showing an image.
    with suppress(*_DAMAGE):
        ImageOps.exif_transpose(image, in_place=True)
    image = image.convert("RGBA")
    image.thumbnail(THUMBNAIL_SIZE)
    packed = io.BytesIO()
    image.save(packed, "png")
    return f"data:image/png;base64,{b64encode(packed.getvalue()).decode()}"


def _decoded(file: BundledFile) -> "Image | None":
    """The image, or None if it has too many pixels to decode here."""
    from PIL import Image, UnidentifiedImageError

    content = file.read()
    try:
        image = Image.open(io.BytesIO(content), formats=_IMAGE_FORMATS)
        image.draft(None, THUMBNAIL_SIZE)
        if image.width * image.height > MOST_PIXELS:
            return None
        image.load()
    except Image.DecompressionBombError:
        return None
    except UnidentifiedImageError:
        raise _mismatch(file, _format_of(content)) from None
    except _DAMAGE:
        raise _damaged(file) from None
    return image


def _is_named_as_image(file: BundledFile) -> bool:
    return MEDIA_TYPES[file.suffix].startswith("image/")


def _format_of(content: bytes) -> str | None:
    found = filetype.match(content, _MATCHERS)
    return str(found.extension) if found else None


def _damaged(file: BundledFile) -> UserError:
    return UserError(f"The image {quoted(file.name)} is damaged or cut short. Get it again.")


def _mismatch(file: BundledFile, found: str | None) -> UserError:
    as_image = _is_named_as_image(file)
    wanted, formats = ("an image", "JPEG or PNG") if as_image else ("audio", "MP3 or WAV")
    said = f"The file {quoted(file.name)} is not {wanted}"
    if found is None:
        return UserError(f"{said}. A failed download can leave a web page under such a name.")
    if (holds := MEDIA_TYPES.get(f".{found}")) is None:
        return UserError(
            f"{said} that browsers can open: it holds {found.upper()}. Convert it to {formats}."
        )
    if holds.startswith("image/") and as_image:
        return _damaged(file)
    return UserError(f"{said}: it holds {found.upper()}. End its name with .{found}.")
