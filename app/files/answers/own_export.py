"""The columns that crowdsift's own export of answers has after the questions."""

from collections.abc import Sequence

_ALWAYS = ("phase", "revisions", "excluded")
_OTHERS = ("seconds", "time", "swapped", "not_asked", "version", "round")


def own_columns(others: Sequence[str]) -> dict[str, str]:
    """Our columns by their usual names, or nothing if the sheet is not our export.

    `others` are the columns that hold no question. Ours are numbered where a question has the name.
    """
    found = {
        name: column
        for name in (*_ALWAYS, *_OTHERS)
        for column in (f"{name}_2", name)
        if column in others
    }
    return found if all(name in found for name in _ALWAYS) else {}
