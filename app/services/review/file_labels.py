"""Labels and a quality report from files of answers, with no database."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from crowdsift.algorithms.inference import aggregation
from crowdsift.app.errors import UserError
from crowdsift.app.files.answers import answer_tables_at
from crowdsift.app.files.choices import matching_choice, split_choices
from crowdsift.app.files.predictions.checking import Offer, check_rows
from crowdsift.app.files.predictions.columns import guess_columns, task_column
from crowdsift.app.files.predictions.reader import read_rows
from crowdsift.app.files.problems import counted, listed
from crowdsift.app.files.tables.table import Table, read_table_file
from crowdsift.app.files.tasks.facts import TaskFacts
from crowdsift.app.report import ReportSource, numeric_order
from crowdsift.app.services.importing.answers.answer_files import AnswerColumns


@dataclass(frozen=True)
class Inputs:
    """The files, and how to read them. Whatever is None is left out or guessed."""

    answers: Sequence[Path]
    gold: Path | None
    tasks: Path | None
    columns: AnswerColumns
    sheet: str | None
    encoding: str | None
    predictions: Path | None = None


def infer_labels(
    inputs: Inputs,
    method: str,
    order: str | None,
    on_tables: Callable[[list[Table]], None],
    on_note: Callable[[str], None],
) -> ReportSource:
    """Infers the labels, and returns them with all else that a report needs.

    Tables and notes are passed on as they come, since they may explain an error that follows.
    """
    facts = _read(inputs, on_tables, on_note)
    scale = None if order is None else _scale(order, facts)
    predictions = None
    if inputs.predictions:
        table = read_table_file(inputs.predictions, encoding=inputs.encoding)
        on_tables([table])
        predictions = _predictions(table, facts, inputs.columns.task, on_note)
    result = aggregation.aggregate(
        facts.answers,
        method=method,
        gold=facts.gold or None,
        domains={key: {name: 1.0} for key, name in facts.domains.items()} or None,
        choices=facts.choices or None,
        predictions=predictions,
    )
    return _report_source(facts, result, method, scale)


def _read(
    inputs: Inputs, on_tables: Callable[[list[Table]], None], on_note: Callable[[str], None]
) -> TaskFacts:
    def table_at(path: Path) -> Table:
        table = read_table_file(path, encoding=inputs.encoding)
        on_tables([table])
        return table

    tables = [
        table
        for path in inputs.answers
        for table in answer_tables_at(path, inputs.sheet, inputs.encoding)
    ]
    on_tables(tables)
    read = inputs.columns.read(tables)
    facts = TaskFacts(read.answers)
    if inputs.tasks:
        facts.add_tasks(table_at(inputs.tasks), inputs.columns.task)
    if inputs.gold and read.gold and any(map(inputs.gold.samefile, inputs.answers)):
        facts.add_marked_gold(read.gold)
    elif inputs.gold:
        facts.add_gold(table_at(inputs.gold), inputs.columns.task)
    elif read.gold:
        facts.notes.append(
            f"The answers mark gold on {counted(len(read.gold), 'task')}. "
            "To use it, pass the same file as --gold too."
        )
    for note in read.notes + facts.notes:
        on_note(note)
    return facts


def _predictions(
    table: Table, facts: TaskFacts, task: str | None, on_note: Callable[[str], None]
) -> list[tuple[str, str, str]]:
    """The table's (task, model, label) rows, with labels spelt as the answers spell them."""
    used = tuple(sorted({answer.label for answer in facts.answers} | set(facts.gold.values())))
    column = task_column(table, task if task in table.columns else None)
    ids = table.values(column)
    if {answer.task for answer in facts.answers}.isdisjoint(ids):
        raise UserError(f"No task in {table.name} has an answer. Do both files name tasks alike?")
    offers = {key: Offer(facts.choices.get(key, used)) for key in ids if key}
    columns = guess_columns(table, None, used, taken=[column])
    checked = check_rows(read_rows(table, columns, ids), offers, None)
    checked.refuse_unusable(table.name, skip_invalid=True)
    models = listed(sorted({key.model for key in checked.guesses}))
    on_note(" ".join([f"Took predictions of {models}.", *checked.notes]))
    return [(k.task, k.model, offers[k.task].choices[g.value]) for k, g in checked.guesses.items()]


def _scale(order: str, facts: TaskFacts) -> list[str]:
    """The labels of --order, spelt as the answers spell them."""
    used = sorted({answer.label for answer in facts.answers})
    scale = [matching_choice(label, used) or label for label in split_choices(order)]
    if missing := [label for label in used if label not in scale]:
        raise UserError(f"--order must list every label, and lacks {listed(missing)}.")
    return list(dict.fromkeys(scale))


def _report_source(
    facts: TaskFacts, result: aggregation.Result, method: str, scale: list[str] | None
) -> ReportSource:
    used = {answer.label for answer in facts.answers}
    lists = {frozenset(choices) for choices in facts.choices.values()}
    shared = len(lists) <= 1 and len(used) <= aggregation.MOST_SHARED_CHOICES
    return ReportSource(
        # Not the files' names, which are often those of the annotators.
        title="Annotation study",
        answers=facts.answers,
        result=result,
        method=method,
        gold=facts.gold,
        domain_of=facts.domains,
        order=scale or (numeric_order(used) if shared else None),
        shared_choices=shared,
    )
