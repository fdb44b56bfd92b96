"""A place in a list, as text that a caller hands back."""

import base64
import json

from crowdsift.app.api.schemas import LARGEST_ID
from crowdsift.app.errors import InvalidValues


def write(listing: str, *place: int) -> str:
    """The cursor for a place. `listing` names the list, such as "3/tasks"."""
    return base64.urlsafe_b64encode(json.dumps([listing, *place]).encode()).decode().rstrip("=")


def read(listing: str, cursor: str | None, length: int = 1) -> list[int]:
    """The `length` numbers of a cursor's place, or zeros for no cursor."""
    if not cursor:
        return [0] * length
    try:
        found, *place = json.loads(base64.urlsafe_b64decode(cursor + "=="))
    except (ValueError, TypeError):
        found, place = None, []
    whole = all(type(number) is int and 0 <= number <= LARGEST_ID for number in place)
    if found != listing or len(place) != length or not whole:
        raise InvalidValues({"cursor": "That cursor is not from this list. Start without one."})
    return list(place)
