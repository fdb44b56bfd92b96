"""Rank items from comparisons of two at a time, under the caller's own names."""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any

import numpy as np

from crowdsift.algorithms.core.answers import is_given
from crowdsift.algorithms.core.arrays import Name
from crowdsift.algorithms.inference.bradley_terry import fit_scores, fit_scores_by_worker

COLUMNS = ("worker", "winner", "loser")
DIGITS = 6  # The fit is no finer, and equal items should have equal scores.
_NOT_ROWS = (str, bytes, Mapping, Set)  # They unpack too, but not into a winner and a loser.


def rank(comparisons: Any, *, ties: Any = (), by_worker: bool = False) -> dict[Name, float]:
    """Each item's Bradley-Terry score, best first.

    `comparisons` holds (winner, loser) pairs, or is a data frame with those columns. `ties` has
    the same form, and each is half a win for both. A score that is higher by d wins with chance
    1 / (1 + exp(-d)). Items that no chain of comparisons connects cannot be compared by score.
    An item compared with itself learns nothing from that.

    With `by_worker`, rows are (worker, winner, loser), and those who disagree with the rest
    count for less.

    >>> list(rank([("a", "b"), ("b", "c"), ("a", "c")]))
    ['a', 'b', 'c']
    """
    columns = COLUMNS if by_worker else COLUMNS[1:]
    items: dict[Name, int] = {}
    workers: dict[Name, int] = {}
    numbers, shares = array("i"), array("d")
    for rows, kind, share in ((comparisons, "comparison", 1.0), (ties, "tie", 0.5)):
        for row in _checked(rows, columns, kind):
            numbers.append(items.setdefault(row[-2], len(items)))
            numbers.append(items.setdefault(row[-1], len(items)))
            numbers.append(workers.setdefault(row[0], len(workers)) if by_worker else 0)
            shares.append(share)
    first, second, worker = np.array(numbers, np.intp).reshape(-1, 3).T
    given = first, second, np.array(shares), len(items)
    fitted = fit_scores_by_worker(*given, worker) if by_worker else fit_scores(*given)
    scores = zip(items, (fitted.round(DIGITS) + 0.0).tolist(), strict=True)
    return dict(sorted(scores, key=lambda scored: -scored[1]))


def _checked(rows: Any, columns: tuple[str, ...], kind: str) -> Iterator[tuple[Name, ...]]:
    form = f"({', '.join(columns)})"
    if hasattr(rows, "columns"):
        if missing := [column for column in columns if column not in rows.columns]:
            raise ValueError(f"The table of {kind}s has no column {' or '.join(missing)}.")
        rows = zip(*(rows[column] for column in columns), strict=True)
    if not isinstance(rows, Iterable) or isinstance(rows, str | bytes | Mapping):
        raise ValueError(f"Give the {kind}s as {form} rows or a data frame.")
    for number, row in enumerate(rows, start=1):
        try:
            names = tuple(row)
            hash(names)
            complete = len(names) == len(columns) and all(map(is_given, names))
        except (TypeError, ValueError):
            complete = False
        if not complete or isinstance(row, _NOT_ROWS):
            raise ValueError(f"{kind.capitalize()} {number} must be {form}, not {row!r}.")
        yield names
