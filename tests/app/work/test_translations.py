"""The `.po` files against the code, and a lab's corrections to them."""

import ast
import io
import pickle
import re
import runpy
from pathlib import Path

import pytest
from api import Api
from bs4 import BeautifulSoup
from lab import table

from crowdsift.algorithms.core.phrases import as_json, chained, either, from_json, phrase, reworded
from crowdsift.app.files.wording import catalog_of, problem_with, wording_in
from crowdsift.app.translations import ENGLISH, LANGUAGES
from crowdsift.app.views.common.direction import direction

ROOT = Path(__file__).parents[3]
JOIN = 'msgstr "Teilnehmen"'


@pytest.fixture(scope="module")
def sentences():
    found = runpy.run_path(str(ROOT / "tools/update_translations.py"))["sentences"]()
    return [message for message in found if message.id]


@pytest.mark.parametrize("language", sorted(LANGUAGES.keys() - {ENGLISH}))
def test_every_sentence_is_translated_and_keeps_its_gaps(sentences, language):
    catalog = catalog_of(language)
    assert len(sentences) > 200 and "Machine-translated" in catalog.header_comment
    assert {m.id for m in catalog if m.id} == {m.id for m in sentences}, "Run the tool."
    for english, forms in wording_in(catalog).items():
        assert problem_with(catalog[english], forms, catalog.num_plurals) is None, english
        assert not catalog[english].fuzzy
        assert english not in forms or len(english) < 20, english


def test_annotators_templates_hold_no_unmarked_text():
    parts = [ROOT / "templates/parts" / name for name in ("questions.html", "fields.html")]
    for path in [*(ROOT / "templates/work").glob("*.html"), *parts]:
        markup = re.sub(r"{#.*?#}|{%.*?%}|{{.*?}}", "", path.read_text(), flags=re.S)
        page = BeautifulSoup(markup, "html.parser")
        said = [tag.get(a, "") for tag in page(True) for a in ("aria-label", "placeholder", "alt")]
        assert not re.findall(r"[A-Za-z]+", " ".join([page.get_text(), *said])), path.name


def test_annotators_services_refuse_only_in_phrases():
    services = ROOT / "app/services"
    for path in [*services.glob("work/*.py"), services / "recruiting/arrivals.py"]:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
                bare = [a for a in node.exc.args if isinstance(a, ast.Constant | ast.JoinedStr)]
                assert not bare, f"{path.name}:{node.lineno}"


def test_a_phrase_keeps_its_parts_and_leaves_peoples_words_alone():
    inner = phrase("%(count)s of %(what)s", count=1500, what=either(["100%", "%(x)s", "c"]))
    whole = chained([inner, "own words"])
    assert whole == "1,500 of 100%, %(x)s or c own words"

    def reword(pattern):
        return pattern.replace(" of ", " von ").replace(" or ", " oder ").replace("own", "eigene")

    for kept in (
        from_json(as_json(whole)),
        pickle.loads(pickle.dumps(whole)),
        str(ValueError(whole)),
    ):
        assert reworded(kept, reword, str) == "1500 von 100%, %(x)s oder c own words"


@pytest.mark.parametrize(
    ("text", "way"),
    [
        ("RT @user: هذا المنتج رائع جدا", "rtl"),
        ("https://example.org שלום לכולם!", "rtl"),
        ("The word سلام means peace.", "auto"),
        ("Schöne Grüße", "auto"),
    ],
)
def test_a_text_runs_the_way_of_most_of_its_words(text, way):
    assert direction(text) == way


@pytest.fixture
def german(lab):
    made = lab.campaign(table(3))
    made.page("/settings").press("Save language", language="de")
    return made


def downloaded(made):
    link = made.page("/settings").page.find("a", string="Download the wording")["href"]
    return made.lab.owner.client.get(link).text


def upload(made, text, encoding="utf-8"):
    sent = (io.BytesIO(text.encode(encoding)), "de.po")
    return made.page("/settings").press("Use this wording", wording=sent).text


def join_button(made):
    page = made.lab.app.test_client().get(made.join_url).text
    return BeautifulSoup(page, "html.parser").button.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_correction_shows_at_once_as_text_and_outlives_a_restart(lab, german, encoding):
    assert join_button(german) == "Teilnehmen"
    corrected = downloaded(german).replace(JOIN, 'msgstr "<b>Los</b> & zwar 100%%ig schön"')
    assert "Changed 1 sentence for" in upload(german, corrected.replace("\n", "\r\n"), encoding)
    assert join_button(german) == "<b>Los</b> & zwar 100%ig schön"
    assert "already read" in upload(german, downloaded(german))
    lab.restart()
    assert join_button(german) == "<b>Los</b> & zwar 100%ig schön"
    assert "Changed 1 sentence" in upload(german, 'msgid "Join"\nmsgstr ""')
    assert join_button(german) == "Teilnehmen"


def test_a_faulty_correction_is_named_and_changes_nothing(german):
    good = downloaded(german).replace(JOIN, 'msgstr "Los"')
    for old, new, problem in [
        ('"Runde %(round)s"', '"Runde %(runde)s"', "must keep %(round)s"),
        ('"Weiter"', '"Weiter %(x)s"', "cannot have %(x)s"),
        ('"Weiter"', '"100% weiter"', "has a lone %"),
        ('"Weiter"', '"Weiter %(a%%)s"', "has a lone %"),
        ('"Runde %(round)s"', '"Runde %%(round)s"', "must keep %(round)s"),
        ('"Weiter"', '"Weiter', "of de.po cannot be read"),
        ('"Weiter"', "„Weiter“", "of de.po cannot be read"),
        ('"%(count)s Aufgaben zurück."', '""', "lacks one of its forms"),
        ("Language: de", "Language: fr", "is not for German"),
        (good, 'msgid "Other"\nmsgstr "Anderes"', "holds none of the sentences"),
        (good, "id,text\n1,a", "Line 1 of de.po"),
    ]:
        assert problem in upload(german, good.replace(old, new))
    assert join_button(german) == "Teilnehmen"


def test_the_language_is_a_setting_like_any_other(lab, german):
    stale = german.page("/settings").form("Save language")[0]
    assert Api(lab).patch(german.url, {"language": "es"}).json["settings"]["language"] == "es"
    assert join_button(german) == "Unirse"
    lab.owner.post(
        stale["action"], {f["name"]: f.get("value", "de") for f in stale.select("[name]")}
    )
    assert join_button(german) == "Unirse"
    refused = german.page("/settings").press("Save language", language="../de")
    assert refused.status == 400 and join_button(german) == "Unirse"
    assert refused.page.html["lang"] == "en"
