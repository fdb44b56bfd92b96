"""The form for a campaign's collection rules."""

from typing import Any, ClassVar, Self

from wtforms import RadioField, SelectChoice

from crowdsift.algorithms.assignment.policies import POLICIES
from crowdsift.algorithms.inference.methods import METHODS
from crowdsift.app.models import Campaign
from crowdsift.app.models.campaigns import USUAL_CONFIDENCE
from crowdsift.app.services.campaigns.settings import Collection
from crowdsift.app.services.common.setting_rules import SETTING_RULES
from crowdsift.app.services.tasks.kinds import QuestionKinds
from crowdsift.app.views.common.base_form import OwnerForm
from crowdsift.app.views.common.fields import decimal_field, integer_field, select_field

POLICY_NAMES = {"benefit": "Whoever helps most (recommended)", "even": "Spread evenly"}
METHOD_NAMES = {
    "auto": "Automatic (recommended)",
    "docs": "Skill by domain (DOCS)",
    "docs-published": "DOCS exactly as published",
    "dawid-skene": "Confusion matrices (Dawid-Skene)",
    "bwa": "Weighted average (BWA)",
    "majority": "Majority vote",
}
FIXED_MODE = SelectChoice("fixed", "After a fixed number of answers")


class CollectionForm(OwnerForm):
    rules = SETTING_RULES
    known_as: ClassVar = {"answers_per_task": "most_answers", "confidence": "stop_confidence"}
    shown_when: ClassVar = {
        "answers_per_task": ("mode", "fixed"),
        **dict.fromkeys(
            ("fewest_answers", "most_answers", "confidence", "fixed_answers"), ("mode", "adaptive")
        ),
    }

    mode = RadioField(
        "When is a task done?",
        choices=[
            SelectChoice("adaptive", "When its label is sure enough (saves answers)"),
            FIXED_MODE,
        ],
    )
    answers_per_task = integer_field("Answers a task")
    fewest_answers = integer_field("Fewest answers")
    most_answers = integer_field("Most answers")
    confidence = decimal_field("Stop at confidence (%)", needed=True)
    fixed_answers = integer_field("Fixed number of answers", "For opinions, numbers and texts.")
    budget = integer_field("Total budget", "In answers, not counting gold. Blank for none.")
    starters = integer_field("Gold tasks at the start", "They show how good each annotator is.")
    lease_minutes = decimal_field(
        "Minutes to hold a task", "After this, it is offered to someone else."
    )
    policy = select_field("Who gets which task", {name: POLICY_NAMES[name] for name in POLICIES})
    method = select_field(
        "How labels are worked out", {name: METHOD_NAMES[name] for name in METHODS}
    )

    @classmethod
    def showing(cls, campaign: Campaign, kinds: QuestionKinds, **options: Any) -> Self:
        fixed, answers = campaign.stop_confidence is None, campaign.most_answers
        if not fixed and not kinds.has_confidence:
            # No label can become sure, so the stopping rule comes to a fixed number.
            fixed, answers = True, min(campaign.fixed_answers, answers)
        form = cls(
            **options,
            obj=campaign,
            mode="fixed" if fixed else "adaptive",
            answers_per_task=answers if fixed else 3,
            confidence=round(100 * (campaign.stop_confidence or USUAL_CONFIDENCE), 2),
        )
        if not (kinds.inferred and kinds.with_fixed_overlap):
            del form.fixed_answers
        if kinds.inferred:
            form.mode.choices = [
                SelectChoice("adaptive", "When its labels are sure enough (saves answers)"),
                FIXED_MODE,
            ]
        if not kinds.can_have_gold:
            form.budget.description = "In answers. Blank for none."
        return form

    @property
    def has_unusual_rules(self) -> bool:
        """Whether a rule that most campaigns leave alone has been changed."""
        names = ("budget", "starters", "lease_minutes", "policy", "method")
        return any(self[name].data != Campaign.model_fields[name].default for name in names)

    def collection(self) -> Collection:
        entered = self.values()
        fixed = entered["mode"] == "fixed"
        return Collection(
            fewest_answers=entered["fewest_answers"],
            most_answers=entered["answers_per_task" if fixed else "most_answers"],
            stop_confidence=None if fixed else entered["confidence"],
            budget=entered["budget"],
            policy=entered["policy"],
            method=entered["method"],
            starters=entered["starters"],
            lease_minutes=entered["lease_minutes"],
            fixed_answers=entered.get("fixed_answers"),
        )
