"""The text of a file, refused where it is not text or did not arrive whole."""

import re

from bs4 import UnicodeDammit

from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import BadRows

_SAVE_AGAIN = "Save it from a spreadsheet as “CSV UTF-8” or xlsx."
_DOCUMENT = re.compile(r"\s*(%PDF-|\{\\rtf|<(!doctype|html|table|\?xml)\b)", re.IGNORECASE)
# In UTF-8: the first of an emoji's two UTF-16 halves, or an emoji cut short.
_HALF_EMOJI = re.compile(rb"\xed\xa0[\xbc-\xbe]|\xf0\x9f(?![\x80-\xbf]{2})")


def text_of(data: bytes, name: str) -> str:
    if not data:
        raise UserError(f"{name} is empty.")
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
    text = decoded.unicode_markup or ""
    if _DOCUMENT.match(text):
        raise UserError(f"{name} is a document (PDF, RTF, HTML or XML), not a table. {_SAVE_AGAIN}")
    marked = decoded.detector.sniffed_encoding
    if marked and marked != decoded.original_encoding:
        # The byte order mark settles the encoding, so any other reading is of a damaged file.
        raise _unreadable(name, data.decode(marked, "replace").partition("\ufffd")[0])
    if "\0" in text:
        line = _line_after(text.partition("\0")[0])
        raise UserError(
            f"{name} is not a table of text: line {line} holds a null character, as UTF-16 does "
            f"without its byte order mark. {_SAVE_AGAIN}"
        )
    if not marked and (half := _HALF_EMOJI.search(data)):
        raise _unreadable(name, data[: half.start()].decode("latin-1"))
    if decoded.contains_replacement_characters:
        raise _unreadable(name, text.partition("\ufffd")[0])
    return text


def _unreadable(name: str, text_before: str) -> BadRows:
    problem = (
        f"Line {_line_after(text_before)}: A character cannot be read. If it is half an emoji, "
        "delete it. Otherwise save the file again as “CSV UTF-8” or xlsx."
    )
    return BadRows(name, [problem])


def _line_after(text: str) -> int:
    return 1 + text.count("\n") + text.count("\r") - text.count("\r\n")
