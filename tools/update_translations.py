"""Brings the `.po` files up to date with the sentences in the code and the templates.

New sentences are added with no translation, and the tests fail until each has one.

    python tools/update_translations.py
"""

from collections.abc import Iterator
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_file

from crowdsift.app.files.wording import as_file, catalog_of
from crowdsift.app.translations import ENGLISH, FOLDER, LANGUAGES

ROOT = Path(__file__).parent.parent
KEYWORDS = {"phrase": None, "_": None, "ngettext": (1, 2)}


def sentences() -> Catalog:
    """Every sentence that an annotator can meet, the pages' own first."""
    found = Catalog()
    for method, path in _sources():
        for _, message, _, _ in extract_from_file(method, path, KEYWORDS, options=_STRICT):
            found.add(message)
    return found


_STRICT = {"silent": "false"}  # Else a template that cannot be parsed is passed over.


def _sources() -> Iterator[tuple[str, Path]]:
    for method, mark, patterns in (
        ("jinja2.ext:babel_extract", "_(", ("templates/work/*.html", "templates/*/*.html")),
        ("python", "phrase(", ("app/**/*.py", "algorithms/**/*.py")),
    ):
        for path in dict.fromkeys(p for each in patterns for p in sorted(ROOT.glob(each))):
            text = path.read_text(encoding="utf-8")
            if mark in text or "ngettext(" in text:
                yield method, path


def main() -> None:
    wanted = sentences()
    for language in LANGUAGES.keys() - {ENGLISH}:
        catalog = catalog_of(language)
        catalog.update(wanted, no_fuzzy_matching=True, update_creation_date=False)
        catalog.obsolete.clear()
        (FOLDER / f"{language}.po").write_bytes(as_file(catalog))


if __name__ == "__main__":
    main()
