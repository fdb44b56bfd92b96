"""The flow of references through screening, in counts that add up."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from crowdsift.algorithms.questions.base import CodedChoice, Question, Value
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.files.problems import counted, listed

_INCLUDE = re.compile(r"(included?|eligible|relevant)\b|in$", re.IGNORECASE)
_EXCLUDE = re.compile(
    r"(excluded?|ineligible|irrelevant|(do )?not (included?|eligible|relevant))\b|out$",
    re.IGNORECASE,
)
_YES, _NO = re.compile(r"yes$", re.IGNORECASE), re.compile(r"no$", re.IGNORECASE)
_ASKS_TO_INCLUDE = re.compile(r"(?<![a-z])(includ|inclusion|eligib|relevan)", re.IGNORECASE)
_ASKS_TO_EXCLUDE = re.compile(r"exclu|ineligib|irrelevan|\bnot\b", re.IGNORECASE)
NO_DECISION = (
    "Included and excluded records are not counted, because no question has choices that start "
    "with “Include” and “Exclude”. Rename the choices to have them counted."
)


class Reference(NamedTuple):
    """One screened reference. Each part goes by question id."""

    labels: Mapping[int, Value]
    # Where its coders differed, resolved or not: their responses at first, and now.
    disputed: Mapping[int, Sequence[Sequence[Value]]]
    unresolved: Mapping[int, Sequence[Value]]


@dataclass(frozen=True)
class Screening:
    """What became of the records. Every task is retired, unscreened, partly or fully screened."""

    files: Sequence[int]  # The records in each RIS file.
    duplicates: int
    retired: int
    unscreened: int
    partly: int
    screened: Sequence[Reference]


class Decision(NamedTuple):
    """The question that includes or excludes a record, and the one that says why."""

    question: Question
    include: frozenset[int]
    exclude: frozenset[int]
    reason: Question | None

    def is_split(self, said: Sequence[Value]) -> bool:
        """Whether the responses differ in more than their grounds for including or excluding."""
        given = set(said)
        return len(given) > 1 and not (given <= self.include or given <= self.exclude)

    def outcome(self, reference: Reference) -> Value:
        """Its label, or one of its responses where only their grounds are in conflict."""
        said = reference.unresolved.get(self.question.id)
        return said[0] if said and not self.is_split(said) else reference.labels[self.question.id]


class Count(NamedTuple):
    """A row of the table. Those one level deeper that follow it add up to it."""

    name: str
    records: int
    depth: int = 0


class Flow(NamedTuple):
    counts: list[Count]
    sentences: list[str]
    notes: list[str]


def flow_of(screening: Screening, codebook: Codebook) -> Flow:
    """Counts the records from the files to their outcome, as a table and as sentences."""
    screened, duplicates = screening.screened, screening.duplicates
    left = screening.retired + screening.unscreened + screening.partly + len(screened)
    decisions = decisions_in(codebook)
    decision = decisions[0] if len(decisions) == 1 else None
    conflicts, unresolved = _conflicts(screened, decision)
    outcomes = list(_outcomes(screened, decision)) if decision else []
    aside = {
        "Retired": screening.retired,
        "Not screened": screening.unscreened,
        "Waiting for a coder": screening.partly,
    }
    counts = [
        Count("Records identified", left + duplicates),
        Count("Duplicates removed", duplicates, 1),
        Count("After removing duplicates", left, 1),
        *(Count(name, records, 2) for name, records in aside.items() if records),
        Count("Screened", len(screened), 2),
        *outcomes,
        Count("Conflicts among those screened", conflicts),
        Count("Resolved", conflicts - unresolved, 1),
        Count("Unresolved", unresolved, 1),
    ]
    sentences = [
        f"Of {counted(left + duplicates, 'record')}, we removed {counted(duplicates, 'duplicate')} "
        f"and screened {len(screened):,}{_in_brackets(aside)}.",
        f"The coders disagreed on {'whether to include ' * bool(decision)}"
        f"{counted(conflicts, 'record')}.",
    ]
    if decision:
        ends = {row.name: row.records for row in outcomes if row.depth == 3}
        included, excluded = ends.pop("Included"), ends.pop("Excluded")
        sentences.append(f"We included {included:,} and excluded {excluded:,}{_in_brackets(ends)}.")
    return Flow(counts, sentences, list(_notes(screening, left, decisions)))


def decisions_in(codebook: Codebook) -> list[Decision]:
    """The questions that read as a screening decision. Yes and no count only if no others do."""
    single = [q for q in codebook.active if q.type in ("single", "scale") and not q.opinion]
    asking = [
        question
        for question in single
        if _ASKS_TO_INCLUDE.search(words := f"{question.name} {question.prompt}")
        and not _ASKS_TO_EXCLUDE.search(words)
    ]
    for questions, yes, no in ((single, _INCLUDE, _EXCLUDE), (asking, _YES, _NO)):
        sides = [(q, _matching(q.choices, yes), _matching(q.choices, no)) for q in questions]
        if found := [
            Decision(question, include, exclude, _reason(codebook, question, exclude))
            for question, include, exclude in sides
            if include and exclude and include.isdisjoint(exclude)
        ]:
            return found
    return []


def _matching(choices: Sequence[CodedChoice], pattern: re.Pattern[str]) -> frozenset[int]:
    return frozenset(
        one.id for one in choices if pattern.match(one.text) or pattern.match(one.code)
    )


def _reason(codebook: Codebook, decision: Question, exclude: frozenset[int]) -> Question | None:
    """The first question with choices that only an exclusion shows, or else is named a reason."""
    others = [q for q in codebook.active if q.is_inferred and q is not decision]
    after = (q for q in others if q.show_if and q.show_if.choices <= exclude)
    named = (q for q in others if "reason" in q.name.casefold())
    return next(after, None) or next(named, None)


def _conflicts(screened: Sequence[Reference], decision: Decision | None) -> tuple[int, int]:
    """How many records the coders differed on, and how many of those are unresolved."""
    if not decision:
        return sum(bool(r.disputed) for r in screened), sum(bool(r.unresolved) for r in screened)
    asked = decision.question.id
    return (
        sum(any(map(decision.is_split, one.disputed.get(asked, ()))) for one in screened),
        sum(decision.is_split(one.unresolved.get(asked, ())) for one in screened),
    )


def _outcomes(screened: Sequence[Reference], decision: Decision) -> Iterator[Count]:
    question = decision.question
    labels = Counter(map(decision.outcome, screened))
    excluded = [one for one in screened if decision.outcome(one) in decision.exclude]
    yield Count("Included", sum(labels[choice] for choice in decision.include), 3)
    yield Count("Excluded", len(excluded), 3)
    if decision.reason or len(decision.exclude) > 1:
        reasons = Counter(_why(one, decision) for one in excluded)
        yield from (Count(name, records, 4) for name, records in reasons.most_common())
    for choice in question.choices:
        if labels[choice.id] and choice.id not in decision.include | decision.exclude:
            yield Count(f"Labelled “{choice.text}”", labels[choice.id], 3)
    _, unresolved = _conflicts(screened, decision)
    for name, records in ("Still in conflict", unresolved), ("Blank", labels[None] - unresolved):
        if records:
            yield Count(name, records, 3)


def _why(excluded: Reference, decision: Decision) -> str:
    """Its one reason. Several ticks count as one combination, so that the reasons add up."""
    reason = decision.reason
    if reason and (given := excluded.labels.get(reason.id)):
        return reason.to_words(given)
    if any(q and q.id in excluded.unresolved for q in (reason, decision.question)):
        return "Reason still in conflict"
    if len(decision.exclude) > 1:
        return decision.question.to_words(excluded.labels[decision.question.id])
    return "No reason given"


def _notes(screening: Screening, left: int, decisions: list[Decision]) -> Iterator[str]:
    if files := screening.files:
        others = left + screening.duplicates - sum(files)
        more = f", and {others:,} from other files" if others > 0 else ""
        yield f"{counted(sum(files), 'record')} came from {counted(len(files), 'RIS file')}{more}."
    else:
        yield "Duplicates were not counted at import. Import the RIS files again to count them."
    if not decisions:
        yield NO_DECISION
    elif len(decisions) > 1:
        names = listed([one.question.name for one in decisions])
        yield f"Included and excluded records are not counted: each of {names} could decide that."
    else:
        question, include, exclude, reason = decisions[0]
        said = [
            listed([question.choice[id].text for id in sorted(ids)]) for ids in (include, exclude)
        ]
        yield f"{said[0]} was read as included, and {said[1]} as excluded."
        if reason:
            yield f"The reasons are the labels of “{reason.name}”."
        elif len(exclude) == 1:
            yield "No reasons are counted, because no question with choices follows an exclusion."


def _in_brackets(counts: Mapping[str, int]) -> str:
    said = "; ".join(f"{n:,} {name[0].lower()}{name[1:]}" for name, n in counts.items() if n)
    return f" (a further {said})" if said else ""
