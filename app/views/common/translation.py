"""Says annotators' pages in their campaign's language. English never looks anything up.

A template marks its sentences with `_` and `ngettext`, and passes a service's through `translated`.
"""

from contextlib import suppress
from functools import cache

from babel.support import NullTranslations
from flask import Flask, current_app, g, request
from flask_babel import Babel, Domain, format_decimal
from markupsafe import Markup, escape

from crowdsift.algorithms.core.phrases import Phrase, either, reworded
from crowdsift.app.files.wording import compiled
from crowdsift.app.services.campaigns import languages
from crowdsift.app.storage.failures import STORAGE_FAILURES
from crowdsift.app.translations import ENGLISH, LANGUAGES
from crowdsift.app.views.common.pages import instance

# The areas that annotators use, and what their addresses call the link.
_LINKS = {"work": "token", "join": "join_token", "study": "study_token"}


class _LabWording(Domain):  # type: ignore[misc]
    """Compiles a language's `.po` file and the lab's corrections when they are first needed."""

    def get_translations(self) -> NullTranslations:
        kept: dict[str, NullTranslations] = self.cache
        if (found := kept.get(language())) is None:
            try:
                found = kept[language()] = compiled(languages.catalog(instance(), language()))
            except STORAGE_FAILURES:  # The page that tells of the failure must still be shown.
                return NullTranslations()
        return found


def install(app: Flask) -> None:
    app.config["WTF_I18N_ENABLED"] = False  # Only owners fill in WTForms.
    Babel(app, configure_jinja=False, locale_selector=language)
    app.extensions["wording"] = _LabWording()
    app.jinja_env.globals.update(_=say, ngettext=say_count, language=language)
    app.jinja_env.filters.update(translated=translated, either=_either)


def language() -> str:
    """The language of this request's page. A view that knows it sets `g.language`."""
    found: str | None = g.get("language")
    if found is None:
        found = g.language = _language_asked_for()
    return found


def forget_wording() -> None:
    """Makes corrections show from the next page on."""
    _wording().cache = {}


def translated(text: str) -> str:
    """A phrase in the page's language. Any other text stays as it is."""
    if not isinstance(text, Phrase) or language() == ENGLISH:
        return text
    return reworded(text, _look_up, format_decimal)


def say(pattern: str, /, **values: object) -> Markup:
    """A sentence for a page. Both its translation and its values are escaped."""
    if language() == ENGLISH:
        return _filled(pattern, values, ENGLISH) if values else _plain(pattern)
    return _filled(_look_up(pattern), values, language())


def say_count(one: str, several: str, count: int, /, **values: object) -> Markup:
    """The same for a sentence that depends on `%(count)s`."""
    if (spoken := language()) == ENGLISH:
        pattern = one if count == 1 else several
    else:
        pattern = _wording().get_translations().ngettext(one, several, count)
    return _filled(pattern, values | {"count": count}, spoken)


def _either(texts: list[str]) -> Markup:
    isolated = [f"<bdi>{escape(text)}</bdi>" for text in texts]
    return Markup(reworded(either(isolated), lambda gaps: str(escape(_in_language(gaps))), str))


def _in_language(pattern: str) -> str:
    return pattern if language() == ENGLISH else _look_up(pattern)


def _look_up(pattern: str) -> str:
    return pattern and _wording().get_translations().gettext(pattern)


def _filled(pattern: str, values: dict[str, object], spoken: str) -> Markup:
    numeral = "{:,}".format if spoken == ENGLISH else format_decimal
    shown = {k: numeral(v) if isinstance(v, int) else escape(v) for k, v in values.items()}
    return Markup(str(escape(pattern)) % shown)


@cache
def _plain(pattern: str) -> Markup:
    return escape(pattern)


def _wording() -> _LabWording:
    found: _LabWording = current_app.extensions["wording"]
    return found


def _language_asked_for() -> str:
    """That of the link's campaign. For a link that leads nowhere, the browser's."""
    if not request or (area := request.blueprint) not in _LINKS:
        return ENGLISH
    token = (request.view_args or {}).get(_LINKS[area], "")
    with suppress(*STORAGE_FAILURES):
        if found := languages.behind_link(instance(), token, area):
            return found
    wanted = (tag[:2].lower() for tag in request.accept_languages.values())
    return next((tag for tag in wanted if tag in LANGUAGES), ENGLISH)
