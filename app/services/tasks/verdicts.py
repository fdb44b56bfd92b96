"""Whether a team's coders agree on each question of one task, and what its label then is."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean
from typing import NamedTuple

from crowdsift.algorithms.questions.base import Question, Responses, Value
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.multi import Multi
from crowdsift.algorithms.questions.number import Number


class Basis(StrEnum):
    """Where a label comes from, or why there is none. Exports use these words."""

    AGREED = "agreed"
    ONE_CODER = "one coder"
    VOTE = "vote"
    MODEL = "model"
    ADJUDICATED = "adjudicated"
    AUDITED = "audited"
    GOLD = "gold"
    CONFLICT = "conflict"
    WAITING = "waiting"  # A follow-up that applies or not, as a conflict before it is decided.
    HIDDEN = "does not apply"
    NONE = ""  # A text, an opinion, or a question without responses.


DECIDED = (Basis.ADJUDICATED, Basis.AUDITED)
# Gives a label to responses that differ, or None to leave them in conflict.
Resolver = Callable[[Question, Collection[Value]], Value]


class Ruling(NamedTuple):
    """A known value: gold, or somebody's decision."""

    value: Value
    basis: Basis
    by: str | None = None
    at: float | None = None
    reason: str = ""
    outdated: bool = False  # A coder has given another response since it was decided.


@dataclass(frozen=True, slots=True)
class Verdict:
    """Where one question stands on one task."""

    basis: Basis
    value: Value  # The label, or None.
    responses: dict[int, Value]  # By worker.
    differ: bool  # Whether the coders do, whatever has been made of that since.
    ruling: Ruling | None = None


def judge(
    codebook: Codebook,
    answers: Mapping[int, Responses],
    rulings: Mapping[int, Ruling],
    resolve: Resolver | None = None,
) -> dict[int, Verdict]:
    """By question id, the verdict on one task's answers, which go by worker.

    A blank is no response, and so differs from nothing. A follow-up counts while its parent's
    label shows it, and rests on the coders who were asked it.
    """
    verdicts: dict[int, Verdict] = {}
    for question in codebook.questions:
        said = {who: given[question.id] for who, given in answers.items() if question.id in given}
        values, ruling = said.values(), rulings.get(question.id)
        differs, value = differ(question, values), None
        if (basis := _out_of_view(codebook, question, verdicts)) is not None:
            ruling = None
        elif ruling:
            basis, value = ruling.basis, ruling.value
        elif differs:
            value = resolve(question, values) if resolve and not question.retired else None
            resolved = Basis.VOTE if resolve is vote else Basis.MODEL
            basis = Basis.CONFLICT if value is None else resolved
        elif said and question.has_right_answer:
            basis = Basis.AGREED if len(said) > 1 else Basis.ONE_CODER
            value = mean(values) if isinstance(question, Number) else next(iter(values))
        else:
            basis = Basis.CONFLICT if _nobody_was_asked(question, verdicts) else Basis.NONE
        verdicts[question.id] = Verdict(basis, value, said, differs, ruling)
    return verdicts


def differ(question: Question, values: Collection[Value]) -> bool:
    """Whether responses conflict. Texts and opinions never do, and numbers beyond the tolerance."""
    if len(values) < 2 or not question.has_right_answer:
        return False
    if isinstance(question, Number):
        return not question.is_right(min(values), max(values))
    return len(set(values)) > 1


def vote(question: Question, values: Collection[Value]) -> Value:
    """The commonest response, or of a multi-select the choices that most ticked. None for a tie."""
    if not isinstance(question, Multi):
        (first, most), (_, second) = Counter(values).most_common(2)
        return first if most > second else None
    leads = {c: 2 * n - len(values) for c, n in Counter(c for v in values for c in v).items()}
    ticks = tuple(sorted(choice for choice, lead in leads.items() if lead > 0))
    return None if 0 in leads.values() or question.breach(ticks or None) else ticks


def mean(numbers: Collection[float]) -> float:
    return float(f"{fmean(numbers):.10g}")


def _out_of_view(
    codebook: Codebook, question: Question, verdicts: Mapping[int, Verdict]
) -> Basis | None:
    """Why a follow-up has no label, given the verdicts before it; None if it applies."""
    if (condition := question.show_if) is None:
        return None
    parent, verdict = codebook.by_id[condition.question], verdicts[condition.question]
    if verdict.basis in (Basis.HIDDEN, Basis.WAITING):
        return verdict.basis
    if not parent.has_right_answer:
        return None
    possible = verdict.responses.values() if verdict.value is None else [verdict.value]
    showing = {not condition.choices.isdisjoint(parent.chosen(value)) for value in possible}
    return Basis.WAITING if len(showing) > 1 else None if True in showing else Basis.HIDDEN


def _nobody_was_asked(question: Question, verdicts: Mapping[int, Verdict]) -> bool:
    """Whether it is a required follow-up that only the outcome of a conflict brings into view."""
    condition = question.show_if
    if not (condition and question.required and question.has_right_answer):
        return False
    parent = verdicts[condition.question]
    given = (value if isinstance(value, tuple) else (value,) for value in parent.responses.values())
    return parent.basis in (Basis.ADJUDICATED, Basis.MODEL) and all(
        map(condition.choices.isdisjoint, given)
    )
