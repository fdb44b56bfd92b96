"""Reads files of answers, each in its own format, and merges them."""

from collections.abc import Collection, Sequence

from crowdsift.app.errors import UserError
from crowdsift.app.files.answers.alignment import align
from crowdsift.app.files.answers.extraction import REPLACED, Extracted, extract, is_earlier
from crowdsift.app.files.answers.layout import ColumnOptions, Layout, check_answers
from crowdsift.app.files.answers.mismatches import check_task_ids, lookalikes
from crowdsift.app.files.answers.privacy import masked
from crowdsift.app.files.answers.results import FileAnswer, FileAnswers
from crowdsift.app.files.answers.sheets import plain_tables
from crowdsift.app.files.answers.spellings import merged_spellings, spelling_key
from crowdsift.app.files.answers.tools.known import tool_layout
from crowdsift.app.files.answers.tools.label_studio_storage import gathered
from crowdsift.app.files.column_names import named
from crowdsift.app.files.problems import counted
from crowdsift.app.files.tables.table import Table


def holds_answers(table: Table) -> bool:
    """Tells a file of answers from a file of tasks."""
    return bool(tool_layout(table)) or plain_tables.recognises(table)


def read_answers(
    tables: Sequence[Table],
    *,
    task: str | None = None,
    worker: str | None = None,
    label: str | None = None,
) -> FileAnswers:
    """Merges the tables. Where a worker answered a task twice, the later answer counts."""
    tables = gathered(tables)
    options = ColumnOptions(task, worker, label, among_others=len(tables) > 1)
    files = [extract(_layout(table, options)) for table in tables]
    align(files)
    mismatched = check_task_ids(files)
    read = _merged(files)
    read.notes += mismatched + lookalikes("task", (answer.task for answer in read.answers))
    read.notes += lookalikes("worker", (answer.worker for answer in read.answers))
    read.notes = list(map(masked, read.notes))
    for reading in read.readings:
        reading.name, reading.label = masked(reading.name), masked(reading.label)
    return read


def check_table(table: Table, questions: Collection[str] = ()) -> None:
    """Refuses a damaged, empty or simulated file. `questions` are the columns that hold answers."""
    check_answers(table)
    for column in named(table.columns, ["simulated"]):
        if column not in questions and "yes" in map(str.lower, table.values(column)):
            raise UserError(
                f"{table.name} comes from a rehearsal or a demo. Its answers are simulated, "
                "so they cannot be used as real ones."
            )


def _layout(table: Table, options: ColumnOptions) -> Layout:
    check_table(table)
    read = tool_layout(table) or plain_tables.layout
    return read(table, options)


def _merged(files: Sequence[Extracted]) -> FileAnswers:
    read = FileAnswers([], [], [found.reading for found in files])
    latest: dict[tuple[str, str], str] = {}
    for found in files:
        read.notes += found.notes
        if again := latest.keys() & found.labels.keys():
            earlier = counted(len(again), "row")
            read.notes.append(
                f"{found.reading.name}: left out {earlier} {REPLACED} in another file."
            )
            for pair in again:
                if is_earlier(found.timings.get(pair), read.timings.get(pair)):
                    del found.labels[pair], found.timings[pair]
                else:
                    read.timings.pop(pair, None)
        latest |= found.labels
        read.timings |= found.timings
        read.inputs |= found.inputs
        read.slot_inputs |= found.slot_inputs
        read.gold |= found.gold
    if not latest:
        raise UserError("\n".join([*read.notes, "There are no answers to read."]))
    exact = {label for found in files if found.exact for label in found.labels.values()}
    usual, notes = merged_spellings(latest.values(), exact)
    read.notes += notes
    read.answers = [
        FileAnswer(task, worker, usual[given]) for (task, worker), given in latest.items()
    ]
    spelt = {spelling_key(spelling): kept for spelling, kept in usual.items()}
    read.gold = {
        task: usual.get(known) or spelt.get(spelling_key(known), known)
        for task, known in read.gold.items()
    }
    return read
