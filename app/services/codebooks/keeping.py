"""What a changed codebook keeps of the one before, so that no stored response loses its meaning."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from crowdsift.algorithms.questions.base import CodedChoice, Condition, Question
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.single import Scale, Single
from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import quoted

_SAME_RESPONSES = {Single.type, Scale.type}


def losing_something(before: Codebook, edited: Codebook) -> list[int]:
    """The questions that the edit retires, gives another type, or takes a choice from."""

    def loses(old: Question, new: Question) -> bool:
        kept = {choice.id for choice in new.offered}
        lost = any(choice.id not in kept for choice in old.offered)
        return lost or new.type != old.type or new.retired > old.retired

    return [old.id for old in before.questions if loses(old, edited.by_id[old.id])]


def kept(before: Codebook, edited: Codebook, unused: Collection[int]) -> Codebook:
    """The codebook to store. `edited` has all that `before` has, though perhaps retired.

    Former names are noted. What is retired of the `unused` questions is dropped altogether.
    """
    needed: set[int] = set()  # Choices that the follow-ups which stay cannot do without.
    questions: list[Question] = []
    for question in reversed(_parents_first(edited.questions)):
        old = before.by_id.get(question.id)
        if old is None or old.id in unused:
            if question.retired and needed.isdisjoint(question.choice):
                continue
            staying = (c for c in question.choices if not c.retired or c.id in needed)
            question = replace(question, choices=tuple(staying))
        elif question.type != old.type and {question.type, old.type} != _SAME_RESPONSES:
            raise UserError(
                f"{quoted(old.name)} has responses, gold or predictions, so it cannot change from "
                f"{old.type} to {question.type}. Retire it, and add a question under another name."
            )
        if condition := _condition(question, old, edited, unused):
            needed |= condition.choices
        question = replace(question, show_if=condition)
        questions.append(_with_former_names(question, old) if old else question)
    return Codebook(tuple(reversed(questions)), before.version)


def _parents_first(questions: Iterable[Question]) -> list[Question]:
    """The questions, with any retired follow-up that its parent has overtaken moved to the end."""
    placed: dict[int, Question] = {}
    late = []
    for question in questions:
        if question.retired and question.show_if and question.show_if.question not in placed:
            late.append(question)
        else:
            placed[question.id] = question
    return [*placed.values(), *late]


def _condition(
    question: Question, old: Question | None, edited: Codebook, unused: Collection[int]
) -> Condition | None:
    """A follow-up's condition, with the retired choices that earlier answers showed it by."""
    condition = question.show_if
    if condition is None or question.retired:
        return condition
    parent = edited.by_id[condition.question]
    retired = {choice.id for choice in parent.choices if choice.retired}
    if parent.id in unused:
        # If none is left, the rules refuse the change by name.
        return replace(condition, choices=condition.choices - retired or condition.choices)
    earlier = old.show_if.choices if old and old.show_if else frozenset()
    return replace(condition, choices=condition.choices | (earlier & retired))


def _with_former_names(question: Question, old: Question) -> Question:
    taken = {name for choice in question.choices for name in (choice.text, choice.code)}

    def noted(choice: CodedChoice) -> CodedChoice:
        if (was := old.choice.get(choice.id)) is None:
            return choice
        former = _without((*was.former_names, was.text, was.code), taken)
        return replace(choice, former_names=former, added_in=was.added_in)

    return replace(
        question,
        added_in=old.added_in,
        former_names=_without((*old.former_names, old.name), {question.name}),
        choices=tuple(map(noted, question.choices)),
    )


def _without(names: Iterable[str], taken: Collection[str]) -> tuple[str, ...]:
    return tuple(name for name in dict.fromkeys(names) if name and name not in taken)
