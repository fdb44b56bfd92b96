"""Commands for the tokens with which programs use the API."""

from datetime import UTC, datetime
from pathlib import Path

import click

from crowdsift.app.cli.common import instance_option, open_instance, say
from crowdsift.app.cli.output import emit, output_options
from crowdsift.app.services.admin import tokens


@click.group()
def token() -> None:
    """Make, list and revoke tokens for the API."""


@token.command()
@click.argument("name")
@click.option("--read-only", is_flag=True, help="It changes nothing, and sees no links.")
@instance_option
def create(name: str, read_only: bool, folder: Path) -> None:
    """Make a token and print it. It cannot be shown again.

    \b
    crowdsift token create notebook
    crowdsift token create dashboard --read-only
    """
    with open_instance(folder) as instance:
        click.echo(tokens.create(instance, name, read_only))


@token.command("list")
@output_options
@instance_option
def list_tokens(as_json: bool, output: Path | None, folder: Path) -> None:
    """List the tokens' names, and when each was made and last used.

    \b
    crowdsift token list
    """
    with open_instance(folder) as instance:
        rows = [
            (t.name, "read-only" if t.read_only else "full", _day(t.made_at), _day(t.used_at))
            for t in tokens.listed(instance)
        ]
    emit(("name", "access", "made", "last_used"), rows, as_json=as_json, output=output)


@token.command()
@click.argument("name")
@instance_option
def revoke(name: str, folder: Path) -> None:
    """Make a token stop working at once.

    \b
    crowdsift token revoke notebook
    """
    with open_instance(folder) as instance:
        found = tokens.named(instance, name)
        tokens.revoke(instance, found.id)
    say(f"Revoked “{found.name}”.")


def _day(moment: float | None) -> str | None:
    return None if moment is None else datetime.fromtimestamp(moment, UTC).date().isoformat()
