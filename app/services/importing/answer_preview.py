"""How files of answers would be read and imported, for the owner to check first."""

from dataclasses import dataclass, field

from crowdsift.app.errors import UserError
from crowdsift.app.files.answers import FileAnswers, UnclearColumns
from crowdsift.app.files.answers.privacy import public_columns
from crowdsift.app.files.choices import split_choices
from crowdsift.app.files.workbooks import SeveralSheets
from crowdsift.app.instance import Instance
from crowdsift.app.services import campaigns
from crowdsift.app.services.held_answers import Files
from crowdsift.app.services.importing.answer_changes import AnswerChanges, compare_answers
from crowdsift.app.services.importing.answer_files import AnswerColumns, tables_in
from crowdsift.app.services.importing.export_tasks import ExportTasks


@dataclass(frozen=True)
class AnswerReading:
    """How to read the files. `text` and `choices` are for the tasks that have to be made."""

    files: Files
    sheet: str | None
    columns: AnswerColumns
    text: list[str]
    choices: str

    def read(self) -> FileAnswers:
        return self.columns.read(tables_in(self.files, self.sheet))


@dataclass
class AnswerPreview:
    sheets: list[str] = field(default_factory=list)
    column_names: list[str] = field(default_factory=list)
    could_be_tasks: bool = False
    candidates: dict[str, list[str]] = field(default_factory=dict)
    read: FileAnswers | None = None
    export: ExportTasks | None = None
    changes: AnswerChanges | None = None
    problem: str | None = None


def preview(instance: Instance, reading: AnswerReading, campaign_id: int | None) -> AnswerPreview:
    seen = AnswerPreview()
    try:
        tables = tables_in(reading.files, reading.sheet)
        seen.sheets = tables[0].sheets
        seen.column_names = list(dict.fromkeys(c for table in tables for c in table.columns))
        # A task keeps all its columns, so a file with private ones must not go that way.
        seen.could_be_tasks = len(tables) == 1 and public_columns(tables[0]) == tables[0].columns
        seen.read = reading.columns.read(tables)
        seen.export = ExportTasks(seen.read, reading.text)
        choices = split_choices(reading.choices)
        with instance.db.read() as session:
            campaign = campaigns.load(session, campaign_id) if campaign_id else None
            seen.changes = compare_answers(session, campaign, seen.read, seen.export, choices)
    except SeveralSheets as error:
        seen.sheets = error.sheets
    except UnclearColumns as error:
        # The further lines tell a command's user which option to pass.
        seen.candidates, seen.problem = error.candidates, str(error).partition("\n")[0]
    except UserError as error:
        seen.problem = str(error)
    return seen
