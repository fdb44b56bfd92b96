"""The answers of one file, taken from where its layout says they are."""

from dataclasses import dataclass, field
from typing import Any

from crowdsift.app.files.answers.layout import THE_FILE, Layout
from crowdsift.app.files.answers.notes import LeftOut
from crowdsift.app.files.answers.privacy import is_address, is_private, masked, public_columns
from crowdsift.app.files.answers.results import FileReading, Timing
from crowdsift.app.files.answers.single_choice import UNUSABLE, single_choices
from crowdsift.app.files.problems import listed, quoted

REPLACED = "replaced when the same worker answered the task again"


@dataclass
class Extracted:
    """The answers of one file.

    `labels` and `timings` are by task and worker. A blank worker stands for the file.
    With a codebook, `labels` holds each answer's responses.
    """

    reading: FileReading
    local_ids: bool
    exact: bool
    notes: list[str]
    labels: dict[tuple[str, str], Any] = field(default_factory=dict)
    timings: dict[tuple[str, str], Timing] = field(default_factory=dict)
    inputs: dict[str, dict[str, str]] = field(default_factory=dict)
    gold: dict[str, str] = field(default_factory=dict)
    slot_inputs: set[str] = field(default_factory=set)


def extract(layout: Layout) -> Extracted:
    table, several = layout.table, len(layout.labels) > 1
    for cells in layout.labels.values():
        for at in layout.dropped:
            cells[at] = ""
    if layout.exact:
        meanings = {cell: cell for cells in layout.labels.values() for cell in cells}
    else:
        meanings = single_choices(table.name, layout.labels, layout.separators)
    found = Extracted(reading_of(layout), layout.local_ids, layout.exact, list(layout.notes))
    found.slot_inputs = layout.slot_inputs
    left_out, noun = LeftOut(table), "answer" if several else "row"
    dropped = nameless_rows(layout) | layout.dropped
    for at in sorted(dropped):
        left_out.add(at, dropped[at])
    seconds, times = _seconds_an_answer(layout), layout.times
    shared_inputs = public_inputs(layout.inputs)
    for question, cells in layout.labels.items():
        blank = "left blank" if several else f"with nothing in {quoted(question)}"
        rows_by_task: dict[str, int] = {}
        pairs = zip(_tasks(layout, question), _workers(layout, question), strict=True)
        for at, (pair, cell) in enumerate(zip(pairs, cells, strict=True)):
            if at in dropped:
                continue
            if not (label := meanings[cell]) or label in UNUSABLE:
                left_out.add(at, UNUSABLE.get(label, blank), noun)
                continue
            timing = None
            if seconds or times:
                timing = Timing(seconds[at] if seconds else None, times[at] if times else None)
            if pair in found.labels:
                left_out.add(at, REPLACED, noun)
                if is_earlier(timing, found.timings.get(pair)):
                    continue
                found.timings.pop(pair, None)
            found.labels[pair] = label
            rows_by_task.setdefault(pair[0], at)
            if timing and timing != (None, None):
                found.timings[pair] = timing
        inputs = shared_inputs | public_inputs(layout.question_inputs.get(question, {}))
        add_inputs(found, inputs, rows_by_task)
        if known := layout.gold.get(question):
            marked = zip(_tasks(layout, question), known, strict=True)
            found.gold |= {task: label for task, label in marked if label and task in rows_by_task}
    found.notes += left_out.notes()
    return found


def is_earlier(one: Timing | None, other: Timing | None) -> bool:
    return bool(one and other and one.at and other.at and one.at < other.at)


def _tasks(layout: Layout, question: str) -> list[str]:
    if layout.task is None:
        return [question] * len(layout.table.rows)
    if len(layout.labels) == 1 or layout.columns_are_workers:
        return layout.task.values
    return [f"{task}/{question}" for task in layout.task.values]


def _workers(layout: Layout, question: str) -> list[str]:
    if layout.worker:
        return layout.worker.values
    return [question if layout.columns_are_workers else ""] * len(layout.table.rows)


def nameless_rows(layout: Layout) -> dict[int, str]:
    return {
        at: f"with nothing in {names.words}"
        for names in (layout.worker, layout.task)
        if names and "" in names.values
        for at, name in enumerate(names.values)
        if not name
    }


def _seconds_an_answer(layout: Layout) -> list[float | None] | None:
    if layout.seconds is None or len(layout.labels) == 1:
        return layout.seconds
    answered = (sum(map(bool, cells)) for cells in zip(*layout.labels.values(), strict=True))
    pairs = zip(layout.seconds, answered, strict=True)
    return [None if seconds is None else seconds / max(count, 1) for seconds, count in pairs]


def public_inputs(inputs: dict[str, list[str]]) -> dict[str, list[str]]:
    return {
        name: cells
        for name, cells in inputs.items()
        if masked(name) == name and not is_private(name, cells)
    }


def add_inputs(
    found: Extracted, inputs: dict[str, list[str]], rows_by_task: dict[str, int]
) -> None:
    for name, cells in inputs.items():
        for task, at in rows_by_task.items():
            if (trimmed := cells[at].strip()) and not is_address(trimmed):
                found.inputs.setdefault(task, {})[name] = cells[at]


def reading_of(layout: Layout) -> FileReading:
    questions = list(layout.labels)
    label = (
        listed(questions)
        if len(questions) < 4
        else (f"{len(questions):,} columns, from {quoted(questions[0])} to {quoted(questions[-1])}")
    )
    task = layout.task.words if layout.task else "each question"
    worker = layout.worker.words if layout.worker else THE_FILE
    stacked = []
    if layout.columns_are_workers:
        worker = "each column of labels"
    elif layout.task and len(questions) > 1:
        task, stacked = f"{task} and the question", questions
    table = layout.table
    columns = [column for column in public_columns(table) if masked(column) == column]
    return FileReading(table.name, layout.format, task, worker, label, columns, stacked)
