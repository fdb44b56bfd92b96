"""How predictions and the tasks' text are used."""

from functools import partial
from typing import ClassVar

from flask import flash, render_template, request
from flask.typing import ResponseReturnValue
from wtforms import RadioField, SelectChoice

from crowdsift.app.services.common.setting_rules import SETTING_RULES
from crowdsift.app.services.predictions import use
from crowdsift.app.views.common.base_form import OwnerForm
from crowdsift.app.views.common.fields import decimal_field
from crowdsift.app.views.common.pages import campaign, campaign_pages, go_to, instance
from crowdsift.app.views.common.refusals import refusal_shown_on

pages = campaign_pages("learning", __name__)

ANSWERS = {"usual": None, "one": 1, "none": 0}


class RuleForm(OwnerForm):
    rules = SETTING_RULES
    shown_when: ClassVar = {"model_confidence": ("mode", "one none")}

    mode = RadioField(
        "A task that the models are sure of needs",
        choices=[
            SelectChoice("usual", "As many answers as any other task"),
            SelectChoice("one", "One answer, if it agrees"),
            SelectChoice("none", "No answer at all"),
        ],
    )
    model_confidence = decimal_field("Sure means at least (%)")
    people_share = decimal_field(
        "Random share for people (%)", "They get these tasks first, whatever the models say."
    )


@pages.app_template_global()
def model_use() -> use.ModelUse:
    return use.model_use(instance(), campaign())


@pages.post("/models/text")
def learn_from_text() -> ResponseReturnValue:
    wanted = request.form.get("learn") == "yes"
    use.learn_from_text(instance(), campaign().id, wanted)
    flash(f"Learning from the text is {'on' if wanted else 'off'}.")
    return go_to("models.show", _anchor="use")


@pages.get("/models/rule")
def rule() -> ResponseReturnValue:
    return _page()


@pages.post("/models/rule")
def set_rule() -> ResponseReturnValue:
    form = _form()
    with refusal_shown_on(partial(_page, form=form)), form.checked():
        typed = form.values()
        answers = ANSWERS[typed["mode"]]
        use.set_rule(
            instance(), campaign().id, answers, typed["model_confidence"], typed["people_share"]
        )
    flash("Saved.")
    return go_to("models.show", _anchor="use")


def _form() -> RuleForm:
    stored = campaign().model_rule
    return RuleForm(
        data={
            "mode": next(mode for mode, answers in ANSWERS.items() if answers == stored.answers),
            "model_confidence": round(100 * stored.confidence, 6),
            "people_share": round(100 * stored.share, 6),
        }
    )


def _page(problem: str | None = None, form: RuleForm | None = None) -> str:
    return render_template("predictions/rule.html", problem=problem, form=form or _form())
