"""Gives a campaign the settings of a plan's option, and says what that changed."""

from dataclasses import dataclass, replace
from typing import Any

from crowdsift.algorithms.core.names import name_key
from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import counted
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, ScreeningMode
from crowdsift.app.services.campaigns import forecasts, settings
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.planning import coded_plans, plans
from crowdsift.app.services.predictions import use
from crowdsift.app.services.tasks import gold
from crowdsift.app.services.training import setup
from crowdsift.app.storage.codebooks import load_codebook
from crowdsift.app.storage.predictions import predictors_of
from crowdsift.simulator.planning.options import MODEL_ALONE, Option
from crowdsift.simulator.planning.request import PlanRequest

POLICY_WORDS = {"benefit": "whoever helps most", "even": "spread evenly"}
OTHER_QUESTIONS = (
    "The plan was made for other questions than the campaign has now, so its accuracy and cost "
    "do not hold. Make a new plan to see them."
)


@dataclass(frozen=True)
class Applied:
    """What applying a plan did, in sentences for the owner."""

    next_steps: str
    changes: str
    budget: str | None


def apply(instance: Instance, campaign_id: int, request: PlanRequest, option: Option) -> Applied:
    """Set the pay, overlap, training and checks, all or none. A budget stays as it is.

    A plan that forecasts no accuracy says nothing of training and checks, and leaves them too.
    Only an option with a model lets a model close tasks.
    """
    if option.way == MODEL_ALONE:
        raise UserError("The model alone needs no annotators, so it has no settings to apply.")
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        before = _in_words(campaign)
        campaign.hourly_pay = request.hourly_pay
        try:
            _set_model_rule(campaign, option)
            settings.set_collection_in(session, campaign, _collection(campaign, request, option))
            if request.has_accuracy:
                training = _training(campaign, request, option)
                setup.configure_in(instance, session, campaign, training)
        except UserError as error:
            raise UserError(f"The plan was not applied, and nothing changed. {error}") from None
        holds = coded_plans.was_made_for(request, load_codebook(session, campaign))
        campaign.planned_seconds = request.seconds if holds else None
        campaign.planned_answers = option.answers_per_task if holds else None
        campaign.planned_for = forecasts.settings_of(campaign)
    lacking = max(option.gold_needed - gold.split(instance, campaign).total(), 0)
    needed = round(option.answers_per_task * plans.size_of(instance, campaign)["tasks"])
    steps = (
        _next_steps(option, lacking),
        _model_note(instance, campaign, request) if option.model_rule else "",
        "" if holds else OTHER_QUESTIONS,
    )
    return Applied(
        " ".join(filter(None, steps)),
        _changes(before, _in_words(campaign)),
        _budget_note(campaign.budget, needed) if holds else None,
    )


def _set_model_rule(campaign: Campaign, option: Option) -> None:
    if option.model_rule is None:
        if campaign.model_rule.closes:
            use.set_rule_in(campaign, replace(campaign.model_rule, answers=None))
    elif campaign.has_team:
        raise UserError(use.FOR_TEAMS)
    else:
        use.set_rule_in(campaign, option.model_rule)


def _model_note(instance: Instance, campaign: Campaign, request: PlanRequest) -> str:
    """What the campaign still lacks of the predictions that the plan counts on."""
    with instance.db.read() as session:
        held = {model.key for model in predictors_of(session, campaign.id)}
    if request.model is None or name_key(request.model.name) in held:
        return "The plan counts on a prediction for every task: see the Models page."
    return (
        f"The plan counts on predictions by “{request.model.name}”, which this campaign lacks. "
        "Add them for every task before people start, or it will cost more."
    )


def _collection(campaign: Campaign, request: PlanRequest, option: Option) -> settings.Collection:
    design, most = option.design, option.design.overlap.most or option.workers
    if not request.has_accuracy:
        design = replace(
            design, policy=campaign.policy, method=campaign.method, starters=campaign.starters
        )
    fixed = request.questions.fixed if request.questions else None
    if design.overlap.confidence and (fixed or campaign.fixed_answers) > most:
        fixed = most
    return settings.Collection(
        fewest_answers=design.overlap.fewest,
        most_answers=most,
        stop_confidence=design.overlap.confidence,
        budget=campaign.budget,
        policy=design.policy,
        method=design.method,
        starters=design.starters,
        lease_minutes=campaign.lease_minutes,
        fixed_answers=fixed if campaign.has_codebook else None,
    )


def _training(campaign: Campaign, request: PlanRequest, option: Option) -> setup.Training:
    design = option.design
    training: dict[str, Any] = {"screening": ScreeningMode.NONE}
    if design.keep is not None:
        training = {
            "screening": ScreeningMode.ROUNDS,
            "candidates": option.candidates,
            "keep": design.keep,
            "training_budget": None,
            "batch_size": design.batch_size,
        }
    elif design.learning_tasks:
        training = {
            "screening": ScreeningMode.TRAIN,
            "learning_tasks": design.learning_tasks,
            "batch_size": design.batch_size,
        }
    return setup.Training.of(campaign, check_rate=request.check_rate, **training)


def _in_words(campaign: Campaign) -> dict[str, str]:
    """Each setting that a plan can change."""
    answers = str(campaign.most_answers)
    if (sure := campaign.stop_confidence) is not None:
        answers = f"{campaign.fewest_answers} to {answers}, until {100 * sure:g}% sure"
    return {
        "pay for an hour": f"${campaign.hourly_pay:,.2f}",
        "answers a task": answers,
        "answers for opinions, numbers and texts": str(campaign.fixed_answers),
        "training": _training_in_words(campaign),
        "gold tasks at the start": str(campaign.starters),
        "hidden checks": f"{100 * campaign.check_rate:g}%",
        "who gets which task": POLICY_WORDS[campaign.policy],
        "how labels are worked out": campaign.method,
        "closing on a model’s word": _rule_in_words(campaign),
        "tasks that go to people whatever models say": f"{100 * campaign.people_share:g}%",
    }


def _rule_in_words(campaign: Campaign) -> str:
    rule = campaign.model_rule
    if not rule.closes:
        return "never"
    answers = "one answer" if rule.answers else "one answer or none"
    return f"with {answers}, once {100 * rule.confidence:g}% sure"


def _training_in_words(campaign: Campaign) -> str:
    batches = f"in batches of {campaign.batch_size}"
    match campaign.screening:
        case ScreeningMode.TRAIN:
            return f"{counted(campaign.learning_tasks, 'learning task')} for everyone, {batches}"
        case ScreeningMode.ROUNDS:
            rounds = f"rounds that keep {campaign.keep} of {campaign.candidates}, {batches}"
            budget = campaign.training_budget
            return rounds + (f", within {counted(budget, 'answer')}" if budget else "")
        case ScreeningMode.ROLLING:
            return "rolling screening"
    return "none"


def _changes(before: dict[str, str], after: dict[str, str]) -> str:
    changed = [
        f"{name.capitalize()}: {after[name]} (was {was})."
        for name, was in before.items()
        if was != after[name]
    ]
    if not changed:
        return "The campaign already had these settings."
    return " ".join(["These settings changed.", *changed])


def _next_steps(option: Option, lacking: int) -> str:
    steps = f"Applied: {option.description}. Recruit {counted(option.candidates, 'annotator')}"
    if more := round(option.replacements):
        steps += f" (and about {more:,} more later, to replace those who leave)"
    return steps + (f", and mark {counted(lacking, 'more gold task')}." if lacking else ".")


def _budget_note(budget: int | None, needed: int) -> str | None:
    if budget is None:
        return None
    kept = f"The budget of {counted(budget, 'answer')} is kept"
    if budget >= needed:
        return f"{kept}. It covers the {needed:,} that this plan expects."
    return (
        f"{kept}, but this plan expects about {needed:,}, so work would stop early. "
        "Raise or remove the budget under Settings."
    )
