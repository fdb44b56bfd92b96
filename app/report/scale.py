"""Whether labels form an ordered scale."""

import re
from collections.abc import Iterable

NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)")


def numeric_order(labels: Iterable[str]) -> list[str] | None:
    """The distinct labels from low to high if all are numbers, else None."""
    distinct = sorted(set(labels))
    if not distinct or not all(map(NUMBER.fullmatch, distinct)):
        return None
    return sorted(distinct, key=float)
