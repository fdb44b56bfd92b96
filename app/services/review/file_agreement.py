"""The table of reliability from files of answers, with no database."""

from collections.abc import Callable
from pathlib import Path

from crowdsift.algorithms.questions.base import CodedChoice, Question, read_number
from crowdsift.algorithms.questions.single import Single
from crowdsift.algorithms.results.ratings import LEVELS
from crowdsift.algorithms.results.responses import ResponseTable
from crowdsift.app.errors import UserError
from crowdsift.app.files.answers.controls import how_to_use_codebook
from crowdsift.app.files.answers.questions import families
from crowdsift.app.files.answers.results import FileReading
from crowdsift.app.files.answers.rounds import first_answers
from crowdsift.app.files.column_names import named
from crowdsift.app.files.problems import listed, quoted
from crowdsift.app.files.tables.table import Table
from crowdsift.app.limits import MAX_CHOICES
from crowdsift.app.services.review.coded_labels import OnTables, answer_tables, read_submissions
from crowdsift.app.services.review.file_labels import Inputs
from crowdsift.app.services.review.reliability_table import Written, pair_table, whole_table
from crowdsift.app.storage.coding import ONLY_NAME, ONLY_QUESTION

LONG_FORM_COLUMNS = ("question", "questionname", "questionid", "variable", "dimension")


def agreement_table(
    inputs: Inputs,
    codebook_file: Path | None,
    pairs: bool,
    on_tables: OnTables,
    say: Callable[[str], None],
) -> Written:
    """The whole table, or the one by pair. Notes go to `say` as they come."""
    tables = [first_answers(table, say) for table in answer_tables(inputs, on_tables)]
    if codebook_file:
        read, answers = read_submissions(inputs, codebook_file, tables, say)
        table = ResponseTable((one.task, one.worker, one.responses, None) for one in answers)
        questions = list(read.codebook.questions)
    else:
        questions, table = _one_question(inputs, tables, say)
    if not any(question.type in LEVELS for question in questions):
        raise UserError("The codebook has only texts, for which agreement is not measured.")
    if len(table) == len(table.tasks):
        say("No task has answers from two annotators, so there is nothing to compare.")
    if pairs:
        return pair_table(questions, table, {worker: str(worker) for worker in table.workers})
    return whole_table(questions, table)


def _one_question(
    inputs: Inputs, tables: list[Table], say: Callable[[str], None]
) -> tuple[list[Question], ResponseTable]:
    """Takes the labels for unordered choices, even if they are numbers."""
    read = inputs.columns.read(tables)
    _check_one_question(tables, read.readings, say)
    for note in read.notes:
        say(note)
    latest = {(task, worker): label for task, worker, label in read.answers}
    ids = {label: at for at, label in enumerate(sorted(set(latest.values())))}
    if len(ids) > MAX_CHOICES:
        say(f"There are {len(ids):,} different labels, too many for each to have a row.")
    if len(ids) > 2 and all(read_number(label) is not None for label in ids):
        say(
            "The labels count as unordered choices. If they are a scale or numbers, "
            "say so in a --codebook."
        )
    column = inputs.columns.label
    name = column if column and any(column in table.columns for table in tables) else ONLY_NAME
    choices = tuple(CodedChoice(at, label) for label, at in ids.items())
    return [Single(ONLY_QUESTION, name, choices=choices)], ResponseTable(
        (task, worker, {ONLY_QUESTION: ids[label]}, None)
        for (task, worker), label in latest.items()
    )


def _check_one_question(
    tables: list[Table], readings: list[FileReading], say: Callable[[str], None]
) -> None:
    """Refuses files of several questions, whose pooled alpha would hide the worst of them."""
    for reading in readings:
        if len(families(reading.stacked)) > 1:
            raise _several(reading.name, f"under {listed(reading.stacked)}")
        if reading.stacked:  # Numbered columns may be several items that are asked the same.
            say(
                f"{reading.name}: took {reading.label} as one question about several items. "
                "If they are different questions, pass a --codebook."
            )
    task_words = {reading.name: reading.task for reading in readings}
    for table in tables:
        for task in (c for c in table.columns if quoted(c) == task_words.get(table.name)):
            tasks = table.values(task)
            for column in named(table.columns, LONG_FORM_COLUMNS):
                if len(set(zip(tasks, table.values(column), strict=True))) > len(set(tasks)):
                    raise _several(table.name, f"as its column {quoted(column)} shows")


def _several(file: str, where: str) -> UserError:
    return UserError(
        f"{file} answers several questions, {where}, and each needs figures of its own. "
        + how_to_use_codebook()
    )
