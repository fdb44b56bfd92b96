"""Reads, checks and writes `.po` files, which hold the annotators' pages in one language."""

import re
from collections.abc import Mapping, Sequence
from io import BytesIO, StringIO

from babel.messages.catalog import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import PoFileError, read_po, write_po
from babel.support import Translations

from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import quoted
from crowdsift.app.files.tables.plain_text import text_of
from crowdsift.app.translations import FOLDER, LANGUAGES

# By its English, each sentence in another language: one text, or one for each plural form.
Wording = Mapping[str, Sequence[str]]

LARGEST_FILE = 1_000_000
_GAP = re.compile(r"%\(\w+\)s")
_GAP_OR_PER_CENT = re.compile(rf"%%|{_GAP.pattern}")
_STRING_LINE = re.compile(r'(msg\w+(\[\d\])?\s+)?"([^"\\]|\\.)*"')


def catalog_of(language: str, corrections: Wording | None = None) -> Catalog:
    """The translation that crowdsift comes with, and any corrections in its place."""
    with (FOLDER / f"{language}.po").open("rb") as file:
        catalog = read_po(file)
    for english, forms in (corrections or {}).items():
        if message := catalog.get(english):
            message.string = tuple(forms) if message.pluralizable else forms[0]
    return catalog


def wording_in(catalog: Catalog) -> dict[str, list[str]]:
    return {_forms(message.id)[0]: _forms(message.string) for message in catalog if message.id}


def compiled(catalog: Catalog) -> Translations:
    file = BytesIO()
    write_mo(file, catalog)
    file.seek(0)
    return Translations(file)


def as_file(catalog: Catalog) -> bytes:
    file = BytesIO()
    write_po(file, catalog, width=0, no_location=True)
    return file.getvalue()


def read_wording(data: bytes, name: str, language: str) -> Wording:
    """The file's sentences that crowdsift uses. One left blank gets the built-in translation."""
    sent, own = _parsed(data, name), catalog_of(language)
    if sent.locale_identifier and sent.locale_identifier[:2] != language:
        raise UserError(f"{name} is not for {LANGUAGES[language]}, as its “Language” line shows.")
    wording = {}
    for english, forms in wording_in(sent).items():
        if not (message := own.get(english)):
            continue
        wording[english] = forms if any(map(str.strip, forms)) else _forms(message.string)
        if problem := problem_with(message, wording[english], own.num_plurals):
            raise UserError(f"Nothing was changed. The translation of {quoted(english)} {problem}")
    if not wording:
        raise UserError(f"{name} holds none of the sentences. Download the wording, and edit that.")
    return wording


def problem_with(message: Message, forms: Sequence[str], plural_forms: int) -> str | None:
    """Why these cannot stand for a message, if they cannot."""
    english = _forms(message.id)
    needed, allowed = (set(_GAP.findall(text)) for text in (english[0], english[-1]))
    if len(forms) != (plural_forms if message.pluralizable else 1) or not all(forms):
        return "lacks one of its forms."
    for form in forms:
        gaps = set(_GAP_OR_PER_CENT.findall(form)) - {"%%"}
        if lost := needed - gaps:
            return f"must keep {min(lost)} just as it is."
        if strange := gaps - allowed:
            return f"cannot have {min(strange)}, which the English lacks."
        if "%" in _GAP_OR_PER_CENT.sub("", form):
            return "has a lone %. Write a per cent sign as %%."
    return None


def _parsed(data: bytes, name: str) -> Catalog:
    if len(data) > LARGEST_FILE:
        raise UserError(f"{name} is too large to be a file of wording.")
    lines = [line.strip() for line in re.split(r"\r\n?|\n", text_of(data, name)[0])]
    for number, line in enumerate(lines, 1):
        # Babel would take a line that has lost a quotation mark, and drop one of its letters.
        if line and not line.startswith("#") and not _STRING_LINE.fullmatch(line):
            raise UserError(
                f"Line {number} of {name} cannot be read. In a .po file each text stands between "
                'straight quotation marks, and one within it is written \\".'
            )
    try:
        return read_po(StringIO("\n".join(lines)), abort_invalid=True)
    except (PoFileError, ValueError, LookupError) as error:
        raise UserError(f"{name} cannot be read as a .po file: {error}") from error


def _forms(text: str | Sequence[str] | None) -> list[str]:
    return [text] if isinstance(text, str) else list(text or ())
