"""The owner's forms that have numbers to check."""

from dataclasses import fields

from flask_wtf import FlaskForm
from wtforms import BooleanField, FloatField, IntegerField, RadioField, SelectChoice, SelectField
from wtforms.validators import InputRequired, NumberRange, Optional
from wtforms.widgets import NumberInput

from crowdsift.algorithms.truth.methods import METHODS
from crowdsift.app.limits import MAX_ANSWERS_PER_TASK
from crowdsift.app.models import Campaign, ScreeningMode
from crowdsift.app.models.campaigns import USUAL_CONFIDENCE
from crowdsift.app.services.campaigns import Collection
from crowdsift.app.services.training.setup import Training

CORRECT_THE_FIELDS = "Nothing was saved. Please correct the marked fields."
METHOD_NAMES = {
    "auto": "Automatic (recommended)",
    "docs": "Skill by domain (DOCS)",
    "docs-published": "DOCS exactly as published",
    "dawid-skene": "Confusion matrices (Dawid-Skene)",
    "bwa": "Weighted average (BWA)",
    "majority": "Majority vote",
}


class PlainFloatField(FloatField):
    """Shows 90 as a person would type it, not as 90.0."""

    def _value(self) -> str:
        if self.raw_data:
            return str(self.raw_data[0])
        return "" if self.data is None else str(self.data).removesuffix(".0")


def whole(label: str, least: int, most: int, hint: str = "", needed: bool = True) -> IntegerField:
    presence = InputRequired() if needed else Optional()
    return IntegerField(label, [presence, NumberRange(least, most)], description=hint)


def decimal(
    label: str, least: float, most: float, hint: str = "", needed: bool = True
) -> FloatField:
    presence = InputRequired() if needed else Optional()
    return PlainFloatField(
        label,
        [presence, NumberRange(least, most)],
        description=hint,
        widget=NumberInput(step="any"),
    )


class CollectionForm(FlaskForm):  # type: ignore[misc]
    mode = RadioField(
        "When is a task done?",
        choices=[
            SelectChoice("adaptive", "When its label is sure enough (saves answers)"),
            SelectChoice("fixed", "After a fixed number of answers"),
        ],
    )
    answers_per_task = whole("Answers a task", 1, MAX_ANSWERS_PER_TASK)
    fewest_answers = whole("Fewest answers", 1, MAX_ANSWERS_PER_TASK)
    most_answers = whole("Most answers", 1, MAX_ANSWERS_PER_TASK)
    confidence = decimal("Stop at confidence (%)", 50, 99.99)
    budget = whole(
        "Total budget", 1, 10**9, "In answers, not counting gold. Blank for none.", False
    )
    starters = whole("Gold tasks at the start", 0, 1000, "They show how good each annotator is.")
    lease_minutes = decimal(
        "Minutes to hold a task", 0.01, 10_000, "After this, it is offered to someone else."
    )
    policy = SelectField(
        "Who gets which task",
        choices=[
            SelectChoice("benefit", "Whoever helps most (recommended)"),
            SelectChoice("even", "Spread evenly"),
        ],
    )
    method = SelectField(
        "How labels are worked out",
        choices=[SelectChoice(name, METHOD_NAMES[name]) for name in METHODS],
    )

    @classmethod
    def showing(cls, campaign: Campaign) -> "CollectionForm":
        fixed = campaign.stop_confidence is None
        return cls(
            formdata=None,
            obj=campaign,
            mode="fixed" if fixed else "adaptive",
            answers_per_task=campaign.most_answers if fixed else 3,
            confidence=round(100 * (campaign.stop_confidence or USUAL_CONFIDENCE), 2),
        )

    def collection(self) -> Collection:
        entered = self.data
        fixed = entered["mode"] == "fixed"
        return Collection(
            fewest_answers=entered["fewest_answers"],
            most_answers=entered["answers_per_task" if fixed else "most_answers"],
            stop_confidence=None if fixed else entered["confidence"] / 100,
            budget=entered["budget"],
            policy=entered["policy"],
            method=entered["method"],
            lease_minutes=entered["lease_minutes"],
        )


class TrainingForm(FlaskForm):  # type: ignore[misc]
    screening = RadioField(
        "Who gets to work?",
        choices=[
            SelectChoice("none", "Everyone, with no training"),
            SelectChoice("train", "Train only: everyone, after practice with feedback"),
            SelectChoice("rounds", "Rounds: the best few; each round keeps the better half"),
            SelectChoice("rolling", "Rolling: whoever reaches a target, decided on the spot"),
        ],
    )
    batch_size = whole("Tasks between feedback", 1, 200, "1 gives instant feedback.")
    learning_tasks = whole("Learning tasks each", 1, 1000, "When rolling, this is the most.")
    candidates = whole("Candidates you expect", 2, 10_000, "The plan adapts to those who join.")
    keep = whole("How many to keep", 1, 10_000)
    training_budget = whole(
        "Training budget", 1, 10**6, "In answers. Blank gives round 1 one batch each.", False
    )
    round_hours = decimal("Hours for a round", 0.001, 10_000, "Blank waits for everyone.", False)
    review_cuts = BooleanField("Let me see the ranking before each cut")
    target = decimal(
        "Target accuracy (%)", 1, 99, "Whoever is clearly below it in the checks is paused.", False
    )
    confidence = decimal("Decide at confidence (%)", 60, 99.9)
    checks = decimal("Hidden checks (% of tasks)", 0, 50, "They use the gold that is left over.")

    @classmethod
    def showing(cls, campaign: Campaign) -> "TrainingForm":
        return cls(
            formdata=None,
            obj=campaign,
            target=campaign.target_accuracy and round(100 * campaign.target_accuracy, 2),
            confidence=round(100 * campaign.screening_confidence, 2),
            checks=round(100 * campaign.check_rate, 2),
        )

    def training(self) -> Training:
        entered = self.data
        entered |= {
            "screening": ScreeningMode(entered["screening"]),
            "target_accuracy": entered["target"] and entered["target"] / 100,
            "screening_confidence": entered["confidence"] / 100,
            "check_rate": entered["checks"] / 100,
        }
        return Training(**{field.name: entered[field.name] for field in fields(Training)})
