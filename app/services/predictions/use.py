"""How a campaign uses predictions and its text: the owner's settings, and what they bring."""

from dataclasses import dataclass

import numpy as np
from sqlmodel import Session, select

from crowdsift.algorithms.assignment.model_rule import ModelRule, in_random_share
from crowdsift.algorithms.assignment.overlap import Status
from crowdsift.algorithms.engine.guidance import Helpfulness
from crowdsift.app.errors import InvalidValues, UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Task
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.common.setting_rules import check_settings
from crowdsift.app.services.tasks import labels
from crowdsift.app.storage.codebooks import load_codebook

FOR_TEAMS = "A team’s labels come from its coders alone, so models have no say in them."


@dataclass(frozen=True)
class Effect:
    """What models are doing to a campaign's labels now."""

    helpfulness: dict[str, Helpfulness]  # By question's name, which is empty without a codebook.
    closed_unanswered: int
    closed_with_one: int
    guessed: int  # Open tasks that nobody has answered, and so have only a model's label.
    drawn: int  # The random share's tasks,
    drawn_answered: int  # and those of them that have an answer.
    is_behind: bool  # The latest changes are still being worked in.


@dataclass(frozen=True)
class ModelUse:
    obstacle: str  # Why models can have no say here, if they cannot.
    has_text: bool
    vectors: str  # What made the texts' vectors.
    is_reading: bool
    problem: str
    effect: Effect | None


def model_use(instance: Instance, campaign: Campaign) -> ModelUse:
    with instance.db.read() as session:
        obstacle, has_text = _obstacle(session, campaign), _has_text(session, campaign)
    effect = _effect(instance, campaign) if campaign.weighs_models and not obstacle else None
    text = instance.live(campaign.id).text
    return ModelUse(obstacle, has_text, text.kind, text.is_reading, text.problem, effect)


def learn_from_text(instance: Instance, campaign_id: int, wanted: bool) -> None:
    """Switches learning from the text on or off. The text is read when labels are next needed."""
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        if campaign.learns_from_text == wanted:
            return
        learn_from_text_in(session, campaign, wanted, instance.clock())
    if not wanted:
        instance.live(campaign_id).text.discard()


def learn_from_text_in(session: Session, campaign: Campaign, wanted: bool, now: float) -> None:
    """Flips the switch within the caller's write. If it goes off, discard the text afterwards."""
    if wanted and (obstacle := _obstacle(session, campaign)):
        raise UserError(obstacle)
    if wanted and not _has_text(session, campaign):
        raise UserError("These tasks have no text to learn from.")
    campaign.learns_from_text, campaign.models_changed_at = wanted, now
    campaigns.invalidate(campaign)


def set_rule(
    instance: Instance, campaign_id: int, answers: int | None, confidence: float, share: float
) -> None:
    """Stores the rule for closing sure tasks; see `ModelRule`."""
    rule = checked_rule(answers, confidence, share)
    with instance.db.write() as session:
        set_rule_in(campaigns.load(session, campaign_id), rule)


def checked_rule(answers: int | None, confidence: float, share: float) -> ModelRule:
    check_settings({"model_confidence": confidence, "people_share": share})
    if answers not in (None, 0, 1):
        raise InvalidValues({"model_answers": "A sure task can close with one answer or none."})
    return ModelRule(answers, confidence, share)


def set_rule_in(campaign: Campaign, rule: ModelRule) -> None:
    """Changes the rule within the caller's write."""
    if campaign.has_team and rule.closes:
        raise UserError(FOR_TEAMS)
    if rule != campaign.model_rule:
        campaign.model_answers, campaign.model_confidence = rule.answers, rule.confidence
        campaign.people_share = rule.share
        campaigns.invalidate(campaign)


def _obstacle(session: Session, campaign: Campaign) -> str:
    if campaign.has_team:
        return FOR_TEAMS
    codebook = load_codebook(session, campaign)
    if codebook and not any(question.is_inferred for question in codebook.active):
        return "Models help only with questions that have a right choice, and there is none here."
    if not campaign.method_takes_priors:
        return (
            "The method that works out this campaign’s labels has no place for models. "
            "Choose the recommended one under Settings."
        )
    return ""


def _has_text(session: Session, campaign: Campaign) -> bool:
    query = select(Task.id).where(Task.within(campaign), Task.text != "")
    return session.exec(query.limit(1)).first() is not None


def _effect(instance: Instance, campaign: Campaign) -> Effect:
    is_behind = labels.are_behind(instance, campaign)
    current = labels.current(instance, campaign)
    standing, sheet = current.standing, current.sheet
    names = {q.id: q.name for q in sheet.codebook.active} if sheet else {0: ""}
    closed, unanswered = standing.closed_by_model, standing.answers == 0
    drawn = in_random_share(standing.tasks, campaign.people_share)
    drawn &= standing.status != Status.GOLD
    return Effect(
        {names[id]: found for id, found in standing.helpfulness.items() if id in names},
        closed_unanswered=int(np.sum(closed & unanswered)),
        closed_with_one=int(np.sum(closed & ~unanswered)),
        guessed=int(np.sum(standing.modelled & unanswered & ~closed)),
        drawn=int(drawn.sum()),
        drawn_answered=int(np.sum(drawn & ~unanswered)),
        is_behind=is_behind,
    )
