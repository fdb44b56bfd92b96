"""What `templates/parts/questions.html` works out to lay a codebook's form out."""

from collections.abc import Mapping, Sequence

from flask import Flask

from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.single import Single

DIGITS = tuple("1234567890")


def install(app: Flask) -> None:
    for function in (in_view, takes_one_press, choice_keys, longest_choice, is_defined):
        app.add_template_global(function)


def in_view(codebook: Codebook, sent: Mapping[int, Sequence[str]]) -> set[int]:
    """The ids of the questions that a form shows while it holds these fields."""
    responses = codebook.read_form(sent, complete=False)[0] if sent else {}
    return {question.id for question in codebook.shown(responses)}


def takes_one_press(codebook: Codebook) -> bool:
    """Whether the whole form is one choice, which a button can send."""
    return [isinstance(q, Single) and q.required for q in codebook.active] == [True]


def choice_keys(question: Question) -> dict[int, str]:
    """The key of each choice that has one: its own text where all are digits, else its place."""
    if all(choice.text in DIGITS for choice in question.offered):
        return {choice.id: choice.text for choice in question.offered}
    return {choice.id: key for choice, key in zip(question.offered, DIGITS, strict=False)}


def longest_choice(question: Question) -> int:
    return max((len(choice.text) for choice in question.offered), default=0)


def is_defined(question: Question) -> bool:
    return bool(question.definition) or any(choice.definition for choice in question.offered)
