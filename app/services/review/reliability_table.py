"""The table of reliability as it is written out, for a campaign or for files of answers."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from crowdsift.algorithms.questions.base import Cell, Question, rounded
from crowdsift.algorithms.results.agreement import Reliability, measure, with_choices
from crowdsift.algorithms.results.disagreement import by_group, by_pair
from crowdsift.algorithms.results.ratings import LEVELS, Ratings
from crowdsift.algorithms.results.responses import Grouping, ResponseTable
from crowdsift.app.limits import MAX_CHOICES

COLUMNS = (
    *("question", "choice", "level", "tasks", "annotators", "percent"),
    *("alpha", "alpha_low", "alpha_high", "kappa", "kappa_form", "ac1", "icc", "icc_form"),
    *("next_margin", "more_tasks"),
)
MOST_PAIRS = MOST_GROUPS = 100

Written = tuple[Sequence[str], list[list[Cell]]]


def whole_table(questions: Sequence[Question], table: ResponseTable) -> Written:
    """Each question's row and its choices' rows."""
    rows = []
    for ratings in _each(questions, table):
        # A file without a codebook may have a new label in every row.
        too_many = len(ratings.question.offered) > MAX_CHOICES
        rows += [measure(ratings)] if too_many else with_choices(ratings)
    return COLUMNS, list(map(_cells, rows))


def pair_table(
    questions: Sequence[Question], table: ResponseTable, names: Mapping[Any, str]
) -> Written:
    """Each question's row for each of the pairs of annotators who share most tasks."""
    return (*COLUMNS, "annotator_a", "annotator_b"), [
        [*_cells(measure(theirs)), *sorted(names[table.workers[at]] for at in pair)]
        for ratings in _each(questions, table)
        for pair, theirs in by_pair(ratings, MOST_PAIRS)
    ]


def group_table(questions: Sequence[Question], table: ResponseTable, grouping: Grouping) -> Written:
    """Each question's row within each of the largest groups."""
    largest = grouping.largest(MOST_GROUPS)
    return (*COLUMNS, "group"), [
        [*_cells(measure(theirs)), name]
        for ratings in _each(questions, table)
        for name, theirs in by_group(ratings, largest)
    ]


def _each(questions: Sequence[Question], table: ResponseTable) -> Iterator[Ratings]:
    return (Ratings.of(question, table) for question in questions if question.type in LEVELS)


def _cells(row: Reliability) -> list[Cell]:
    def figures(*values: float | None) -> list[Cell]:
        return [None if (near := rounded(value)) is None else near + 0.0 for value in values]

    choice = row.choice.name if row.choice else None
    return [
        *(row.question.name, choice, row.level, row.tasks, row.annotators),
        None if row.percent is None else round(row.percent, 2),
        *figures(row.alpha, row.alpha_low, row.alpha_high, row.kappa),
        row.kappa_form,
        *figures(row.ac1, row.icc),
        row.icc_form,
        *(row.narrower or (None, None)),
    ]
