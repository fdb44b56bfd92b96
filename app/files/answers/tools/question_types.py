"""Works out a codebook from responses: the type that a file declares, or else a cautious one."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from crowdsift.algorithms.core.names import name_key
from crowdsift.algorithms.questions.base import CodedChoice, Question, read_number
from crowdsift.algorithms.questions.codebook import TYPES, Codebook
from crowdsift.algorithms.questions.pair import OUTCOMES, TIE
from crowdsift.app.errors import UserError
from crowdsift.app.files.answers.layout import TYPED
from crowdsift.app.files.answers.privacy import masked, words_of
from crowdsift.app.files.answers.questions import is_free_text, question_name
from crowdsift.app.files.answers.spellings import MISSING_MARKS, merged_spellings
from crowdsift.app.files.answers.tools.variables import SIDES, Variable, without_separator
from crowdsift.app.files.codebooks.rules import MAX_WORDING_LENGTH, check_codebook
from crowdsift.app.files.problems import listed, quoted
from crowdsift.app.limits import MAX_CHOICE_LENGTH, MAX_CHOICES

MOST_CODES = 12  # More distinct numbers than this were typed or slid, not chosen.
FEW = 5
_REASON = re.compile(r"\b(why|reason|explain|explanation|justification|rationale)\b")
FILLER = "(another choice)"


def worked_out(variables: Iterable[Variable], pairs: bool = False) -> tuple[Codebook, list[str]]:
    """A codebook that takes every response, and notes on what to check in it.

    `pairs` says that the tasks have columns a and b, without which left and right are mere choices.
    """
    ids = count(-1, -1)
    notes: list[str] = []
    questions = tuple(_question(one, ids, pairs, notes) for one in variables if one.cells)
    if not questions:
        raise UserError("There are no responses to work a codebook out from.")
    check_codebook(codebook := Codebook(questions))
    if coded := [q.name for q in questions if q.type == "single" and _is_numbered(q)]:
        notes.append(
            f"Took the numbers in {listed(coded)} as codes, in no order. For a rating, change the "
            "type to “scale”, and mark it as an opinion if it has no right answer."
        )
    if sided := [q.name for q in questions if q.type == "single" and _names_sides(q)]:
        notes.append(
            f"For win rates and a ranking from {listed(sided)}, change the type to “pair” with the "
            "choices a, b and tie, and call the two things that a task compares a and b."
        )
    if optional := [q.name for q in questions if q.type == "multi" and not q.required]:
        notes.append(
            f"A blank in {listed(optional)} counts as ticking none of the choices. "
            "If it means not answered, make the question required."
        )
    return codebook, notes


def _question(variable: Variable, ids: Iterator[int], pairs: bool, notes: list[str]) -> Question:
    said = variable.said()
    parts: Counter[str] = Counter()
    for cell, times in variable.cells.items():
        parts.update(dict.fromkeys(said[cell].parts, times))
    declared = {one.type for one in said.values()} | {variable.declared.type}
    kind = _type_of(variable, parts, declared, pairs)
    several = "multi" in declared or any(len(one.parts) > 1 for one in said.values())
    if kind == "single" and several:
        kind = "multi"
    blank = variable.blanks or not all(one.parts for one in said.values())
    if kind in ("number", "scale"):
        blank = blank or not MISSING_MARKS.isdisjoint(parts)
    name = question_name(variable.name)
    wording = variable.declared.prompt or (variable.name if "…" in name else "")
    question = TYPES[kind](
        next(ids),
        name,
        prompt="" if wording == name else wording[:MAX_WORDING_LENGTH].strip(),
        required=kind != "text" and not blank and not (kind == "multi" and variable.unticked),
    )
    if not question.has_choices:
        return question
    texts = _choices(kind, variable, parts)
    if kind != "pair":
        slips = (note for note in merged_spellings(parts)[1] if "may be a slip" in note)
        notes += (slip.replace("Warning: ", f"Warning: in {quoted(name)}, ", 1) for slip in slips)
    if marks := [text for text in texts if text in MISSING_MARKS]:
        notes.append(
            f"Took {listed(marks)} as a choice of {quoted(name)}. Remove it if it means no answer."
        )
    if len(texts) < 2:
        notes.append(
            f"The responses to {quoted(name)} show only {listed(texts) or 'blanks'}. "
            f"Put its other choices in place of {quoted(FILLER)}."
        )
        texts = [*(texts or ["(a choice)"]), FILLER]
    return replace(question, choices=tuple(CodedChoice(next(ids), text) for text in texts))


def _type_of(variable: Variable, parts: Counter[str], declared: set[str], pairs: bool) -> str:
    numbers = {read_number(part) for part in parts if part not in MISSING_MARKS}
    values = {number for number in numbers if number is not None}
    numeric = bool(values) and None not in numbers
    if "text" in declared:
        return "text"
    if "pair" in declared and pairs and parts.keys() <= SIDES.keys():
        return "pair"
    if numeric and "scale" in declared:
        whole = all(value.is_integer() for value in values)
        return "scale" if whole and max(*values, 1) - min(*values, 1) < MAX_CHOICES else "number"
    if declared & {"number", TYPED}:
        return "number" if numeric else "text"
    if not declared & {"single", "multi", "scale"}:
        if numeric:
            return "number" if _are_measures(values, parts.total()) else "single"
        given = Counter({part: n for part, n in parts.items() if part not in MISSING_MARKS})
        if _are_remarks(variable, given):
            return "text"
    too_many = len(parts) > MAX_CHOICES or any(len(part) > MAX_CHOICE_LENGTH for part in parts)
    return "text" if too_many else "scale" if "scale" in declared else "single"


def _are_remarks(variable: Variable, given: Counter[str]) -> bool:
    rare = FEW <= len(given) < variable.blanks or _REASON.search(words_of(variable.name))
    return (
        (bool(rare) and len(given) == given.total())
        or is_free_text(variable.name, _spread(given))
        or any("@" in part and masked(part) != part for part in given)
    )


def _spread(parts: Counter[str]) -> list[str]:
    """Up to 200 responses, taken evenly, so that common ones are as common among them."""
    return list(parts.elements())[:: -(-parts.total() // 200) or 1]


def _are_measures(values: set[float], responses: int) -> bool:
    if len(values) > MOST_CODES:
        return True
    loose = max(values) - min(values) > 2 * MOST_CODES or not all(v.is_integer() for v in values)
    return loose and len(values) >= FEW and 2 * len(values) > responses


def _choices(kind: str, variable: Variable, parts: Counter[str]) -> list[str]:
    """The choices in the tool's own order if it gives one, else by number or alphabet."""
    if kind == "pair":
        return [side for side in OUTCOMES if side != TIE or "none" in parts]
    if kind == "scale" and not variable.declared.choices:
        points = [int(n) for part in parts if (n := read_number(part)) is not None]
        if points:  # A rating starts at 1, whether or not anybody gave that.
            return [str(point) for point in range(min(*points, 1), max(*points, 2) + 1)]
    usual: dict[float | str, str] = {}
    for text in (*variable.declared.choices, *(part for part, _ in parts.most_common())):
        text = without_separator(text) if kind == "multi" else text
        usual.setdefault(_key(text), text.removesuffix(".0") if _is_number(text) else text)
    if variable.declared.choices:
        return list(usual.values())
    return [usual[key] for key in sorted(usual, key=lambda key: (isinstance(key, str), key))]


def _key(text: str) -> float | str:
    """What the spellings of a choice share, as a question finds its choices."""
    number = read_number(text)
    return name_key(text) if number is None else number


def _is_number(text: str) -> bool:
    return read_number(text) is not None


def _names_sides(question: Question) -> bool:
    texts = {choice.text for choice in question.choices}
    return texts <= set(OUTCOMES) or texts <= SIDES.keys()


def _is_numbered(question: Question) -> bool:
    return len(question.choices) > 2 and all(_is_number(c.text) for c in question.choices)
