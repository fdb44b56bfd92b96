"""The `crowdsift` command."""

from typing import Any

import click
from sqlalchemy.exc import OperationalError

from crowdsift.app.cli.aggregate import aggregate
from crowdsift.app.cli.campaign import campaign
from crowdsift.app.cli.domains import domains
from crowdsift.app.cli.experiment import experiment
from crowdsift.app.cli.export import export
from crowdsift.app.cli.plan import plan
from crowdsift.app.cli.server import reset_password, serve
from crowdsift.app.errors import UserError


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(str(error)) from error
        except OperationalError as error:
            raise click.ClickException(f"The database failed: {error.orig}.") from error


@click.group(
    cls=Commands,
    commands=[serve, campaign, export, aggregate, domains, plan, experiment, reset_password],
)
@click.version_option(package_name="crowdsift")
def main() -> None:
    """Collect answers from annotators, and turn them into labels."""
