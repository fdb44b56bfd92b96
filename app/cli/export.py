from pathlib import Path

import click

from crowdsift.app.cli.common import instance_option, open_instance
from crowdsift.app.cli.output import emit, output_options
from crowdsift.app.services import campaigns, exports


@click.command()
@click.argument("name")
@click.option("--answers", is_flag=True, help="Every answer, instead of the labels.")
@click.option("--workers", is_flag=True, help="The annotators, instead of the labels.")
@output_options
@instance_option
def export(
    name: str, answers: bool, workers: bool, as_json: bool, output: Path | None, folder: Path
) -> None:
    """Write out a campaign's labels, answers or annotators.

    \b
    crowdsift export Reviews -o labels.xlsx
    crowdsift export Reviews --answers
    """
    if answers and workers:
        raise click.UsageError("Give --answers or --workers, not both.")
    kind = "answers" if answers else "annotators" if workers else "labels"
    with open_instance(folder) as instance:
        table = exports.table_of(instance, campaigns.named(instance, name), kind)
    emit(table.columns, table.rows, as_json=as_json, output=output)
