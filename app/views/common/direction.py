"""Which way a task's text runs."""

import re

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


def direction(text: str) -> str:
    """The `dir` for a text: `rtl` if most of its words run that way, and else `auto`.

    A browser goes by the first letter, which fails for a post that opens with a name or a link.
    """
    if text.isascii() or not _RIGHT_TO_LEFT.search(text):
        return "auto"
    words = text.split()
    leftward = sum(bool(_RIGHT_TO_LEFT.search(word)) for word in words)
    others = sum(word[0].isalpha() and not _RIGHT_TO_LEFT.search(word) for word in words)
    return "rtl" if leftward > others else "auto"
