"""The parts of a refusal that a program can act on."""

from typing import Any

from crowdsift.app.errors import InvalidValues, UserError
from crowdsift.app.files.problems import BadRows

MOST_PROBLEMS = 1000


def details(error: UserError) -> dict[str, Any]:
    """The bad rows as `problems`, or the bad values as `fields`, if the error lists either."""
    if isinstance(error, BadRows):
        return {"problems": error.problems[:MOST_PROBLEMS]}
    return {"fields": dict(error.problems)} if isinstance(error, InvalidValues) else {}
