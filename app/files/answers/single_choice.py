"""One choice from each cell. Spans and questions that allow several choices are refused."""

import json
import re
from collections import Counter
from collections.abc import Collection

from crowdsift.app.errors import UserError
from crowdsift.app.files.answers.controls import how_to_use_codebook
from crowdsift.app.files.problems import quoted

# No cell can hold these, as files with a null character are refused.
SEVERAL_TICKED, NONE_TICKED, SEVERAL_CHOSEN = "\0ticked", "\0none", "\0chosen"
UNUSABLE = {
    SEVERAL_TICKED: "with more than one box ticked",
    NONE_TICKED: "with no box ticked",
    SEVERAL_CHOSEN: "with more than one choice",
}
# Up to these shares, several choices are slips. Boxes that were meant as either-or invite many.
MOST_SLIPS = {SEVERAL_TICKED: 1 / 3, SEVERAL_CHOSEN: 0.05}
SPANS, REGIONS, STRUCTURED = "spans", "regions of images", "structured data"
_PYTHON_LIST = re.compile(r"\['[^\"]*'\]")


class NotSingleChoice(UserError):
    def __init__(self, name: str, question: str, kind: str) -> None:
        self.codebook_helps = kind not in (SPANS, REGIONS, STRUCTURED)
        way_out = how_to_use_codebook() if self.codebook_helps else ""
        super().__init__(
            f"{name} cannot be read: {quoted(question)} holds {kind}. "
            + (way_out or "crowdsift works with one choice for each task.")
        )


def single_choices(name: str, labels: dict[str, list[str]], separators: str) -> dict[str, str]:
    """What each distinct cell stands for: its choice, a blank, or a key of UNUSABLE."""
    counts: Counter[str] = Counter()
    for cells in labels.values():
        counts.update(cells)

    def question_with(cell: str) -> str:
        return next(question for question, cells in labels.items() if cell in cells)

    parts = Counter(part for cell in counts for part in _parts(cell, separators))
    meanings = {}
    for cell in counts:
        try:
            joined = _is_joined(cell, separators, counts, parts)
            meanings[cell] = SEVERAL_CHOSEN if joined else _choice(decoded(cell))
        except ValueError as error:
            raise NotSingleChoice(name, question_with(cell), str(error)) from None
    answered = sum(count for cell, count in counts.items() if meanings[cell])
    for mark, most in MOST_SLIPS.items():
        several = [cell for cell in counts if meanings[cell] == mark]
        if (count := sum(counts[cell] for cell in several)) > most * answered:
            what = "taxonomy " if any('"taxonomy"' in cell for cell in several) else ""
            kind = f"multi-select {what}answers ({count:,} of {answered:,} have several choices)"
            raise NotSingleChoice(name, question_with(several[0]), kind)
    return meanings


def _parts(cell: str, separators: str) -> set[str]:
    pieces = re.split(f"[{re.escape(separators)}]", cell) if separators else []
    return {piece.strip() for piece in pieces} - {""}


def _is_joined(cell: str, separators: str, cells: Collection[str], parts: Counter[str]) -> bool:
    """Whether a cell holds several choices.

    Tells "cat, dog" from "Yes, mostly": a choice also occurs alone or in other company.
    """
    own = _parts(cell, separators)
    if len(own) < 2 or cell.startswith(("[", "{")):
        return False
    if not re.search(r"[,;]", cell):
        return any(part in cells or parts[part] > 1 for part in own)
    return any(part in cells for part in own) and all(parts[part] > 1 for part in own)


def decoded(cell: str) -> object:
    """The list or object that a cell holds, with numbers as their digits; else the cell."""
    if not cell.startswith(("[", "{")):
        return cell
    try:
        text = cell.replace("'", '"') if _PYTHON_LIST.fullmatch(cell) else cell
        value = json.loads(text, parse_int=str, parse_float=str)
        json.dumps(value, ensure_ascii=False).encode()  # half an emoji cannot be stored
    except (ValueError, RecursionError):
        return cell
    return value


def _choice(value: object) -> str:
    if isinstance(value, dict):
        return _choice_within(value)
    if not isinstance(value, list):
        return (
            "" if value is None else value.strip() if isinstance(value, str) else str(value).lower()
        )
    if any(isinstance(item, list) for item in value):
        raise ValueError(SPANS)
    choices = [choice for item in value if (choice := _choice(item))]
    return SEVERAL_CHOSEN if len(choices) > 1 else "".join(choices)


def check_not_a_region(value: dict[str, object]) -> None:
    if value.keys() & {"start", "start_offset", "startOffset"}:
        raise ValueError(SPANS)
    if value.keys() & {"x", "left", "points", "rle"}:
        raise ValueError(REGIONS)


def taxonomy_choices(paths: list[object]) -> list[object]:
    return [" > ".join(map(str, path)) if isinstance(path, list) else path for path in paths]


def _choice_within(value: dict[str, object]) -> str:
    check_not_a_region(value)
    if isinstance(paths := value.get("taxonomy"), list):
        return _choice(taxonomy_choices(paths))
    for key in ("choices", "rating", "label", "number", "selected"):
        if key in value:
            return _choice(value[key])
    if value:
        raise ValueError("free text" if "text" in value else STRUCTURED)
    return ""
