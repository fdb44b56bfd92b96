"""The section of Settings that chooses the annotators' language, and corrects its wording."""

from io import BytesIO

from flask import flash, request, send_file
from flask.typing import ResponseReturnValue

from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import counted
from crowdsift.app.files.wording import as_file
from crowdsift.app.services.campaigns import languages
from crowdsift.app.translations import LANGUAGES
from crowdsift.app.views.common.edits import posted_seen
from crowdsift.app.views.common.pages import campaign, campaign_pages, go_to, instance, sent_files
from crowdsift.app.views.common.translation import forget_wording

pages = campaign_pages("languages", __name__)
pages.add_app_template_global(lambda: LANGUAGES, "offered_languages")


@pages.post("/settings/language")
def choose() -> ResponseReturnValue:
    languages.choose(instance(), campaign().id, request.form.get("language", ""), posted_seen())
    flash("Saved.")
    return go_to("settings.show")


@pages.get("/settings/wording/<language>.po")
def download_wording(language: str) -> ResponseReturnValue:
    content = BytesIO(as_file(languages.catalog(instance(), language)))
    return send_file(content, "text/plain", as_attachment=True, download_name=f"{language}.po")


@pages.post("/settings/wording")
def upload_wording() -> ResponseReturnValue:
    if not (files := sent_files("wording")):
        raise UserError("Choose the .po file that you corrected.")
    (name, stream), language = files[0], request.form.get("language", "")
    changed = languages.correct(instance(), language, name, stream.read())
    forget_wording()
    flash(
        f"Changed {counted(changed, 'sentence')} for every campaign in {LANGUAGES[language]}."
        if changed
        else "That file has the wording that annotators already read."
    )
    return go_to("settings.show")
