"""Words the way out of a problem for where the user is: a flag in a command, a control on a page.

Pages are the default, so that a background job never advises a flag.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Enum, auto


class Place(Enum):
    COMMAND = auto()
    PREVIEW = auto()
    PLAN_FORM = auto()
    API = auto()


_place = ContextVar("place", default=Place.PREVIEW)


@contextmanager
def advising_for(place: Place) -> Iterator[None]:
    token = _place.set(place)
    try:
        yield
    finally:
        _place.reset(token)


def current_place() -> Place:
    return _place.get()


def advice(*, command: str, page: str, plan_form: str | None = None, api: str | None = None) -> str:
    """The wording that fits. The form for a plan has fewer controls than a file's preview."""
    place = _place.get()
    if place is Place.COMMAND:
        return command
    if place is Place.API and api is not None:
        return api
    return plan_form if place is Place.PLAN_FORM and plan_form is not None else page
