"""`crowdsift aggregate`: labels from files of answers, with no database."""

from pathlib import Path

import click

from crowdsift.algorithms import aggregation
from crowdsift.app.cli.common import TABLE, say
from crowdsift.app.cli.output import emit, output_options, would_overwrite, write_file
from crowdsift.app.errors import UserError
from crowdsift.app.files.answers import answer_tables_at, read_answers
from crowdsift.app.files.choices import matching_choice, split_choices
from crowdsift.app.files.problems import counted, listed
from crowdsift.app.files.tables import read_table_file
from crowdsift.app.files.task_facts import TaskFacts
from crowdsift.app.report import ReportSource, numeric_order, render_report

COLUMNS = ("task", "label", "confidence", "answers")

OWN_ESTIMATE = "Confidence is the model's own estimate, not calibrated on gold; it may be too high."


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=TABLE)
@click.option(
    "--method",
    type=click.Choice(aggregation.METHODS),
    default="auto",
    show_default=True,
    help="How to infer the labels.",
)
@click.option("--gold", type=TABLE, help="Known answers, in the columns task and gold.")
@click.option("--tasks", type=TABLE, help="A task file that gives domains or choices by id.")
@click.option("--task", metavar="COL", help="The column that names the task.")
@click.option("--worker", metavar="COL", help="The column that names the worker.")
@click.option("--label", metavar="PATTERN", help="The columns of answers; * matches anything.")
@click.option("--sheet", metavar="NAME", help="The sheet of answers in a workbook.")
@click.option(
    "--report",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write a printable quality report to this HTML file.",
)
@click.option("--order", metavar="A,B,C", help="The labels from low to high, for the report.")
@output_options
def aggregate(
    files: tuple[Path, ...],
    method: str,
    gold: Path | None,
    tasks: Path | None,
    task: str | None,
    worker: str | None,
    label: str | None,
    sheet: str | None,
    report: Path | None,
    order: str | None,
    as_json: bool,
    output: Path | None,
) -> None:
    """Work out each task's label from files of answers.

    Each FILE is a table with a row for each answer or a column for each annotator; an export
    from MTurk, Label Studio, Toloka, Figure Eight, doccano, Qualtrics or Google Forms; or a zip
    of those. The result has the columns task, label, confidence and answers.

    \b
    Examples:
      crowdsift aggregate answers.csv
      crowdsift aggregate week1.csv week2.xlsx --gold gold.csv -o labels.xlsx
      crowdsift aggregate answers.csv --tasks tasks.csv --method docs
      crowdsift aggregate ratings.csv --task photo --worker who --label 'verdict*'
      crowdsift aggregate batch_results.csv --label 'Answer.image*'
      crowdsift aggregate ratings.csv --report quality.html --order poor,fair,good
    """
    if order is not None and report is None:
        raise UserError("--order is for the report's ordinal alpha, so it needs --report FILE.")
    if would_overwrite(report, *files, gold, tasks, output):
        raise UserError(f"The report would overwrite {report}. Give it a file of its own.")
    if would_overwrite(output, *files, gold, tasks):
        raise UserError(f"The labels would overwrite {output}. Give them a file of their own.")
    tables = [table for path in files for table in answer_tables_at(path, sheet)]
    read = read_answers(tables, task=task, worker=worker, label=label)
    facts = TaskFacts(read.answers)
    if tasks:
        facts.add_tasks(read_table_file(tasks), task)
    if gold and read.gold and any(gold.samefile(path) for path in files):
        facts.add_marked_gold(read.gold)
    elif gold:
        facts.add_gold(read_table_file(gold), task)
    elif read.gold:
        facts.notes.append(
            f"The answers mark gold on {counted(len(read.gold), 'task')}. "
            "To use it, pass the same file as --gold too."
        )
    for note in read.notes + facts.notes:
        say(note)
    scale = None if order is None else _scale(order, facts)
    result = aggregation.aggregate(
        facts.answers,
        method=method,
        gold=facts.gold or None,
        domains={key: {name: 1.0} for key, name in facts.domains.items()} or None,
        choices=facts.choices or None,
    )
    if not result.calibrated_on:
        say(OWN_ESTIMATE)
    if report:
        write_file(report, render_report(_report_source(facts, result, method, scale)).encode())
    rows = (
        (str(key), str(inferred), round(result.confidence[key], 4), result.answers[key])
        for key, inferred in result.labels.items()
    )
    emit(COLUMNS, rows, as_json=as_json, output=output)


def _scale(order: str, facts: TaskFacts) -> list[str]:
    """The labels of --order, spelt as the answers spell them."""
    used = sorted({answer.label for answer in facts.answers})
    scale = [matching_choice(label, used) or label for label in split_choices(order)]
    if missing := [label for label in used if label not in scale]:
        raise UserError(f"--order must list every label, and lacks {listed(missing)}.")
    return list(dict.fromkeys(scale))


def _report_source(
    facts: TaskFacts, result: aggregation.Result, method: str, scale: list[str] | None
) -> ReportSource:
    used = {answer.label for answer in facts.answers}
    lists = {frozenset(choices) for choices in facts.choices.values()}
    shared = len(lists) <= 1 and len(used) <= aggregation.MOST_SHARED_CHOICES
    return ReportSource(
        # Not the files' names, which are often those of the annotators.
        title="Annotation study",
        answers=facts.answers,
        result=result,
        method=method,
        gold=facts.gold,
        domain_of=facts.domains,
        order=scale or (numeric_order(used) if shared else None),
        shared_choices=shared,
    )
