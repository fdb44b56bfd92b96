"""Commands that make and list campaigns."""

import json
from pathlib import Path

import click

from crowdsift.app.cli.common import instance_option, open_instance, progress_bar, say
from crowdsift.app.cli.output import emit, output_options
from crowdsift.app.instance import Instance
from crowdsift.app.limits import MAX_ANSWERS_PER_TASK
from crowdsift.app.models import Campaign
from crowdsift.app.services import addresses, campaigns
from crowdsift.app.services.importing import from_file
from crowdsift.app.services.importing.from_file import Reading

choices_option = click.option("--choices", metavar="A,B,C", help="For tasks that list none.")
sheet_option = click.option("--sheet", help="Which sheet of a workbook to read.")
task_file = click.Path(exists=True, path_type=Path)


@click.group()
def campaign() -> None:
    """Make, list and add to campaigns."""


@campaign.command()
@click.argument("name")
@click.argument("tasks", type=task_file)
@choices_option
@click.option(
    "--answers-per-task",
    type=click.IntRange(1, MAX_ANSWERS_PER_TASK),
    metavar="N",
    help="Collect exactly N answers a task. Without it, a task closes once its label is sure.",
)
@sheet_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of the join link.")
@instance_option
def create(
    name: str,
    tasks: Path,
    choices: str | None,
    answers_per_task: int | None,
    sheet: str | None,
    as_json: bool,
    folder: Path,
) -> None:
    """Make an open campaign from a table, zip or folder, and print its join link.

    \b
    crowdsift campaign create Reviews reviews.csv --choices good,bad
    crowdsift campaign create Birds photos/ --choices finch,tit --answers-per-task 3
    """
    fixed = {"most_answers": answers_per_task, "stop_confidence": None} if answers_per_task else {}
    reading = Reading(tasks, sheet, choices=choices)
    with open_instance(folder) as instance, progress_bar("Importing") as progress:
        made, changes = from_file.create_campaign(instance, name, reading, progress, **fixed)
        join_url = _join_url(instance, made)
    say(str(changes))
    described = {"name": made.name, "tasks": made.size, "join_url": join_url}
    click.echo(json.dumps(described) if as_json else join_url)


@campaign.command("list")
@output_options
@instance_option
def list_campaigns(as_json: bool, output: Path | None, folder: Path) -> None:
    """List the campaigns, newest first."""
    with open_instance(folder) as instance:
        rows: list[list[str | int]] = [
            [
                *(row.campaign.name, str(row.campaign.state), row.campaign.size),
                *(row.answers, row.workers, _join_url(instance, row.campaign)),
            ]
            for row in campaigns.summaries(instance)
        ]
    columns = ["name", "state", "tasks", "answers", "workers", "join_url"]
    emit(columns, rows, as_json=as_json, output=output)


@campaign.command("import")
@click.argument("name")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=task_file)
@choices_option
@sheet_option
@instance_option
def import_files(
    name: str, files: tuple[Path, ...], choices: str | None, sheet: str | None, folder: Path
) -> None:
    """Add or update a campaign's tasks. Each file is imported whole or not at all.

    \b
    crowdsift campaign import Reviews more-reviews.csv
    """
    with open_instance(folder) as instance:
        campaign_id = campaigns.named(instance, name).id
        for file in files:
            reading = Reading(file, sheet, choices=choices)
            with progress_bar(file.name) as progress:
                changes = from_file.add_tasks(instance, campaign_id, reading, progress)
            say(f"{file.name}: {changes}")


def _join_url(instance: Instance, joined: Campaign) -> str:
    return f"{addresses.public_root(instance)}/join/{joined.join_token}"
