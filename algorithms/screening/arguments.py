"""Checking what callers hand to a screening, and turning it into arrays."""

import math
from collections.abc import Iterable, Sequence
from numbers import Integral, Real

import numpy as np

from crowdsift.algorithms.core.arrays import Floats, Name
from crowdsift.algorithms.core.checks import require_mapping
from crowdsift.algorithms.inference.quality import TrackRecord


def require_count(value: object, what: str, least: int = 1) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{what} must be a whole number, at least {least}, not {value!r}.")


def require_share(value: float, what: str, above: float = 0) -> None:
    if not above < value < 1:
        raise ValueError(f"{what} must be above {above} and below 1, not {value!r}.")


def read_marks(results: Iterable[float]) -> Floats:
    """One worker's results as shares: 1 if right, 0 if wrong, between if right in part."""
    marks = list(results) if isinstance(results, Iterable) else None
    if marks is None or not all(m in (0, 1) or (isinstance(m, Real) and 0 < m < 1) for m in marks):
        raise ValueError("Give a worker's results as a list of True and False.")
    return np.array(marks, dtype=float)


def read_history(histories: Sequence[TrackRecord]) -> tuple[list[Name], Floats, Floats]:
    """The domains that anyone has worked in, and right and all answers by worker and domain."""
    columns: dict[Name, int] = {}
    cells = []
    for row, history in enumerate(histories):
        require_mapping(history, "a worker's history", "{domain: (correct, total)}")
        for domain, record in history.items():
            correct, total = _read_record(domain, record)
            if total > 0:
                cells.append((row, columns.setdefault(domain, len(columns)), correct, total))
    counts = np.zeros((2, len(histories), len(columns)))
    for row, column, correct, total in cells:
        counts[:, row, column] = correct, total
    return list(columns), counts[0], counts[1]


def _read_record(domain: Name, record: tuple[float, float]) -> tuple[float, float]:
    problem = f"History in {domain!r} must be (correct, total), correct from 0 to total: {record!r}"
    try:
        correct, total = map(float, record)
    except (TypeError, ValueError):
        raise ValueError(problem) from None
    if not 0 <= correct <= total < math.inf:
        raise ValueError(problem)
    return correct, total
