"""Reads a task file, to preview an import or to carry it out."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sqlmodel import select

from crowdsift.app.errors import UserError
from crowdsift.app.files.choices import split_choices
from crowdsift.app.files.problems import BadRows
from crowdsift.app.files.sources import TaskSource, open_source
from crowdsift.app.files.task_columns import TaskColumns, guess_columns
from crowdsift.app.files.task_rows import TaskRow, parse_tasks, suggest_choices
from crowdsift.app.files.workbooks import SeveralSheets
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Task
from crowdsift.app.services import campaigns
from crowdsift.app.services.background import Progress
from crowdsift.app.services.choices import shared_choices
from crowdsift.app.services.importing import writing
from crowdsift.app.services.importing.changes import Changes, compare


@dataclass(frozen=True)
class Reading:
    """How to read a file. Whatever is None is guessed."""

    path: Path
    sheet: str | None = None
    columns: TaskColumns | None = None
    choices: str | None = None


@dataclass
class Preview:
    sheets: list[str] = field(default_factory=list)
    sheet: str | None = None
    column_names: list[str] = field(default_factory=list)
    columns: TaskColumns = field(default_factory=TaskColumns)
    choices: tuple[str, ...] = ()
    choices_are_fixed: bool = False
    rows: list[TaskRow] = field(default_factory=list)
    changes: Changes | None = None
    problems: list[str] = field(default_factory=list)


def preview(instance: Instance, reading: Reading, campaign_id: int | None) -> Preview:
    seen = Preview()
    existing = _existing_choices(instance, campaign_id)
    try:
        with open_source(reading.path, reading.sheet) as source:
            table = source.table
            seen.sheets, seen.sheet, seen.column_names = table.sheets, table.sheet, table.columns
            seen.columns = reading.columns or guess_columns(source)
            seen.choices_are_fixed = bool(existing)
            seen.choices = existing or _choices(source, seen.columns, reading)
            if seen.choices or seen.columns.choices:
                media = _stored_media(instance, campaign_id)
                seen.rows = parse_tasks(source, seen.columns, seen.choices, media)
                with instance.db.read() as session:
                    campaign = campaigns.load(session, campaign_id) if campaign_id else None
                    seen.changes = compare(session, campaign, seen.rows, table.name)
    except SeveralSheets as error:
        seen.sheets = error.sheets
    except BadRows as error:
        seen.problems = error.problems
    except UserError as error:
        seen.problems = [str(error)]
    return seen


def create_campaign(
    instance: Instance, name: str, reading: Reading, progress: Progress, **settings: Any
) -> tuple[Campaign, Changes]:
    with open_source(reading.path, reading.sheet) as source:
        columns, choices, rows = _parse(instance, None, source, reading)
        made, changes = writing.create_campaign(instance, name, rows, choices, progress, **settings)
    return made, replace(changes, columns=columns)


def add_tasks(
    instance: Instance, campaign_id: int, reading: Reading, progress: Progress
) -> Changes:
    with open_source(reading.path, reading.sheet) as source:
        columns, choices, rows = _parse(instance, campaign_id, source, reading)
        file_name = source.table.name
        changes = writing.add_tasks(instance, campaign_id, rows, choices, file_name, progress)
    return replace(changes, columns=columns)


def _parse(
    instance: Instance, campaign_id: int | None, source: TaskSource, reading: Reading
) -> tuple[TaskColumns, tuple[str, ...], list[TaskRow]]:
    columns = reading.columns or guess_columns(source)
    choices = _existing_choices(instance, campaign_id) or _choices(source, columns, reading)
    rows = parse_tasks(source, columns, choices, _stored_media(instance, campaign_id))
    return columns, choices, rows


def _stored_media(instance: Instance, campaign_id: int | None) -> dict[str, str]:
    if not campaign_id:
        return {}
    with instance.db.read() as session:
        campaign = campaigns.load(session, campaign_id)
        names = session.exec(select(Task.name, Task.media_name).where(Task.within(campaign)))
        return {task: media for task, media in names if media}


def _choices(source: TaskSource, columns: TaskColumns, reading: Reading) -> tuple[str, ...]:
    if reading.choices is not None:
        return split_choices(reading.choices)
    suggested = suggest_choices(source, columns)
    return suggested if len(suggested) > 1 else ()


def _existing_choices(instance: Instance, campaign_id: int | None) -> tuple[str, ...]:
    return tuple(shared_choices(instance, campaign_id).values()) if campaign_id else ()
