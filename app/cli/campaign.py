"""Commands that make and list campaigns."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from crowdsift.app.cli.common import instance_option, open_instance, progress_bar, say
from crowdsift.app.cli.output import emit, output_options
from crowdsift.app.errors import UserError
from crowdsift.app.files.answers import FileAnswers
from crowdsift.app.files.choices import split_choices
from crowdsift.app.files.problems import listed
from crowdsift.app.files.tables import Table
from crowdsift.app.files.workbooks import SeveralSheets
from crowdsift.app.instance import Instance
from crowdsift.app.limits import MAX_ANSWERS_PER_TASK
from crowdsift.app.models import Campaign
from crowdsift.app.services import addresses, campaigns
from crowdsift.app.services.importing import answers, from_file
from crowdsift.app.services.importing.answer_files import AnswerColumns, table_files, tables_in
from crowdsift.app.services.importing.from_file import Reading

choices_option = click.option("--choices", metavar="A,B,C", help="For tasks that list none.")
sheet_option = click.option("--sheet", help="Which sheet of a workbook to read.")
task_option = click.option("--task", metavar="COL", help="The answers' column that names the task.")
worker_option = click.option(
    "--worker", metavar="COL", help="The answers' column that names the worker."
)
label_option = click.option(
    "--label", metavar="PATTERN", help="The columns of answers; * matches anything."
)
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
@task_option
@worker_option
@label_option
@sheet_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of the join link.")
@instance_option
def create(
    name: str,
    tasks: Path,
    choices: str | None,
    answers_per_task: int | None,
    task: str | None,
    worker: str | None,
    label: str | None,
    sheet: str | None,
    as_json: bool,
    folder: Path,
) -> None:
    """Make an open campaign from a table, zip or folder, and print its join link.

    TASKS may also be an export of answers that holds the tasks' text. Its answers come along.

    \b
    crowdsift campaign create Reviews reviews.csv --choices good,bad
    crowdsift campaign create Birds photos/ --choices finch,tit --answers-per-task 3
    crowdsift campaign create Tweets batch_results.csv
    """
    fixed: dict[str, Any] = (
        {"most_answers": answers_per_task, "stop_confidence": None} if answers_per_task else {}
    )
    _, read = _sort_files([tasks], sheet, AnswerColumns(task, worker, label))
    with open_instance(folder) as instance, progress_bar("Importing") as progress:
        if read:
            made, added = answers.create_campaign(
                instance, name, read, progress, choices=split_choices(choices or ""), **fixed
            )
            report = [*added.notes, str(added)]
        else:
            reading = Reading(tasks, sheet, choices=choices)
            made, changes = from_file.create_campaign(instance, name, reading, progress, **fixed)
            report = [f"Took {changes.columns}.", str(changes)]
        join_url = _join_url(instance, made)
    say("\n".join(report))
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
@task_option
@worker_option
@label_option
@sheet_option
@instance_option
def import_files(
    name: str,
    files: tuple[Path, ...],
    choices: str | None,
    task: str | None,
    worker: str | None,
    label: str | None,
    sheet: str | None,
    folder: Path,
) -> None:
    """Add or update a campaign's tasks, and bring in answers from other tools.

    Files of tasks go first, each whole or not at all. Then the files of answers are merged, and
    imported together or not at all.

    \b
    crowdsift campaign import Reviews more-reviews.csv
    crowdsift campaign import Reviews ann.csv ben.csv
    crowdsift campaign import Birds batch_results.csv --label 'Answer.image*'
    """
    with open_instance(folder) as instance:
        campaign_id = campaigns.named(instance, name).id
        task_files, read = _sort_files(files, sheet, AnswerColumns(task, worker, label))
        for file in task_files:
            reading = Reading(file, sheet, choices=choices)
            with progress_bar(file.name) as progress:
                changes = from_file.add_tasks(instance, campaign_id, reading, progress)
            say(f"{file.name}: took {changes.columns}.\n{file.name}: {changes}")
        if read:
            with progress_bar("Answers") as progress:
                added = answers.add_answers(
                    instance, campaign_id, read, progress, choices=split_choices(choices or "")
                )
            say("\n".join([*added.notes, str(added)]))


def _sort_files(
    paths: Sequence[Path], sheet: str | None, columns: AnswerColumns
) -> tuple[list[Path], FileAnswers | None]:
    """The files of tasks, and the answers in the others. Says how those were read."""
    tables = {path: _tables_at(path, sheet) for path in paths}
    of_answers = [path for path, own in tables.items() if columns.find_answers_in(own)]
    if not of_answers and columns != AnswerColumns():
        of_answers = [path for path, own in tables.items() if own]
    task_files = [path for path in tables if path not in of_answers]
    if not of_answers:
        return task_files, None
    read = columns.read([table for path in of_answers for table in tables[path]])
    for file in read.readings:
        say(
            f"{file.name}: {file.format}. Took task from {file.task}; "
            f"worker from {file.worker}; label from {file.label}."
        )
    for note in read.notes:
        say(note)
    return task_files, read


def _tables_at(path: Path, sheet: str | None) -> list[Table]:
    try:
        return tables_in(table_files(path), sheet)
    except SeveralSheets as error:
        raise UserError(
            f"{path.name} has several sheets with data. "
            f"Pass --sheet with one of {listed(error.sheets)}."
        ) from None


def _join_url(instance: Instance, joined: Campaign) -> str:
    return f"{addresses.public_root(instance)}/join/{joined.join_token}"
