"""The `show_if` cell: `severity = -1 | -2`. Names and choices may hold `=` and `|` themselves."""

import re

from crowdsift.algorithms.questions.base import BadResponse, Condition, Question
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.single import WithChoices
from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import quoted
from crowdsift.app.limits import MAX_CHOICES, MAX_NAME_LENGTH

_OTHER_SEPARATORS = re.compile(r"[|,;]|\sor\s", re.IGNORECASE)


def write_condition(condition: Condition, codebook: Codebook) -> str:
    parent = codebook.by_id[condition.question]
    names = (choice.name for choice in parent.offered if choice.id in condition.choices)
    return f"{parent.name} = {' | '.join(names)}"


def condition_readings(cell: str) -> list[tuple[str, str]]:
    """Each way to split the cell into a question's name and its choices, longest name first."""
    signs = [at for at, sign in enumerate(cell[: 2 * MAX_NAME_LENGTH]) if sign == "="]
    splits = [(cell[:at].strip(), cell[at + 1 :].strip()) for at in reversed(signs)]
    return splits + [(name, rest[1:].strip()) for name, rest in splits if rest.startswith("=")]


def read_condition(cell: str, codebook: Codebook) -> Condition:
    """What the cell asks for. The rules say whether its question comes early enough."""
    readings = condition_readings(cell)
    if not readings:
        raise UserError(f"Write show_if as “question = choice | choice”, not {quoted(cell)}.")
    refusal = None
    for name, choices in readings:
        if parent := codebook.named(name):
            try:
                return Condition(parent.id, _chosen(parent, choices))
            except BadResponse as error:
                refusal = f"The show_if names {quoted(parent.name)}, but {error}"
    name = quoted(cell.partition("=")[0].strip())
    raise UserError(refusal or f"The show_if names {name}, but there is no such question.")


def _chosen(parent: Question, typed: str) -> frozenset[int]:
    if not isinstance(parent, WithChoices):
        raise BadResponse(f"a {parent.type} question has no choices.")
    pieces = typed.split("|")
    for reading in (typed.split(" | "), _rejoined(parent, pieces), _OTHER_SEPARATORS.split(typed)):
        if all(parent.find_choice(name) for name in reading if name.strip()):
            pieces = reading
            break
    if chosen := frozenset(parent.named_choice(name).id for name in pieces if name.strip()):
        return chosen
    raise BadResponse("none of its choices.")


def _rejoined(parent: WithChoices, pieces: list[str]) -> list[str]:
    """The pieces, with those put together again that are one choice with a `|` in it."""
    if len(pieces) > 2 * MAX_CHOICES:
        return pieces
    names, start = [], 0
    longest = 1 + max((c.text.count("|") + c.code.count("|") for c in parent.choices), default=0)
    while start < len(pieces):
        ends = range(min(start + longest, len(pieces)), start, -1)
        end = next((e for e in ends if parent.find_choice("|".join(pieces[start:e]))), start + 1)
        names.append("|".join(pieces[start:end]))
        start = end
    return names
