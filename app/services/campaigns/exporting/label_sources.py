"""The columns that models add to the labels: where each one came from."""

from collections.abc import Mapping, Sequence

from crowdsift.algorithms.assignment.overlap import Status
from crowdsift.algorithms.engine.sheet import LabelSheet
from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.results.label_table import free_names
from crowdsift.app.services.campaigns.exporting.export_table import Export
from crowdsift.app.services.tasks.labels import STATUS_WORDS, Labels

PEOPLE, MODEL, BOTH = "people", "model", "people and model"

Sources = Mapping[int, str | None]  # By task.


def plain_sources(current: Labels) -> Sources:
    standing = current.standing
    found = {}
    for at, task in enumerate(standing.tasks):
        if standing.status[at] == Status.GOLD:
            found[task] = current.decided.get(task, STATUS_WORDS[Status.GOLD])
        elif standing.label_index[at] >= 0:
            found[task] = _source(standing.answers[at] > 0, standing.modelled[at])
    return found


def question_sources(sheet: LabelSheet, question: Question) -> dict[int, str | None]:
    """The sources of a question's labels, leaving the known ones to the caller."""
    column = sheet.column[question.id]
    answered = sheet.responses[:, column] > 0
    modelled = answered & False if sheet.modelled is None else sheet.modelled[:, column]
    labelled = sheet.applies[:, column] & sheet.has_label(slice(None))[:, column]
    return {
        task: _source(answered[at], modelled[at])
        for at, task in enumerate(sheet.tasks)
        if labelled[at]
    }


def with_sources(table: Export, task_ids: Sequence[int], columns: Mapping[str, Sources]) -> Export:
    """Adds these columns at the end."""
    rows = (
        [*row, *(sources.get(task) for sources in columns.values())]
        for task, row in zip(task_ids, table.rows, strict=True)
    )
    return Export([*table.columns, *free_names(list(columns), table.columns)], rows)


def _source(answered: bool, modelled: bool) -> str:
    return PEOPLE if not modelled else BOTH if answered else MODEL
