"""Cells that list several choices with a separator, which a choice may hold too."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import pairwise

from crowdsift.algorithms.questions.single import WithChoices
from crowdsift.app.files.answers.questions import is_free_text

# A comma within brackets or a number is part of a choice. Qualtrics puts no space after its own.
_OUTSIDE_BRACKETS = r"(?![^()]{0,200}\))"
_PATTERNS = {
    "|": [r"\|"],
    "\n": [r"\r?\n"],
    ";": [f";{_OUTSIDE_BRACKETS}"],
    ",": [rf",(?! |\d{{3}}\b){_OUTSIDE_BRACKETS}", f", {_OUTSIDE_BRACKETS}"],
    "#": [r"(?<=\S)#(?=\S)"],
}
MOST_PIECES = 500


def split_cells(name: str, cells: Collection[str], separators: str) -> dict[str, tuple[str, ...]]:
    """The choices in each distinct cell, if one of the separators joins choices; else nothing."""
    for separator in separators:
        for pattern in _PATTERNS[separator]:
            split = {cell: _pieces(cell, pattern) for cell in cells}
            if all(len(pieces) < 2 for pieces in split.values()):
                continue
            if pattern.startswith(", "):
                split = _rejoined(split)
            if _are_lists(name, split, separator):
                return split
    return {}


def split_as_known(question: WithChoices, cell: str, separators: str) -> tuple[str, ...] | None:
    """The question's choices that a cell lists, the longest first; None if it holds other words."""
    if question.find_choice(cell):
        return (cell,)
    pieces = re.split(f"([{re.escape(separators + '|')}])", cell)
    if len(pieces) > MOST_PIECES:
        return None
    # By the piece at which it starts, a reading of the rest of the cell.
    rest: dict[int, tuple[str, ...]] = {len(pieces) + 1: ()}
    for start in range(len(pieces) - 1, -1, -2):
        for end in rest:
            text = "".join(pieces[start : end - 1]).strip()
            if not text or question.find_choice(text):
                rest[start] = (text, *rest[end]) if text else rest[end]
                break
    return rest.get(0)


def _pieces(cell: str, pattern: str) -> tuple[str, ...]:
    return tuple(piece.strip() for piece in re.split(pattern, cell) if piece.strip())


def _rejoined(split: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    """Mends choices such as “Yes, mostly”, which were split at a comma of their own."""
    before, after = defaultdict(set), defaultdict(set)
    together: Counter[tuple[str, str]] = Counter()
    for pieces in split.values():
        for one, other in pairwise(("", *pieces, "")):
            after[one].add(other)
            before[other].add(one)
            together[one, other] += 1

    def continues(one: str, other: str) -> bool:
        if "" in before[other]:
            return False
        inseparable = before[other] == {one} and after[one] == {other} and together[one, other] > 1
        return inseparable or (other[0].islower() and capitals)

    capitals = not any(first[:1].islower() for first in after[""])
    mended = {}
    for cell, pieces in split.items():
        choices = list(pieces[:1])
        for one, other in pairwise(pieces):
            choices.append(f"{choices.pop()}, {other}" if continues(one, other) else other)
        mended[cell] = tuple(choices)
    return mended


def _are_lists(name: str, split: dict[str, tuple[str, ...]], separator: str) -> bool:
    """Whether the pieces are choices: unlike those of sentences, they recur in other company."""
    counts = Counter(piece for pieces in split.values() for piece in set(pieces))
    lists = [pieces for pieces in split.values() if len(pieces) > 1]
    if not lists or is_free_text(name, [piece for pieces in split.values() for piece in pieces]):
        return False
    if separator == "|":
        return True
    recurring = sum(counts[piece] > 1 for pieces in lists for piece in pieces)
    return 2 * recurring >= sum(map(len, lists)) and (
        separator != ","
        or any(all(counts[piece] > 1 for piece in pieces) for pieces in lists)
        or any(piece in split for pieces in lists for piece in pieces)
    )
