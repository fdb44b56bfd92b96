"""Which columns of a sheet hold the task, the worker and the responses to a codebook."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files import column_names as names
from crowdsift.app.files.answers.controls import must_differ
from crowdsift.app.files.answers.layout import ColumnOptions
from crowdsift.app.files.answers.patterns import check_not_private, given_column, matching, no_match
from crowdsift.app.files.answers.privacy import public_columns
from crowdsift.app.files.answers.results import UnclearColumns
from crowdsift.app.files.answers.sheets.roles import picked, task_columns
from crowdsift.app.files.column_names import named, plain
from crowdsift.app.files.problems import listed, quoted
from crowdsift.app.files.tables.table import Table

# As people, pandas's melt and R's pivot_longer call the two columns of the long form.
QUESTION = ("question", "questionname", "questionid", "variable", "name", "item", "dimension")
RESPONSE = (*names.LABEL, "value", "score", "code")


@dataclass
class Columns:
    """The parts that a sheet's columns play.

    A wide sheet has `questions`, by column. A long one has a `question` and a `label` column, and
    `questions` goes by the cells of the first. Without `worker`, the file is the annotator.
    """

    task: str
    worker: str | None
    questions: dict[str, Question]
    question: str | None = None
    label: str | None = None
    others: list[str] = field(default_factory=list)


def questions_named(codebook: Codebook, given: Sequence[str]) -> dict[str, Question]:
    """The question that each name stands for, if any.

    R turns the spaces of a name into dots, and a survey heads its columns with the prompts.
    """
    loose: dict[str, set[int]] = defaultdict(set)
    for question in codebook.questions:
        for name in (question.name, question.prompt):
            loose[plain(name)].add(question.id)
    found = {name: exact for name in given if (exact := codebook.named(name))}
    taken = {question.id for question in found.values()}
    for name in given:
        ids = loose.get(plain(name), set()) if plain(name) and name not in found else set()
        if len(ids) == 1 and not ids <= taken:
            found[name] = codebook.by_id[min(ids)]
    return {name: found[name] for name in given if name in found}


def question_columns(table: Table, codebook: Codebook, free: Sequence[str]) -> dict[str, Question]:
    """The columns that are headed by a question, one for each."""
    found = questions_named(codebook, free)
    by_question: dict[int, list[str]] = defaultdict(list)
    for column, question in found.items():
        by_question[question.id].append(column)
    for id, columns in by_question.items():
        name = codebook.by_id[id].name
        if columns[1:] and name not in columns:
            raise UserError(
                f"In {table.name}, {listed(columns)} could each be the question {quoted(name)}. "
                "Rename or delete all but one."
            )
    return {c: q for c, q in found.items() if c == q.name or not by_question[q.id][1:]}


def column_of_questions(table: Table, codebook: Codebook, free: Sequence[str]) -> str | None:
    """In the long form, the column that says which question a row answers."""
    is_question = cache(lambda cell: bool(questions_named(codebook, [cell])))
    for column in named(free, QUESTION):
        cells = set(table.values(column)) - {""}
        # A question may itself be called “question”, and have a choice named like another.
        enough = all if codebook.named(column) or plain(column) in ("name", "item") else any
        if cells and enough(map(is_question, cells)):
            return column
    return None


def find_columns(
    table: Table, codebook: Codebook, options: ColumnOptions, notes: list[str]
) -> Columns:
    task = options.task and given_column(table, "task", options.task)
    worker = options.worker and given_column(table, "worker", options.worker)
    if task and task == worker:
        raise UserError(must_differ())
    free = [column for column in table.columns if column not in (task, worker)]
    unclear: dict[str, list[str]] = {}
    label = None
    if question := column_of_questions(table, codebook, free):
        free.remove(question)
        questions = questions_named(codebook, list(dict.fromkeys(table.values(question))))
        label = _label(table, options, free, notes, unclear)
        free = [column for column in free if column != label]
    else:
        questions = _wide_questions(table, codebook, options, free, notes, unclear)
        free = [column for column in free if column not in questions]
    worker = worker or picked(table, "worker", named(free, names.WORKER), notes, unclear)
    nobody = unclear.get("worker") == []
    if nobody and (options.among_others or options.label):
        del unclear["worker"]
    free = [column for column in free if column != worker]
    usual = [] if task else task_columns(table, free, worker, nobody and not question)
    task = task or picked(table, "task", usual, notes, unclear)
    free = [column for column in free if column != task]
    if unclear or not task:
        unknown = [column for column in public_columns(table) if column in free]
        roles = [role for role in ColumnOptions._fields if role in unclear]
        why = f"Cannot tell which column of {table.name} holds the {' and the '.join(roles)}."
        raise UnclearColumns(table.name, {role: unclear[role] or unknown for role in roles}, why)
    if worker:
        check_not_private(table, "worker", worker)
    return Columns(task, worker or None, questions, question, label, free)


def _label(
    table: Table,
    options: ColumnOptions,
    free: list[str],
    notes: list[str],
    unclear: dict[str, list[str]],
) -> str | None:
    if not options.label:
        usual = named(free, names.LABEL) or named(free, RESPONSE)
        return picked(table, "label", usual, notes, unclear)
    if (label := given_column(table, "label", options.label)) not in free:
        raise UserError(must_differ())
    return label


def _wide_questions(
    table: Table,
    codebook: Codebook,
    options: ColumnOptions,
    free: list[str],
    notes: list[str],
    unclear: dict[str, list[str]],
) -> dict[str, Question]:
    found = question_columns(table, codebook, free)
    if options.label:
        chosen = matching(options.label, table, list(found))
        if chosen:
            return {column: found[column] for column in chosen}
        if found and len(codebook.active) > 1:
            raise no_match(table, "label", options.label, 0, list(found))
    elif found:
        return found
    naming = named(free, QUESTION[:1]) if named(free, names.TASK) else []
    # Where “question” holds what a task shows, each task has its own.
    is_long = naming and len(set(table.values(naming[0]))) < len(
        set(table.values(named(free, names.TASK)[0]))
    )
    if len(codebook.active) == 1 and not is_long:
        label = _label(table, options, free, notes, unclear)
        return {label: codebook.active[0]} if label else {}
    has = list(dict.fromkeys(table.values(naming[0]))) if naming else table.columns
    raise UserError(
        f"{table.name} has none of the codebook’s questions: "
        f"{listed([question.name for question in codebook.active])}. It has {listed(has)}. "
        "Give each question a column under its name, or use the columns task, worker, question "
        "and label."
    )
