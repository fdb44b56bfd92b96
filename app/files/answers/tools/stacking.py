"""An export's answers with a row for each task and worker, and a cell for each question."""

from dataclasses import dataclass, field
from typing import NamedTuple

from crowdsift.algorithms.core.names import name_key
from crowdsift.app.files.answers.extraction import (
    Extracted,
    add_inputs,
    nameless_rows,
    public_inputs,
    reading_of,
)
from crowdsift.app.files.answers.layout import Declared, Layout, Slot
from crowdsift.app.files.answers.notes import LeftOut
from crowdsift.app.files.answers.questions import question_name
from crowdsift.app.files.answers.results import Timing
from crowdsift.app.files.answers.tools.cells import said_in
from crowdsift.app.files.problems import listed, quoted


class RawAnswer(NamedTuple):
    row: int  # Its place among the layout's rows.
    task: str
    worker: str
    cells: dict[str, str]  # By question, as the tool wrote them. Blank ones are absent.
    timing: Timing


@dataclass
class Stacked:
    """One file's answers. In `found`, each task and worker maps to the pair as first named."""

    layout: Layout
    found: Extracted
    left_out: LeftOut
    questions: dict[str, Declared] = field(default_factory=dict)
    answers: list[RawAnswer] = field(default_factory=list)
    gold: dict[str, dict[str, str]] = field(default_factory=dict)


def stacked(layout: Layout) -> Stacked:
    found = Extracted(reading_of(layout), layout.local_ids, False, list(layout.notes))
    found.slot_inputs = layout.slot_inputs
    stack = Stacked(layout, found, LeftOut(layout.table))
    dropped = nameless_rows(layout) | layout.dropped
    for at in sorted(dropped):
        stack.left_out.add(at, dropped[at])
    items = _items(stack, _readable(layout, dropped, found.notes))
    rows_by_task: dict[str, dict[str, int]] = {item: {} for item in items}
    earlier: dict[tuple[str, str], RawAnswer] = {}
    for at in range(len(layout.table.rows)):
        for item, answer in [] if at in dropped else _answers_in(layout, at, items):
            pair = answer.task, answer.worker
            twin = earlier.setdefault(pair, answer)
            if twin is not answer and twin.cells.keys().isdisjoint(answer.cells):
                twin.cells.update(answer.cells)  # As when each question was a job of its own.
            else:
                stack.answers.append(answer)
            found.labels[pair], found.timings[pair] = pair, answer.timing
            rows_by_task[item].setdefault(answer.task, at)
            for question, column in items[item].items():
                if column in layout.gold and (known := layout.gold[column][at]):
                    stack.gold.setdefault(answer.task, {})[question] = known
    shared = public_inputs(layout.inputs)
    for item, columns in items.items():
        own = layout.question_inputs.get(next(iter(columns.values())), {})
        add_inputs(found, shared | public_inputs(own), rows_by_task[item])
    if layout.task:
        found.reading.task = layout.task.words + " and the item" * bool(layout.slots)
    else:
        found.reading.task = "each item" if layout.slots else "the survey"
    return stack


def _readable(layout: Layout, dropped: dict[int, str], notes: list[str]) -> list[str]:
    """The columns that hold what a question can ask. The others are named."""
    columns = []
    for column, cells in layout.labels.items():
        try:
            known = layout.gold.get(column, [])
            for cell in {c for at, c in enumerate(cells) if at not in dropped}.union(known):
                said_in(cell)
        except ValueError as kind:
            notes.append(f"{layout.table.name}: left out {quoted(column)}, which holds {kind}.")
        else:
            columns.append(column)
    return columns


def _items(stack: Stacked, columns: list[str]) -> dict[str, dict[str, str]]:
    """For each item of a row, the column of each question. Most rows have one nameless item."""
    layout = stack.layout
    slots = layout.slots or {column: Slot("", column) for column in columns}
    if apart := [c for c in columns if c not in slots and any(layout.labels[c])]:
        stack.found.notes.append(
            f"{layout.table.name}: each row holds several tasks. Left out what is not asked of "
            f"each of them: {listed(apart)}."
        )
    items: dict[str, dict[str, str]] = {}
    names: dict[str, str] = {}
    for column in (column for column in columns if column in slots):
        item, question = slots[column]
        # Two questions may differ only in case, which a codebook's names may not.
        while names.setdefault(name_key(question_name(question)), question) != question:
            question += " (2)"
        items.setdefault(item, {})[question] = column
        stack.questions.setdefault(question, layout.declared.get(column, Declared()))
    return items


def _answers_in(
    layout: Layout, at: int, items: dict[str, dict[str, str]]
) -> list[tuple[str, RawAnswer]]:
    given = {
        item: {q: cell for q, column in columns.items() if (cell := layout.labels[column][at])}
        for item, columns in items.items()
    }
    if layout.slots:  # A blank item was probably not shown.
        given = {item: cells for item, cells in given.items() if cells}
    seconds = layout.seconds[at] if layout.seconds else None
    timing = Timing(
        seconds and seconds / max(len(given), 1), layout.times[at] if layout.times else None
    )
    row_task = layout.task.values[at] if layout.task else ""
    worker = layout.worker.values[at] if layout.worker else ""
    return [
        (item, RawAnswer(at, _task(row_task, item), worker, cells, timing))
        for item, cells in given.items()
    ]


def _task(row_task: str, item: str) -> str:
    return f"{row_task}/{item}" if row_task and item else row_task or item or "survey"
