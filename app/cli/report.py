from pathlib import Path

import click

from crowdsift.app.cli.common import instance_option, open_instance
from crowdsift.app.cli.output import write_file
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.proof import report as reports


@click.command()
@click.argument("name")
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file."
)
@instance_option
def report(name: str, output: Path | None, folder: Path) -> None:
    """Write a campaign's quality report, as one page of HTML.

    \b
    crowdsift report Reviews -o report.html
    """
    with open_instance(folder) as instance:
        page = reports.report(instance, campaigns.named(instance, name)).encode()
    if output is None or str(output) == "-":
        click.echo(page, nl=False)
    else:
        write_file(output, page)
