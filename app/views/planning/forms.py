"""The Plan page's form."""

from dataclasses import replace
from typing import Any, ClassVar

from wtforms import RadioField, SelectChoice, StringField

from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.multi import Multi
from crowdsift.app.services.planning import plans
from crowdsift.app.services.planning.coded_plans import Subject, subject_of
from crowdsift.app.views.common.base_form import OwnerForm
from crowdsift.app.views.common.fields import decimal_field, integer_field, select_field
from crowdsift.simulator.crowds.crowd import DESCRIPTIONS, PRESETS, Crowd
from crowdsift.simulator.planning import questions
from crowdsift.simulator.planning.fees import PLATFORMS
from crowdsift.simulator.planning.request import FIXED_ANSWERS, REQUEST_RULES, SECONDS, PlanRequest

USUAL_SECONDS = PlanRequest.seconds
USUAL = {
    "tasks": 1000,
    "choices": 2,
    "source": "preset",
    "preset": "paid",
    "hourly_pay": 12,
    "platform": "prolific-academic",
    "aim": "target",
    "target": 90,
    "budget": 500,
}


class PlanForm(OwnerForm):
    rules = REQUEST_RULES | plans.PRESET_RULES | {"seconds": replace(SECONDS, optional=True)}
    shown_when: ClassVar = {
        **dict.fromkeys(("preset", "accuracy", "spammers", "dropouts"), ("source", "preset")),
        "model_cost": ("source", "campaign file"),
        "target": ("aim", "target"),
        "budget": ("aim", "budget"),
    }

    tasks = integer_field("Tasks")
    choices = integer_field("Choices a task", "Earlier answers give their own.")
    seconds = decimal_field(
        "Seconds a task", f"Blank takes it from a file of answers, else {USUAL_SECONDS:g}."
    )
    workers = integer_field("Annotators at work", "Blank picks a number.")
    source = RadioField(
        "Who will answer?",
        choices=[
            SelectChoice("preset", "A kind of crowd"),
            SelectChoice("campaign", "People like those in a campaign here"),
            SelectChoice("file", "People like those in a file of answers"),
        ],
    )
    preset = select_field("Kind of crowd", {name: DESCRIPTIONS[name] for name in PRESETS})
    accuracy = decimal_field("One person’s accuracy (%)", "Blank keeps the kind’s.")
    spammers = decimal_field("Answer at random (%)", "Blank keeps the kind’s.")
    dropouts = decimal_field("Leave early (%)", "Blank keeps the kind’s.")
    label = StringField("Answer column", description="Leave blank unless you are asked for it.")
    model = StringField("Model", description="Blank takes the one that does best in the pilot.")
    model_cost = decimal_field("Its cost for 1,000 tasks ($)", "Blank counts it as free.")
    hourly_pay = decimal_field("Hourly pay ($)")
    platform = select_field(
        "Platform",
        {
            key: platform.name + (f", {platform.fee:.1%} fee" if platform.fee else "")
            for key, platform in PLATFORMS.items()
        },
    )
    fee = decimal_field("Fee (%)", "Blank keeps the platform’s.")
    minimum_hourly = decimal_field("Minimum hourly pay ($)", "Blank keeps the platform’s.")
    aim = RadioField(
        "What do you want?",
        choices=[
            SelectChoice("target", "The cheapest way to reach an accuracy"),
            SelectChoice("budget", "The best accuracy for a budget"),
        ],
    )
    target = decimal_field("Target accuracy (%)", needed=True)
    budget = decimal_field("Budget ($)", needed=True)

    def described_crowd(self) -> Crowd:
        entered = self.values()
        return plans.preset_crowd(**{name: entered[name] for name in plans.PRESET_RULES})

    def request(
        self, crowd: Crowd, choices: int | None = None, seconds: float | None = None
    ) -> PlanRequest:
        """The plan that the form asks for.

        `choices` and `seconds` are a pilot's. Seconds that were typed come first.
        """
        entered = self.values()
        if entered["seconds"] is None:
            entered["seconds"] = seconds or USUAL_SECONDS
        if choices:
            entered["choices"] = choices
        about_the_work = ("tasks", "choices", "seconds", "workers", entered["aim"])
        about_pay = ("hourly_pay", "platform", "fee", "minimum_hourly", "model_cost")
        return plans.checked_request(
            crowd, **{name: entered[name] for name in about_the_work + about_pay}
        )

    def subject(self) -> Subject | None:
        """The codebook and question to plan, if the campaign has questions."""
        return None


class CodedPlanForm(PlanForm):
    """The form for a campaign with a codebook."""

    rules = PlanForm.rules | {"fixed_answers": FIXED_ANSWERS}

    question = select_field("Forecast the accuracy of", {})
    fixed_answers = integer_field("Answers a task for opinions, numbers and texts")

    def __init__(self, codebook: Codebook, **options: Any) -> None:
        super().__init__(**options)
        self._codebook = codebook
        self.has_fixed_overlap = questions.has_fixed_overlap(codebook)
        self.question.choices = [
            SelectChoice(question.name, question.name + _how_planned(question))
            for question in questions.plannable(codebook)
        ]
        self.seconds.description = (
            "For all its questions. Blank takes it from earlier answers, else guesses "
            f"{questions.usual_seconds(codebook):g}."
        )

    def subject(self) -> Subject:
        return subject_of(self._codebook, self.question.data, self.fixed_answers.data)

    def request(
        self, crowd: Crowd, choices: int | None = None, seconds: float | None = None
    ) -> PlanRequest:
        """The plan that the form asks for. The choices are the question's, and not a pilot's."""
        typed = self.seconds.data
        return self.subject().applied_to(
            super().request(crowd, PlanRequest.choices), seconds if typed is None else typed
        )


def _how_planned(question: Question) -> str:
    return " (yes or no for each choice)" if isinstance(question, Multi) else ""
