"""One question as the owner has typed it, and the codebook that it makes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, takewhile

from crowdsift.algorithms.questions.base import CodedChoice, Condition, Question, plain_number
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.multi import Multi
from crowdsift.algorithms.questions.number import Number
from crowdsift.algorithms.questions.pair import OUTCOMES, TIE, Pair
from crowdsift.algorithms.questions.single import Scale
from crowdsift.app.errors import UserError
from crowdsift.app.files.codebooks import cells
from crowdsift.app.files.codebooks.rules import check_extent
from crowdsift.app.services.codebooks.actions import question_in
from crowdsift.app.services.codebooks.merging import retired_choice, with_missing
from crowdsift.app.services.common import edits

NEW = -1


class ChangedMeanwhile(UserError):
    """Someone else changed the question after its form was opened. It has this `digest` now."""

    def __init__(self, digest: str) -> None:
        super().__init__(
            "This question was changed after you opened it, so nothing was saved. "
            "Open it afresh to see how, or save again to put yours in its place."
        )
        self.digest = digest


@dataclass(frozen=True)
class ChoiceDraft:
    id: int = NEW
    text: str = ""
    code: str = ""
    definition: str = ""
    exclusive: bool = False
    retired: bool = False

    @property
    def is_blank(self) -> bool:
        return not (self.text or self.code or self.definition)


@dataclass(frozen=True)
class Draft:
    """A question's form. The fields that its type does not have are disregarded."""

    id: int = NEW
    seen: str = ""  # The `digest` of the stored question that the form was filled from.
    name: str = ""
    type: str = "single"
    prompt: str = ""
    definition: str = ""
    required: bool = True
    opinion: bool = False
    least: str = ""
    most: str = ""
    tolerance: str = ""
    ties: bool = True
    choices: tuple[ChoiceDraft, ...] = ()
    shown_by: frozenset[int] = frozenset()  # Choices of an earlier question.


def digest(question: Question) -> str:
    return edits.digest(repr(question))


def draft_of(question: Question) -> Draft:
    numbers = (question.least, question.most, question.tolerance)
    least, most, tolerance = ("" if n is None else str(plain_number(n)) for n in numbers)
    choices = (
        ChoiceDraft(c.id, c.text, c.code, c.definition, c.exclusive, c.retired)
        for c in question.choices
    )
    return Draft(
        *(question.id, digest(question), question.name, question.type),
        *(question.prompt, question.definition, question.required, question.opinion),
        *(least, most, tolerance),
        ties=not isinstance(question, Pair) or any(c.name == TIE for c in question.offered),
        choices=tuple(choices),
        shown_by=question.show_if.choices if question.show_if else frozenset(),
    )


def with_draft(codebook: Codebook, draft: Draft) -> Codebook:
    """The codebook with the question changed, or if it is new added at the end."""
    if draft.id == NEW:
        return replace(codebook, questions=(*codebook.questions, drafted(codebook, draft)))
    old = question_in(codebook, draft.id)
    if digest(old) != draft.seen:
        raise ChangedMeanwhile(digest(old))
    each = (drafted(codebook, draft) if q is old else q for q in codebook.questions)
    return replace(codebook, questions=tuple(each))


def possible_parents(codebook: Codebook, draft: Draft) -> list[Question]:
    """The questions whose choices could show this one."""
    earlier = takewhile(lambda question: question.id != draft.id, codebook.questions)
    return [q for q in earlier if draft.shown_by & q.choice.keys() or (q.offered and not q.retired)]


def drafted(codebook: Codebook, draft: Draft) -> Question:
    """The question that a draft describes. It has yet to be checked against the rules."""
    check_extent(1, len(draft.choices))
    kind, old, ids = cells.read_type(draft.type), codebook.by_id.get(draft.id), count(NEW - 1, -1)
    earlier = {c.id: retired_choice(c, codebook) for c in old.choices} if old else {}
    rows = _pair_rows(draft, old) if kind is Pair else draft.choices if kind.has_choices else ()
    choices = [
        CodedChoice(
            id=row.id if row.id in earlier else next(ids),
            text=row.text,
            code=row.code,
            definition=row.definition,
            exclusive=row.exclusive and kind is Multi,
            retired_in=earlier[row.id].retired_in if row.retired else None,
        )
        for row in rows
        if not row.is_blank and (row.id in earlier or not row.retired)
    ]
    has_ends = kind is Number or (kind is Scale and not choices)
    question = kind(
        id=draft.id,
        name=draft.name,
        prompt=draft.prompt,
        definition=draft.definition,
        choices=tuple(choices),
        required=draft.required,
        opinion=draft.opinion,
        show_if=_condition(codebook, draft.shown_by),
        least=cells.read_bound("min", draft.least if has_ends else ""),
        most=cells.read_bound("max", draft.most if has_ends else ""),
        tolerance=cells.read_bound("tolerance", draft.tolerance if kind in (Number, Scale) else ""),
        retired=old is not None and old.retired,
    )
    question = cells.with_implied_choices(question, lambda: next(ids))
    return replace(question, choices=with_missing(question.choices, list(earlier.values())))


def _pair_rows(draft: Draft, old: Question | None) -> Iterator[ChoiceDraft]:
    stored = {row.code or row.text: row for row in draft_of(old).choices} if old else {}
    for outcome in OUTCOMES:
        row = stored.get(outcome, ChoiceDraft(text=outcome))
        yield replace(row, retired=outcome == TIE and not draft.ties)


def _condition(codebook: Codebook, shown_by: frozenset[int]) -> Condition | None:
    if not shown_by:
        return None
    parents = [q for q in codebook.questions if not shown_by.isdisjoint(q.choice)]
    if len(parents) > 1:
        raise UserError("A follow-up can depend on the choices of only one question.")
    if not parents:
        raise UserError("The choices that showed this question are gone. Tick others.")
    return Condition(parents[0].id, shown_by.intersection(parents[0].choice))
