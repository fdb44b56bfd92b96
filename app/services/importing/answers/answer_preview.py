"""How files of answers would be read and imported, for the owner to check first."""

from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.single import Single
from crowdsift.app.errors import UserError
from crowdsift.app.files.answers import UnclearColumns
from crowdsift.app.files.answers.coded.form_rules import FormRules
from crowdsift.app.files.answers.coded.results import CodedAnswers
from crowdsift.app.files.answers.controls import how_to_use_codebook
from crowdsift.app.files.answers.privacy import digest, public_columns
from crowdsift.app.files.choices import split_choices
from crowdsift.app.files.tables.plain_text import WrongEncoding
from crowdsift.app.files.tables.table import Table
from crowdsift.app.files.tables.workbooks import SeveralSheets
from crowdsift.app.instance import Instance
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.common.jobs import Progress
from crowdsift.app.services.importing.answers.answer_changes import AnswerChanges
from crowdsift.app.services.importing.answers.answer_files import (
    AnswerColumns,
    ReadAnswers,
    parse_files,
    tables_in,
)
from crowdsift.app.services.importing.answers.answer_writing import compare
from crowdsift.app.services.importing.answers.export_tasks import ExportTasks
from crowdsift.app.services.importing.answers.held_answers import Files
from crowdsift.app.services.importing.answers.recode_imports import compare_recodes

NOTED_FILES = 3
ANSWERS_SHOWN = 6


@dataclass(frozen=True)
class AnswerReading:
    """How to read the files. `text` and `choices` are for the tasks that have to be made."""

    files: Files
    sheet: str | None
    columns: AnswerColumns
    text: list[str]
    choices: str
    encoding: str | None = None
    codebook: Codebook | None = None
    recodes: bool = False  # The answers are a later round's.

    @property
    def codebook_digest(self) -> str:
        """Tells whether a preview was made with this codebook. Empty without one."""
        return digest(repr(self.codebook)) if self.codebook else ""

    def offer(self, instance: Instance) -> Codebook:
        """The codebook worked out from the files."""
        return parse_files(instance, self.files, self._offer)

    def _offer(self) -> Codebook:
        return self.columns.offered_codebook(self.tables())[0]

    def tables(self) -> list[Table]:
        return tables_in(self.files, self.sheet, self.encoding)

    def read(self, instance: Instance, progress: Progress) -> ReadAnswers:
        return parse_files(instance, self.files, self._read, progress)

    def _read(self) -> ReadAnswers:
        return self.columns.read_by(self.tables(), self.codebook)


@dataclass
class AnswerPreview:
    sheets: list[str] = field(default_factory=list)
    encoding: str | None = None
    encoding_note: str = ""
    asks_encoding: bool = False
    column_names: list[str] = field(default_factory=list)
    could_be_tasks: bool = False
    candidates: dict[str, list[str]] = field(default_factory=dict)
    read: ReadAnswers | None = None
    export: ExportTasks | None = None
    changes: AnswerChanges | None = None
    problem: str | None = None
    offered: Codebook | None = None  # Worked out from files that one question does not cover.
    offer_notes: list[str] = field(default_factory=list)

    @property
    def workers(self) -> int:
        if isinstance(self.read, CodedAnswers):
            return len(self.read.workers)
        return len({answer.worker for answer in self.read.answers}) if self.read else 0

    @property
    def first_answers(self) -> list[tuple[str, str, list[tuple[str, str]]]]:
        """The task and worker of each, and its responses in words after their questions' names."""
        if not isinstance(self.read, CodedAnswers):
            first = self.read.answers[:ANSWERS_SHOWN] if self.read else []
            return [(task, worker, [("", label)]) for task, worker, label in first]
        codebook = self.read.codebook
        rules = FormRules(codebook)
        return [
            (
                task,
                worker,
                [(q.name, q.to_words(own[q.id])) for q in codebook.questions if q.id in own],
            )
            for (task, worker), given in islice(self.read.answers.items(), ANSWERS_SHOWN)
            for own in [rules.visible(given) or given.responses]
        ]


def preview(
    instance: Instance, reading: AnswerReading, campaign_id: int | None, progress: Progress
) -> AnswerPreview:
    seen = parse_files(instance, reading.files, partial(_preview_files, reading), progress)
    if seen.read is None:
        return seen
    try:
        seen.export = ExportTasks(seen.read, reading.text)
        choices = split_choices(reading.choices)
        with instance.db.read() as session:
            campaign = campaigns.load(session, campaign_id) if campaign_id else None
            if campaign and reading.recodes:
                seen.changes = compare_recodes(session, campaign, seen.read, seen.export)
            else:
                seen.changes = compare(session, campaign, seen.read, seen.export, choices)
    except UserError as error:
        seen.problem = str(error)
    return seen


def _preview_files(reading: AnswerReading) -> AnswerPreview:
    """The part of a preview that needs no database."""
    seen = AnswerPreview(encoding=reading.encoding, asks_encoding=bool(reading.encoding))
    tables: list[Table] = []
    try:
        tables = reading.tables()
        if other := [table for table in tables if table.encoding_note]:
            seen.encoding, seen.asks_encoding = other[0].encoding, True
            seen.encoding_note = " ".join(table.encoding_note for table in other[:NOTED_FILES])
        seen.sheets = tables[0].sheets
        seen.column_names = list(dict.fromkeys(c for table in tables for c in table.columns))
        # A task keeps all its columns, so a file with private ones must not go that way.
        seen.could_be_tasks = len(tables) == 1 and public_columns(tables[0]) == tables[0].columns
        seen.read = reading.columns.read_by(tables, reading.codebook)
        # Questions that an export packs into one cell, or spreads over several, can be chosen too.
        unpacked = [column for file in seen.read.readings for column in file.columns]
        seen.column_names = list(dict.fromkeys([*seen.column_names, *unpacked]))
    except SeveralSheets as error:
        seen.sheets = error.sheets
    except UnclearColumns as error:
        seen.candidates, seen.problem = error.candidates, str(error)
    except UserError as error:
        seen.problem = str(error)
        seen.asks_encoding |= isinstance(error, WrongEncoding)
    if tables and not reading.codebook and _may_ask_more(seen):
        _add_offer(seen, reading, tables)
    return seen


def _may_ask_more(seen: AnswerPreview) -> bool:
    """Whether the files were refused, or read in part, or with a task made of each question."""
    if seen.read is None:
        return True
    in_part = any(how_to_use_codebook() in note for note in seen.read.notes)
    return in_part or any(file.task.endswith(" question") for file in seen.read.readings)


def _add_offer(seen: AnswerPreview, reading: AnswerReading, tables: list[Table]) -> None:
    try:
        codebook, notes = reading.columns.offered_codebook(tables)
    except UserError:
        return  # The preview says what is wrong with the files.
    if codebook.questions[1:] or not isinstance(codebook.questions[0], Single):
        seen.offered, seen.offer_notes = codebook, notes
