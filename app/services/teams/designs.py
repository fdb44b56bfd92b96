"""What a team and its design may be."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from crowdsift.algorithms.core.names import name_key
from crowdsift.algorithms.core.rules import OneOf, Range, Rule, problems_in
from crowdsift.app.errors import InvalidValues
from crowdsift.app.limits import MAX_TASKS, MAX_TEAM
from crowdsift.app.models import Resolution, Team, TeamDesign
from crowdsift.app.services.common.names import checked_name

DESIGN_RULES: dict[str, Rule] = {
    "design": OneOf("design", tuple(TeamDesign)),
    "shared": Range("The number of shared tasks", 0, MAX_TASKS, whole=True),
    "coders_per_task": Range("The number of coders a task", 1, MAX_TEAM, whole=True),
    "double_share": Range("The share that is coded twice", 0.01, 1, share=True),
    "sample": Range("The size of the sample", 1, MAX_TASKS, whole=True, optional=True),
    "seed": Range("The seed", 0, 2**32 - 1, whole=True),
    "resolution": OneOf("way to settle conflicts", tuple(Resolution)),
}


@dataclass(frozen=True)
class Design:
    """Who codes what, as the owner asks for it. `Team` stores it and explains the fields."""

    design: TeamDesign = TeamDesign.EVERYONE
    shared: int = 0
    coders_per_task: int = 2
    double_share: float = 0.2
    sample: int | None = None
    seed: int = 0
    resolution: Resolution = Resolution.DECIDE

    def as_team(self, campaign_id: int, coders: int, tasks: int | None = None) -> Team:
        """The row to store, if the design suits that many coders and, where known, tasks."""
        if problems := problems_in(asdict(self), DESIGN_RULES) or self._misfits(coders, tasks):
            raise InvalidValues(problems)
        team = Team(campaign_id=campaign_id, **asdict(self))
        team.design, team.resolution = TeamDesign(self.design), Resolution(self.resolution)
        if self.design != TeamDesign.SHARED:
            team.shared = 0
        return team

    def _misfits(self, coders: int, tasks: int | None) -> dict[str, str]:
        problems = {}
        if self.design == TeamDesign.SHARED:
            if self.coders_per_task > coders:
                problems["coders_per_task"] = (
                    f"A team of {coders} cannot give each task {self.coders_per_task} coders."
                )
            too_many = f"{self.shared:,} shared tasks are more than the"
            if self.sample and self.shared > self.sample:
                problems["shared"] = f"{too_many} sample of {self.sample:,}."
            elif tasks is not None and self.shared > tasks:
                problems["shared"] = f"{too_many} {tasks:,} that there are to code."
        return problems


def checked_names(typed: Sequence[str]) -> list[str]:
    """The names of a team, without blank ones."""
    given = [name for name in typed if name.strip()]
    if not 2 <= len(given) <= MAX_TEAM:
        raise InvalidValues({"names": f"A team needs 2 to {MAX_TEAM} names, not {len(given):,}."})
    names: dict[str, str] = {}
    for name in (checked_name(name, "a coder’s name", field="names") for name in given):
        if name_key(name) in names:
            raise InvalidValues({"names": f"“{name}” is in the team twice."})
        names[name_key(name)] = name
    return list(names.values())
