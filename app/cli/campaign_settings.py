"""Commands that show and change a campaign's settings."""

import json
from pathlib import Path
from typing import Any

import click

from crowdsift.app.cli.common import TABLE, encoding_option, instance_option, open_instance, say
from crowdsift.app.cli.output import Command, emit
from crowdsift.app.files.tables.plain_text import text_of
from crowdsift.app.models import Campaign
from crowdsift.app.services.campaigns import named_settings
from crowdsift.app.services.campaigns.setting_names import SETTINGS
from crowdsift.app.services.campaigns.settings import STATES
from crowdsift.app.services.common import campaigns

NONE = "none"


@click.command("show")
@click.argument("name")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of CSV.")
@instance_option
def show_settings(name: str, as_json: bool, folder: Path) -> None:
    """Show a campaign's state, instructions and settings.

    \b
    crowdsift campaign show Reviews --json
    """
    with open_instance(folder) as instance:
        shown = _described(campaigns.named(instance, name))
    if as_json:
        click.echo(json.dumps(shown))
    else:
        rows: list[list[str | int]] = [[key, _as_typed(value)] for key, value in shown.items()]
        emit(["setting", "value"], rows, as_json=False, output=None)


def _setting_options(command: Command) -> Command:
    for name, setting in reversed(SETTINGS.items()):
        metavar = {int: "N", float: "X", str: "NAME", bool: "yes|no"}[setting.kind]
        command = click.option(
            f"--{name.replace('_', '-')}",
            metavar=f"{metavar}|{NONE}" if setting.optional else metavar,
            help=setting.meaning,
        )(command)
    return command


@click.command("set")
@click.argument("name")
@click.option("--name", "new_name", metavar="NAME", help="Rename the campaign.")
@click.option("--state", metavar="|".join(STATES.allowed), help="Whether people can work on it.")
@click.option("--instructions", type=TABLE, help="A file of Markdown that annotators read.")
@encoding_option
@_setting_options
@instance_option
def set_settings(
    name: str,
    new_name: str | None,
    state: str | None,
    instructions: Path | None,
    encoding: str | None,
    folder: Path,
    **typed: str | None,
) -> None:
    """Change a campaign's state, instructions or settings: all that are given, or none.

    \b
    crowdsift campaign set Reviews --instructions guide.md --answers-per-task 3
    crowdsift campaign set Reviews --stop-confidence 0.95 --budget none
    crowdsift campaign set Reviews --state closed
    """
    wanted = {key: _value(key, text) for key, text in typed.items() if text is not None}
    wanted |= {k: text for k, text in (("name", new_name), ("state", state)) if text is not None}
    if instructions:
        wanted["instructions"] = _text_in(instructions, encoding)
    if not wanted:
        raise click.UsageError("Give something to change, such as --state paused.")
    with open_instance(folder) as instance:
        campaign = campaigns.named(instance, name)
        named_settings.change(instance, campaign.id, wanted)
        before, after = _described(campaign), _described(campaigns.get(instance, campaign.id))
    changed = [
        "Changed the instructions."
        if key == "instructions"
        else f"Changed {key} from {_as_typed(before[key])} to {_as_typed(value)}."
        for key, value in after.items()
        if value != before[key]
    ]
    say("\n".join(changed) or "Nothing has changed.")


def _described(campaign: Campaign) -> dict[str, Any]:
    own = {name: getattr(campaign, name) for name in ("id", "name", "state", "instructions")}
    return own | named_settings.settings_of(campaign)


def _value(name: str, text: str) -> Any:
    setting = SETTINGS[name]
    if setting.optional and text.strip().casefold() in (NONE, ""):
        return None
    context = click.get_current_context()
    [option] = (option for option in context.command.params if option.name == name)
    return click.types.convert_type(setting.kind).convert(text, option, context)


def _as_typed(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return NONE if value is None else str(value)


def _text_in(path: Path, encoding: str | None) -> str:
    if not (data := path.read_bytes()):
        return ""
    text, used = text_of(data, path.name, encoding)
    if not used.startswith("utf-8"):
        say(f"{path.name} was read as {used}. If letters look wrong, pass --encoding.")
    return text
