"""`crowdsift aggregate`: labels from files of answers, with no database."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from crowdsift.algorithms.inference import aggregation
from crowdsift.algorithms.results.label_table import LabelTable
from crowdsift.algorithms.results.responses import ResponseTable
from crowdsift.app.cli.common import TABLE, encoding_option, say, say_encodings
from crowdsift.app.cli.output import Command, emit, output_options, would_overwrite, write_file
from crowdsift.app.errors import UserError
from crowdsift.app.files.codebooks.writer import codebook_table
from crowdsift.app.files.problems import counted, listed
from crowdsift.app.files.tables.writers import Rows
from crowdsift.app.report import render_report
from crowdsift.app.report.by_question import CodebookSource, render_codebook_report
from crowdsift.app.services.importing.answers.answer_files import AnswerColumns
from crowdsift.app.services.review import coded_labels, file_labels
from crowdsift.app.services.review.file_labels import Inputs
from crowdsift.app.storage.media import is_stream

Labels = tuple[Sequence[str], Rows]

COLUMNS = ("task", "label", "confidence", "answers")

OWN_ESTIMATE = "Confidence is the model's own estimate, not calibrated on gold; it may be too high."

codebook_option = click.option(
    "--codebook", type=TABLE, help="A table of the questions that the answers are to."
)


def reading_options(command: Command) -> Command:
    """Adds the options that say how to read files of answers."""
    task = click.option("--task", metavar="COL", help="The column that names the task.")
    worker = click.option("--worker", metavar="COL", help="The column that names the worker.")
    label = click.option(
        "--label", metavar="PATTERN", help="The columns of answers; * matches anything."
    )
    sheet = click.option("--sheet", metavar="NAME", help="The sheet of answers in a workbook.")
    return task(worker(label(sheet(encoding_option(command)))))


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=TABLE)
@codebook_option
@click.option(
    "--suggest-codebook",
    "suggestion",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Only write a codebook worked out from the answers to this file.",
)
@click.option(
    "--method",
    type=click.Choice(aggregation.METHODS),
    default="auto",
    show_default=True,
    help="How to infer the labels.",
)
@click.option(
    "--gold",
    type=TABLE,
    help="Known answers: task and gold, or with a codebook task, question and truth.",
)
@click.option("--tasks", type=TABLE, help="A task file that gives domains or choices by id.")
@click.option("--predictions", type=TABLE, help="Models' labels: task, model and label.")
@reading_options
@click.option(
    "--report",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write a printable quality report to this HTML file.",
)
@click.option("--order", metavar="A,B,C", help="The labels from low to high, for the report.")
@output_options
def aggregate(
    files: tuple[Path, ...],
    codebook: Path | None,
    suggestion: Path | None,
    method: str,
    gold: Path | None,
    tasks: Path | None,
    predictions: Path | None,
    task: str | None,
    worker: str | None,
    label: str | None,
    sheet: str | None,
    encoding: str | None,
    report: Path | None,
    order: str | None,
    as_json: bool,
    output: Path | None,
) -> None:
    """Work out each task's label from files of answers.

    Each FILE is a table with a row for each answer or a column for each annotator; an export
    from MTurk, Label Studio, Toloka, Figure Eight, Zooniverse, Potato, doccano, Qualtrics or
    Google Forms; or a zip of those. The result has the columns task, label, confidence and answers.

    With --codebook, the answers have the columns task, worker and one for each question, or task,
    worker, question and label; or they are an export. The result has each question's columns.

    \b
    Examples:
      crowdsift aggregate answers.csv
      crowdsift aggregate answers.csv --codebook codebook.csv
      crowdsift aggregate export.json --suggest-codebook codebook.csv
      crowdsift aggregate week1.csv week2.xlsx --gold gold.csv -o labels.xlsx
      crowdsift aggregate answers.csv --predictions llm.csv
      crowdsift aggregate answers.csv --tasks tasks.csv --method docs
      crowdsift aggregate ratings.csv --task photo --worker who --label 'verdict*'
      crowdsift aggregate batch_results.csv --label 'Answer.image*'
      crowdsift aggregate ratings.csv --report quality.html --order poor,fair,good
    """
    named = AnswerColumns(task, worker, label)
    inputs = Inputs(files, gold, tasks, named, sheet, encoding, predictions)
    if predictions and (codebook or suggestion or report):
        raise UserError("For --predictions with a codebook or a report, import into a campaign.")
    if predictions and method in ("majority", "bwa"):
        raise UserError(f"The method {method} cannot use --predictions. Leave out --method.")
    if suggestion:
        others = {"codebook": codebook, "gold": gold, "tasks": tasks, "report": report}
        _suggest(inputs, suggestion, others | {"order": order, "output": output}, as_json)
        return
    if order is not None and codebook:
        raise UserError("--order is not for a codebook: there, give the question the type scale.")
    if order is not None and report is None:
        raise UserError("--order is for the report's ordinal alpha, so it needs --report FILE.")
    if would_overwrite(report, *files, gold, tasks, codebook, output):
        raise UserError(f"The report would overwrite {report}. Give it a file of its own.")
    if would_overwrite(output, *files, gold, tasks, codebook, predictions):
        raise UserError(f"The labels would overwrite {output}. Give them a file of their own.")
    if codebook:
        columns, rows = _labels_by_question(inputs, codebook, method, report)
    else:
        columns, rows = _labels(inputs, method, order, report)
    emit(columns, rows, as_json=as_json, output=output)


def _labels(inputs: Inputs, method: str, order: str | None, report: Path | None) -> Labels:
    inferred = file_labels.infer_labels(inputs, method, order, say_encodings, say)
    result = inferred.result
    if not result.calibrated_on:
        say(OWN_ESTIMATE)
    if report:
        write_file(report, render_report(inferred).encode())
    rows = (
        (str(key), str(choice), round(result.confidence[key], 4), result.answers[key])
        for key, choice in result.labels.items()
    )
    return COLUMNS, rows


def _labels_by_question(inputs: Inputs, codebook: Path, method: str, report: Path | None) -> Labels:
    inferred = coded_labels.infer_labels(inputs, codebook, method, say_encodings, say)
    say("\n".join(inferred.summary()))
    if unchecked := inferred.uncalibrated:
        some = any(inferred.sheet.calibrated_on.values())
        say(f"For {listed(unchecked)}: {OWN_ESTIMATE}" if some else OWN_ESTIMATE)
    if report:
        responses = ResponseTable(inferred.answers)
        source = CodebookSource("Annotation study", inferred.sheet, responses, method)
        write_file(report, render_codebook_report(source).encode())
    table = LabelTable(inferred.sheet, ((one.task, one.responses) for one in inferred.answers))
    return table.columns, table.rows()


def _suggest(inputs: Inputs, file: Path, others: Mapping[str, object], as_json: bool) -> None:
    if given := [f"--{flag}" for flag, value in others.items() if value is not None]:
        raise UserError(f"--suggest-codebook only writes a codebook; leave out {', '.join(given)}.")
    # The owner may have spent an hour correcting the last suggestion.
    if file.is_file() and not is_stream(file):
        raise UserError(f"{file} exists already. Give the codebook a new file.")
    codebook, notes = coded_labels.suggest_codebook(inputs, say_encodings)
    emit(*codebook_table(codebook), as_json=as_json, output=file)
    for note in notes:
        say(note)
    questions = counted(len(codebook.questions), "question")
    say(f"Wrote {questions} to {file}. Check the types and choices, then pass it as --codebook.")
