"""A first guess at the columns of a task table for a campaign with a codebook, and its rules."""

import re
from dataclasses import replace
from string import digits

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.advice import advice
from crowdsift.app.errors import UserError
from crowdsift.app.files import column_names as names
from crowdsift.app.files.column_names import named, plain
from crowdsift.app.files.problems import listed, quoted
from crowdsift.app.files.tables.table import Table
from crowdsift.app.files.tasks.columns import TaskColumns, guess_columns, id_column, sample
from crowdsift.app.files.tasks.fields import SIDE_NAMES, SIDES, file_names_in, sides_among
from crowdsift.app.files.tasks.formats import names_files
from crowdsift.app.files.tasks.media_lookup import MediaLookup
from crowdsift.app.files.tasks.question_gold import gold_columns, is_named_gold
from crowdsift.app.files.tasks.sources import TaskSource

# Three words, or as much in a script that has no spaces.
_PHRASE = re.compile(r"(\S+\s+){2}\S|[^\0-\u0dff]{6}")
_ABOUT_THE_ANSWER = re.compile(r"notes?$|remark|explanation|rationale|justification|reason")
LONGEST_GROUP_NAME, FEWEST_TASKS_A_GROUP = 40, 4


def with_usual_sides(source: TaskSource, codebook: Codebook) -> TaskSource:
    """The source with a pair's columns, such as `A` and `A name`, called `a` and `a_name`."""
    columns = list(source.table.columns)
    for usual in (*SIDES, *SIDE_NAMES) if codebook.has_pairs else ():
        if usual not in columns and (alike := named(columns, [plain(usual)])):
            columns[columns.index(alike[0])] = usual
    return replace(source, table=replace(source.table, columns=columns))


def guess_coded_columns(source: TaskSource, codebook: Codebook) -> TaskColumns:
    """Guesses the columns. `text` has all that are shown, be they texts or files.

    Shown are a pair's sides, files, and columns that have a text's usual name or hold phrases.
    """
    table, guess = source.table, guess_columns(source)
    gold = gold_columns(table.columns, codebook)
    as_questions = {column for column in table.columns if codebook.named(column)}
    if not (key := guess.id) and (key := id_column(table, alone=False)):
        key = None if _holds_phrases(table, key) else key
    guess = replace(
        guess,
        id=key,
        media=None if guess.media in as_questions else guess.media,
        gold=None
        if gold or not codebook.active
        else next(iter(named(table.columns, names.GOLD)), None),
        question_gold=gold,
        explanation=None if guess.explanation in as_questions else guess.explanation,
        domain=None if guess.domain in as_questions else guess.domain,
    )
    taken = {key, guess.explanation, guess.domain, *as_questions, *result_columns(table, codebook)}
    taken.update(named(table.columns, [*names.CHOICES, *map(plain, SIDE_NAMES)]))
    free = [c for c in table.columns if c not in taken and not is_named_gold(c)]
    shown = {guess.media, *(SIDES if codebook.has_pairs else ())}
    shown.update(column for column in free if column in guess.choices or _is_text(table, column))
    shown.update(_file_columns(source, free, guess.media))
    text = [column for column in table.columns if column in shown]
    return replace(guess, text=tuple(text or [c for c in guess.text if c in free]), choices=())


def result_columns(table: Table, codebook: Codebook | None) -> set[str]:
    """What a campaign's labels export says about each task, if the table is such an export."""
    if not codebook or not {"task", "answers", "status"} <= set(table.columns):
        return set()
    labels = {
        column
        for question in codebook.questions
        for column in (
            *question.label_columns(),
            f"{question.name}_responses",
            f"{question.name}_source",
        )
    }
    return {"answers", "status", "simulated", *labels} if labels & set(table.columns) else set()


def check_coded_columns(table: Table, columns: TaskColumns, codebook: Codebook) -> None:
    """Refuses tasks that have choices of their own, or that lack the sides of a pair."""
    for column in named(table.columns, names.CHOICES):
        if column not in columns.formats and any(table.values(column)):
            how = advice(command="name it in --show", page="tick it", api="name it in “show”")
            raise UserError(
                f"The column {quoted(column)} of {table.name} lists each task’s own choices, but "
                "with a codebook all tasks have the same questions and choices. "
                f"Delete or rename the column, or {how} to show it as text."
            )
    if codebook.has_pairs and not sides_among(columns.formats):
        if set(SIDES) <= set(table.columns):
            way_out = advice(
                command="Name both in --show.", page="Tick both.", api="Name both in “show”."
            )
        else:
            way_out = f"{table.name} has {listed(table.columns)}. Rename the two to compare."
        raise UserError(
            f"A question of the type “pair” compares the columns “a” and “b” of a task. {way_out}"
        )


def _is_text(table: Table, column: str) -> bool:
    if plain(column).rstrip(digits) in names.TEXT:
        return True
    return not _ABOUT_THE_ANSWER.search(plain(column)) and _holds_phrases(table, column)


def _holds_phrases(table: Table, column: str) -> bool:
    """Whether a column holds something to read, and not a few names such as those of systems."""
    cells = sample(table, column)
    is_short = all(len(cell) <= LONGEST_GROUP_NAME for cell in cells)
    if is_short and len(set(cells)) * FEWEST_TASKS_A_GROUP <= len(cells):
        return False
    phrases = sum(bool(_PHRASE.search(cell[:200])) and not names_files(cell) for cell in cells)
    return 4 * phrases > len(cells)


def _file_columns(source: TaskSource, free: list[str], first: str | None) -> list[str]:
    """The columns that name supplied files, less those that name the same ones as another."""
    lookup = MediaLookup(source.media.values())
    by_files: dict[tuple[str, ...], str] = {}
    for column in [first, *free] if first else free:
        cells = [cell for cell in sample(source.table, column) if names_files(cell)]
        found = tuple(
            file.name
            for cell in cells
            for name in file_names_in(cell)
            for file in lookup.matches(name)
        )
        if 2 * len(found) > len(cells):
            by_files.setdefault(found, column)
    return list(by_files.values())
