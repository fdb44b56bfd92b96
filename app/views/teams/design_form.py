"""The form for a team's design."""

from dataclasses import asdict
from typing import Any, ClassVar, Self

from wtforms import RadioField, SelectChoice, TextAreaField

from crowdsift.app.models import Resolution, Team, TeamDesign
from crowdsift.app.services.teams.designs import DESIGN_RULES, Design
from crowdsift.app.views.common.base_form import OwnerForm
from crowdsift.app.views.common.fields import decimal_field, integer_field, select_field

DESIGN_NAMES = {
    TeamDesign.EVERYONE: "Everyone codes everything",
    TeamDesign.SHARED: "Everyone codes a shared set, and the rest is split evenly",
    TeamDesign.DOUBLE_SHARE: "One coder a task, and a second for a random share",
}
RESOLUTION_NAMES: dict[str, str] = {
    Resolution.DECIDE.value: "Blank until someone decides",
    Resolution.VOTE.value: "The majority’s; blank on a tie",
    Resolution.MODEL.value: "The model’s best guess",
}


class DesignForm(OwnerForm):
    rules = DESIGN_RULES
    shown_when: ClassVar = {
        "shared": ("design", "shared"),
        "coders_per_task": ("design", "shared"),
        "double_share": ("design", "double_share"),
    }

    names = TextAreaField("Coders", description="One name on each line. Each gets a personal link.")
    design = RadioField(
        "Who codes what?",
        choices=[SelectChoice(design.value, words) for design, words in DESIGN_NAMES.items()],
    )
    shared = integer_field("Shared tasks")
    coders_per_task = integer_field("Coders for each other task")
    double_share = decimal_field("Coded twice (%)")
    sample = integer_field("Code only a random sample of", "In tasks. Blank for all.")
    seed = integer_field("Seed", "The same seed draws the same tasks.")
    resolution = select_field("Where coders differ, the label is", RESOLUTION_NAMES)

    @classmethod
    def showing(cls, team: Team | None, **options: Any) -> Self:
        stored = team.model_dump() if team else asdict(Design())
        stored["double_share"] = round(100 * stored["double_share"], 2)
        form = cls(**options, data=stored)
        if team:
            del form.names, form.seed
        return form

    def typed_names(self) -> list[str]:
        return list((self.values().get("names") or "").splitlines())

    def wanted(self) -> Design:
        return Design(**{name: value for name, value in self.values().items() if name != "names"})
