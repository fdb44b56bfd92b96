"""Files of known responses to a codebook's questions."""

from collections.abc import Iterator

from crowdsift.algorithms.questions.base import Question, Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files import column_names as names
from crowdsift.app.files.answers.coded.cells import CellReader
from crowdsift.app.files.answers.coded.columns import (
    RESPONSE,
    column_of_questions,
    question_columns,
    questions_named,
)
from crowdsift.app.files.answers.coded.results import NOTHING_TICKED
from crowdsift.app.files.answers.gold import task_column_of
from crowdsift.app.files.answers.layout import check_rows
from crowdsift.app.files.column_names import named, plain
from crowdsift.app.files.problems import listed, quoted, unnamed_column
from crowdsift.app.files.tables.table import Table

_FORMS = "Use the columns task, question and truth, or task and a column for each question."


def read_coded_gold(
    table: Table, codebook: Codebook, task: str | None, notes: list[str]
) -> dict[str, Responses]:
    """Known responses by task, from a row for each or a column for each question.

    A blank is not gold. In the long form, a multi-select may have a row for each tick.
    """
    check_rows(table)
    task_column = task_column_of(table, task)
    tasks, cells = table.values(task_column), CellReader(table)
    gold: dict[str, Responses] = {}
    opinions: dict[str, None] = {}
    for at, question, column, is_long in _places(table, codebook, task_column, notes):
        row = table.rows[at]
        if not question.has_right_answer:
            opinions[question.name] = None
            continue
        value = cells.read(question, row.cells[table.index(column)], row, column)
        if not tasks[at] or value in (None, NOTHING_TICKED):
            continue
        known = gold.setdefault(tasks[at], {})
        if (earlier := known.setdefault(question.id, value)) == value:
            continue
        if is_long and isinstance(value, tuple) and isinstance(earlier, tuple):
            known[question.id] = tuple(sorted({*earlier, *value}))
        else:
            both = " and ".join(quoted(question.to_words(one)) for one in (earlier, value))
            cells.refuse(row, f"task {quoted(tasks[at])}", f"{quoted(question.name)} is {both}.")
    cells.check()
    notes += cells.notes()
    if opinions:
        notes.append(f"{table.name}: ignored {listed(list(opinions))}, with no right answer.")
    if not gold:
        raise UserError(f"{table.name} has no gold for a question with a right answer. {_FORMS}")
    return gold


def _places(
    table: Table, codebook: Codebook, task: str, notes: list[str]
) -> Iterator[tuple[int, Question, str, bool]]:
    """Each cell of gold: its row, question and column, and whether the table is long."""
    free = [column for column in table.columns if column != task]
    if naming := column_of_questions(table, codebook, free):
        free.remove(naming)
        if not (holding := named(free, names.GOLD + RESPONSE)):
            raise unnamed_column(table.name, table.columns, "holds the gold answers", "truth")
        given = table.values(naming)
        questions = questions_named(codebook, list(dict.fromkeys(given)))
        ignored = [name for name in dict.fromkeys(given) if name and name not in questions]
        yield from (
            (at, questions[name], holding[0], True)
            for at, name in enumerate(given)
            if name in questions
        )
    else:
        questions = _gold_columns(table, codebook, free)
        ignored = [column for column in free if column not in questions]
        for at in range(len(table.rows)):
            yield from ((at, question, column, False) for column, question in questions.items())
    if ignored:
        notes.append(f"{table.name}: ignored {listed(ignored)}, which the codebook lacks.")


def _gold_columns(table: Table, codebook: Codebook, free: list[str]) -> dict[str, Question]:
    """The columns named like `Q_gold` or `gold_Q`, or else like the questions themselves."""
    marked = {
        column: question
        for question in codebook.questions
        for name in [plain(question.name)]
        for column in named(free, [f"{name}gold", f"gold{name}"] if name else [])
        if not codebook.named(column)
    }
    if found := marked or question_columns(table, codebook, free):
        return found
    holding = named(free, names.GOLD + RESPONSE) or free
    # With a column that names a choice, each row says whether that one choice is right.
    if len(codebook.active) == 1 and holding and not named(free, ["choice", "question"]):
        return {holding[0]: codebook.active[0]}
    raise UserError(f"{table.name} names none of the codebook’s questions. {_FORMS}")
