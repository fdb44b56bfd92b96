"""The `crowdsift` command."""

from importlib import import_module
from typing import Any

import click

from crowdsift.app.advice import Place, advising_for
from crowdsift.app.errors import UserError
from crowdsift.app.storage.failures import STORAGE_FAILURES, is_bug, is_damage, storage_trouble

# Each command's module, which is loaded only when the command is asked for.
MODULES = {
    "aggregate": "aggregate",
    "agreement": "agreement",
    "backup": "backup",
    "campaign": "campaign",
    "domains": "domains",
    "experiment": "experiment",
    "export": "export",
    "plan": "plan",
    "predict": "predict",
    "report": "report",
    "reset-password": "server",
    "restore": "backup",
    "results": "results",
    "serve": "server",
    "token": "token",
}
RESTORE = (
    "\nStop the server, and run “crowdsift restore BACKUP.zip --replace” with the same --instance. "
    "It keeps the damaged data in “backups”."
)


def _way_out(error: BaseException | None) -> str:
    return RESTORE if isinstance(error, Exception) and is_damage(error) else ""


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # A misspelt name loads them all, so that click can suggest one.
        for name in [cmd_name] if cmd_name in MODULES else MODULES:
            module = import_module(f"{__name__}.{MODULES[name]}")
            self.add_command(getattr(module, name.replace("-", "_")))
        return super().get_command(ctx, cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(str(error) + _way_out(error.__cause__)) from error
        except BrokenPipeError:
            raise  # As in `| head`, which click ends quietly.
        except STORAGE_FAILURES as error:
            if is_bug(error):
                raise
            raise click.ClickException(storage_trouble(error) + _way_out(error)) from error


@click.group(cls=Commands)
@click.version_option(package_name="crowdsift")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Collect answers from annotators, and turn them into labels."""
    if ctx.invoked_subcommand != "serve":
        ctx.with_resource(advising_for(Place.COMMAND))
