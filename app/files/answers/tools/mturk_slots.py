"""HITs that hold several tasks, in numbered slots such as Input.text_1 and Answer.tone_1."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from crowdsift.app.files.answers.layout import ColumnOptions, Slot
from crowdsift.app.files.answers.patterns import family_of
from crowdsift.app.files.answers.questions import asked_as
from crowdsift.app.files.problems import listed

_NUMBER = re.compile(r"[ _.-]?(\d+)")
_QUESTION = re.compile(r"q|question|answer", re.IGNORECASE)

Family = dict[str, str]  # The columns whose names differ only in their numbers, by those numbers.


def numbered_slots(
    file: str,
    asked: Mapping[str, Sequence[str]],
    inputs: Iterable[str],
    options: ColumnOptions,
    notes: list[str],
) -> dict[str, Slot]:
    """The task and question of each answer column, if the row holds several tasks.

    A codebook settles it, by naming either `tone_1` or `tone`. So does naming the columns as
    the label. Otherwise the inputs must be numbered as the answers are, or their number vary.
    """
    shown, codebook = _families(inputs), options.codebook
    families = _families(asked)
    if codebook and any(asked_as(codebook, c) for own in families for c in own.values()):
        return {}
    sure = [own for own in families if codebook and asked_as(codebook, _stem(own))]
    if not sure and options.label and sum(map(len, families)) == len(asked):
        sure = families
    sure = sure or [f for f in families if _follows_inputs(f, shown) or _runs_out(f, asked)]
    if not sure:
        return {}
    numbers = max(sure, key=len).keys()
    # Check questions have inputs of their own, under their own name.
    own_inputs = {_stem(own) for own in shown}
    same = [
        own
        for own in families
        if own.keys() == numbers or (own.keys() < numbers and _stem(own) not in own_inputs)
    ]
    if not codebook:
        notes.append(
            f"{file}: took each row as up to {len(numbers):,} tasks, each asked "
            f"{listed([_stem(own) for own in same])}. If the numbered columns are different "
            "questions about one task, give each its own name in the codebook."
        )
    return {
        # With one question, a task has the name that it has without a codebook.
        column: Slot(number if same[1:] else column, _stem(own))
        for own in same
        for number, column in own.items()
    }


def slot_inputs(
    question: str, questions: Sequence[str], inputs: dict[str, list[str]], unread: set[str]
) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """The inputs of the whole HIT, and of this question's slot under names without its number."""
    alone = len(questions) == 1 and family_of(question) not in map(family_of, unread)
    if alone and question not in inputs:
        return inputs, {}
    shared, own = {}, {}
    for name, cells in inputs.items():
        if name == question or (_slot(name) == _slot(question) != [] and name not in unread):
            own[_unnumbered(name) or name] = cells
        elif name not in unread and name not in questions and not (_slot(name) and _slot(question)):
            shared[name] = cells
    return shared, own


def _slot(name: str) -> list[str]:
    """The slot numbers in a column's name. As digits, since `int` refuses very long numbers."""
    return [number.lstrip("0") for number in _NUMBER.findall(name)]


def _unnumbered(name: str) -> str:
    return _NUMBER.sub("", name).strip("_-. ")


def _stem(family: Family) -> str:
    return _unnumbered(next(iter(family.values()))) or "answer"


def _families(names: Iterable[str]) -> list[Family]:
    families: dict[str, Family] = defaultdict(dict)
    for name in names:
        families[family_of(name)]["-".join(number or "0" for number in _slot(name))] = name
    return [own for own in families.values() if len(own) > 1]


def _runs_out(family: Family, asked: Mapping[str, Sequence[str]]) -> bool:
    """Whether rows stop at different numbers and leave no gaps, as lists of items do."""
    in_order = sorted(family, key=lambda number: (len(number), number))
    columns = (map(bool, asked[family[number]]) for number in in_order)
    shapes = {filled for filled in zip(*columns, strict=True) if any(filled)}
    gapless = all(list(filled) == sorted(filled, reverse=True) for filled in shapes)
    return gapless and len(shapes) > 2 and not _QUESTION.fullmatch(_stem(family))


def _follows_inputs(family: Family, shown: Sequence[Family]) -> bool:
    if _stem(family) in map(_stem, shown):
        return True
    # Q1 and Q2 may both be about sentence1 and sentence2.
    telling = len(family) > 2 or not _QUESTION.fullmatch(_stem(family))
    return telling and any(own.keys() == family.keys() for own in shown)
