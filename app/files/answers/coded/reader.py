"""Reads files of answers against a codebook, each in its own format, and merges them."""

from collections.abc import Mapping, Sequence

from crowdsift.algorithms.questions.base import BadResponse, Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files import column_names as names
from crowdsift.app.files.answers.alignment import align
from crowdsift.app.files.answers.coded.columns import (
    RESPONSE,
    column_of_questions,
    questions_named,
)
from crowdsift.app.files.answers.coded.repeats import combined
from crowdsift.app.files.answers.coded.results import CodedAnswers
from crowdsift.app.files.answers.coded.sheet import read_sheet
from crowdsift.app.files.answers.coded.stacking import by_annotator
from crowdsift.app.files.answers.extraction import REPLACED, Extracted
from crowdsift.app.files.answers.layout import ColumnOptions
from crowdsift.app.files.answers.mismatches import check_task_ids, lookalikes
from crowdsift.app.files.answers.privacy import masked
from crowdsift.app.files.answers.reader import holds_answers
from crowdsift.app.files.answers.sheets.plain_tables import are_annotators
from crowdsift.app.files.answers.tools.coded import coded_export
from crowdsift.app.files.column_names import named, plain
from crowdsift.app.files.problems import BadRows, counted, listed, quoted
from crowdsift.app.files.tables.table import Table


def holds_coded_answers(table: Table, codebook: Codebook) -> bool:
    """Tells a file of answers to the codebook from a file of tasks, which may hold gold."""
    if holds_answers(table):
        return True
    questions = questions_named(codebook, table.columns)
    free = [column for column in table.columns if column not in questions]
    workers = named(free, names.WORKER)
    is_long = named(table.columns, RESPONSE) and column_of_questions(table, codebook, free)
    if not (workers and (questions or is_long) and are_annotators(table, workers)):
        return False
    # In a file of tasks, “user” may also be one side of a dialogue.
    if all(plain(column) == "user" for column in workers):
        tasks = named(free, names.TASK + names.TASK_BY_KIND + names.ID)
        users = table.values(workers[0])
        once_each = not tasks or len(set(table.values(tasks[0]))) == len(users)
        return not once_each or (len(set(users)) == 1 < len(users))
    return True


def read_coded(tables: Sequence[Table], codebook: Codebook, options: ColumnOptions) -> CodedAnswers:
    """Merges the tables. One error names the cells, in all of them, that cannot be read."""
    if not codebook.questions:
        raise UserError("The campaign has no questions yet. Add them on its Questions page first.")
    read, options = CodedAnswers(codebook), options._replace(among_others=len(tables) > 1)
    export = coded_export(tables, options, codebook)
    exported = export.tables if export else []
    sheets = [(table, ColumnOptions()) for table in exported if table.rows]
    count = len(sheets)
    sheets += [by_annotator(t, codebook, options) for t in (export.others if export else tables)]
    files = _read_all(sheets, codebook)
    align(files[count:])
    if export:
        read.notes, read.readings = list(export.notes), list(export.readings)
        read.inputs, read.slot_inputs = export.inputs, export.slot_inputs
        read.gold = _marked_gold(export.gold, codebook, read.notes)
    read.readings += [found.reading for found in files[count:]]
    mismatched = check_task_ids(files[count:])
    for found in files:
        _merge(read, found)
    if not read.answers:
        raise UserError("\n".join([*map(masked, read.notes), "There are no answers to read."]))
    asked = frozenset().union(*{given.asked for given in read.answers.values()})
    if lacking := [question.name for question in codebook.active if question.id not in asked]:
        read.notes.append(f"The answers do not cover {listed(lacking)} of the codebook.")
    read.notes += mismatched + lookalikes("task", read.tasks) + lookalikes("worker", read.workers)
    read.notes = list(map(masked, read.notes))
    for reading in read.readings:
        reading.name, reading.label = masked(reading.name), masked(reading.label)
    return read


def _read_all(sheets: Sequence[tuple[Table, ColumnOptions]], codebook: Codebook) -> list[Extracted]:
    files, refusals = [], []
    for table, options in sheets:
        try:
            files.append(read_sheet(table, codebook, options))
        except BadRows as error:
            refusals.append(error)
    if refusals:
        raise UserError("\n".join(map(str, refusals))) if refusals[1:] else refusals[0]
    return files


def _merge(read: CodedAnswers, found: Extracted) -> None:
    read.notes += found.notes
    read.inputs |= found.inputs
    replaced = 0
    for pair in read.answers.keys() & found.labels.keys():
        found.labels[pair], again = combined(read.answers[pair], found.labels[pair])
        replaced += again
    if replaced:
        read.notes.append(
            f"{found.reading.name}: left out {counted(replaced, 'row')} {REPLACED} in another file."
        )
    read.answers |= found.labels


def _marked_gold(
    marked: Mapping[str, Mapping[str, str]], codebook: Codebook, notes: list[str]
) -> dict[str, Responses]:
    """The gold that an export marks, for the questions that have a right answer."""
    gold: dict[str, Responses] = {}
    unreadable = []
    for task, cells in marked.items():
        for name, cell in cells.items():
            question = codebook.named(name)
            if question and question.has_right_answer and cell.strip():
                try:
                    if (value := question.from_cell(cell)) is not None:
                        gold.setdefault(task, {})[question.id] = value
                except BadResponse as error:
                    unreadable.append(f"task {quoted(task)}, {quoted(name)}: {error}")
    if unreadable:
        notes.append(f"Left out {counted(len(unreadable), 'gold value')}; first {unreadable[0]}")
    return gold
