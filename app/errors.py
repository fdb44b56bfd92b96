"""Mistakes that a person can put right, as opposed to faults in the program."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from crowdsift.algorithms.core.phrases import chained

NO_SUCH_CAMPAIGN = "There is no such campaign. It may have been deleted."


class UserError(Exception):
    """A mistake that the user can put right.

    Its message is shown as it is, on a page or in the terminal, with no traceback.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles it whole, for another process, whatever arguments a subclass is made with."""
        return type(self).__new__, (type(self), *self.args), vars(self)


class NotFound(UserError):
    """The campaign, task or link asked for does not exist."""


class Busy(UserError):
    """Too much is going on. The same request will work a little later."""


class InvalidValues(UserError):
    """Values that a service will not store. `problems` has a sentence for each, by field name."""

    def __init__(self, problems: Mapping[str, str]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        return chained(self.problems.values(), "\n")


@contextmanager
def bad_values_as_user_errors() -> Iterator[None]:
    """Turns a ValueError in the block into a UserError.

    The algorithms and the simulator refuse an argument by a ValueError in plain words.
    """
    try:
        yield
    except ValueError as error:
        raise UserError(str(error)) from error
