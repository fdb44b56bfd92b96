"""Commands that make and list campaigns."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.cli.campaign_settings import set_settings, show_settings
from crowdsift.app.cli.common import (
    TABLE,
    encoding_option,
    held_to,
    instance_option,
    open_instance,
    progress_bar,
    say,
    say_encodings,
)
from crowdsift.app.cli.output import emit, output_options
from crowdsift.app.cli.team_options import asked_team, team_options
from crowdsift.app.files.problems import listed
from crowdsift.app.files.tables.table import read_table_file
from crowdsift.app.files.tasks.fields import SIDE_NAMES
from crowdsift.app.files.tasks.predicted import ModelOptions
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Way
from crowdsift.app.services.admin import addresses
from crowdsift.app.services.campaigns.creation import deleted_if_refused
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.common.setting_rules import SETTING_RULES
from crowdsift.app.services.importing import from_file, from_paths, uploaded_codebooks
from crowdsift.app.services.importing.answers.answer_changes import AnswerChanges
from crowdsift.app.services.importing.answers.answer_files import AnswerColumns
from crowdsift.app.services.importing.changes import Changes
from crowdsift.app.services.importing.from_paths import Options, SortedFiles
from crowdsift.app.services.importing.imports import NewCampaign
from crowdsift.app.services.importing.prediction_changes import PredictionChanges
from crowdsift.app.services.predictions import use
from crowdsift.app.services.teams import allocation
from crowdsift.app.services.teams.progress import tokens_of

choices_option = click.option("--choices", metavar="A,B,C", help="For tasks that list none.")
sheet_option = click.option("--sheet", help="Which sheet of a workbook to read.")
task_option = click.option("--task", metavar="COL", help="The answers' column that names the task.")
worker_option = click.option(
    "--worker", metavar="COL", help="The answers' column that names the worker."
)
label_option = click.option(
    "--label", metavar="PATTERN", help="The columns of answers; * matches anything."
)
show_option = click.option(
    "--show",
    metavar="COL,COL",
    help="The columns that annotators see. COL:text, COL:markdown, COL:chat or COL:media says how.",
)
model_option = click.option(
    "--model", metavar="NAME", help="Whose predictions. [default: as the file says, else its name]"
)
skip_option = click.option(
    "--skip-invalid", is_flag=True, help="Leave out predictions that cannot be used, and say so."
)
task_file = click.Path(exists=True, path_type=Path)


@click.group(commands=[show_settings, set_settings])
def campaign() -> None:
    """Make, list, change and add to campaigns."""


@campaign.command()
@click.argument("name")
@click.argument("tasks", type=task_file)
@click.option(
    "--codebook", "codebook_file", type=TABLE, help="A table of the questions to ask of each task."
)
@choices_option
@show_option
@click.option(
    "--answers-per-task",
    type=int,
    callback=held_to(SETTING_RULES["most_answers"]),
    metavar="N",
    help="Collect exactly N answers a task. Without it, a task closes once its label is sure.",
)
@click.option(
    "--way",
    type=click.Choice([way.value for way in Way]),
    default=Way.COLLEAGUES.value,
    show_default=True,
    help="Who will answer. It sets the first settings, and the pages that the campaign shows.",
)
@click.option("--predictions", is_flag=True, help="The table's labels are a model's, not gold.")
@model_option
@skip_option
@click.option(
    "--learn-from-text", is_flag=True, help="Learn from the tasks' text as people answer."
)
@team_options
@task_option
@worker_option
@label_option
@sheet_option
@encoding_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of the join link.")
@instance_option
def create(
    name: str,
    tasks: Path,
    codebook_file: Path | None,
    choices: str | None,
    show: str | None,
    answers_per_task: int | None,
    way: str,
    predictions: bool,
    model: str | None,
    skip_invalid: bool,
    learn_from_text: bool,
    task: str | None,
    worker: str | None,
    label: str | None,
    sheet: str | None,
    encoding: str | None,
    as_json: bool,
    folder: Path,
    **about_team: Any,
) -> None:
    """Make an open campaign from a table, zip or folder, and print its join link.

    TASKS may also be an export of answers that holds the tasks' text. Its answers come along.
    With --team, it prints each coder's personal link instead.

    \b
    crowdsift campaign create Reviews reviews.csv --choices good,bad
    crowdsift campaign create Birds photos/ --choices finch,tit --answers-per-task 3
    crowdsift campaign create Replies pairs.csv --choices A,B --show question,reply_a,reply_b
    crowdsift campaign create Chats chats.csv --codebook questions.csv --show query,a,b
    crowdsift campaign create News labelled.csv --choices fair,biased --predictions
    crowdsift campaign create Tweets batch_results.csv
    crowdsift campaign create Posts posts.csv --choices yes,no --team Ann,Ben,Cy --shared 30
    """
    team = asked_team(answers_per_task, **about_team)
    fixed: dict[str, Any] = {"way": Way(way)}
    if answers_per_task is not None:
        fixed |= {"most_answers": answers_per_task, "stop_confidence": None}
    if learn_from_text and team:
        raise click.UsageError(use.FOR_TEAMS)
    if learn_from_text:
        fixed["learns_from_text"] = True
    codebook = _read_codebook(codebook_file) if codebook_file else None
    columns = AnswerColumns(task, worker, label)
    of_model = _model_options(predictions, model, skip_invalid, columns)
    options = Options(columns, sheet, encoding, choices, show, codebook, of_model)
    files = _sort_files([tasks], options)
    with open_instance(folder) as instance:
        [done] = from_paths.import_files(
            instance, NewCampaign(name, fixed, codebook), files, progress_bar
        )
        made = campaigns.get(instance, done.campaign_id)
        join_url = _join_url(instance, made)
        if team:
            with deleted_if_refused(instance, made.id):
                allocation.set_up(instance, made.id, *team)
        links = _personal_links(instance, made)
    if isinstance(done.changes, Changes):
        say(f"Took {done.changes.columns}.")
    say("\n".join(_outcome(done.changes)))
    described = {"name": made.name, "tasks": made.size, "join_url": join_url, "id": made.id}
    if as_json:
        click.echo(json.dumps(described | ({"links": links} if team else {})))
    elif team:
        emit(["name", "link"], [list(row) for row in links.items()], as_json=False, output=None)
    else:
        click.echo(join_url)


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
@click.option(
    "--recodes", is_flag=True, help="A team's later round of answers. First answers are kept."
)
@click.option("--predictions", is_flag=True, help="The files hold a model's labels.")
@model_option
@skip_option
@choices_option
@show_option
@task_option
@worker_option
@label_option
@sheet_option
@encoding_option
@instance_option
def import_files(
    name: str,
    files: tuple[Path, ...],
    recodes: bool,
    predictions: bool,
    model: str | None,
    skip_invalid: bool,
    choices: str | None,
    show: str | None,
    task: str | None,
    worker: str | None,
    label: str | None,
    sheet: str | None,
    encoding: str | None,
    folder: Path,
) -> None:
    """Add or update a campaign's tasks, and bring in answers or a model's predictions.

    Files of tasks go first, each whole or not at all. Then the files of answers are merged, and
    imported together or not at all. With a codebook, answers have the columns task, worker and one
    for each question, or task, worker, question and label. Predictions have the columns task,
    model and label, and perhaps question, confidence and rationale.

    \b
    crowdsift campaign import Reviews more-reviews.csv
    crowdsift campaign import Reviews ann.csv ben.csv
    crowdsift campaign import Reviews after-meeting.csv --recodes
    crowdsift campaign import Reviews gpt.csv --predictions
    crowdsift campaign import Birds batch_results.csv --label 'Answer.image*'
    """
    columns = AnswerColumns(task, worker, label)
    of_model = _model_options(predictions, model, skip_invalid, columns)
    if predictions and recodes:
        raise click.UsageError("Give one of --predictions and --recodes.")
    with open_instance(folder) as instance:
        into = campaigns.named(instance, name).id
        codebook = from_file.codebook_of(instance, into)
        options = Options(columns, sheet, encoding, choices, show, codebook, of_model)
        if predictions:
            imports = from_paths.import_predictions(instance, into, files, options, progress_bar)
        else:
            imports = from_paths.import_files(
                instance, into, _sort_files(files, options), progress_bar, recodes=recodes
            )
        for done in imports:
            if isinstance(done.changes, Changes):
                for line in (f"took {done.changes.columns}.", *_outcome(done.changes)):
                    say(f"{done.name}: {line}")
            else:
                say("\n".join(_outcome(done.changes)))


def _model_options(
    predictions: bool, model: str | None, skip_invalid: bool, columns: AnswerColumns
) -> ModelOptions | None:
    if predictions and columns.worker:
        raise click.UsageError("A model is no worker. Call its column “model”, or pass --model.")
    if not predictions and (model or skip_invalid):
        raise click.UsageError("--model and --skip-invalid go with --predictions.")
    return ModelOptions(model, columns.label, skip_invalid) if predictions else None


def _read_codebook(path: Path) -> Codebook:
    codebook, notes = uploaded_codebooks.read_noting(read_table_file(path))
    for note in notes:
        say(note)
    return codebook


def _sort_files(paths: Sequence[Path], options: Options) -> SortedFiles:
    """Sorts the files into tasks and answers, and says how the answers were read."""
    files = from_paths.sort_files(paths, options, say_encodings)
    if files.answers:
        for file in files.answers.readings:
            say(
                f"{file.name}: {file.format}. Took task from {file.task}; "
                f"worker from {file.worker}; label from {file.label}."
            )
        for note in files.answers.notes:
            say(note)
    return files


def _outcome(changes: Changes | AnswerChanges | PredictionChanges) -> list[str]:
    lines = [*changes.notes, str(changes)]
    if not isinstance(changes, Changes) or not changes.hidden:
        return lines
    hidden = f"Annotators will not see {listed(changes.hidden)}."
    if set(changes.hidden) - set(SIDE_NAMES):
        hidden += " To choose the columns that they see, pass --show COL,COL."
    return [hidden, *lines]


def _personal_links(instance: Instance, made: Campaign) -> dict[str, str]:
    root = addresses.public_root(instance)
    return {name: f"{root}/work/{token}" for name, token in tokens_of(instance, made.id).items()}


def _join_url(instance: Instance, joined: Campaign) -> str:
    return f"{addresses.public_root(instance)}/join/{joined.join_token}"
