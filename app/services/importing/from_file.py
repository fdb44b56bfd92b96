"""Reads a task file, to preview an import or to carry it out."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from sqlmodel import col, select

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import BadRows
from crowdsift.app.files.tables.plain_text import WrongEncoding
from crowdsift.app.files.tables.workbooks import SeveralSheets
from crowdsift.app.files.tasks.columns import TaskColumns
from crowdsift.app.files.tasks.predicted import UnclearLabels
from crowdsift.app.files.tasks.rows import Stored, TaskRow
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Task
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.common.jobs import Progress
from crowdsift.app.services.importing import writing
from crowdsift.app.services.importing.changes import Changes, compare
from crowdsift.app.services.importing.content import stored_fields
from crowdsift.app.services.importing.media_checks import preview_media
from crowdsift.app.services.importing.task_files import ParsedTasks, Reading, open_tasks
from crowdsift.app.services.tasks.choices import former_texts, shared_choices
from crowdsift.app.services.tasks.layouts import layout_of
from crowdsift.app.services.tasks.shown_fields import ShownField, arranged
from crowdsift.app.storage.codebooks import load_codebook
from crowdsift.app.storage.fields import files_of


@dataclass
class Preview:
    codebook: Codebook | None = None
    sheets: list[str] = field(default_factory=list)
    sheet: str | None = None
    encoding: str | None = None
    encoding_note: str = ""
    asks_encoding: bool = False
    column_names: list[str] = field(default_factory=list)
    columns: TaskColumns = field(default_factory=TaskColumns)
    choices: tuple[str, ...] = ()
    choices_are_fixed: bool = False
    rows: list[TaskRow] = field(default_factory=list)
    thumbnails: dict[str, str | None] = field(default_factory=dict)
    changes: Changes | None = None
    unclear: UnclearLabels | None = None
    predictions: Counter[str] = field(default_factory=Counter)  # By model.
    only_predictions: bool = False
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def fields_of(self, row: TaskRow) -> tuple[ShownField, ...]:
        """A row's fields as annotators will see them. Its files go by their thumbnails' names."""
        stored = stored_fields(row, lambda file: file.name)
        return arranged(stored, self.columns.formats, self.codebook)


def preview(
    instance: Instance,
    reading: Reading,
    campaign_id: int | None,
    progress: Progress,
    codebook: Codebook | None = None,
) -> Preview:
    """How the file would be read. `codebook` is that of a new campaign."""
    seen = Preview(encoding=reading.encoding, asks_encoding=bool(reading.encoding))
    try:
        stored = _stored(instance, campaign_id) if campaign_id else Stored(codebook=codebook)
        seen.codebook = stored.codebook
        with open_tasks(instance, reading, stored, progress) as parsed:
            table = parsed.header
            seen.sheets, seen.sheet, seen.column_names = table.sheets, table.sheet, table.columns
            seen.encoding, seen.encoding_note = table.encoding, table.encoding_note
            seen.asks_encoding |= bool(table.encoding_note)
            seen.columns, seen.choices = parsed.columns, parsed.choices
            seen.unclear, seen.only_predictions = parsed.unclear, parsed.only_predictions
            if parsed.predictions:
                seen.predictions.update(key.model for key in parsed.predictions.guesses)
            seen.choices_are_fixed = bool(stored.choices)
            if not parsed.lacks_choices:
                seen.rows = parsed.checked_rows()
                seen.thumbnails = preview_media(seen.rows)
                seen.notes = parsed.notes
                with instance.db.read() as session:
                    campaign = campaigns.load(session, campaign_id) if campaign_id else None
                    seen.changes = compare(
                        session,
                        campaign,
                        seen.rows,
                        seen.choices,
                        formats=seen.columns.formats,
                        search=table.search,
                    )
    except SeveralSheets as error:
        seen.sheets = error.sheets
    except BadRows as error:
        seen.problems = error.problems
        seen.asks_encoding |= isinstance(error, WrongEncoding)
    except UserError as error:
        seen.problems = [str(error)]
    return seen


def create_campaign(
    instance: Instance,
    name: str,
    reading: Reading,
    progress: Progress,
    codebook: Codebook | None = None,
    **settings: Any,
) -> tuple[Campaign, Changes]:
    with open_tasks(instance, reading, Stored(codebook=codebook), progress) as parsed:
        made, changes = writing.create_campaign(
            instance,
            name,
            parsed.checked_rows(),
            parsed.choices,
            progress,
            codebook=codebook,
            formats=parsed.columns.formats,
            search=parsed.header.search,
            predictions=parsed.predictions,
            **settings,
        )
    return made, _explained(changes, parsed)


def add_tasks(
    instance: Instance,
    campaign_id: int,
    reading: Reading,
    progress: Progress,
    as_new: bool = False,
    most_replaced: int | None = None,
) -> Changes:
    stored = _stored(instance, campaign_id)
    with open_tasks(instance, reading, stored, progress) as parsed:
        rows, file = parsed.checked_rows(), parsed.header.name
        changes = writing.add_tasks(
            instance,
            campaign_id,
            rows,
            parsed.choices,
            file,
            progress,
            as_new,
            most_replaced,
            stored.codebook,
            parsed.columns.formats,
            parsed.header.search,
            parsed.predictions,
        )
    return _explained(changes, parsed)


def codebook_of(instance: Instance, campaign_id: int) -> Codebook | None:
    with instance.db.read() as session:
        return load_codebook(session, campaigns.load(session, campaign_id))


def _explained(changes: Changes, parsed: ParsedTasks) -> Changes:
    return replace(changes, columns=parsed.columns, hidden=parsed.hidden, notes=parsed.notes)


def _stored(instance: Instance, campaign_id: int) -> Stored:
    choices = tuple(shared_choices(instance, campaign_id).values())
    with instance.db.read() as session:
        campaign = campaigns.load(session, campaign_id)
        with_media = select(Task.name, Task.media_name, Task.media, Task.fields)
        with_media = with_media.where(Task.within(campaign), col(Task.media).is_not(None))
        media = {
            task: dict(files_of(fields)) or {written or "": stored or ""}
            for task, written, stored, fields in session.exec(with_media)
        }
        former = former_texts(session, campaign_id).get(None, {})
        return Stored(
            choices, former, media, load_codebook(session, campaign), layout_of(session, campaign)
        )
