"""One export's answers as a table with a column for each of a codebook's questions."""

from dataclasses import replace
from datetime import UTC, datetime

from crowdsift.algorithms.questions.base import BadResponse, Question
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files.answers.privacy import masked
from crowdsift.app.files.answers.questions import asked_as
from crowdsift.app.files.answers.results import Timing
from crowdsift.app.files.answers.tools.stacking import Stacked
from crowdsift.app.files.answers.tools.variables import Variable
from crowdsift.app.files.problems import counted, listed, quoted
from crowdsift.app.files.tables.rows import Row
from crowdsift.app.files.tables.table import Table

Readings = dict[str, dict[str, str | None]]  # By the file's question: each cell as it is read.


def variables_of(stack: Stacked) -> list[Variable]:
    separators = stack.layout.separators
    found = {name: Variable(name, said, separators) for name, said in stack.questions.items()}
    for answer in stack.answers:
        for name, cell in answer.cells.items():
            found[name].cells[cell] += 1
    answered = sum(bool(answer.cells) for answer in stack.answers)
    for variable in found.values():
        variable.blanks = answered - variable.cells.total()
        variable.unticked = len(stack.answers) - answered
    for known in stack.gold.values():
        for name, cell in known.items():
            # A choice that only the gold has is a choice too.
            found[name].cells.setdefault(cell, 1)
    return list(found.values())


def wide_table(stack: Stacked, codebook: Codebook) -> tuple[Table, dict[str, dict[str, str]]]:
    """The table, and the gold by task and question. What is left out goes into the notes."""
    source = stack.layout.table
    variables = variables_of(stack)
    questions = _matched(stack, variables, codebook)
    readings = {v.name: v.cells_for(questions[v.name]) for v in variables if v.name in questions}
    _hide_addresses(stack, readings, questions)
    names = [question.name for question in questions.values()]
    stack.found.reading.label = listed(names)
    known = {"seconds": stack.layout.seconds, "time": stack.layout.times}
    timed = [name for name, values in known.items() if values and not codebook.named(name)]
    blank_counts = any(q.from_cell("") is not None and not q.show_if for q in questions.values())
    rows = []
    for answer in stack.answers:
        cells = [readings[name][answer.cells.get(name, "")] for name in questions]
        for question, cell in zip(questions.values(), cells, strict=True):
            if cell is None:
                reason = f"to {quoted(question.name)} with more than one choice"
                stack.left_out.add(answer.row, reason, "response")
        if any(cells) or (blank_counts and None not in cells):
            timing = [_timing_cell(name, answer.timing) for name in timed]
            filled = [answer.task, answer.worker, *(cell or "" for cell in cells), *timing]
            rows.append(Row(source.rows[answer.row].line, filled))
        elif None not in cells:
            stack.left_out.add(answer.row, "left blank", "answer")
    tasks = {row.cells[0] for row in rows}
    stack.found.inputs = {t: cells for t, cells in stack.found.inputs.items() if t in tasks}
    gold = {t: _gold(cells, readings, questions) for t, cells in stack.gold.items() if t in tasks}
    table = replace(source, columns=["task", "worker", *names, *timed], rows=rows)
    return table, {task: cells for task, cells in gold.items() if cells}


def _matched(stack: Stacked, variables: list[Variable], codebook: Codebook) -> dict[str, Question]:
    """The codebook's question for each of the file's that it has."""
    file, notes = stack.layout.table.name, stack.found.notes
    questions: dict[str, Question] = {}
    taken: set[int] = set()
    for one in sorted(variables, key=lambda one: codebook.named(one.name) is None):
        question = asked_as(codebook, one.name) or asked_as(codebook, one.declared.prompt)
        if question and question.id not in taken:
            questions[one.name] = question
            taken.add(question.id)
    used = [one.name for one in variables if one.cells]
    if not questions and len(used) == len(codebook.active) == 1:
        questions[used[0]] = codebook.active[0]
        notes.append(f"{file}: took {quoted(used[0])} as {quoted(codebook.active[0].name)}.")
    if used and not questions:
        raise UserError(
            masked(f"{file} has none of the codebook's questions. It has {listed(used)}. ")
            + "Give the questions those names in the codebook."
        )
    if lacking := [name for name in used if name not in questions]:
        notes.append(f"{file}: left out {listed(lacking)}, which the codebook does not have.")
    return {one.name: questions[one.name] for one in variables if one.name in questions}


def _hide_addresses(stack: Stacked, readings: Readings, questions: dict[str, Question]) -> None:
    for name, cells in readings.items():
        texts = () if questions[name].has_choices else cells.items()
        hidden = {c: masked(t) for c, t in texts if t and "@" in t and masked(t) != t}
        if hidden:
            cells.update(hidden)
            stack.found.notes.append(
                f"{stack.layout.table.name}: hid the e-mail addresses in "
                f"{counted(len(hidden), 'response')} to {quoted(name)}."
            )


def _timing_cell(column: str, timing: Timing) -> str:
    if column == "seconds":
        return "" if timing.seconds is None else f"{timing.seconds:.3f}"
    return "" if timing.at is None else datetime.fromtimestamp(timing.at, UTC).isoformat()


def _gold(cells: dict[str, str], read: Readings, questions: dict[str, Question]) -> dict[str, str]:
    """A task's known values, without those that accept several answers or that cannot be read."""
    gold = {}
    for name, raw in cells.items():
        if name in questions and questions[name].has_right_answer and (cell := read[name][raw]):
            try:
                questions[name].from_cell(cell)
            except BadResponse:
                continue
            gold[questions[name].name] = cell
    return gold
