"""Questions that an export spreads over a column for each choice."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.single import WithChoices
from crowdsift.app.files.answers.layout import Declared, Layout
from crowdsift.app.files.answers.questions import asked_as
from crowdsift.app.files.answers.spellings import MISSING_MARKS
from crowdsift.app.files.column_names import plain
from crowdsift.app.files.tables.json_records import as_cell

# Excel saves true and false in its own language.
TRUE = {"true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"}
FALSE = {"false", "falsch", "faux", "falso", "onwaar"}
_TICKED = TRUE | {"1", "1.0", "on", "yes", "x"}
_UNTICKED = FALSE | {"", "0", "0.0", "off", "no", "-99", *map(str.lower, MISSING_MARKS)}


def as_lists(ticks: Iterable[Sequence[str]]) -> list[str]:
    """Each row's ticked choices as a JSON list, or a blank for none."""
    cell = cache(lambda choices: as_cell(list(choices)) if choices else "")
    return [cell(tuple(choices)) for choices in ticks]


def ticked_in(boxes: Mapping[str, Sequence[str]]) -> list[list[str]]:
    """For each row, the choices that it ticks. `boxes` has each choice's column."""
    return [
        [choice for choice, cell in zip(boxes, row, strict=True) if _is_tick(cell, choice)]
        for row in zip(*boxes.values(), strict=True)
    ]


def join_boxes(layout: Layout, codebook: Codebook) -> None:
    """Joins the columns that are named after the choices of a question with no column itself."""
    present = {q.id for column in layout.labels if (q := asked_as(codebook, column))}
    for question in codebook.questions:
        if layout.slots or question.id in present or not isinstance(question, WithChoices):
            continue
        names = {
            plain(start + name + end): choice.name
            for choice in question.choices
            for name in (choice.text, choice.name)
            for start in ("", question.name)
            for end in ("", ".on", f".{name}")
        }
        columns = {
            names[plain(column)]: column
            for column, cells in layout.labels.items()
            if plain(column) in names
            and asked_as(codebook, column) is None
            and {cell.lower() for cell in cells}
            <= {*_TICKED, *_UNTICKED, names[plain(column)].lower()}
        }
        if len(columns) > 1:
            boxes = {choice: layout.labels.pop(column) for choice, column in columns.items()}
            layout.labels[question.name] = as_lists(ticked_in(boxes))
            layout.declared[question.name] = Declared("single", tuple(boxes))
            layout.question_inputs[question.name] = layout.question_inputs.get(
                next(iter(columns.values())), {}
            )


def _is_tick(cell: str, choice: str) -> bool:
    return cell.lower() not in _UNTICKED or cell.lower() == choice.lower() != "0"
