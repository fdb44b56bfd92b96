"""Other tools' exports with all their questions, as wide tables that a codebook reads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files.answers.alignment import align
from crowdsift.app.files.answers.layout import ColumnOptions, check_answers
from crowdsift.app.files.answers.privacy import masked, without_address
from crowdsift.app.files.answers.results import FileReading
from crowdsift.app.files.answers.tools.boxes import join_boxes
from crowdsift.app.files.answers.tools.known import tool_layout
from crowdsift.app.files.answers.tools.label_studio_storage import gathered
from crowdsift.app.files.answers.tools.pair_columns import compared_columns
from crowdsift.app.files.answers.tools.question_types import worked_out
from crowdsift.app.files.answers.tools.sheet_variables import sheet_variables
from crowdsift.app.files.answers.tools.stacking import Stacked, stacked
from crowdsift.app.files.answers.tools.variables import Variable
from crowdsift.app.files.answers.tools.wide_tables import variables_of, wide_table
from crowdsift.app.files.problems import quoted
from crowdsift.app.files.tables.table import Table


@dataclass
class CodedExport:
    """The exports among some files, with their codebook. `others` are the remaining files.

    Each of `tables` has the columns task and worker, one for each question, and then seconds and
    time where known. A worker may have several rows for a task. `gold` is by task and question.
    """

    tool: str
    codebook: Codebook
    others: list[Table]
    notes: list[str]
    tables: list[Table] = field(default_factory=list)
    inputs: dict[str, dict[str, str]] = field(default_factory=dict)
    slot_inputs: set[str] = field(default_factory=set)
    gold: dict[str, dict[str, str]] = field(default_factory=dict)
    readings: list[FileReading] = field(default_factory=list)


def coded_export(
    tables: Sequence[Table], options: ColumnOptions, codebook: Codebook | None = None
) -> CodedExport | None:
    """Reads the tools' exports by the codebook, or by one worked out from them.

    None if no table is a tool's export.
    """
    stacks, others = _stacks(tables, options, codebook)
    if not stacks:
        return None
    notes: list[str] = []
    if codebook is None:
        codebook, notes = _worked_out(stacks, [])
    export = CodedExport(stacks[0].layout.format, codebook, others, notes)
    for stack in stacks:
        table, gold = wide_table(stack, codebook)
        found = stack.found
        export.tables.append(table)
        export.gold |= gold
        export.inputs |= found.inputs
        export.slot_inputs |= found.slot_inputs
        export.notes += found.notes + stack.left_out.notes()
        reading = found.reading
        export.readings.append(
            replace(reading, name=masked(reading.name), label=masked(reading.label))
        )
    if codebook.has_pairs:
        _name_sides(export)
    export.notes = list(map(masked, export.notes))
    return export


def offered_codebook(tables: Sequence[Table], options: ColumnOptions) -> tuple[Codebook, list[str]]:
    """A codebook worked out from tools' exports or a lab's own sheets, and what to check in it."""
    stacks, sheets = _stacks(tables, options, None)
    notes = [note for stack in stacks for note in stack.found.notes]
    options = options._replace(among_others=len(tables) > 1)
    of_sheets = [one for sheet in sheets for one in sheet_variables(sheet, options, notes)]
    codebook, to_check = _worked_out(stacks, of_sheets, notes)
    return codebook, list(map(masked, notes + to_check))


def _stacks(
    tables: Sequence[Table], options: ColumnOptions, codebook: Codebook | None
) -> tuple[list[Stacked], list[Table]]:
    tables = gathered(tables)
    options = options._replace(among_others=len(tables) > 1, every_question=True, codebook=codebook)
    stacks, others = [], []
    for table in tables:
        if (read := tool_layout(table)) is None:
            others.append(table)
            continue
        check_answers(table)
        layout = read(table, options)
        if codebook is not None:
            join_boxes(layout, codebook)
        stacks.append(stacked(layout))
    align([stack.found for stack in stacks])
    for stack in stacks:
        _take_aligned_names(stack)
    return stacks, others


def _take_aligned_names(stack: Stacked) -> None:
    renamed = stack.found.labels.items()
    tasks = {before[0]: after[0] for after, before in renamed}
    workers = {before[1]: after[1] for after, before in renamed}
    if any(before != after for after, before in renamed) or len(renamed) < len(stack.answers):
        stack.answers = [
            one._replace(
                task=tasks[one.task], worker=workers.get(one.worker) or without_address(one.worker)
            )
            for one in stack.answers
        ]
        stack.gold = {tasks[task]: known for task, known in stack.gold.items()}


def _worked_out(
    stacks: Sequence[Stacked], of_sheets: Iterable[Variable], notes: Sequence[str] = ()
) -> tuple[Codebook, list[str]]:
    merged: dict[str, Variable] = {}
    for one in (*(one for stack in stacks for one in variables_of(stack)), *of_sheets):
        if (first := merged.setdefault(one.key, one)) is not one:
            first.add(one)
    if not any(one.cells for one in merged.values()):
        notes = notes or [note for stack in stacks for note in stack.found.notes]
        raise UserError(
            masked("\n".join([*notes, "There are no responses that a codebook can read."]))
        )
    pairs = bool(stacks) and all(compared_columns(stack.found.inputs) for stack in stacks)
    return worked_out(merged.values(), pairs)


def _name_sides(export: CodedExport) -> None:
    sides = compared_columns(export.inputs)
    if renamed := [f"{quoted(old)} as {quoted(new)}" for old, new in sides.items() if old != new]:
        export.notes.append(f"For the comparisons, took {' and '.join(renamed)}.")
        export.inputs = {
            task: {sides.get(name, name): cell for name, cell in cells.items()}
            for task, cells in export.inputs.items()
        }
