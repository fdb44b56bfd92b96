"""Labels in a table of tasks, which may be gold, a model's, or of no use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.advice import advice
from crowdsift.app.errors import UserError
from crowdsift.app.files import column_names as names
from crowdsift.app.files.column_names import named
from crowdsift.app.files.predictions.checking import Checked, Offer, check_rows
from crowdsift.app.files.predictions.columns import PredictionColumns, guess_columns
from crowdsift.app.files.predictions.reader import read_rows
from crowdsift.app.files.problems import listed
from crowdsift.app.files.tables.table import Table
from crowdsift.app.files.tasks.coded_columns import result_columns
from crowdsift.app.files.tasks.columns import FIRST_POSITION, TaskColumns, is_labels_export, sample
from crowdsift.app.files.tasks.rows import Stored, TaskRow

GOLD, MODEL, IGNORED = "gold", "model", "ignored"


@dataclass(frozen=True)
class ModelOptions:
    """How to read a model's labels. Whatever is None is guessed."""

    model: str | None = None
    label: str | None = None  # Their columns; * matches anything.
    skip_invalid: bool = False


@dataclass(frozen=True)
class UnclearLabels:
    """Columns of labels whose names do not say whether they can be trusted."""

    columns: list[str]
    gold: str | None  # The one that is gold, unless the owner says otherwise,
    rationale: str | None  # and the one that then explains it.
    look_predicted: bool

    @property
    def usual(self) -> str | None:
        """What they are taken as on a page, or None where the owner has to say."""
        if not self.gold:
            return IGNORED
        return None if self.look_predicted else GOLD


def unclear_labels(table: Table, codebook: Codebook | None) -> UnclearLabels | None:
    if is_labels_export(table) or result_columns(table, codebook):
        return None
    found = [column for column in table.columns if codebook and codebook.named(column)]
    found = found or named(table.columns, (*names.PREDICTED, "label"))[:1]
    if (codebook and not codebook.active) or not any(sample(table, column) for column in found):
        return None
    has_other_gold = named(table.columns, (*names.GOLD, *FIRST_POSITION, "correct", "answer"))
    gold = found[0] if not codebook and not has_other_gold and named(found, ["label"]) else None
    signs = named(table.columns, (*names.MODEL, *names.CONFIDENCE, "rationale", "reasoning"))
    rationale = next(iter(named(table.columns, names.EXPLANATION)), None) if gold else None
    return UnclearLabels(found, gold, rationale, bool(signs))


def on_unclear(unclear: UnclearLabels | None, columns: TaskColumns) -> list[str]:
    """Tells a command's user what became of such labels. A page asks instead."""
    if unclear is None:
        return []
    if unclear.gold and unclear.gold == columns.gold:
        fate = "were taken as gold, which is known to be right, so those tasks are not labelled"
    else:
        fate = "are only kept for the export"
    note = (
        f"The labels in {listed(unclear.columns)} {fate}. If they are a model’s, "
        "the file should be imported with --predictions."
    )
    is_shown = not set(unclear.columns).isdisjoint(columns.text)
    return list(filter(None, [advice(command=note, page="")])) if not is_shown else []


def model_columns(
    table: Table, options: ModelOptions, choices: Sequence[str], codebook: Codebook | None
) -> PredictionColumns:
    """The columns that hold a model's labels, and not the tasks."""
    content = named(table.columns, names.TEXT)
    if named(table.columns, names.GOLD):
        content += named(table.columns, ["explanation"])  # It is the gold's.
    return guess_columns(table, codebook, choices, options.label, content)


def without(table: Table, columns: Sequence[str]) -> Table:
    kept = [at for at, column in enumerate(table.columns) if column not in columns]
    rows = [replace(row, cells=[row.cells[at] for at in kept]) for row in table.rows]
    return replace(table, columns=[table.columns[at] for at in kept], rows=rows)


def apart_from(columns: TaskColumns, predicted: Sequence[str]) -> TaskColumns:
    """The columns that the owner chose, less those that hold predictions."""
    if shown := [column for column in predicted if column in (*columns.text, *columns.choices)]:
        raise UserError(f"Annotators never see a model’s labels. Untick {listed(shown)}.")
    return replace(
        columns,
        gold=None if columns.gold in predicted else columns.gold,
        explanation=None if columns.explanation in predicted else columns.explanation,
        question_gold={c: q for c, q in columns.question_gold.items() if c not in predicted},
    )


def predictions_of(
    table: Table,
    columns: PredictionColumns,
    options: ModelOptions,
    tasks: Sequence[TaskRow],
    shared: Sequence[str],
    stored: Stored,
) -> Checked:
    """The table's predictions. Each names its task by its number among the `tasks`."""
    usual = Offer(tuple(shared), tuple(stored.former_choices.items()))
    offers = {
        str(at): Offer(task.choices, is_own=True) if task.choices else usual
        for at, task in enumerate(tasks)
    }
    rows = read_rows(table, columns, list(offers), options.model)
    checked = check_rows(rows, offers, stored.codebook)
    checked.refuse_unusable(table.name, options.skip_invalid)
    return checked
