"""The `crowdsift` command."""

from typing import Any

import click

from crowdsift.app.cli.aggregate import aggregate
from crowdsift.app.cli.backup import backup, restore
from crowdsift.app.cli.campaign import campaign
from crowdsift.app.cli.domains import domains
from crowdsift.app.cli.experiment import experiment
from crowdsift.app.cli.export import export
from crowdsift.app.cli.plan import plan
from crowdsift.app.cli.server import reset_password, serve
from crowdsift.app.db import STORAGE_FAILURES, storage_trouble
from crowdsift.app.errors import UserError


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # As in `| head`, which click ends quietly.
        except STORAGE_FAILURES as error:
            raise click.ClickException(storage_trouble(error)) from error


@click.group(
    cls=Commands,
    commands=[
        *(serve, campaign, export, aggregate, domains, plan, experiment),
        *(backup, restore, reset_password),
    ],
)
@click.version_option(package_name="crowdsift")
def main() -> None:
    """Collect answers from annotators, and turn them into labels."""
