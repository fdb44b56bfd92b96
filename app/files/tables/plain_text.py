"""The text of a file, refused where it is not text or did not arrive whole."""

import re

from crowdsift.app.advice import advice
from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import BadRows
from crowdsift.app.files.tables.encodings import codec_named, usual_name

_SAVE_AGAIN = "Save it from a spreadsheet as “CSV UTF-8” or xlsx."
_DOCUMENT = re.compile(r"\s*(%PDF-|\{\\rtf|<(!doctype|html|table|\?xml)\b)", re.IGNORECASE)
# In UTF-8: the first of an emoji's two UTF-16 halves, or an emoji cut short.
_HALF_EMOJI = re.compile(rb"\xed\xa0[\xbc-\xbe]|\xf0\x9f(?![\x80-\xbf]{2})")


class WrongEncoding(BadRows):
    """The bytes are not text in the encoding tried, so choosing another may help."""


def text_of(data: bytes, name: str, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the encoding it was read in. A byte order mark overrules `encoding`."""
    from bs4 import UnicodeDammit

    if not data:
        raise UserError(f"{name} is empty.")
    chosen = codec_named(encoding) if encoding else None
    decoded = UnicodeDammit(data, user_encodings=[chosen] if chosen else ["utf-8", "cp1252"])
    used = codec_named(decoded.original_encoding or "utf-8")
    text = decoded.unicode_markup or ""
    if _DOCUMENT.match(text):
        raise UserError(f"{name} is a document (PDF, RTF, HTML or XML), not a table. {_SAVE_AGAIN}")
    marked = decoded.detector.sniffed_encoding
    if marked and marked != decoded.original_encoding:
        # The byte order mark settles the encoding, so any other reading is of a damaged file.
        raise _unreadable(name, data.decode(marked, "replace").partition("\ufffd")[0])
    if chosen and not marked and (used != chosen or decoded.contains_replacement_characters):
        line = _line_after(data.decode(chosen, "replace").partition("\ufffd")[0])
        problem = (
            f"Line {line}: A character is not {usual_name(chosen)}. "
            f"{_choose()}, or retype that character."
        )
        raise WrongEncoding(name, [problem])
    if "\0" in text:
        line = _line_after(text.partition("\0")[0])
        problem = (
            f"Line {line}: This is not a table of text. It holds a null character, as UTF-16 does "
            f"without its byte order mark. {_choose()}, or save the file as “CSV UTF-8” or xlsx."
        )
        raise WrongEncoding(name, [problem])
    if not marked and not chosen and (half := _HALF_EMOJI.search(data)):
        raise _unreadable(name, data[: half.start()].decode("latin-1"))
    # The library guesses only where another package is installed, and a file must read the same.
    if decoded.contains_replacement_characters or decoded.detector.chardet_encoding:
        raise _unreadable(name, data.decode("utf-8", "replace").partition("\ufffd")[0])
    return text, used


def _unreadable(name: str, text_before: str) -> WrongEncoding:
    problem = (
        f"Line {_line_after(text_before)}: A character cannot be read. If it is half an emoji, "
        f"delete it. {_choose()}, or save the file again as “CSV UTF-8” or xlsx."
    )
    return WrongEncoding(name, [problem])


def _choose() -> str:
    return advice(
        command="Name the right encoding with --encoding",
        page="Choose another encoding",
        plan_form="Convert the file to UTF-8",
    )


def _line_after(text: str) -> int:
    return 1 + text.count("\n") + text.count("\r") - text.count("\r\n")
