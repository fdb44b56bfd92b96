"""Mistakes that a person can put right, as opposed to faults in the program."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """Its message is shown as it is, on a page or in the terminal, with no traceback."""


class NotFound(UserError):
    """The campaign, task or link asked for does not exist."""


@contextmanager
def bad_values_as_user_errors() -> Iterator[None]:
    """The algorithms and the simulator refuse an argument by a ValueError in plain words."""
    try:
        yield
    except ValueError as error:
        raise UserError(str(error)) from error
