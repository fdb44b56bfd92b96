"""`crowdsift plan`: forecast accuracy and cost before paying, with no database."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from crowdsift.app.cli.common import TABLE, encoding_option, progress_bar, say, say_encodings
from crowdsift.app.cli.output import emit, output_options, would_overwrite
from crowdsift.app.errors import UserError, bad_values_as_user_errors
from crowdsift.app.files.answers import answer_tables_at
from crowdsift.app.files.answers.layout import ColumnOptions
from crowdsift.app.files.codebooks.reader import read_codebook
from crowdsift.app.files.tables.table import read_table_file
from crowdsift.app.runtime.processes import process_pool
from crowdsift.app.services.planning import pilots
from crowdsift.app.services.planning.coded_plans import subject_of
from crowdsift.app.services.planning.pilot_models import ModelOptions
from crowdsift.simulator.crowds.crowd import PRESETS
from crowdsift.simulator.planning.advice import summary
from crowdsift.simulator.planning.fees import PLATFORMS
from crowdsift.simulator.planning.plan import make_plan
from crowdsift.simulator.planning.questions import USUAL_FIXED_ANSWERS
from crowdsift.simulator.planning.request import USUAL_TARGET, PlanRequest


@click.command(context_settings={"show_default": True})
@click.option("--tasks", type=int, required=True, help="How many tasks need a label.")
@click.option("--choices", type=int, help="How many a task offers. [default: the pilot's, else 2]")
@click.option("--codebook", type=TABLE, help="The questions that each task is asked.")
@click.option(
    "--question",
    metavar="NAME",
    help="The one whose accuracy to forecast. [default: the first with one right choice]",
)
@click.option(
    "--fixed-answers",
    type=int,
    help=f"A task's, for opinions, numbers and texts. [default: {USUAL_FIXED_ANSWERS}]",
)
@click.option("--crowd", type=click.Choice(list(PRESETS)), help="Who answers. [default: paid]")
@click.option("--accuracy", type=float, help="One annotator's, such as 0.8, if not the crowd's.")
@click.option("--pilot", type=TABLE, help="Real answers to fit the crowd to.")
@click.option("--gold", type=TABLE, help="The pilot's known answers, in the columns task and gold.")
@click.option("--predictions", type=TABLE, help="A model's labels for the pilot's tasks.")
@click.option("--model", metavar="NAME", help="Which of them to compare. [default: the best]")
@click.option("--model-cost", type=float, help="In dollars for 1,000 tasks. [default: free]")
@click.option("--task", metavar="COL", help="The pilot's column that names the task.")
@click.option("--worker", metavar="COL", help="The pilot's column that names the worker.")
@click.option("--label", metavar="PATTERN", help="Its columns of answers; * matches anything.")
@click.option("--sheet", metavar="NAME", help="The pilot's sheet in a workbook.")
@encoding_option
@click.option(
    "--seconds",
    type=float,
    help=f"For one answer. [default: the pilot's median, else {PlanRequest.seconds}, or more with "
    "several questions]",
)
@click.option("--hourly-pay", type=float, default=PlanRequest.hourly_pay, help="In dollars.")
@click.option(
    "--platform",
    type=click.Choice(list(PLATFORMS)),
    default=PlanRequest.platform,
    help="Whose fees and minimum pay apply.",
)
@click.option("--fee", type=float, help="A share on top of pay, such as 0.2, if not the usual.")
@click.option("--target", type=float, help=f"The accuracy to reach. [default: {USUAL_TARGET}]")
@click.option("--budget", type=float, help="The most to spend, in place of a target.")
@click.option("--workers", type=int, help="Annotators at work. [default: by the amount of work]")
@click.option("--seed", type=int, default=PlanRequest.seed, help="For the simulations.")
@output_options
def plan(
    choices: int | None,
    codebook: Path | None,
    question: str | None,
    fixed_answers: int | None,
    crowd: str | None,
    accuracy: float | None,
    pilot: Path | None,
    gold: Path | None,
    predictions: Path | None,
    model: str | None,
    task: str | None,
    worker: str | None,
    label: str | None,
    sheet: str | None,
    encoding: str | None,
    seconds: float | None,
    as_json: bool,
    output: Path | None,
    **settings: Any,
) -> None:
    """Forecast accuracy and cost, and recommend a way to run a campaign.

    A row is one option: a fixed or adaptive number of answers a task, from people who are
    untrained, all trained, or screened. low to high and cost_low to cost_high are 90% intervals.
    chance is that of reaching the target, or of staying within the budget. replacements are the
    further people to recruit for those who leave; cost includes their replacement_cost.
    With a codebook, the accuracy is for one question, and the cost for all of them.
    With predictions, it compares people alone, the model with an audit, and both.

    \b
    Examples:
      crowdsift plan --tasks 5000
      crowdsift plan --tasks 800 --choices 4 --crowd colleagues --workers 3 --platform in-house
      crowdsift plan --tasks 5000 --pilot answers.csv --gold gold.csv --budget 900 -o plan.xlsx
      crowdsift plan --tasks 5000 --pilot answers.csv --gold gold.csv --predictions llm.csv
      crowdsift plan --tasks 2000 --codebook codebook.csv --question severity --seconds 25
    """
    if pilot and (crowd or accuracy is not None):
        raise UserError("A pilot describes the crowd, so leave out --crowd and --accuracy.")
    if not pilot and (gold or task or worker or label or sheet or encoding):
        raise UserError(
            "--gold, --task, --worker, --label, --sheet and --encoding need --pilot FILE."
        )
    if predictions and not pilot:
        raise UserError("A model is judged against people, so --predictions needs --pilot FILE.")
    if not predictions and (model or settings["model_cost"] is not None):
        raise UserError("--model and --model-cost need --predictions FILE.")
    if codebook and choices is not None:
        raise UserError("The codebook gives the choices, so leave out --choices.")
    if not codebook and (question or fixed_answers is not None):
        raise UserError("--question and --fixed-answers need --codebook FILE.")
    if would_overwrite(output, pilot, gold, codebook, predictions):
        raise UserError(f"The plan would overwrite {output}. Give it a file of its own.")
    subject = None
    if codebook:
        subject = subject_of(read_codebook(read_table_file(codebook)), question, fixed_answers)
    with bad_values_as_user_errors():
        request = PlanRequest(
            choices=PlanRequest.choices if choices is None else choices,
            seconds=PlanRequest.seconds if seconds is None else seconds,
            **settings,
        )
        if pilot:
            tables = answer_tables_at(pilot, sheet, encoding)
            known = None
            if gold and not gold.samefile(pilot):
                known = read_table_file(gold, encoding=encoding)
            predicted = read_table_file(predictions, encoding=encoding) if predictions else None
            say_encodings([*tables, *filter(None, (known, predicted))])
            columns = ColumnOptions(task=task, worker=worker, label=label)
            models = ModelOptions(model, predicted)
            read, notes = pilots.of_tables(tables, known, columns, subject, choices, models)
            for note in filter(None, (*notes, read.note)):
                say(note)
            request = replace(request, crowd=read.crowd, choices=read.choices, model=read.model)
            if seconds is None and (seconds := read.seconds) is not None:
                say(f"An answer took {seconds:g} seconds in the pilot (the median).")
                request = replace(request, seconds=seconds)
        if subject:
            request = subject.applied_to(request, seconds)
        if crowd:
            request = replace(request, crowd=PRESETS[crowd])
        if accuracy is not None:
            request = replace(request, crowd=replace(request.crowd, accuracy=accuracy))
    with process_pool() as executor, progress_bar("Planning") as progress:
        made = make_plan(request, executor, progress)
    table = made.table()
    emit(table.columns, table.rows, as_json=as_json, output=output)
    scope = request.questions.notes() if request.questions else []
    ways = (f"{made.options[at].way}: {summary(made.options[at])}." for at in made.ways())
    for line in (made.sentence, *ways, *scope, *made.warnings):
        say(line)
