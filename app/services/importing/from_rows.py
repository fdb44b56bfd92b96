"""Imports the rows or files that a program sends, with no preview. Rows are read as a JSON file."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.advice import Place, advising_for
from crowdsift.app.errors import InvalidValues, UserError
from crowdsift.app.files.answers.layout import THE_FILE
from crowdsift.app.files.answers.results import FileReading
from crowdsift.app.files.answers.spellings import spelling_key
from crowdsift.app.files.predictions.columns import holds_only_predictions
from crowdsift.app.files.problems import BadRows, quoted
from crowdsift.app.files.tables.sent_rows import SentRows, batch_words, called_a_batch
from crowdsift.app.files.tasks.predicted import ModelOptions
from crowdsift.app.instance import Instance
from crowdsift.app.models import Job
from crowdsift.app.services.common import campaigns, jobs
from crowdsift.app.services.common.jobs import JobResult, Progress, Work
from crowdsift.app.services.importing import from_file, gold_tables, imports, uploads
from crowdsift.app.services.importing.answers import answer_files
from crowdsift.app.services.importing.answers.answer_changes import NotChoices
from crowdsift.app.services.importing.answers.answer_files import AnswerColumns, ReadAnswers
from crowdsift.app.services.importing.answers.held_answers import Files
from crowdsift.app.services.importing.changes import Changes
from crowdsift.app.services.importing.imports import Destination, NewCampaign
from crowdsift.app.services.importing.outcomes import outcome
from crowdsift.app.services.importing.predictions import from_files
from crowdsift.app.services.importing.task_files import Reading
from crowdsift.app.services.importing.uploaded_codebooks import Sent

Adding = Callable[[Instance, int, Progress], JobResult]  # Into the campaign with that id.

# The readers go by a file's name.
TASKS, ANSWERS, GOLD, PREDICTIONS = "tasks.json", "answers.json", "gold.json", "predictions.json"


@dataclass(frozen=True)
class TaskOptions:
    """How to read tasks. Whatever is not given is guessed."""

    choices: Sequence[str] = ()
    show: Sequence[str] = ()
    sheet: str | None = None
    encoding: str | None = None

    def reading(self, folder: Path) -> Reading:
        choices = json.dumps(list(self.choices)) if self.choices else None
        show = ",".join(self.show) or None
        return Reading(folder, self.sheet, None, choices, self.encoding, show)


def start(instance: Instance, campaign_id: int, what: str, add: Adding) -> Job:
    """Starts an import into a campaign. `add` is one of the functions below, given its rows."""
    campaigns.get(instance, campaign_id)
    work: Work = partial(add, instance, campaign_id)
    if what != "files":
        work = partial(as_batch, work)
    return jobs.start(instance, "import", f"Importing {what}", advising_for(Place.API)(work))


def as_batch(work: Work, progress: Progress) -> JobResult:
    """Does an import of rows, with no file's name in its refusal or notes."""
    with called_a_batch():
        done = work(progress)
    result = done.result or {}
    return replace(done, result=result | {"notes": list(map(batch_words, result["notes"]))})


def start_files(
    instance: Instance, campaign_id: int, files: Sequence[Sent], options: TaskOptions
) -> Job:
    """Starts the import of files: as tasks, or as answers if they hold those."""
    if not files:
        raise InvalidValues({"files": "Send each file as a part named “files” of a form."})
    folder = uploads.folder_of(instance, uploads.save(instance, files))
    try:
        return start(instance, campaign_id, "files", partial(_add_folder, folder, options))
    except UserError:
        uploads.discard(folder)
        raise


def import_tasks(
    instance: Instance, into: Destination, rows: SentRows, options: TaskOptions, progress: Progress
) -> tuple[int, Changes]:
    if not options.show:
        codebook = (
            into.codebook
            if isinstance(into, NewCampaign)
            else from_file.codebook_of(instance, into)
        )
        _refuse(_other_kinds([(TASKS, rows.beginning)], options, codebook))
    folder = uploads.folder_of(instance, uploads.save(instance, [(TASKS, BytesIO(rows.data))]))
    try:
        return imports.import_tasks(instance, into, options.reading(folder), progress)
    finally:
        uploads.discard(folder)


def add_tasks(
    rows: SentRows, options: TaskOptions, instance: Instance, campaign_id: int, progress: Progress
) -> JobResult:
    return outcome(*import_tasks(instance, campaign_id, rows, options, progress))


def add_answers(
    rows: SentRows, recodes: bool, instance: Instance, campaign_id: int, progress: Progress
) -> JobResult:
    files = [(ANSWERS, rows.data)]
    read = _parsed_answers(instance, campaign_id, files, progress, TaskOptions())
    # A file lends its name to its annotator, but here every batch would be the same person's.
    if any(reading.worker == THE_FILE for reading in read.readings):
        raise UserError("Say whose answers these are: give each row a “worker”.")
    try:
        return _add_answers(instance, campaign_id, read, progress, TaskOptions(), recodes)
    except NotChoices as error:
        locate = partial(_rows_with, rows, read.readings[0], error.problems)
        if problems := answer_files.parse_files(instance, files, locate, progress):
            raise BadRows(ANSWERS, problems) from None
        raise


def _rows_with(
    rows: SentRows, reading: FileReading, wrong: dict[tuple[str, str], str]
) -> list[str]:
    """The problem of each row with a `wrong` task and label, if each of those has one column."""
    table = rows.table(ANSWERS)
    columns = {quoted(column): column for column in table.columns}
    if not {reading.task, reading.label} <= columns.keys():
        return []
    said = {(task, spelling_key(label)): problem for (task, label), problem in wrong.items()}
    tasks, labels = (table.values(columns[words]) for words in (reading.task, reading.label))
    return [
        f"{table.place(row)}: {problem}"
        for row, task, label in zip(table.rows, tasks, labels, strict=True)
        if (problem := said.get((task, spelling_key(label))))
    ]


def add_gold(rows: SentRows, instance: Instance, campaign_id: int, progress: Progress) -> JobResult:
    files = [(GOLD, rows.data)]
    table = answer_files.parse_files(instance, files, partial(rows.table, GOLD), progress)
    return outcome(campaign_id, gold_tables.add_gold(instance, campaign_id, table, progress))


def add_predictions(
    rows: SentRows, options: ModelOptions, instance: Instance, campaign_id: int, progress: Progress
) -> JobResult:
    files, reading = [(PREDICTIONS, rows.data)], from_files.PredictionReading(options)
    read = from_files.read_files(instance, campaign_id, files, reading, progress)
    # A file lends its name to its model, but here every batch would then replace the one before.
    unnamed = PurePosixPath(PREDICTIONS).stem
    if not options.model and any(row.model == unnamed for row in read.rows):
        problem = "Say whose predictions these are: give each row a “model”, or one for them all."
        raise InvalidValues({"model": problem})
    changes = from_files.store(instance, campaign_id, read, options.skip_invalid, progress)
    return outcome(campaign_id, changes)


def _add_folder(
    folder: Path, options: TaskOptions, instance: Instance, campaign_id: int, progress: Progress
) -> JobResult:
    try:
        if not options.show:
            codebook = from_file.codebook_of(instance, campaign_id)
            files = answer_files.table_files(folder)
            kinds = partial(_other_kinds, files, options, codebook)
            found = answer_files.parse_files(instance, files, kinds, progress)
            if found and set(found.values()) == {"answers"}:
                read = _parsed_answers(instance, campaign_id, files, progress, options)
                return _add_answers(instance, campaign_id, read, progress, options)
            _refuse(found)
        reading = options.reading(folder)
        return outcome(*imports.import_tasks(instance, campaign_id, reading, progress))
    finally:
        uploads.discard(folder)


def _parsed_answers(
    instance: Instance, campaign_id: int, files: Files, progress: Progress, options: TaskOptions
) -> ReadAnswers:
    parse = partial(_read_answers, files, options, from_file.codebook_of(instance, campaign_id))
    return answer_files.parse_files(instance, files, parse, progress)


def _add_answers(
    instance: Instance,
    campaign_id: int,
    read: ReadAnswers,
    progress: Progress,
    options: TaskOptions,
    recodes: bool = False,
) -> JobResult:
    choices = json.dumps(list(options.choices))
    done = imports.import_answers(instance, campaign_id, read, progress, choices, recodes=recodes)
    return outcome(*done, read.notes)


def _read_answers(files: Files, options: TaskOptions, codebook: Codebook | None) -> ReadAnswers:
    tables = answer_files.tables_in(files, options.sheet, options.encoding)
    return AnswerColumns().read_by(tables, codebook)


def _other_kinds(files: Files, options: TaskOptions, codebook: Codebook | None) -> dict[str, str]:
    """What each table holds that does not look like tasks, by its name."""
    try:
        tables = answer_files.tables_in(files, options.sheet, options.encoding)
    except UserError:
        return {}  # The reader of tasks says what is wrong with it.
    if AnswerColumns().find_answers_in(tables, codebook):
        return {t.name: "predictions" if holds_only_predictions(t) else "answers" for t in tables}
    return {table.name: "predictions" for table in tables if holds_only_predictions(table)}


def _refuse(kinds: dict[str, str]) -> None:
    """Refuses answers and predictions, which as tasks would overwrite those that they name."""
    for name, kind in kinds.items():
        raise UserError(
            f"{name} looks like {kind}, not like tasks. Add its rows as {kind}. If it does "
            "hold tasks, name the columns to show in “show”."
        )
