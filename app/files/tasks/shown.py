"""Which columns of a task table annotators see, and in which format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from crowdsift.app.errors import UserError
from crowdsift.app.files.column_names import named, plain
from crowdsift.app.files.problems import listed
from crowdsift.app.files.tables.table import Table
from crowdsift.app.files.tasks.columns import TaskColumns, sample
from crowdsift.app.files.tasks.fields import MOST_FIELDS, SIDE_NAMES, sides_among
from crowdsift.app.files.tasks.formats import FORMATS, MEDIA, TEXT, guess_format


@dataclass(frozen=True)
class Layout:
    """What a campaign's tasks show so far: the newest one's fields, and each field's format."""

    shown: tuple[str, ...] = ()
    formats: Mapping[str, str] = field(default_factory=dict)


def read_show(table: Table, typed: str) -> dict[str, str | None]:
    """The columns in a list such as `query,reply:markdown`, each with its format if it has one."""
    wanted: dict[str, str | None] = {}
    for entry in filter(
        None, map(str.strip, [typed] if typed in table.columns else typed.split(","))
    ):
        name, _, format = map(str.strip, entry.rpartition(":"))
        if not name or named(table.columns, [plain(entry)]):
            wanted[_column(table, entry)] = None
        else:
            wanted[_column(table, name)] = format.casefold()
    return wanted


def showing(
    table: Table,
    guess: TaskColumns,
    wanted: Mapping[str, str | None],
    layout: Layout,
    *,
    has_codebook: bool,
) -> TaskColumns:
    """The guess, with the `wanted` columns as what is shown, and not as gold or choices.

    A column without a format gets the one that it has in the campaign, or else a guessed one.
    """
    if unknown := sorted(set(filter(None, wanted.values())) - FORMATS.keys()):
        raise UserError(f"{listed(unknown)} is not a format. Choose from {listed(list(FORMATS))}.")
    names = list(wanted)
    if has_codebook or sides_among(names):
        names = [name for name in names if not named([name], list(map(plain, SIDE_NAMES)))]
    if len(names) > MOST_FIELDS:
        raise UserError(f"A task can show at most {MOST_FIELDS} columns, not {len(names):,}.")
    formats = {
        name: wanted[name] or layout.formats.get(name) or _guessed(table, guess, name, names)
        for name in names
    }
    if guess.media and guess.media not in formats and MEDIA not in formats.values():
        formats = {guess.media: MEDIA} | formats
    text = tuple(name for name, format in formats.items() if format != MEDIA)
    media = [name for name in formats if name not in text]
    is_simple = (
        len(text) <= 1 and media in ([], [guess.media]) and {*formats.values()} <= {TEXT, MEDIA}
    )
    return replace(
        guess,
        text=text,
        media=next(iter(media), None),
        formats={}
        if is_simple and not has_codebook and layout.formats.keys().isdisjoint(names)
        else formats,
        choices=() if set(guess.choices) & set(names) else guess.choices,
        gold=None if guess.gold in names else guess.gold,
        explanation=None if guess.explanation in names else guess.explanation,
        question_gold={c: key for c, key in guess.question_gold.items() if c not in names},
    )


def _column(table: Table, name: str) -> str:
    alike = named(table.columns, [plain(name)])
    return alike[0] if len(alike) == 1 else table.columns[table.index(name)]


def _guessed(table: Table, guess: TaskColumns, name: str, shown: Sequence[str]) -> str:
    if name == guess.media:
        return MEDIA
    own = guess_format(sample(table, name))
    sides = sides_among(shown)
    if own == MEDIA or name not in sides:
        return own
    # Two texts that are compared must look alike, or their format would give a side away.
    both = guess_format([cell for side in sides for cell in sample(table, side)])
    return own if both == MEDIA else both
