"""Long tables of answers, one row for each, and the gold files that go with them."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from crowdsift.app.errors import UserError
from crowdsift.app.files import column_names as names
from crowdsift.app.files.answers.archives import answer_tables, answer_tables_at
from crowdsift.app.files.answers.results import (
    Answer,
    AnswerSet,
    FileReading,
    Timing,
    UnclearColumns,
)
from crowdsift.app.files.choices import usual_spellings
from crowdsift.app.files.column_names import named, plain
from crowdsift.app.files.problems import BadRows, listed, quoted
from crowdsift.app.files.tables import Row, Table

__all__ = [
    "Answer",
    "AnswerSet",
    "FileReading",
    "Timing",
    "UnclearColumns",
    "answer_tables",
    "answer_tables_at",
    "counted",
    "holds_answers",
    "read_answers",
    "read_gold",
    "task_column_of",
]


def holds_answers(table: Table) -> bool:
    return bool(named(table.columns, names.WORKER) and named(table.columns, names.LABEL))


def read_answers(
    tables: Sequence[Table],
    *,
    task: str | None = None,
    worker: str | None = None,
    label: str | None = None,
) -> AnswerSet:
    """Merges the tables. Where a worker answered a task twice, the later answer counts."""
    latest: dict[tuple[str, str], str] = {}
    notes: list[str] = []
    readings = []
    for table in tables:
        columns = _answer_columns(table, (task, worker, label), notes)
        readings.append(
            FileReading(table.name, "Long table", columns[0], columns[1], columns[2], table.columns)
        )
        left_out: dict[str, list[Row]] = {}
        for row, (task_id, worker_id, given) in _trimmed(table, columns):
            if not (task_id and worker_id and given):
                blank = columns[(task_id, worker_id, given).index("")]
                left_out.setdefault(f"with nothing in {quoted(blank)}", []).append(row)
            elif [task_id, worker_id, given] == columns:
                left_out.setdefault("repeating the header", []).append(row)
            else:
                if (task_id, worker_id) in latest:
                    reason = "replaced when the same worker answered the task again"
                    left_out.setdefault(reason, []).append(row)
                latest[task_id, worker_id] = given
        notes += [
            f"{table.name}: left out {counted(len(rows), 'row')} {reason} "
            f"(first at {table.place(rows[0]).lower()})."
            for reason, rows in left_out.items()
        ]
    if not latest:
        raise UserError("\n".join([*notes, "There are no answers to read."]))
    usual = usual_spellings(latest.values())
    notes += [
        f"Read the label {quoted(spelling)} as {quoted(merged)}."
        for spelling, merged in usual.items()
        if spelling != merged
    ]
    return AnswerSet(
        [Answer(*pair, usual[given]) for pair, given in latest.items()], notes, readings
    )


def read_gold(table: Table, *, task: str | None = None) -> dict[str, str]:
    """Known answers by task. A row with a blank answer is not gold."""
    task_column = task_column_of(table, task)
    others = [column for column in table.columns if column != task_column]
    candidates = named(others, names.GOLD) or named(others, names.LABEL) or others
    candidates = named(candidates, ["gold"]) or candidates
    if len(candidates) != 1:
        raise UserError(
            f"Cannot tell which column of {table.name} holds the gold answers. "
            f"It has {listed(table.columns)}. Name that column “gold”."
        )
    gold: dict[str, str] = {}
    problems = []
    for row, (task_id, label) in _trimmed(table, [task_column, candidates[0]]):
        if task_id and label and gold.setdefault(task_id, label) != label:
            problems.append(
                f"{table.place(row)}: Task {quoted(task_id)} has two gold answers, "
                f"{quoted(gold[task_id])} and {quoted(label)}."
            )
    if problems:
        raise BadRows(table.name, problems)
    return gold


def task_column_of(table: Table, task: str | None) -> str:
    """In a file about tasks, the column to join on: as in the answers, or under a usual name."""
    wanted = [plain(task)] if task else []
    if found := named(table.columns, [*wanted, *names.TASK, *names.ID, *names.TASK_OTHERWISE]):
        return found[0]
    raise UserError(
        f"Cannot tell which column of {table.name} names the task. "
        f"It has {listed(table.columns)}. Name that column “task”."
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _trimmed(table: Table, columns: Sequence[str]) -> Iterator[tuple[Row, list[str]]]:
    if problems := [f"{table.place(row)}: {row.problem}" for row in table.rows if row.problem]:
        raise BadRows(table.name, problems)
    places = [table.index(column) for column in columns]
    return ((row, [row.cells[at].strip() for at in places]) for row in table.rows)


def _answer_columns(table: Table, given: Sequence[str | None], notes: list[str]) -> list[str]:
    roles = dict(zip(("task", "worker", "label"), given, strict=True))
    chosen = {role: _given_column(table, role, name) for role, name in roles.items() if name}
    if len(set(chosen.values())) < len(chosen):
        raise UserError("--task, --worker and --label must name different columns.")
    free = [column for column in table.columns if column not in chosen.values()]
    usual = {
        "task": named(free, names.TASK) or named(free, names.TASK_OTHERWISE),
        "worker": named(free, names.WORKER),
        "label": named(free, names.LABEL),
    }
    unknown = [column for column in free if not any(column in known for known in usual.values())]
    doubts = []
    for role in (role for role in roles if role not in chosen):
        candidates = named(usual[role], [role]) or usual[role]
        if len(candidates) != 1:
            options = candidates or unknown
            doubts.append(
                f"Pass --{role} with one of {listed(options)}."
                if options
                else f"There is no column for the {role}, only {listed(table.columns)}."
            )
            continue
        chosen[role] = candidates[0]
        if passed_over := [column for column in usual[role] if column != chosen[role]]:
            notes.append(
                f"{table.name}: took the {role} from {quoted(chosen[role])}, "
                f"not {listed(passed_over)}. Pass --{role} to change that."
            )
    if doubts:
        opening = f"Cannot tell which columns of {table.name} hold the task, worker and label."
        raise UserError("\n".join([opening, *doubts]))
    return [chosen[role] for role in roles]


def _given_column(table: Table, role: str, pattern: str) -> str:
    if pattern in table.columns:
        return pattern
    matches = [c for c in table.columns if fnmatchcase(c.casefold(), pattern.casefold())]
    matches = matches or named(table.columns, [plain(pattern)])
    if len(matches) != 1:
        raise UserError(
            f"--{role} {pattern} matches {counted(len(matches), 'column')} of {table.name}. "
            f"Pass one of {listed(matches or table.columns)}."
        )
    return matches[0]
