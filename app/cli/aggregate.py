"""`crowdsift aggregate`: labels from files of answers, with no database."""

from pathlib import Path

import click

from crowdsift.algorithms import aggregation
from crowdsift.app.cli.output import emit, output_options
from crowdsift.app.files.answers import read_answers
from crowdsift.app.files.tables import read_table_file
from crowdsift.app.files.task_facts import TaskFacts

COLUMNS = ("task", "label", "confidence", "answers")
TABLE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=TABLE)
@click.option(
    "--method",
    type=click.Choice(list(dict.fromkeys(["auto", *aggregation.METHODS]))),
    default="auto",
    show_default=True,
    help="How to infer the labels.",
)
@click.option("--gold", type=TABLE, help="Known answers, in the columns task and gold.")
@click.option("--tasks", type=TABLE, help="A task file that gives domains or choices by id.")
@click.option("--task", metavar="COL", help="The column that names the task.")
@click.option("--worker", metavar="COL", help="The column that names the worker.")
@click.option("--label", metavar="PATTERN", help="The column of answers; * matches anything.")
@output_options
def aggregate(
    files: tuple[Path, ...],
    method: str,
    gold: Path | None,
    tasks: Path | None,
    task: str | None,
    worker: str | None,
    label: str | None,
    as_json: bool,
    output: Path | None,
) -> None:
    """Work out each task's label from files of answers.

    Each FILE is CSV, TSV, xlsx, JSON or JSON Lines with one answer on a row: its task, worker
    and label. The result has the columns task, label, confidence and answers.

    \b
    Examples:
      crowdsift aggregate answers.csv
      crowdsift aggregate week1.csv week2.xlsx --gold gold.csv -o labels.xlsx
      crowdsift aggregate answers.csv --tasks tasks.csv --method docs
      crowdsift aggregate ratings.csv --task photo --worker who --label 'verdict*'
    """
    tables = [read_table_file(path) for path in files]
    read = read_answers(tables, task=task, worker=worker, label=label)
    facts = TaskFacts(read.answers)
    if tasks:
        facts.add_tasks(read_table_file(tasks), task)
    if gold:
        facts.add_gold(read_table_file(gold), task)
    for note in read.notes + facts.notes:
        click.echo(note, err=True)
    result = aggregation.aggregate(
        facts.answers,
        method=method,
        gold=facts.gold or None,
        domains={key: {name: 1.0} for key, name in facts.domains.items()} or None,
        choices=facts.choices or None,
    )
    rows = (
        (str(key), str(inferred), round(result.confidence[key], 4), result.answers[key])
        for key, inferred in result.labels.items()
    )
    emit(COLUMNS, rows, as_json=as_json, output=output)
