"""Imports the files that a command names: sorts them into tasks and answers, and imports each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files.predictions.columns import holds_only_predictions
from crowdsift.app.files.problems import listed
from crowdsift.app.files.tables.table import Table
from crowdsift.app.files.tables.workbooks import SeveralSheets
from crowdsift.app.files.tasks.predicted import ModelOptions
from crowdsift.app.instance import Instance
from crowdsift.app.services.common.jobs import Progress
from crowdsift.app.services.importing import imports
from crowdsift.app.services.importing.answers.answer_changes import AnswerChanges
from crowdsift.app.services.importing.answers.answer_files import (
    AnswerColumns,
    ReadAnswers,
    table_files,
    tables_in,
)
from crowdsift.app.services.importing.changes import Changes
from crowdsift.app.services.importing.imports import Destination
from crowdsift.app.services.importing.prediction_changes import PredictionChanges
from crowdsift.app.services.importing.predictions import from_files
from crowdsift.app.services.importing.predictions.from_files import PredictionReading
from crowdsift.app.services.importing.task_files import Reading


@dataclass(frozen=True)
class Options:
    """How to read the files. Whatever is None is guessed."""

    columns: AnswerColumns
    sheet: str | None
    encoding: str | None
    choices: str | None
    show: str | None
    codebook: Codebook | None = None
    predictions: ModelOptions | None = None  # Given if the files' labels are a model's.

    def for_tasks(self, path: Path) -> Reading:
        return Reading(
            path, self.sheet, None, self.choices, self.encoding, self.show, {}, self.predictions
        )


@dataclass(frozen=True)
class SortedFiles:
    tasks: list[Reading]
    answers: ReadAnswers | None  # Those of all the other files, merged.
    choices: str


@dataclass(frozen=True)
class Imported:
    campaign_id: int
    name: str  # Of the file of tasks, or "Answers".
    changes: Changes | AnswerChanges | PredictionChanges


def sort_files(
    paths: Sequence[Path], options: Options, on_tables: Callable[[list[Table]], None]
) -> SortedFiles:
    """Tells files of tasks from files of answers, and reads the answers.

    The tables go to `on_tables` first, since their encoding may explain an error that follows.
    """
    columns = options.columns
    tables = {path: _tables_at(path, options) for path in paths}
    on_tables([table for own in tables.values() for table in own])
    if options.predictions:
        return SortedFiles([options.for_tasks(path) for path in paths], None, "")
    if not options.show and not columns.worker:
        _refuse_predictions(table for own in tables.values() for table in own)
    of_answers = [
        path for path, own in tables.items() if columns.find_answers_in(own, options.codebook)
    ]
    if not of_answers and columns != AnswerColumns():
        of_answers = [path for path, own in tables.items() if own]
    tasks = [options.for_tasks(path) for path in tables if path not in of_answers]
    answer_tables = [table for path in of_answers for table in tables[path]]
    answers = columns.read_by(answer_tables, options.codebook) if answer_tables else None
    if options.show and not tasks:
        raise UserError("--show chooses among the columns of a file of tasks; this holds answers.")
    return SortedFiles(tasks, answers, options.choices or "")


def import_files(
    instance: Instance,
    into: Destination,
    files: SortedFiles,
    progress_of: Callable[[str], AbstractContextManager[Progress]],
    *,
    recodes: bool = False,
) -> Iterator[Imported]:
    """Imports each file of tasks and then the answers, and yields each import as it ends."""
    if recodes and files.tasks:
        raise UserError(
            f"--recodes takes only answers, and none were found in {files.tasks[0].path.name}. "
            "Name its columns with --task and --worker."
        )
    for reading in files.tasks:
        with progress_of(reading.path.name) as progress:
            into, changes = imports.import_tasks(instance, into, reading, progress)
        yield Imported(into, reading.path.name, changes)
    if files.answers:
        with progress_of("Answers") as progress:
            into, added = imports.import_answers(
                instance, into, files.answers, progress, files.choices, recodes=recodes
            )
        yield Imported(into, "Answers", added)


def import_predictions(
    instance: Instance,
    campaign_id: int,
    paths: Sequence[Path],
    options: Options,
    progress_of: Callable[[str], AbstractContextManager[Progress]],
) -> Iterator[Imported]:
    """Imports files of predictions together. A lone file that has new tasks adds those too."""
    given = options.predictions or ModelOptions()
    reading = PredictionReading(given, options.columns.task, options.sheet, options.encoding)
    if not (files := [file for path in paths for file in table_files(path)]):
        raise UserError("No table of predictions was found.")
    read = from_files.read_files(instance, campaign_id, files, reading)
    if len(files) == len(paths) == 1 and from_files.brings_tasks(instance, campaign_id, read):
        tasks = SortedFiles([options.for_tasks(paths[0])], None, "")
        yield from import_files(instance, campaign_id, tasks, progress_of)
        return
    with progress_of("Predictions") as progress:
        changes = from_files.store(instance, campaign_id, read, given.skip_invalid, progress)
    yield Imported(campaign_id, "Predictions", changes)


def _refuse_predictions(tables: Iterable[Table]) -> None:
    for table in filter(holds_only_predictions, tables):
        raise UserError(
            f"{table.name} looks like a model’s predictions. Add them to a campaign with "
            "“campaign import --predictions”. If it does hold tasks, pass --show with the columns "
            "to show."
        )


def _tables_at(path: Path, options: Options) -> list[Table]:
    try:
        return tables_in(table_files(path), options.sheet, options.encoding)
    except SeveralSheets as error:
        raise UserError(
            f"{path.name} has several sheets with data. "
            f"Pass --sheet with one of {listed(error.sheets)}."
        ) from None
