"""Checks on what people type."""

import unicodedata

from crowdsift.algorithms.core.phrases import phrase
from crowdsift.app.errors import InvalidValues
from crowdsift.app.limits import MAX_NAME_LENGTH, MAX_TEXT_LENGTH

# What annotators type, as they may read about it in another language.
_SUBJECTS = {"a name": phrase("A name"), "a note": phrase("A note")}
_MISSING: dict[str, str] = {"a name": phrase("Please give a name.")}


def checked_name(typed: str, what: str, longest: int = MAX_NAME_LENGTH, field: str = "name") -> str:
    name = typed.strip()
    categories = {unicodedata.category(character) for character in name}
    if not categories - {"Cf", "Zs"}:
        raise InvalidValues({field: _MISSING.get(what, f"Please give {what}.")})
    if len(name) > longest:
        raise InvalidValues({field: _too_long(what, longest)})
    if categories & {"Cc", "Cs"}:
        problem = phrase("%(what)s must be plain text on one line.", what=_subject(what))
        raise InvalidValues({field: problem})
    return name


def checked_text(typed: str, what: str, field: str = "text") -> str:
    if len(typed) > MAX_TEXT_LENGTH:
        raise InvalidValues({field: _too_long(what, MAX_TEXT_LENGTH)})
    # Browsers send every line break of a text box as CR LF.
    return typed.replace("\r\n", "\n")


def _too_long(what: str, most: int) -> str:
    return phrase("%(what)s can have at most %(most)s characters.", what=_subject(what), most=most)


def _subject(what: str) -> str:
    return _SUBJECTS.get(what) or what.capitalize()
