from pathlib import Path

import click

from crowdsift.app.cli.common import instance_option, open_instance
from crowdsift.app.cli.output import emit, output_options, write_file
from crowdsift.app.services.campaigns.exporting import exports
from crowdsift.app.services.campaigns.exporting.prediction_exports import prediction_table
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.recruiting import pay
from crowdsift.app.services.tasks import recodes


@click.command()
@click.argument("name")
@click.option("--answers", is_flag=True, help="Every answer, instead of the labels.")
@click.option("--rounds", is_flag=True, help="A team's first answers, and each of its recodes.")
@click.option("--workers", "annotators", is_flag=True, help="The annotators.")
@click.option("--flags", is_flag=True, help="The tasks that annotators flagged, with their notes.")
@click.option("--predictions", is_flag=True, help="What models said of each task.")
@click.option("--pay", is_flag=True, help="Who finished, their time and their pay.")
@click.option("--allowlist", is_flag=True, help="The ids of participants who passed screening.")
@click.option("--bonuses", is_flag=True, help="Lines of id,amount for a bulk bonus.")
@click.option("--pseudonyms", is_flag=True, help="Replace names and ids, and leave out times.")
@output_options
@instance_option
def export(
    name: str, pseudonyms: bool, as_json: bool, output: Path | None, folder: Path, **kinds: bool
) -> None:
    """Write out a campaign's labels, answers, annotators, flags, pay or predictions.

    \b
    crowdsift export Reviews -o labels.xlsx
    crowdsift export Reviews --answers --pseudonyms
    """
    kind, *others = [kind for kind, wanted in kinds.items() if wanted] or ["labels"]
    if others:
        raise click.UsageError(
            "Give one of --answers, --rounds, --workers, --flags, --pay, --allowlist, --bonuses, "
            "--predictions."
        )
    if kind in pay.LISTS and (pseudonyms or as_json):
        raise click.UsageError(f"--{kind} is plain text with real ids, for a platform to read.")
    with open_instance(folder) as instance:
        campaign = campaigns.named(instance, name)
        if kind == "rounds":
            recodes.check_has_team(campaign)
        if kind == "predictions":
            table = prediction_table(instance, campaign)
            emit(table.columns, table.rows, as_json=as_json, output=output)
        elif kind not in pay.LISTS:
            table = exports.table_of(instance, campaign, kind, pseudonyms)
            emit(table.columns, table.rows, as_json=as_json, output=output)
        elif output:
            write_file(output, pay.LISTS[kind](instance, campaign).encode())
        else:
            click.echo(pay.LISTS[kind](instance, campaign), nl=False)
