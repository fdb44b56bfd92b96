"""Says in words how one codebook differs from the one before."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from crowdsift.algorithms.questions.base import CodedChoice, Question, plain_number
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.single import Scale
from crowdsift.app.files.codebooks.conditions import write_condition
from crowdsift.app.files.problems import counted, listed, quoted

ADD, CHANGE, RETIRE, DELETE, RESTORE = "Add", "Change", "Retire", "Delete", "Bring back"
_KINDS = {"single": "single-choice", "multi": "multi-select"}


@dataclass(frozen=True)
class Difference:
    """What happens to one question."""

    action: str
    question: Question
    details: Sequence[str]
    warning: str = ""  # Where results so far will read differently.


def differences(
    before: Codebook, after: Codebook, responses: Mapping[int, int]
) -> list[Difference]:
    """One for each question that changes. `responses` counts each one's, by its id."""
    found = []
    for new in after.active:
        if (old := before.by_id.get(new.id)) is None:
            choices = f" with {counted(len(new.offered), 'choice')}" if new.has_choices else ""
            kind = _KINDS.get(new.type, new.type)
            found.append(Difference(ADD, new, [f"A {kind} question{choices}."]))
            continue
        details = [*_of_question(old, new, after), *_of_choices(old, new)]
        given = responses.get(old.id, 0)
        warning = (_renumbering(old, new) or _rewording(old, new)) if given else ""
        if old.retired:
            details.insert(0, "It is asked again, but not of those who answered a task meanwhile.")
        if details:
            found.append(Difference(RESTORE if old.retired else CHANGE, new, details, warning))
    for old in before.active:
        if old.id not in after.by_id:
            found.append(Difference(DELETE, old, ["It has no responses, so it goes for good."]))
        elif after.by_id[old.id].retired:
            detail = "It is no longer asked, and it can come back."
            if given := responses.get(old.id, 0):
                stay = counted(given, "response stays", "responses stay")
                detail += f" Its {stay} in the exports."
            found.append(Difference(RETIRE, old, [detail]))
    return found


def is_reordered(
    old: Sequence[Question | CodedChoice], new: Sequence[Question | CodedChoice]
) -> bool:
    both = {item.id for item in old} & {item.id for item in new}
    return [i.id for i in old if i.id in both] != [i.id for i in new if i.id in both]


def _of_question(old: Question, new: Question, after: Codebook) -> Iterator[str]:
    if new.name != old.name:
        yield f"It was named {quoted(old.name)}."
    if new.type != old.type:
        yield f"Its type changes from {old.type} to {new.type}."
    if new.prompt != old.prompt:
        yield f"Annotators read {quoted(new.wording)}."
    if new.definition != old.definition:
        yield "Its definition changes."
    if new.required != old.required:
        yield f"It becomes {'required' if new.required else 'optional'}."
    if new.opinion != old.opinion:
        yield "It becomes an opinion, with no label." if new.opinion else "It gets a right answer."
    if new.show_if != old.show_if:
        condition = f"if {write_condition(new.show_if, after)}" if new.show_if else "always"
        yield f"It is shown {condition}."
    for word, was, now in (
        ("min", old.least, new.least),
        ("max", old.most, new.most),
        ("tolerance", old.tolerance, new.tolerance),
    ):
        if now != was:
            yield f"It has no {word}." if now is None else f"Its {word} is {plain_number(now)}."


def _of_choices(old: Question, new: Question) -> Iterator[str]:
    was, now = ({choice.id: choice for choice in question.offered} for question in (old, new))
    both = [(old.choice[choice.id], choice) for choice in new.offered if choice.id in old.choice]
    for what, choices in (
        ("added", [c for c in new.offered if c.id not in old.choice]),
        ("brought back", [c for _, c in both if c.id not in was]),
        ("retired", [c for c in old.offered if c.id not in now and c.id in new.choice]),
        ("deleted", [c for c in old.offered if c.id not in new.choice]),
        ("defined anew", [c for earlier, c in both if c.definition != earlier.definition]),
        ("made exclusive", [c for earlier, c in both if c.exclusive > earlier.exclusive]),
        ("no longer exclusive", [c for earlier, c in both if c.exclusive < earlier.exclusive]),
    ):
        if choices:
            yield f"{counted(len(choices), 'choice')} {what}: {listed([c.text for c in choices])}."
    for earlier, choice in both:
        if choice.text != earlier.text:
            yield f"{quoted(earlier.text)} is reworded to {quoted(choice.text)}."
        if choice.code != earlier.code:
            yield f"{quoted(choice.text)} is exported as {quoted(choice.name)}."
    if is_reordered(old.offered, new.offered):
        yield "Its choices change order."


def _rewording(old: Question, new: Question) -> str:
    for choice in new.choices:
        if (was := old.choice.get(choice.id, choice).text) != choice.text:
            return (
                f"Whoever chose {quoted(was)} will count as having chosen {quoted(choice.text)}. "
                "If that means something else, retire the choice and add a new one."
            )
    return ""


def _renumbering(old: Question, new: Question) -> str:
    if not (isinstance(old, Scale) and isinstance(new, Scale)):
        return ""
    for choice in new.choices:
        if (was := old.values.get(choice.id)) not in (None, now := new.values[choice.id]):
            return (
                f"{quoted(choice.text)} will count as {now:g} and not {was:g}, in earlier "
                "responses too, so the means change. A scale keeps its numbers if every choice "
                "has one as its code."
            )
    return ""
