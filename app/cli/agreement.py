"""`crowdsift agreement`: reliability from files of answers, with no database."""

from pathlib import Path

import click

from crowdsift.app.cli.aggregate import codebook_option, reading_options
from crowdsift.app.cli.common import TABLE, say, say_encodings
from crowdsift.app.cli.output import emit, output_options, would_overwrite
from crowdsift.app.errors import UserError
from crowdsift.app.services.importing.answers.answer_files import AnswerColumns
from crowdsift.app.services.review.file_agreement import agreement_table
from crowdsift.app.services.review.file_labels import Inputs


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=TABLE)
@codebook_option
@reading_options
@click.option("--pairs", is_flag=True, help="Give each question's row for each pair of annotators.")
@output_options
def agreement(
    files: tuple[Path, ...],
    codebook: Path | None,
    task: str | None,
    worker: str | None,
    label: str | None,
    sheet: str | None,
    encoding: str | None,
    pairs: bool,
    as_json: bool,
    output: Path | None,
) -> None:
    """Measure how far annotators agree, for each question and choice.

    The files are read as by `crowdsift aggregate`. A row gives percent agreement, Krippendorff's
    alpha with its 95% interval, kappa, and Gwet's AC1 or the ICC. Its choice is blank on a
    question's own row. Without --codebook there is one question, whose labels have no order.

    \b
    Examples:
      crowdsift agreement answers.csv
      crowdsift agreement ana.xlsx ben.xlsx --codebook codebook.csv -o reliability.xlsx
      crowdsift agreement answers.csv --codebook codebook.csv --pairs
    """
    if would_overwrite(output, *files, codebook):
        raise UserError(f"The table would overwrite {output}. Give it a file of its own.")
    inputs = Inputs(files, None, None, AnswerColumns(task, worker, label), sheet, encoding)
    columns, rows = agreement_table(inputs, codebook, pairs, say_encodings, say)
    emit(columns, rows, as_json=as_json, output=output)
