"""Shows and changes a campaign's settings by name, through the same rules as their pages."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from sqlmodel import Session

from crowdsift.algorithms.core.rules import problems_in
from crowdsift.app.errors import InvalidValues
from crowdsift.app.files.tables.json_records import check_storable
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, CampaignState, ScreeningMode, Way
from crowdsift.app.models.campaigns import USUAL_CONFIDENCE
from crowdsift.app.services.campaigns import settings
from crowdsift.app.services.campaigns.setting_names import SETTINGS
from crowdsift.app.services.campaigns.settings import STATES, Collection
from crowdsift.app.services.common import campaigns, ways
from crowdsift.app.services.common.names import checked_text
from crowdsift.app.services.common.setting_rules import SETTING_RULES
from crowdsift.app.services.predictions import use
from crowdsift.app.services.tasks import gold
from crowdsift.app.services.training import setup
from crowdsift.app.services.training.setup import Training

_RULES = SETTING_RULES | {"state": STATES}
_COLLECTION = {field.name for field in fields(Collection)}
_TRAINING = {field.name for field in fields(Training)}
_MODEL_RULE = ("model_answers", "model_confidence", "people_share")
_SET_BY_A_TEAM = {"most_answers", "stop_confidence", "budget"}


def settings_of(campaign: Campaign) -> dict[str, Any]:
    fixed = campaign.most_answers if campaign.stop_confidence is None else None
    return {
        name: fixed if name == "answers_per_task" else getattr(campaign, name) for name in SETTINGS
    }


def change(instance: Instance, campaign_id: int, wanted: Mapping[str, Any]) -> None:
    """Changes the `SETTINGS`, name, instructions and state that are given: all of them, or none."""
    campaign = campaigns.get(instance, campaign_id)
    if training := _part(differences(campaign, wanted), _TRAINING):
        needs = setup.needs_if(instance, campaign, Training.of(campaign, **training))
        if needs and needs.problem:
            raise InvalidValues({needs.field: needs.problem})
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        new = differences(campaign, wanted)
        if "way" in new:
            most = new.get("most_answers", campaign.most_answers)
            along = ways.defaults_on_change(session, campaign, new["way"], most)
            new = differences(campaign, along | dict(wanted))
        _store(instance, session, campaign, new)
    if new.get("learns_from_text") is False:
        instance.live(campaign_id).text.discard()


def differences(campaign: Campaign, wanted: Mapping[str, Any]) -> dict[str, Any]:
    """The campaign's columns that would change. Refuses a value that is out of range."""
    new = dict(wanted)
    if "answers_per_task" in new:
        new |= _overlap(campaign, new.pop("answers_per_task"), wanted)
    if problems := problems_in(new, _RULES):
        raise InvalidValues(problems)
    if "instructions" in new:
        check_storable(new["instructions"])
        new["instructions"] = checked_text(new["instructions"], "the instructions", "instructions")
    for name, kind in (("state", CampaignState), ("screening", ScreeningMode), ("way", Way)):
        if name in new:
            new[name] = kind(new[name])
    return {name: value for name, value in new.items() if value != getattr(campaign, name)}


def _overlap(campaign: Campaign, answers: int | None, wanted: Mapping[str, Any]) -> dict[str, Any]:
    """The stored settings that `answers_per_task` stands for."""
    if answers is None:
        usual = campaign.stop_confidence or USUAL_CONFIDENCE
        return {"stop_confidence": wanted.get("stop_confidence", usual)}
    fixed = {"most_answers": answers, "stop_confidence": None}
    problem = SETTING_RULES["most_answers"].problem(answers)
    if not problem and any(wanted.get(name, value) != value for name, value in fixed.items()):
        problem = (
            "A fixed number of answers a task goes with no confidence to stop at, and no other "
            "number as the most. Give one or the other."
        )
    if problem:
        raise InvalidValues({"answers_per_task": problem})
    return fixed


def _store(instance: Instance, session: Session, campaign: Campaign, new: dict[str, Any]) -> None:
    values = campaign.model_dump() | new
    if campaign.has_team and (dealt := _part(new, _SET_BY_A_TEAM)):
        problem = "A team’s design says how many answers its tasks get. Change it on the Team page."
        raise InvalidValues({next(iter(dealt)): problem})
    if new.keys() & {"name", "instructions"}:
        settings.describe_in(session, campaign, values["name"], values["instructions"])
    if new.keys() & _COLLECTION:
        collection = _part(values, _COLLECTION)
        collection["fixed_answers"] = new.get("fixed_answers")  # Checked only if it is changed.
        settings.set_collection_in(session, campaign, Collection(**collection))
    if training := _part(new, _TRAINING):
        setup.configure_in(instance, session, campaign, Training.of(campaign, **training))
    elif "starters" in new:
        gold.assign_roles(session, campaign)
    if "learns_from_text" in new:
        use.learn_from_text_in(session, campaign, new["learns_from_text"], instance.clock())
    if new.keys() & _MODEL_RULE:
        use.set_rule_in(campaign, use.checked_rule(*(values[name] for name in _MODEL_RULE)))
    campaign.sqlmodel_update(_part(new, {"state", "hourly_pay", "language", "way"}))


def _part(values: Mapping[str, Any], names: set[str]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name in names}
