"""Tells files of answers from files of tasks, and reads them."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import IO

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files.answers import FileAnswers, answer_tables, holds_answers, read_answers
from crowdsift.app.files.answers.coded.reader import holds_coded_answers, read_coded
from crowdsift.app.files.answers.coded.results import CodedAnswers
from crowdsift.app.files.answers.layout import ColumnOptions
from crowdsift.app.files.answers.tools.coded import offered_codebook
from crowdsift.app.files.answers.tools.label_studio_storage import is_numbered
from crowdsift.app.files.bundles import file_on_disk, folder_files, zip_files
from crowdsift.app.files.media_types import MEDIA_TYPES, suffix_of
from crowdsift.app.files.problems import check_size
from crowdsift.app.files.tables.table import TABLE_SUFFIXES, Table
from crowdsift.app.instance import Instance
from crowdsift.app.limits import MAX_TABLE_BYTES
from crowdsift.app.services.common.jobs import Progress
from crowdsift.app.services.importing import big_files
from crowdsift.app.services.importing.answers.held_answers import Files
from crowdsift.app.services.importing.big_files import Parsed

ReadAnswers = FileAnswers | CodedAnswers


@dataclass(frozen=True)
class AnswerColumns:
    """The columns that the user named. Whatever is None is recognised."""

    task: str | None = None
    worker: str | None = None
    label: str | None = None

    def read(self, tables: list[Table]) -> FileAnswers:
        return read_answers(tables, task=self.task, worker=self.worker, label=self.label)

    def read_coded(self, tables: list[Table], codebook: Codebook) -> CodedAnswers:
        return read_coded(tables, codebook, ColumnOptions(self.task, self.worker, self.label))

    def read_by(self, tables: list[Table], codebook: Codebook | None) -> ReadAnswers:
        return self.read(tables) if codebook is None else self.read_coded(tables, codebook)

    def offered_codebook(self, tables: list[Table]) -> tuple[Codebook, list[str]]:
        """A codebook worked out from the answers, and notes on what to check in it."""
        return offered_codebook(tables, ColumnOptions(self.task, self.worker, self.label))

    def find_answers_in(self, tables: list[Table], codebook: Codebook | None = None) -> bool:
        holds = partial(holds_coded_answers, codebook=codebook) if codebook else holds_answers
        return bool(tables) and all(holds(t) or self._named_in(t) for t in tables)

    def _named_in(self, table: Table) -> bool:
        if self.worker:
            return self.worker in table.columns
        return any(fnmatchcase(column, self.label or "") for column in table.columns)


def table_files(path: Path) -> Files:
    """The file itself, or the tables in a zip or folder."""
    with ExitStack() as opened:
        if path.is_dir() or suffix_of(path.name) == ".zip":
            inside = list((folder_files if path.is_dir() else zip_files)(path, opened))
            files = [file for file in inside if file.suffix in TABLE_SUFFIXES]
            if not files and len(inside) == 1 and inside[0].suffix == ".txt":
                files = inside
            if not files and all(is_numbered(file.name) for file in inside):
                files = inside
        else:
            files = [] if suffix_of(path.name) in MEDIA_TYPES else [file_on_disk(path, path.name)]
        check_size(path.name, sum(file.size for file in files), MAX_TABLE_BYTES)
        try:
            return sorted((file.name, file.read()) for file in files)
        except OSError as error:
            raise UserError(f"Cannot read {path}: {error.strerror}.") from None


def uploaded_files(streams: Iterable[tuple[str, IO[bytes]]]) -> Files:
    files, size = [], 0
    for name, stream in streams:
        files.append((name, stream.read(MAX_TABLE_BYTES + 1)))
        size += len(files[-1][1])
        check_size("The upload", size, MAX_TABLE_BYTES)
    return files


def tables_in(files: Files, sheet: str | None, encoding: str | None = None) -> list[Table]:
    return [table for name, data in files for table in answer_tables(data, name, sheet, encoding)]


def parse_files(
    instance: Instance,
    files: Files,
    parse: Callable[[], Parsed],
    progress: Progress = lambda share: None,
) -> Parsed:
    """Calls `parse`, in another process if the files are big."""
    if big_files.need_a_process(instance, ((name, len(data)) for name, data in files)):
        return big_files.parse_apart(parse, progress)
    return parse()


def answers_among_tasks(
    instance: Instance,
    folder: Path,
    sheet: str | None,
    encoding: str | None,
    codebook: Codebook | None = None,
) -> Files:
    """An upload's tables, if they hold answers. The task preview reports any fault in them."""
    try:
        files = table_files(folder)
        found = parse_files(
            instance, files, partial(_hold_answers, files, sheet, encoding, codebook)
        )
    except UserError:
        return []
    return files if found else []


def _hold_answers(
    files: Files, sheet: str | None, encoding: str | None, codebook: Codebook | None
) -> bool:
    return AnswerColumns().find_answers_in(tables_in(files, sheet, encoding), codebook)
