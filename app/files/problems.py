"""Telling a person what is wrong with their file."""

from collections.abc import Sequence

from crowdsift.app.errors import UserError
from crowdsift.app.limits import MEGABYTE

SHOWN = 10


class BadRows(UserError):
    """Every bad row of a file at once, so that one round of edits can fix them all."""

    def __init__(self, name: str, problems: list[str]) -> None:
        self.problems = problems
        lines = [f"{name} cannot be used until this is fixed:", *problems[:SHOWN]]
        if len(problems) > SHOWN:
            lines.append(f"… and {len(problems) - SHOWN:,} more.")
        super().__init__("\n".join(lines))


def quoted(value: str) -> str:
    return f"“{value}”" if len(value) <= 60 else f"“{value[:59]}…”"


def listed(values: Sequence[str]) -> str:
    rest = f" and {len(values) - SHOWN:,} more" if len(values) > SHOWN else ""
    return ", ".join(map(quoted, values[:SHOWN])) + rest


def check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise UserError(f"{name} is larger than the limit of {limit // MEGABYTE:,} MB.")


def check_length(what: str, value: str, limit: int) -> None:
    if len(value) > limit:
        raise UserError(f"The {what} is too long: {len(value):,} characters, of at most {limit:,}.")
