"""Imports files of predictions, for the Models page and the command."""

from dataclasses import dataclass, field
from functools import partial

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.advice import advice
from crowdsift.app.errors import UserError
from crowdsift.app.files import column_names as names
from crowdsift.app.files.choices import loosely
from crowdsift.app.files.column_names import plain
from crowdsift.app.files.predictions.columns import guess_columns, task_column
from crowdsift.app.files.predictions.reader import PredictionRow, read_rows
from crowdsift.app.files.problems import listed, quoted
from crowdsift.app.files.tables.table import Table, read_table
from crowdsift.app.files.tables.workbooks import SeveralSheets
from crowdsift.app.files.tasks.predicted import ModelOptions
from crowdsift.app.instance import Instance
from crowdsift.app.models import Job
from crowdsift.app.services.common import campaigns, jobs
from crowdsift.app.services.common.jobs import JobResult, Progress
from crowdsift.app.services.importing.answers.answer_files import parse_files
from crowdsift.app.services.importing.answers.held_answers import Files
from crowdsift.app.services.importing.prediction_changes import PredictionChanges
from crowdsift.app.services.importing.predictions import adding
from crowdsift.app.services.tasks.choices import choices_by_task
from crowdsift.app.storage.codebooks import load_codebook


@dataclass(frozen=True)
class PredictionReading:
    """How to read the files. Whatever is None is guessed."""

    options: ModelOptions = field(default_factory=ModelOptions)
    task: str | None = None
    sheet: str | None = None
    encoding: str | None = None


@dataclass
class ReadPredictions:
    source: str
    rows: list[PredictionRow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    by_text: bool = False
    has_text: bool = False  # So that it could be a file of tasks too.


def read_files(
    instance: Instance,
    campaign_id: int,
    files: Files,
    reading: PredictionReading,
    progress: Progress = lambda share: None,
) -> ReadPredictions:
    with instance.db.read() as session:
        codebook = load_codebook(session, campaigns.load(session, campaign_id))
        choices = {text for own in choices_by_task(session, campaign_id).values() for text in own}
    return parse_files(instance, files, partial(_read, files, reading, codebook, choices), progress)


def store(
    instance: Instance, campaign_id: int, read: ReadPredictions, skip: bool, progress: Progress
) -> PredictionChanges:
    changes = adding.add_predictions(
        *(instance, campaign_id, read.rows, progress),
        source=read.source,
        skip_invalid=skip,
        by_text=read.by_text,
    )
    changes.notes[:0] = read.notes
    return changes


def brings_tasks(instance: Instance, campaign_id: int, read: ReadPredictions) -> bool:
    """Whether the file has tasks that the campaign lacks. Without ids, all must be new."""
    if not read.has_text:
        return False
    with instance.db.read() as session:
        campaign = campaigns.load(session, campaign_id)
        if read.by_text:
            shown = adding.names_by_text(session, campaign)
            return not any(loosely(row.task) in shown for row in read.rows)
        return not adding.task_ids(session, campaign).keys() >= {row.task for row in read.rows}


def start(instance: Instance, campaign_id: int, files: Files, reading: PredictionReading) -> Job:
    """Starts the import of an upload."""
    if not files:
        raise UserError("Choose a file first.")

    def work(progress: Progress) -> JobResult:
        read = read_files(instance, campaign_id, files, reading, progress)
        changes = store(instance, campaign_id, read, reading.options.skip_invalid, progress)
        message = " ".join([str(changes), *changes.notes])
        return JobResult(campaign_id, message, {"has_predictions": True})

    return jobs.start(instance, "import", "Importing predictions", work)


def _read(
    files: Files, reading: PredictionReading, codebook: Codebook | None, choices: set[str]
) -> ReadPredictions:
    if codebook:
        choices = {n for q in codebook.active for c in q.choices for n in (c.text, c.name)}
    read = ReadPredictions(files[0][0] if len(files) == 1 else "This set of files")
    for at, (name, data) in enumerate(files):
        table = _table(name, data, reading)
        task = task_column(table, reading.task)
        by_text = plain(task) in names.TEXT and not reading.task
        if at and by_text != read.by_text:
            raise UserError("Some files name tasks by id and some by text. Import them apart.")
        columns = guess_columns(table, codebook, choices, reading.options.label, [task])
        rows = read_rows(table, columns, table.values(task), reading.options.model)
        read.rows += (r._replace(place=f"{name}, {r.place}") for r in rows) if files[1:] else rows
        unused = [column for column in table.columns if column not in (task, *columns.used())]
        read.by_text = by_text
        read.has_text = by_text or bool(names.named(unused, names.TEXT + names.MEDIA))
        ignored = f" Ignored {listed(unused)}." if unused else ""
        read.notes.append(f"{name}: took task from {quoted(task)}; {columns}.{ignored}")
        read.notes += filter(None, [table.encoding_note])
    return read


def _table(name: str, data: bytes, reading: PredictionReading) -> Table:
    try:
        return read_table(data, name, reading.sheet, reading.encoding)
    except SeveralSheets as error:
        how = advice(command="Pass --sheet with", page="Under “Sheet”, type")
        raise UserError(
            f"{name} has several sheets with data. {how} one of {listed(error.sheets)}."
        ) from None
