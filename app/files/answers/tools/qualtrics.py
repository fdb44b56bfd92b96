"""Qualtrics exports: a row for each response, under two or three rows of headings."""

import re
from collections import defaultdict
from dataclasses import replace

from crowdsift.app.files.answers.controls import how_to_take
from crowdsift.app.files.answers.layout import (
    TYPED,
    ColumnOptions,
    Declared,
    Layout,
    rows_where,
    source,
    with_usual_names,
)
from crowdsift.app.files.answers.patterns import given_column, given_or
from crowdsift.app.files.answers.questions import (
    choice_columns,
    chosen_columns,
    every_question,
    families,
)
from crowdsift.app.files.answers.times import durations, moments
from crowdsift.app.files.answers.tools.boxes import as_lists, ticked_in
from crowdsift.app.files.answers.tools.survey_items import find_items
from crowdsift.app.files.answers.tools.surveys import question_groups
from crowdsift.app.files.column_names import named, plain
from crowdsift.app.files.tables.table import Table

SECONDS = "Duration (in seconds)"
_OWN = (
    *("StartDate", "EndDate", "Status", "IPAddress", "Progress", SECONDS, "Finished"),
    *("RecordedDate", "ResponseId", "RecipientLastName", "RecipientFirstName", "RecipientEmail"),
    *("ExternalReference", "LocationLatitude", "LocationLongitude", "DistributionChannel"),
    "UserLanguage",
)
# The numbers are what an export with numeric values writes for the same states.
_TRIALS = {"survey preview", "survey test", "spam", "preview spam", "1", "2", "8", "9", "12", "17"}
_NOT_A_CHOICE = re.compile(r"_(TEXT|First Click|Last Click|Page Submit|Click Count)$|_DO(_|$)")
SEEN_BUT_UNANSWERED = "-99"


def recognises(table: Table) -> bool:
    own = named(table.columns, ["startdate", "enddate", "recordeddate"])
    return bool(own and named(table.columns, ["responseid"]))


def layout(table: Table, options: ColumnOptions) -> Layout:
    table = with_usual_names(table, _OWN)
    at = table.index("ResponseId")
    top = [row.cells for row in table.rows[:2]]
    headings = [cells for cells in top if re.search("responseid|importid", plain(cells[at]))]
    texts, ids = (
        dict(zip(table.columns, next(rows, []), strict=False))
        for rows in (
            (cells for cells in headings if "ImportId" not in cells[at]),
            (cells for cells in headings if "ImportId" in cells[at]),
        )
    )
    table = replace(table, rows=table.rows[len(headings) :])
    worker = given_or(table, "worker", options.worker, "ResponseId")
    task = options.task and given_column(table, "task", options.task)
    offered = [
        c for c in table.columns if c not in (*_OWN, task) and table.values(c) != worker.values
    ]
    # Embedded data has no question's id, and repeats its name where the question's text belongs.
    asked = [c for c in offered if ("QID" in ids[c] if ids else texts.get(c) != c)]
    answered = [c for c in asked if c.endswith("_TEXT") or not _NOT_A_CHOICE.search(c)]
    asked = [column for column in asked if not _NOT_A_CHOICE.search(column)]
    if any(re.match(r"\d+_", column) for column in asked):
        likely = set(choice_columns(table, asked))
        groups = [group for group in families(asked) if likely.intersection(group)]
    else:
        groups = question_groups(table, asked)
    notes = [] if options.worker else _repeat_visits(table)
    if options.every_question:
        chosen = every_question(table, options, offered, answered, notes)
    else:
        chosen = chosen_columns(table, options.label, offered, groups, notes)
    found = Layout(
        table,
        "Qualtrics export",
        source(table, task) if task else None,
        worker,
        {
            c: ["" if cell == SEEN_BUT_UNANSWERED else cell for cell in table.values(c)]
            for c in chosen
        },
        separators=",",
        dropped=rows_where(table, "Status", _TRIALS, "marked as a preview, a test or spam"),
        question_inputs={c: {"text": [texts[c]] * len(table.rows)} for c in chosen if texts},
        seconds=durations(table, SECONDS),
        times=moments(table, "EndDate"),
        notes=notes,
    )
    if options.every_question:
        wording = {column: texts.get(column, "").strip() for column in chosen}
        _declare(found, wording, ids)
        find_items(found, wording, options)
    return found


def _declare(found: Layout, wording: dict[str, str], ids: dict[str, str]) -> None:
    """Marks the boxes to type in, and joins a question that was exported as a column a choice."""
    boxes: dict[str, dict[str, list[str]]] = defaultdict(dict)
    labels = {}
    for name, cells in found.labels.items():
        column = name
        if "_TEXT" in ids.get(column, column):
            found.declared[column] = Declared(TYPED)
        elif "choiceId" in ids.get(column, "") and "_" in column:
            stem, _, choice = wording[column].rpartition(" - ")
            column, _, number = column.rpartition("_")
            wording[column] = stem.removesuffix(" - Selected Choice")
            boxes[column][choice or number] = cells
        labels[column] = cells
    for column, own in boxes.items():
        labels[column] = as_lists(ticked_in(own))
        found.declared[column] = Declared("single", tuple(own))
    found.labels = labels


def _repeat_visits(table: Table) -> list[str]:
    column = "RecipientEmail"
    addresses = list(filter(None, table.values(column))) if column in table.columns else []
    if len(set(addresses)) == len(addresses):
        return []
    return [
        f"{table.name}: each response counts as a worker, but some recipients responded more "
        "than once. " + how_to_take("worker", column, "count each of them once")
    ]
