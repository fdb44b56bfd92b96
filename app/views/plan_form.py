"""The Plan page's form."""

from dataclasses import replace

from flask_wtf import FlaskForm
from wtforms import RadioField, SelectChoice, SelectField, StringField

from crowdsift.app.errors import UserError
from crowdsift.app.views.forms import decimal, whole
from crowdsift.simulator.crowd import DESCRIPTIONS, PRESETS, Crowd
from crowdsift.simulator.planning import request as limits
from crowdsift.simulator.planning.fees import PLATFORMS
from crowdsift.simulator.planning.request import PlanRequest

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


class PlanForm(FlaskForm):  # type: ignore[misc]
    tasks = whole("Tasks", 1, limits.MOST_TASKS)
    choices = whole("Choices a task", 2, limits.MOST_CHOICES, "Earlier answers give their own.")
    seconds = decimal(
        "Seconds a task",
        0.1,
        limits.MOST_SECONDS,
        f"Blank takes it from a file of answers, else {USUAL_SECONDS:g}.",
        False,
    )
    workers = whole("Annotators at work", 1, limits.MOST_WORKERS, "Blank picks a number.", False)
    source = RadioField(
        "Who will answer?",
        choices=[
            SelectChoice("preset", "A kind of crowd"),
            SelectChoice("campaign", "People like those in a campaign here"),
            SelectChoice("file", "People like those in a file of answers"),
        ],
    )
    preset = SelectField(
        "Kind of crowd", choices=[SelectChoice(name, DESCRIPTIONS[name]) for name in PRESETS]
    )
    accuracy = decimal("One person’s accuracy (%)", 1, 99.9, "Blank keeps the kind’s.", False)
    spammers = decimal("Answer at random (%)", 0, 100, "Blank keeps the kind’s.", False)
    dropouts = decimal("Leave early (%)", 0, 100, "Blank keeps the kind’s.", False)
    label = StringField("Answer column", description="Leave blank unless you are asked for it.")
    hourly_pay = decimal("Hourly pay ($)", 0, limits.MOST_HOURLY_PAY)
    platform = SelectField(
        "Platform",
        choices=[
            SelectChoice(key, platform.name + (f", {platform.fee:.1%} fee" if platform.fee else ""))
            for key, platform in PLATFORMS.items()
        ],
    )
    fee = decimal("Fee (%)", 0, 100 * limits.MOST_FEE, "Blank keeps the platform’s.", False)
    minimum_hourly = decimal(
        "Minimum hourly pay ($)", 0, limits.MOST_HOURLY_PAY, "Blank keeps the platform’s.", False
    )
    aim = RadioField(
        "What do you want?",
        choices=[
            SelectChoice("target", "The cheapest way to reach an accuracy"),
            SelectChoice("budget", "The best accuracy for a budget"),
        ],
    )
    target = decimal("Target accuracy (%)", 1, 99.9)
    budget = decimal("Budget ($)", 0, limits.MOST_BUDGET)

    def described_crowd(self) -> Crowd:
        typed = {name: self.data[name] for name in ("accuracy", "spammers", "dropouts")}
        changes = {name: percent / 100 for name, percent in typed.items() if percent is not None}
        return replace(PRESETS[self.data["preset"]], **changes)

    def request(
        self, crowd: Crowd, choices: int | None = None, seconds: float | None = None
    ) -> PlanRequest:
        entered = self.data
        as_typed = ("tasks", "workers", "hourly_pay", "platform", "minimum_hourly")
        try:
            return PlanRequest(
                **{name: entered[name] for name in as_typed},
                choices=choices or entered["choices"],
                seconds=entered["seconds"] or seconds or USUAL_SECONDS,
                crowd=crowd,
                fee=None if entered["fee"] is None else entered["fee"] / 100,
                target=entered["target"] / 100 if entered["aim"] == "target" else None,
                budget=entered["budget"] if entered["aim"] == "budget" else None,
            )
        except ValueError as error:
            raise UserError(str(error)) from error
