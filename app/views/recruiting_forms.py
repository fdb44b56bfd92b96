"""The forms of the recruiting and pay pages."""

from typing import Any

from flask_wtf import FlaskForm
from wtforms import BooleanField, RadioField, SelectChoice, StringField, TextAreaField
from wtforms.validators import DataRequired, Length, Regexp

from crowdsift.app.limits import MAX_NAME_LENGTH, MAX_TASKS
from crowdsift.app.models import Platform
from crowdsift.app.views.forms import decimal, whole

MOST_MONEY = 1_000_000


def _line(label: str, hint: str, *checks: Any, longest: int = MAX_NAME_LENGTH) -> StringField:
    return StringField(
        label,
        [*checks, Length(max=longest)],
        filters=[lambda typed: (typed or "").strip()],
        description=hint,
    )


class StudyForm(FlaskForm):  # type: ignore[misc]
    platform = RadioField(
        "Where do participants come from?",
        choices=[
            SelectChoice("prolific", "Prolific"),
            SelectChoice("other", "Another platform that sends a link and takes a code"),
        ],
    )
    id_parameter = _line(
        "URL parameter with their id",
        "Such as workerId or survey_code.",
        Regexp(r"^[A-Za-z0-9_.-]+$", message="Use letters, digits, - and _ only."),
    )
    consent = TextAreaField(
        "Consent text",
        [DataRequired("Say what participants are agreeing to.")],
        description="Who you are, what the study is for, and how to withdraw. Markdown works.",
        render_kw={"rows": 6, "dir": "auto"},
    )
    quota = whole("Tasks for each participant", 0, MAX_TASKS, "After any training. 0 only screens.")
    cap = whole(
        "Most participants",
        1,
        MAX_TASKS,
        "Not counting those screened out or gone for an hour. Blank for no cap.",
        needed=False,
    )
    accepting = BooleanField("Take new participants")
    completed_code = _line("Completed", "Did their tasks, or all there were.", DataRequired())
    screened_out_code = _line("Screened out", "Failed training or the checks.", DataRequired())
    no_consent_code = _line("No consent", "Blank asks them to return the study.")
    no_work_code = _line("No work left", "Blank asks them to return the study.")
    completion_url = _line(
        "Completion address",
        "{code} and {id} are filled in. Blank means Prolific’s own; on another platform, that "
        "participants copy the code.",
        longest=2000,
    )
    reward = decimal("Reward", 0, MOST_MONEY, "For completing.")
    screen_out_reward = decimal("Screen-out reward", 0, MOST_MONEY)
    bonus = decimal("Bonus", 0, MOST_MONEY, "For completing, on top of the reward.")

    def settings(self) -> dict[str, Any]:
        entered = {name: value for name, value in self.data.items() if name != "csrf_token"}
        return entered | {"platform": Platform(entered["platform"])}


class PayForm(FlaskForm):  # type: ignore[misc]
    hourly_pay = decimal("Pay for an hour", 0, MOST_MONEY)
