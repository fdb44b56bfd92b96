"""The language of a campaign's annotators, and the lab's corrections to its wording."""

import json
from collections.abc import Mapping

from babel.messages.catalog import Catalog
from sqlmodel import Session, select

from crowdsift.app.errors import NotFound
from crowdsift.app.files.wording import Wording, catalog_of, read_wording, wording_in
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Membership, Setting, Study
from crowdsift.app.services.common import campaigns, edits
from crowdsift.app.services.common.setting_rules import check_settings
from crowdsift.app.translations import ENGLISH, LANGUAGES


def choose(instance: Instance, campaign_id: int, language: str, seen: Mapping[str, str]) -> None:
    """Sets the language. `seen` has a digest of the one that the form showed."""
    check_settings({"language": language})
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        typed, stored = {"language": language}, {"language": campaign.language}
        campaign.sqlmodel_update(edits.merged(typed, stored, seen, {"language": "Language"}))


def behind_link(instance: Instance, token: str, kind: str) -> str | None:
    """The language of the campaign that a `work`, `join` or `study` link leads to, if any."""
    language = select(Campaign.language)
    query = {
        "work": language.join(Membership).where(Membership.token == token),
        "join": language.where(Campaign.join_token == token),
        "study": language.join(Study).where(Study.token == token),
    }[kind]
    with instance.db.read() as session:
        return session.exec(query).first()


def catalog(instance: Instance, language: str) -> Catalog:
    """A language's sentences as this lab's annotators read them."""
    return catalog_of(language, corrections(instance, language))


def corrections(instance: Instance, language: str) -> Wording:
    with instance.db.read() as session:
        return _stored(session, language)


def correct(instance: Instance, language: str, name: str, data: bytes) -> int:
    """Takes a `.po` file's sentences for every campaign in the language, and counts the changes.

    Only what differs from the built-in translation is kept, so the rest follows later releases.
    """
    key = _key(language)
    sent, built_in = read_wording(data, name, language), wording_in(catalog_of(language))
    with instance.db.write() as session:
        before = {**built_in, **_stored(session, language)}
        own = {k: forms for k, forms in {**before, **sent}.items() if forms != built_in.get(k)}
        session.merge(Setting(name=key, value=json.dumps(own)))
    return sum(forms != before[english] for english, forms in sent.items())


def _stored(session: Session, language: str) -> Wording:
    row = session.get(Setting, _key(language))
    return json.loads(row.value) if row else {}


def _key(language: str) -> str:
    if language == ENGLISH or language not in LANGUAGES:
        raise NotFound("There is no translation into that language.")
    return f"wording.{language}"
