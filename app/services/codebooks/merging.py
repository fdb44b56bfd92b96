"""Lays an uploaded codebook over the stored one, matching its questions and choices by name."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from crowdsift.algorithms.core.names import name_key
from crowdsift.algorithms.questions.base import CodedChoice, Condition, Question, read_number
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.single import Scale, Single
from crowdsift.app.storage.coding import ONLY_QUESTION

Item = TypeVar("Item", bound=Question | CodedChoice)
Keys = Callable[[Item], Iterable[object]]


def merged(stored: Codebook, uploaded: Codebook) -> Codebook:
    """The uploaded codebook under the stored ids. What it lacks is retired, and keeps its place."""
    same = _same_questions(stored, uploaded)
    questions: list[Question] = []
    choice_ids: dict[int, int] = {}
    for new in uploaded.questions:
        if condition := new.show_if:
            parent = same.get(condition.question)
            shown_by = frozenset(choice_ids.get(choice, choice) for choice in condition.choices)
            new = replace(
                new, show_if=Condition(parent.id if parent else condition.question, shown_by)
            )
        if old := same.get(new.id):
            choice_ids |= {at: choice.id for at, choice in _same_choices(old, new).items()}
            choices = [replace(c, id=choice_ids.get(c.id, c.id)) for c in new.choices]
            earlier = [retired_choice(choice, stored) for choice in old.choices]
            new = replace(new, id=old.id, choices=with_missing(choices, earlier))
        questions.append(new)
    retired = [replace(question, retired=True) for question in stored.questions]
    return Codebook(with_missing(questions, retired), stored.version)


def retired_choice(choice: CodedChoice, codebook: Codebook) -> CodedChoice:
    """The choice as it is once the codebook's next version no longer offers it."""
    return replace(choice, retired_in=choice.retired_in or codebook.version + 1)


def with_missing(items: Sequence[Item], earlier: Sequence[Item]) -> tuple[Item, ...]:
    """The items, and each of the earlier ones that they lack, after the one that it followed."""
    present = {item.id for item in items}
    following: dict[int | None, list[Item]] = defaultdict(list)
    last = None
    for item in earlier:
        if item.id in present:
            last = item.id
        else:
            following[last].append(item)
    placed = following[None]
    for item in items:
        placed += [item, *following[item.id]]
    return tuple(placed)


def _same_questions(stored: Codebook, uploaded: Codebook) -> dict[int, Question]:
    same = _paired(
        stored.questions,
        uploaded.questions,
        lambda question: [name_key(question.name)],
        lambda question: map(name_key, (question.name, *question.former_names)),
        lambda question: [(question.type, name_key(question.prompt))] if question.prompt else [],
    )
    # Nobody named the question of a campaign without a codebook, so its choices stand for it.
    if (only := stored.by_id.get(ONLY_QUESTION)) and not same:
        for new in uploaded.questions:
            if type(new) in (Single, Scale) and len(_same_choices(only, new)) == len(only.choices):
                return {new.id: only}
    return same


def _same_choices(old: Question, new: Question) -> dict[int, CodedChoice]:
    """The text goes first: it is what annotators chose, whatever it is coded as."""
    return _paired(
        old.choices,
        new.choices,
        lambda choice: [choice.text],
        lambda choice: _loosely(choice.text),
        lambda choice: _loosely(choice.name),
        lambda choice: _loosely(choice.text, choice.code, *choice.former_names),
    )


def _loosely(*names: str) -> list[object]:
    numbers = {name: read_number(name) for name in names if name}
    return [name_key(name) if number is None else number for name, number in numbers.items()]


def _paired(old: Sequence[Item], new: Sequence[Item], *ways: Keys[Item]) -> dict[int, Item]:
    """By a new item's id, the old one that it is. Each way pairs those left that it alone fits."""
    same: dict[int, Item] = {}
    for keys in ways:
        taken = {item.id for item in same.values()}
        left = {item.id: item for item in old if item.id not in taken}
        holders: dict[object, set[int]] = defaultdict(set)
        for item in left.values():
            for key in keys(item):
                holders[key].add(item.id)
        claims: dict[int, list[int]] = defaultdict(list)
        for item in new:
            fitting = {holder for key in keys(item) for holder in holders[key]}
            if item.id not in same and len(fitting) == 1:
                claims[fitting.pop()].append(item.id)
        same |= {by[0]: left[claimed] for claimed, by in claims.items() if len(by) == 1}
    return same
