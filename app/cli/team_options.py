"""The options by which `campaign create` sets up a team."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from crowdsift.app.services.campaigns.team_campaigns import NewTeam, new_team

Command = TypeVar("Command", bound=Callable[..., Any])

_OPTIONS = (
    click.option(
        "--team",
        metavar="NAME,NAME",
        help="Deal the tasks to these coders. Without a further option, everyone codes everything.",
    ),
    click.option(
        "--shared",
        type=int,
        metavar="N",
        help="N tasks go to the whole team, and the rest to --answers-per-task each (default 2).",
    ),
    click.option(
        "--double-share",
        type=float,
        metavar="SHARE",
        help="One coder a task, and a second for this random share, such as 0.2.",
    ),
    click.option("--sample", type=int, metavar="N", help="The team codes N tasks drawn at random."),
    click.option("--seed", type=int, metavar="N", help="For the team’s random draws (default 0)."),
)


def team_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def asked_team(answers_per_task: int | None, team: str | None, **options: Any) -> NewTeam | None:
    """The team that the options ask for, checked as far as can be without its tasks."""
    given = {name: value for name, value in options.items() if value is not None}
    if team is None:
        if given:
            raise click.UsageError(f"--{next(iter(given)).replace('_', '-')} needs --team.")
        return None
    return new_team(team.split(","), answers_per_task, given)
