"""The columns of a codebook's table, and its cells as people type them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from crowdsift.algorithms.questions.base import CodedChoice, Question, read_number
from crowdsift.algorithms.questions.codebook import TYPES
from crowdsift.algorithms.questions.pair import OUTCOMES, Pair
from crowdsift.algorithms.questions.single import Scale
from crowdsift.app.errors import UserError
from crowdsift.app.files.column_names import plain
from crowdsift.app.files.problems import quoted
from crowdsift.app.limits import MAX_CHOICES

# Each column, in the order written, with the other names that it is read under.
COLUMNS = {
    "question": "variable variablename questionname name",
    "type": "questiontype",
    "prompt": "wording questiontext",
    "choice": "choices option options",
    "code": "codes",
    "definition": "definitions description help",
    "exclusive": "",
    "show_if": "shownif condition",
    "required": "",
    "min": "minimum",
    "max": "maximum",
    "tolerance": "",
    "opinion": "subjective",
}
_OTHER_TYPE_NAMES = {
    "single": "singlechoice singleselect selectone radio categorical nominal",
    "multi": "multiselect multilabel multiple selectmultiple checkbox checkboxes",
    "scale": "likert likertscale rating ordinal",
    "number": "numeric integer decimal slider",
    "text": "freetext opentext open string",
    "pair": "pairwise comparison",
}
_TYPES = {
    spelling: TYPES[name]
    for name, others in _OTHER_TYPE_NAMES.items()
    for spelling in (name, *others.split())
}
_YES = {"yes", "y", "true", "t", "x", "✓", "✔"}
_NO = {"no", "n", "false", "f"}


def is_type(cell: str) -> bool:
    return plain(cell) in _TYPES


def read_type(cell: str) -> type[Question]:
    if found := _TYPES.get(plain(cell)):
        return found
    cause = f"There is no type {quoted(cell)}." if cell else "The question has no type."
    raise UserError(f"{cause} Choose from {', '.join(TYPES)}.")


def read_flag(column: str, cell: str, if_blank: bool = False) -> bool:
    word, number = cell.casefold(), read_number(cell)
    if not cell:
        return if_blank
    if word in _YES or word == column or number == 1:
        return True
    if word in _NO or (word, column) == ("optional", "required") or number == 0:
        return False
    raise UserError(f"Under “{column}”, write yes or no, not {quoted(cell)}.")


def read_bound(column: str, cell: str) -> float | None:
    number = read_number(cell)
    if cell and number is None:
        raise UserError(f"The {column}, {quoted(cell)}, cannot be read as a number.")
    return number


def with_implied_choices(question: Question, new_id: Callable[[], int]) -> Question:
    """The question with the choices that go without saying: a pair's, or a scale's by its ends."""
    least, most = question.least, question.most
    texts: Sequence[str] = OUTCOMES if isinstance(question, Pair) else ()
    if isinstance(question, Scale):
        if question.choices:
            _check_ends(question)
        elif least is not None and most is not None:
            texts = _whole_numbers(least, most)
        question = replace(question, least=None, most=None)
    choices = question.choices or tuple(CodedChoice(new_id(), text) for text in texts)
    return replace(question, choices=choices)


def _check_ends(scale: Scale) -> None:
    low, high = min(scale.values.values()), max(scale.values.values())
    if scale.least not in (None, low) or scale.most not in (None, high):
        raise UserError(
            f"The choices count from {low:g} to {high:g}, unlike the min and max. "
            "Give each choice its number as a code, or leave min and max blank."
        )


def _whole_numbers(least: float, most: float) -> list[str]:
    if least >= most:
        raise UserError("A scale’s min must be below its max.")
    if least != int(least) or most != int(most):
        raise UserError("A scale’s min and max must be whole numbers. Or list its choices.")
    if most - least >= MAX_CHOICES:
        raise UserError(f"A scale has at most {MAX_CHOICES} points. Make this question a number.")
    return [str(point) for point in range(int(least), int(most) + 1)]
