"""Sheets with a column for each annotator, where one question or a column of questions is asked."""

from dataclasses import replace

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.files import column_names as names
from crowdsift.app.files.answers.coded.columns import column_of_questions, questions_named
from crowdsift.app.files.answers.layout import ColumnOptions
from crowdsift.app.files.answers.patterns import matching
from crowdsift.app.files.answers.sheets.annotator_columns import annotator_groups, is_one_question
from crowdsift.app.files.answers.sheets.slots import stacked
from crowdsift.app.files.column_names import named
from crowdsift.app.files.copies import free_name
from crowdsift.app.files.tables.rows import Row
from crowdsift.app.files.tables.table import Table


def by_annotator(
    table: Table, codebook: Codebook, options: ColumnOptions
) -> tuple[Table, ColumnOptions]:
    """The sheet with a row for each annotator's cell, and the options to read it with.

    A sheet of any other shape is left as it is.
    """
    columns = table.columns
    if options.worker or named(columns, names.WORKER) or questions_named(codebook, columns):
        return table, options
    if len(codebook.active) > 1 and not column_of_questions(table, codebook, columns):
        return table, options
    if not options.label and (paired := stacked(table)) is not table:
        return paired, options
    if options.label:
        people = matching(options.label, table, columns)
    else:
        groups = annotator_groups(table, columns)
        people = groups[0] if len(groups) == 1 and is_one_question(groups[0]) else []
    if len(people) < 2:
        return table, options
    shared = [column for column in columns if column not in people]
    kept, places = [table.index(c) for c in shared], {c: table.index(c) for c in people}
    rows = [
        Row(row.line, [*(row.cells[at] for at in kept), person, row.cells[place]], row.problem)
        for row in table.rows
        for person, place in places.items()
        if row.cells[place].strip()
    ]
    label = free_name("label", shared)
    long = replace(table, columns=[*shared, "worker", label], rows=rows)
    return long, options._replace(label=label)
