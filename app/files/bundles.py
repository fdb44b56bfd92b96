"""The files in a folder or zip. Nothing is unpacked to disk, so no name can lead outside."""

import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from crowdsift.app.errors import UserError
from crowdsift.app.files.media_types import suffix_of
from crowdsift.app.files.problems import check_size, quoted
from crowdsift.app.limits import MAX_MEDIA_BYTES, MAX_TABLE_BYTES, MAX_UPLOAD_BYTES

_LITTER = re.compile(r"(^|/)(\.|~\$|__MACOSX/|(thumbs\.db|desktop\.ini)$)", re.IGNORECASE)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    OSError,
    ValueError,
)
# Real images and audio shrink far less than this; a zip made to fill a disk shrinks far more.
MOST_COMPRESSION = 100


@dataclass(frozen=True)
class BundledFile:
    """One file, read on demand. Its name is its path in the bundle, with forward slashes."""

    name: str
    size: int
    _load: Callable[[], bytes] = field(repr=False, compare=False)

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    def read(self) -> bytes:
        check_size(self.name, self.size, MAX_MEDIA_BYTES)
        try:
            return self._load()
        except _DAMAGE as error:
            raise UserError(f"{self.name} is damaged or cannot be read ({error}).") from None


def clean_name(name: str) -> str:
    """One spelling for a path: Windows writes backslashes, and macOS takes accents apart."""
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", "."))


def path_endings(name: str) -> list[str]:
    """Every ending of a path. a/b/c.png, b/c.png and c.png, without case."""
    parts = name.casefold().split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def file_on_disk(path: Path, name: str) -> BundledFile:
    storable = name.encode(errors="replace").decode()
    return BundledFile(clean_name(storable), path.stat().st_size, path.read_bytes)


def folder_files(folder: Path, opened: ExitStack) -> Iterator[BundledFile]:
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if _LITTER.search(name) or not path.is_file():
            continue
        if suffix_of(name) == ".zip":
            yield from zip_files(path, opened)
        else:
            yield file_on_disk(path, name)


def zip_files(path: Path, opened: ExitStack, data: bytes | None = None) -> Iterator[BundledFile]:
    """Opens a zip, and gives its files.

    With `data`, the zip is in memory and the path only names it.
    """
    try:
        archive = opened.enter_context(zipfile.ZipFile(path if data is None else io.BytesIO(data)))
    except _DAMAGE:
        raise UserError(f"{path.name} is damaged or is not a zip. Make the zip again.") from None
    plausible = max(
        MAX_TABLE_BYTES, MOST_COMPRESSION * (path.stat().st_size if data is None else len(data))
    )
    unpacked = sum(entry.file_size for entry in archive.infolist())
    check_size(f"Unpacked, {path.name}", unpacked, min(plausible, 2 * MAX_UPLOAD_BYTES))
    for entry in archive.infolist():
        name = clean_name(_entry_name(entry))
        if ".." in name.split("/"):
            raise UserError(f"{path.name} holds {quoted(name)}, which points outside the zip.")
        if entry.filename.endswith(("/", "\\")) or _LITTER.search(name):
            continue
        if entry.flag_bits & _ENCRYPTED:
            raise UserError(f"{path.name} has a password. Make the zip again without one.")
        # zipfile unpacks these methods without a bound, whatever size the entry declares.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UserError(f"{path.name} uses an unusual compression. Zip it again with Deflate.")
        yield BundledFile(name, entry.file_size, partial(_read_entry, archive, entry))


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    with archive.open(entry) as stream:
        # Asking for the declared size bounds the memory used, even if the entry lies.
        content = stream.read(entry.file_size + 1)
    if len(content) != entry.file_size:
        raise zipfile.BadZipFile("it is not of the size that the zip lists")
    return content


def _entry_name(entry: zipfile.ZipInfo) -> str:
    """Decodes the name of a zip's entry.

    macOS writes UTF-8 names without saying so; Windows writes its DOS code page.
    """
    if entry.flag_bits & _UTF8_NAME or entry.orig_filename.isascii():
        return entry.filename
    from bs4 import UnicodeDammit

    raw = entry.orig_filename.encode("cp437")
    return UnicodeDammit(raw, user_encodings=["utf-8", "cp850"]).unicode_markup or entry.filename
