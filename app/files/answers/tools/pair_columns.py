"""Finds the two things that a comparison shows, which a pair question calls a and b."""

import re
from collections.abc import Mapping

from crowdsift.algorithms.questions.pair import A, B

_TWINS = {"1": "2", "0": "1", "a": "b", "A": "B", "left": "right", "first": "second"}


def compared_columns(inputs: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    """The columns to call a and b, if just two are named like answer1 and answer2."""
    columns = {column for cells in inputs.values() for column in cells}
    if {A, B} <= columns:
        return {A: A, B: B}
    twins = [
        {column: A, twin: B}
        for column in columns
        for one, other in _TWINS.items()
        for pattern in (f"{one}$", f"^{one}(?=[_ .-])")
        if (twin := re.sub(pattern, other, column)) != column and twin in columns
    ]
    return twins[0] if len(twins) == 1 and not {A, B} & columns else {}
