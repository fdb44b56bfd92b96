"""The `crowdsift` command."""

from typing import Any

import click

from crowdsift.app.advice import Place, advising_for
from crowdsift.app.cli.aggregate import aggregate
from crowdsift.app.cli.agreement import agreement
from crowdsift.app.cli.backup import backup, restore
from crowdsift.app.cli.campaign import campaign
from crowdsift.app.cli.domains import domains
from crowdsift.app.cli.experiment import experiment
from crowdsift.app.cli.export import export
from crowdsift.app.cli.plan import plan
from crowdsift.app.cli.predict import predict
from crowdsift.app.cli.report import report
from crowdsift.app.cli.results import results
from crowdsift.app.cli.server import reset_password, serve
from crowdsift.app.cli.token import token
from crowdsift.app.errors import UserError
from crowdsift.app.storage.failures import STORAGE_FAILURES, is_bug, is_damage, storage_trouble

RESTORE = (
    "\nStop the server, and run “crowdsift restore BACKUP.zip --replace” with the same --instance. "
    "It keeps the damaged data in “backups”."
)


def _way_out(error: BaseException | None) -> str:
    return RESTORE if isinstance(error, Exception) and is_damage(error) else ""


class Commands(click.Group):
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


@click.group(
    cls=Commands,
    commands=[
        *(
            serve,
            campaign,
            export,
            results,
            report,
            aggregate,
            agreement,
            domains,
            plan,
            experiment,
        ),
        *(predict, token, backup, restore, reset_password),
    ],
)
@click.version_option(package_name="crowdsift")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Collect answers from annotators, and turn them into labels."""
    if ctx.invoked_subcommand != serve.name:
        ctx.with_resource(advising_for(Place.COMMAND))
