from pathlib import Path

import click

from crowdsift.app.cli.common import instance_option, open_instance
from crowdsift.app.cli.output import emit, output_options
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.results.findings import result_table


@click.command()
@click.argument("name")
@click.option(
    "--by",
    metavar="COLUMN",
    help="Also group by a column of the tasks, a question of the questionnaire, domain or source.",
)
@click.option("--labels", is_flag=True, help="Count each task's label, instead of every response.")
@output_options
@instance_option
def results(
    name: str, by: str | None, labels: bool, as_json: bool, output: Path | None, folder: Path
) -> None:
    """Write out each question's shares, mean or ranking, with 95% intervals.

    A row holds one figure. Its interval resamples tasks, and is blank with fewer than five.

    \b
    crowdsift results Summaries --by model
    crowdsift results Summaries --labels -o results.xlsx
    """
    with open_instance(folder) as instance:
        columns, rows = result_table(instance, campaigns.named(instance, name), by, labels)
        emit(columns, rows, as_json=as_json, output=output)
