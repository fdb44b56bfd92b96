"""What a cell of a tool's export says: its choices, number or text, and the type that it shows."""

from typing import NamedTuple

from crowdsift.app.files.answers.single_choice import (
    SPANS,
    STRUCTURED,
    check_not_a_region,
    decoded,
    taxonomy_choices,
)

# The key under which a tool puts a response, and the type that it declares. A list of choices is
# “single” until someone ticks two.
_TYPES = {
    "choices": "single",
    "labels": "single",
    "label": "single",
    "rating": "scale",
    "number": "number",
    "selected": "pair",
    "text": "text",
    "datetime": "text",
}


class Said(NamedTuple):
    """The parts of a response. `type` is blank for a plain cell, which declares none."""

    parts: tuple[str, ...]
    type: str = ""


def said_in(cell: str) -> Said:
    """Raises a ValueError that names what the cell holds, if no type of question takes that."""
    return _said(decoded(cell))


def _said(value: object) -> Said:
    if isinstance(value, dict):
        return _said_within(value)
    if isinstance(value, list):
        if any(isinstance(item, list) for item in value):
            raise ValueError(SPANS)
        each = [_said(item) for item in value]
        parts = dict.fromkeys(part for said in each for part in said.parts)
        return Said(tuple(parts), next((said.type for said in each if said.type), "single"))
    text = "" if value is None else value.strip() if isinstance(value, str) else str(value).lower()
    return Said((text,) if text else ())


def _said_within(value: dict[str, object]) -> Said:
    if all(isinstance(ticked, bool) for ticked in value.values()):
        return Said(tuple(choice for choice, ticked in value.items() if ticked), "single")
    check_not_a_region(value)
    if isinstance(paths := value.get("taxonomy"), list):
        return _said(taxonomy_choices(paths))
    for key, declared in _TYPES.items():
        if key in value:
            return Said(_said(value[key]).parts, declared)
    raise ValueError(STRUCTURED)
