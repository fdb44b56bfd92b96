"""The ways of showing a column, and a guess at the one that fits its cells."""

import re
from collections.abc import Sequence

from crowdsift.app.files.media_types import MEDIA_SUFFIXES, suffix_of
from crowdsift.app.files.tasks.chat import read_turns
from crowdsift.app.files.tasks.fields import file_names_in

TEXT, MARKDOWN, CHAT, MEDIA = "text", "markdown", "chat", "media"
TEXT_FORMATS = {TEXT: "Plain text", MARKDOWN: "Markdown", CHAT: "Chat turns"}
FORMATS = TEXT_FORMATS | {MEDIA: "Images or audio"}

# Markdown would swallow the asterisks of ordinary text, so a stray mark must not decide.
MARKED_SHARE = 0.1
_MARKS = re.compile(
    r"^```"
    r"|^#{2,6} \S"
    r"|(?<![\w*])\*\*\w[^*\n]{0,200}(?<=\S)\*\*(?![\w*])"
    r"|^\|? ?:?-{3,}:? ?\|"
    r"|^(?:[-*]|1\.) \S.*\n{1,2}(?:[-*]|2\.) \S",
    re.MULTILINE,
)


def guess_format(cells: Sequence[str]) -> str:
    """The format that fits a sample of a column's cells, none of them blank."""
    if 2 * sum(map(names_files, cells)) > len(cells):
        return MEDIA
    if 2 * sum(read_turns(cell) is not None for cell in cells) > len(cells):
        return CHAT
    marked = sum(bool(_MARKS.search(cell.replace("\r\n", "\n"))) for cell in cells)
    return MARKDOWN if marked > MARKED_SHARE * len(cells) else TEXT


def names_files(cell: str) -> bool:
    """Whether a cell holds the names of images or audio files, and nothing else."""
    names = file_names_in(cell)
    return bool(names) and all(suffix_of(name) in MEDIA_SUFFIXES for name in names)
