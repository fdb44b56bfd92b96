"""Which column of a task table holds what, and a first guess at it."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import count, islice, takewhile
from string import ascii_lowercase, digits

from crowdsift.app.errors import UserError
from crowdsift.app.files import column_names as names
from crowdsift.app.files.column_names import named, plain
from crowdsift.app.files.media_types import MEDIA_SUFFIXES, suffix_of
from crowdsift.app.files.problems import listed, quoted
from crowdsift.app.files.tables.rows import usual_names
from crowdsift.app.files.tables.table import Table
from crowdsift.app.files.tasks.formats import CHAT, MARKDOWN
from crowdsift.app.files.tasks.media_lookup import MediaLookup
from crowdsift.app.files.tasks.sources import TaskSource
from crowdsift.app.limits import MAX_TASKS

SAMPLE = 200
MOST_GUESSED_DOMAINS = 60
# Gold columns that give a choice by its position, and the number of the first choice.
FIRST_POSITION = {"goldindex": 0, "goldposition": 1}
_GOLD = (*names.GOLD, *FIRST_POSITION, "correct", "answer", "label")
# The row numbers that pandas and R write, also after a second round through them.
_INDEX = re.compile(r"column 1|Unnamed: 0(\.\d+)?|\.\.\.1|level_0|index")
# R calls them X on reading them back, but so may a person call numbers to be judged.
_INDEX_IF_RISING = re.compile(r"X(\.\d+)?")
# What a campaign's labels export says about each task. None of it is part of the task.
_RESULTS = ("label", "confidence", "answers", "status")
# How the list of a campaign's tasks starts.
TASK_LIST = ["task", "domain", "choices", "retired"]
# With models it ends in a column of these, unlike a lab's own column “source”.
_SOURCES = {"", "people", "model", "people and model", "gold", "adjudicated", "audited"}
_SENTENCE = re.compile(r"(\S+\s+){5}|.*\s\w+[.!?]$|.*。$")
_CHOICE_COLUMN = re.compile(r"(?:(choice|option|answer|opt|ans|op)([a-z]|[0-9]+)|([a-z]))")


@dataclass(frozen=True)
class TaskColumns:
    """Column names. `choices` is one column of lists, or one column for each choice.

    Where tasks show named fields, `formats` has all of those in order, and `media` only the first.
    """

    id: str | None = None
    text: tuple[str, ...] = ()
    media: str | None = None
    choices: tuple[str, ...] = ()
    gold: str | None = None
    explanation: str | None = None
    domain: str | None = None
    formats: dict[str, str] = field(default_factory=dict)
    question_gold: dict[str, int] = field(default_factory=dict)  # With each one's question id.

    def used(self) -> list[str]:
        single = (self.id, self.media, self.gold, self.explanation, self.domain)
        return [
            *self.text,
            *self.formats,
            *self.choices,
            *self.question_gold,
            *filter(None, single),
        ]

    def __str__(self) -> str:
        files = [column for column in self.formats if column not in self.text]
        roles = vars(self) | {
            "media": files or self.media,
            "gold": [*self.question_gold] or self.gold,
        }
        del roles["formats"], roles["question_gold"]
        said = [
            f"{role} from {quoted(taken) if isinstance(taken, str) else listed(taken)}"
            for role, taken in roles.items()
            if taken
        ]
        for format in (MARKDOWN, CHAT):
            if columns := [column for column, its in self.formats.items() if its == format]:
                said.append(f"{listed(columns)} as {format}")
        return "; ".join(said)


def choice_mark(column: str) -> str | None:
    """The letter or number by which a column such as `B` or `option_2` names its choice."""
    match = _CHOICE_COLUMN.fullmatch(plain(column))
    return (match[2] or match[3]) if match else None


def guess_columns(source: TaskSource) -> TaskColumns:
    table = source.table
    if is_labels_export(table):
        return TaskColumns(
            id="task",
            text=("text",),
            media="media" if sample(table, "media") else None,
            choices=("choices",) if "choices" in table.columns else (),
            domain="domain",
        )
    text = [c for c in table.columns if plain(c).rstrip(digits) in names.TEXT]
    media = _media_column(source, has_text=bool(text))
    guess = TaskColumns(
        id=id_column(table, alone=not (text or media)),
        media=media,
        choices=_choice_columns(table.columns),
        gold=next(iter(named(table.columns, _GOLD)), None),
        explanation=next(iter(named(table.columns, names.EXPLANATION)), None),
        domain=_domain_column(table),
    )
    if is_task_list(table):  # It has no gold, whatever the lab's own columns are called.
        own = ("choices",) if sample(table, "choices") else ()
        guess = TaskColumns(id="task", media=media, choices=own, domain="domain")
    taken = [*guess.used(), *(TASK_LIST if is_task_list(table) else ())]
    free = [column for column in table.columns if column not in taken]
    text = [column for column in text if column in free]
    if not text and not media and (free := [c for c in free if not _is_index(table, c)]):
        text = [max(free, key=lambda column: sum(map(len, sample(table, column))))]
    return replace(guess, text=tuple(text))


def is_labels_export(table: Table) -> bool:
    return {"task", *_RESULTS, "domain", "text", "media"} <= set(table.columns)


def is_task_list(table: Table) -> bool:
    has_ours = set(TASK_LIST) <= set(table.columns)
    return has_ours and set(table.values("retired")) <= {"yes", "no", ""}


def kept_columns(table: Table, columns: TaskColumns) -> dict[str, str]:
    """The columns that stay with a task as they are, and the name under which each does."""
    unused = [column for column in table.columns if column not in columns.used()]
    if is_labels_export(table):
        ours = {"task", *_RESULTS, "domain", "text", "media", "choices", "simulated"}
        last = table.columns[-1]
        if re.fullmatch(r"source(_\d+)?", last) and set(table.values(last)) <= _SOURCES:
            unused = [column for column in unused if column != last]
    elif is_task_list(table):
        ours = set(TASK_LIST)
    else:
        return {column: column for column in unused}
    # The export calls a lab's own “status” column “input status”.
    originals = {column: column.removeprefix("input ") for column in unused if column not in ours}
    return {
        column: name if name.casefold() in ours else column for column, name in originals.items()
    }


def check_has_header(table: Table, text_columns: tuple[str, ...]) -> None:
    """Refuses a table whose header looks like a task.

    Otherwise the first task of a file with no header would be lost without a word.
    """
    for column in () if usual_names(table.columns) else text_columns:
        if table.header_line and (_SENTENCE.match(column) or _is_numbered_like_a_row(table)):
            raise UserError(
                f"{table.name} starts with {quoted(column)}, which looks like a task and not a "
                "column's name. Start with a row of names, and call that column “text”."
            )


def check_task_count(table: Table) -> None:
    if not table.rows:
        raise UserError(f"{table.name} has a header but no tasks under it.")
    if len(table.rows) > MAX_TASKS:
        raise UserError(f"{table.name} has {len(table.rows):,} tasks; the limit is {MAX_TASKS:,}.")


def _is_numbered_like_a_row(table: Table) -> bool:
    """Whether the header starts with 1 and the next row with 2, unlike pandas' names 0, 1, 2."""
    if not table.rows or all(column.isdigit() for column in table.columns):
        return False
    first, second = table.columns[0], table.rows[0].cells[0]
    return bool(re.fullmatch(r"[0-9]{1,18}", first)) and second == str(int(first) + 1)


def _is_index(table: Table, column: str) -> bool:
    cells = sample(table, column)
    if not all(cell.isdecimal() and len(cell) < 19 for cell in cells):
        return False
    if _INDEX_IF_RISING.fullmatch(column):
        return cells == sorted(set(cells), key=int)
    return bool(_INDEX.fullmatch(column))


def sample(table: Table, column: str) -> list[str]:
    """A column's first cells that are not blank."""
    at = table.index(column)
    return list(islice(filter(None, (row.cells[at].strip() for row in table.rows)), SAMPLE))


def id_column(table: Table, *, alone: bool) -> str | None:
    """The column that names the tasks. `alone` says that no other column has their content."""
    if usual := named(table.columns, names.ID):
        return usual[0]
    for column in table.columns:
        # Without other content, a column of sentences called `task` is the text.
        is_task = plain(column) in ("task", "item") and not (
            alone and any(" " in value for value in sample(table, column))
        )
        if is_task or re.search(r"([\W_](?i:id)|[a-z]I[dD])$", column):
            values = table.values(column)
            if all(values) and len(set(values)) == len(values):
                return column
    return None


def _media_column(source: TaskSource, *, has_text: bool) -> str | None:
    table, lookup = source.table, MediaLookup(source.media.values())
    usual = named(table.columns, names.MEDIA)
    scores = {}
    for column in table.columns:
        values = sample(table, column)
        found = sum(bool(lookup.matches(value)) for value in values)
        file_names = sum(suffix_of(value) in MEDIA_SUFFIXES for value in values)
        # A text task may well say which file it came from, without needing it.
        needed = column in usual or not has_text
        if 2 * max(found, file_names if needed or found else 0) > len(values):
            scores[column] = (file_names > 0, column in usual, found)
    return max(scores, key=scores.__getitem__, default=None)


def _choice_columns(columns: list[str]) -> tuple[str, ...]:
    if usual := named(columns, names.CHOICES):
        return (usual[0],)
    families: dict[str, dict[str, str]] = defaultdict(dict)
    for column in columns:
        if mark := choice_mark(column):
            families[plain(column).removesuffix(mark)][mark] = column
    for family in families.values():
        for marks in (ascii_lowercase, map(str, count(0)), map(str, count(1))):
            run = tuple(family[mark] for mark in takewhile(family.__contains__, marks))
            if len(run) > 1:
                return run
    return ()


def _domain_column(table: Table) -> str | None:
    for column in named(table.columns, names.DOMAIN):
        # The `subject` of an email differs on every row; that of an exam question does not.
        distinct = len(set(table.values(column)))
        if plain(column) == "domain" or distinct <= min(MOST_GUESSED_DOMAINS, len(table.rows) - 1):
            return column
    return None
