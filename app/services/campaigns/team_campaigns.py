"""The team that a new campaign is asked to have."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from crowdsift.app.advice import advice
from crowdsift.app.errors import InvalidValues
from crowdsift.app.models import TeamDesign
from crowdsift.app.services.teams.designs import Design, checked_names


class NewTeam(NamedTuple):
    names: list[str]
    design: Design


def new_team(
    typed: Sequence[str], answers_per_task: int | None, options: Mapping[str, Any]
) -> NewTeam:
    """The team, checked as far as can be without its tasks.

    Its design follows from which `options`, the fields of `Design`, are given.
    """
    given = dict(options)
    if "double_share" in given:
        if "shared" in given or answers_per_task not in (None, 1):
            problem = advice(
                command="--double-share gives the other tasks one coder each. "
                "Leave out --shared and --answers-per-task.",
                page="double_share gives the other tasks one coder each. "
                "Leave out shared and answers_per_task.",
            )
            raise InvalidValues({"double_share": problem})
        given["design"] = TeamDesign.DOUBLE_SHARE
    elif answers_per_task is not None or "shared" in given:
        coders = 2 if answers_per_task is None else answers_per_task
        given |= {"design": TeamDesign.SHARED, "coders_per_task": coders}
    names, design = checked_names(typed), Design(**given)
    design.as_team(0, len(names))
    return NewTeam(names, design)
