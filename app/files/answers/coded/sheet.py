"""The answers in one sheet, wide or long."""

from collections.abc import Iterator

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.files import column_names as names
from crowdsift.app.files.answers.coded.cells import CellReader
from crowdsift.app.files.answers.coded.columns import Columns, find_columns
from crowdsift.app.files.answers.coded.long_form import LongForm
from crowdsift.app.files.answers.coded.repeats import combined
from crowdsift.app.files.answers.coded.results import NOTHING_TICKED, Given
from crowdsift.app.files.answers.coded.rows import Pair, Rows
from crowdsift.app.files.answers.extraction import REPLACED, Extracted, add_inputs, public_inputs
from crowdsift.app.files.answers.layout import THE_FILE, ColumnOptions, cells_of
from crowdsift.app.files.answers.notes import LeftOut
from crowdsift.app.files.answers.own_export import own_columns
from crowdsift.app.files.answers.privacy import masked, public_columns
from crowdsift.app.files.answers.reader import check_table
from crowdsift.app.files.answers.results import FileReading
from crowdsift.app.files.answers.sheets import plain_tables
from crowdsift.app.files.answers.sheets.repeats import MOST_REPEATS
from crowdsift.app.files.answers.times import durations, moments
from crowdsift.app.files.column_names import named
from crowdsift.app.files.problems import counted, listed, quoted
from crowdsift.app.files.tables.table import Table


def read_sheet(table: Table, codebook: Codebook, options: ColumnOptions) -> Extracted:
    """The sheet's answers, each a `Given`. Raises BadRows with every cell that cannot be read."""
    check_table(table, [column for column in table.columns if codebook.named(column)])
    notes: list[str] = []
    columns = find_columns(table, codebook, options, notes)
    ours = own_columns(columns.others)
    rows, unused = _rows(table, columns, ours)
    found = Extracted(_reading(table, columns), False, bool(ours), notes)
    if unused:
        what = "is not a question" if len(unused) == 1 else "are not questions"
        notes.append(f"{table.name}: ignored {listed(unused)}, which {what} of the codebook.")
    if columns.question:
        long_form = LongForm(rows, columns)
        _collect(found, long_form.answers(), rows, codebook)
        notes += long_form.notes()
    else:
        _collect(found, _wide_answers(rows, columns, ours), rows, codebook)
    rows.cells.check()
    notes += rows.cells.notes() + rows.left_out.notes()
    _add_task_inputs(found, rows, columns, unused)
    return found


def _rows(table: Table, columns: Columns, ours: dict[str, str]) -> tuple[Rows, list[str]]:
    """The rows that count, and the columns of which nothing was made."""
    others = columns.others
    if ours:
        dropped = plain_tables.uncounted_rows(table, ours["phase"], ours["excluded"])
        seconds, time = ours.get("seconds"), ours.get("time")
        unused = others[: others.index(ours["phase"])]
    else:
        dropped = plain_tables.rejected_rows(table, others)
        seconds, time = (next(iter(named(others, n)), None) for n in (names.SECONDS, names.MOMENT))
        used = [seconds, time, *(named(others, ["status", "assignmentstatus"]) if dropped else ())]
        unused = [column for column in others if column not in used]
    tasks = table.values(columns.task)
    workers = table.values(columns.worker) if columns.worker else [""] * len(tasks)
    for column, cells in ((columns.worker, workers), (columns.task, tasks)):
        if column and "" in cells:
            blank = f"with nothing in {quoted(column)}"
            dropped = {at: blank for at, cell in enumerate(cells) if not cell} | dropped
    left_out = LeftOut(table)
    for at in sorted(dropped):
        left_out.add(at, dropped[at])
    timings = durations(table, seconds), moments(table, time)
    cell_reader = CellReader(table, exact=bool(ours))
    return Rows(table, tasks, workers, dropped, *timings, cell_reader, left_out), unused


def _wide_answers(
    rows: Rows, columns: Columns, ours: dict[str, str]
) -> Iterator[tuple[int, Pair, Given]]:
    table, read = rows.table, rows.cells.read
    placed = [(table.index(column), column, q) for column, q in columns.questions.items()]
    asked = frozenset(question.id for question in columns.questions.values())
    sides, unasked = (table.values(ours[n]) if n in ours else [] for n in ("swapped", "not_asked"))
    source = rows.source
    for at, pair in rows.counted():
        row, own = table.rows[at], asked
        responses = {
            question.id: value
            for place, column, question in placed
            if (value := read(question, row.cells[place], row, column)) is not None
        }
        if unasked and unasked[at]:
            own -= {q.id for *_, q in placed if f"|{q.name}|" in f"|{unasked[at]}|"}
            responses = {id: v for id, v in responses.items() if id in own or v != NOTHING_TICKED}
        swapped = {"yes": True, "no": False}.get(sides[at].lower()) if sides else None
        yield at, pair, Given(responses, own, source, row.line, rows.timing(at), swapped)


def _collect(
    found: Extracted, answers: Iterator[tuple[int, Pair, Given]], rows: Rows, codebook: Codebook
) -> None:
    """Keeps one answer for each task and worker, and leaves out those that say nothing."""
    # Where these are asked, a row of blanks is no answer, not even "nothing ticked".
    needed = {q.id for q in codebook.active if q.required and not q.show_if}
    replaced = 0
    for at, pair, given in answers:
        blank = all(value == NOTHING_TICKED for value in given.responses.values())
        if blank and not found.exact and not (given.responses and needed.isdisjoint(given.asked)):
            rows.left_out.add(at, "with no response", "answer")
            continue
        if earlier := found.labels.get(pair):
            given, again = combined(earlier, given)
            if again:
                rows.left_out.add(at, REPLACED)
                replaced += 1
        found.labels[pair] = given
    if replaced > MOST_REPEATS * (replaced + len(found.labels)):
        found.notes.append(
            f"Warning: in {rows.table.name}, {counted(replaced, 'row')} of "
            f"{replaced + len(found.labels):,} repeat a task and worker. If each is one tick of a "
            "multi-select, use the columns task, worker, question and label."
        )


def _add_task_inputs(found: Extracted, rows: Rows, columns: Columns, unused: list[str]) -> None:
    inputs = plain_tables.task_inputs(rows.table, rows.tasks, unused)
    if named([columns.task], names.TEXT + names.MEDIA):
        inputs |= cells_of(rows.table, [columns.task])
    for name, cells in public_inputs(inputs).items():
        filled = {task: at for at, (task, _) in rows.counted() if cells[at].strip()}
        add_inputs(found, {name: cells}, filled)


def _reading(table: Table, columns: Columns) -> FileReading:
    if columns.question and columns.label:
        format = "Table with a row for each response"
        label = f"{quoted(columns.label)}, for the question in {quoted(columns.question)}"
    else:
        format, label = "Table with a column for each question", listed(list(columns.questions))
    worker = quoted(columns.worker) if columns.worker else THE_FILE
    public = [column for column in public_columns(table) if masked(column) == column]
    return FileReading(table.name, format, quoted(columns.task), worker, label, public)
