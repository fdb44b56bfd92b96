"""The table of reliability from files of answers, with no database."""

from collections.abc import Callable
from pathlib import Path

from crowdsift.algorithms.questions.base import CodedChoice, Question, read_number
from crowdsift.algorithms.questions.single import Single
from crowdsift.algorithms.results.ratings import LEVELS
from crowdsift.algorithms.results.responses import ResponseTable
from crowdsift.app.errors import UserError
from crowdsift.app.limits import MAX_CHOICES
from crowdsift.app.services.review.coded_labels import OnTables, answer_tables, read_submissions
from crowdsift.app.services.review.file_labels import Inputs
from crowdsift.app.services.review.reliability_table import Written, pair_table, whole_table
from crowdsift.app.storage.coding import ONLY_NAME, ONLY_QUESTION


def agreement_table(
    inputs: Inputs,
    codebook_file: Path | None,
    pairs: bool,
    on_tables: OnTables,
    say: Callable[[str], None],
) -> Written:
    """The whole table, or the one by pair. Notes go to `say` as they come."""
    if codebook_file:
        read, answers = read_submissions(inputs, codebook_file, on_tables, say)
        table = ResponseTable((one.task, one.worker, one.responses, None) for one in answers)
        questions = list(read.codebook.questions)
    else:
        questions, table = _one_question(inputs, on_tables, say)
    if not any(question.type in LEVELS for question in questions):
        raise UserError("The codebook has only texts, for which agreement is not measured.")
    if len(table) == len(table.tasks):
        say("No task has answers from two annotators, so there is nothing to compare.")
    if pairs:
        return pair_table(questions, table, {worker: str(worker) for worker in table.workers})
    return whole_table(questions, table)


def _one_question(
    inputs: Inputs, on_tables: OnTables, say: Callable[[str], None]
) -> tuple[list[Question], ResponseTable]:
    """Takes the labels for unordered choices, even if they are numbers."""
    tables = answer_tables(inputs, on_tables)
    read = inputs.columns.read(tables)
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
    named = inputs.columns.label
    name = named if named and any(named in table.columns for table in tables) else ONLY_NAME
    choices = tuple(CodedChoice(at, label) for label, at in ids.items())
    return [Single(ONLY_QUESTION, name, choices=choices)], ResponseTable(
        (task, worker, {ONLY_QUESTION: ids[label]}, None)
        for (task, worker), label in latest.items()
    )
