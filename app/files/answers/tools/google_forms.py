"""Google Forms responses: a timestamp, then a column under the text of each question."""

import re
from pathlib import PurePosixPath

from crowdsift.app.files import column_names as names
from crowdsift.app.files.answers.layout import ColumnOptions, Layout, RowValues, source
from crowdsift.app.files.answers.patterns import given_column
from crowdsift.app.files.answers.privacy import EMAIL, mostly
from crowdsift.app.files.answers.questions import chosen_columns, every_question
from crowdsift.app.files.answers.sheets import plain_tables
from crowdsift.app.files.answers.times import moments
from crowdsift.app.files.answers.tools.survey_items import find_items
from crowdsift.app.files.answers.tools.surveys import question_groups
from crowdsift.app.files.column_names import named, plain
from crowdsift.app.files.tables.table import Table

# The form's language decides the heading.
_TIMESTAMP = {
    plain(name)
    for name in (
        *("Timestamp", "Zeitstempel", "Horodateur", "Horodatage", "Marca temporal", "Tijdstempel"),
        *("Carimbo de data/hora", "Informazioni cronologiche", "Отметка времени", "Zaman damgası"),
        *("タイムスタンプ", "타임스탬프", "时间戳记", "時間戳記"),
    )
}
_QUIZ = re.compile(r"(total )?score|.*\[(score|feedback)\]", re.IGNORECASE | re.DOTALL)


def recognises(table: Table) -> bool:
    """Whether the table is from Google Forms.

    A log of answers or a table of tasks can start with a timestamp too.
    """
    first, *others = table.columns or [""]
    usual = names.TASK + names.TASK_OTHERWISE + names.TEXT + names.MEDIA + names.LABEL
    headed = named(others, [name for name in usual if name != "comment"])
    return plain(first) in _TIMESTAMP and bool(others) and not headed


def layout(table: Table, options: ColumnOptions) -> Layout:
    if options.task and not options.every_question:
        # A form that was filled in once for each task is a long table.
        return plain_tables.layout(table, options)
    worker = _worker_column(table, options.worker)
    task = options.task and given_column(table, "task", options.task)
    offered = [c for c in table.columns[1:] if c not in (worker, task) and not _QUIZ.fullmatch(c)]
    asked = [column for column in offered if plain(column) != "name"]
    notes: list[str] = []
    if options.every_question:
        chosen = every_question(table, options, offered, asked, notes)
    else:
        chosen = chosen_columns(table, options.label, offered, question_groups(table, asked), notes)
    stem, count = PurePosixPath(table.name).stem, len(table.rows)
    numbered = RowValues("each response", [f"{stem} {number + 1}" for number in range(count)])
    found = Layout(
        table,
        "Google Forms responses",
        source(table, task) if task else None,
        source(table, worker) if worker else numbered,
        {column: table.values(column) for column in chosen},
        separators=";,",
        question_inputs={column: {"text": [column] * count} for column in chosen},
        times=moments(table, table.columns[0]),
        notes=notes,
    )
    if options.every_question:
        find_items(found, {column: re.sub(r" \(\d+\)$", "", column) for column in chosen}, options)
    return found


def _worker_column(table: Table, given: str | None) -> str | None:
    if given:
        return given_column(table, "worker", given)
    addresses = [column for column in table.columns if mostly(EMAIL, table.values(column))]
    columns = [*named(table.columns, names.WORKER), *addresses]
    return next((column for column in columns if all(table.values(column))), None)
