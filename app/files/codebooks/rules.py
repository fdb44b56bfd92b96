"""The rules that a codebook keeps, whether it comes from a table or from the page."""

from collections.abc import Iterator
from dataclasses import dataclass

from crowdsift.algorithms.core.names import name_key
from crowdsift.algorithms.questions.base import Question, plain_number
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.multi import SEPARATOR, Multi
from crowdsift.algorithms.questions.number import Number
from crowdsift.algorithms.questions.pair import OUTCOMES, A, B, Pair
from crowdsift.algorithms.questions.single import Scale
from crowdsift.app.errors import UserError
from crowdsift.app.files.problems import SHOWN, quoted
from crowdsift.app.limits import (
    MAX_CHOICE_LENGTH,
    MAX_CHOICES,
    MAX_CODEBOOK_CHOICES,
    MAX_NAME_LENGTH,
    MAX_QUESTIONS,
)

RESERVED_NAMES = ("task", "worker")
MAX_WORDING_LENGTH = 10_000  # Of a prompt or a definition.


@dataclass(frozen=True)
class Fault:
    """A broken rule, with the codebook's column and the question or choice that it is about."""

    question: int
    column: str
    message: str
    choice: int | None = None


def check_codebook(codebook: Codebook) -> None:
    """Raises a UserError that names each question at fault."""
    check_extent(len(codebook.questions), sum(len(q.choices) for q in codebook.questions))
    if not codebook.active:
        raise UserError("A codebook needs at least one question.")
    lines = [
        f"Question {quoted(name)}: {fault.message}"
        if (name := codebook.by_id[fault.question].name)
        else fault.message
        for fault in faults(codebook)
    ]
    if lines:
        more = [f"… and {len(lines) - SHOWN:,} more."] if len(lines) > SHOWN else []
        raise UserError("\n".join(lines[:SHOWN] + more))


def check_extent(questions: int, choices: int) -> None:
    for count, limit, what in (
        (questions, MAX_QUESTIONS, "questions"),
        (choices, MAX_CODEBOOK_CHOICES, "choices in all"),
    ):
        if count > limit:
            raise UserError(f"The codebook has {count:,} {what}; the limit is {limit:,}.")


def faults(codebook: Codebook) -> Iterator[Fault]:
    """Every rule that a question or choice breaks. Retired ones keep their names."""
    earlier: dict[int, Question] = {}
    names: dict[str, Question] = {}
    for question in codebook.questions:
        namesake = names.setdefault(name_key(question.name), question)
        found = [*_wording_faults(question, namesake), *_number_faults(question)]
        if not question.retired:
            found += [*_list_faults(question), *_condition_faults(question, earlier, codebook)]
        yield from (Fault(question.id, column, message) for column, message in found)
        yield from _choice_faults(question)
        earlier[question.id] = question


def _too_long(*cells: tuple[str, str, int]) -> Iterator[tuple[str, str]]:
    for column, text, limit in cells:
        if len(text) > limit:
            what = "name" if column == "question" else column
            yield column, f"The {what} has {len(text):,} characters, of at most {limit:,}."


def _wording_faults(question: Question, namesake: Question) -> Iterator[tuple[str, str]]:
    name = quoted(question.name)
    if not question.name.strip():
        yield "question", "The question needs a name, to head its column in the exports."
    elif name_key(question.name) in RESERVED_NAMES:
        yield "question", f"Files of answers have a column {name} already. Choose another name."
    elif namesake is not question:
        which = "A retired" if namesake.retired or question.retired else "Another"
        yield "question", f"{which} question is named {name} too."
    yield from _too_long(
        ("question", question.name, MAX_NAME_LENGTH),
        ("prompt", question.prompt, MAX_WORDING_LENGTH),
        ("definition", question.definition, MAX_WORDING_LENGTH),
    )


def _number_faults(question: Question) -> Iterator[tuple[str, str]]:
    least, most = question.least, question.most
    if not isinstance(question, Number | Scale):
        for column, number in (("min", least), ("max", most), ("tolerance", question.tolerance)):
            if number is not None:
                yield column, f"Only a number or a scale can have a {column}."
    elif least is not None and most is not None and least > most:
        yield "min", f"The min, {plain_number(least)}, is above the max, {plain_number(most)}."
    elif (question.tolerance or 0) < 0:
        yield "tolerance", "The tolerance cannot be negative."


def _list_faults(question: Question) -> Iterator[tuple[str, str]]:
    if not question.has_choices:
        if question.offered:
            yield "choice", f"A {question.type} question cannot have choices."
    elif len(question.choices) > MAX_CHOICES:
        yield "choice", f"There are {len(question.choices):,} choices; the limit is {MAX_CHOICES}."
    elif isinstance(question, Pair):
        if not {A, B} <= {choice.name for choice in question.offered} <= set(OUTCOMES):
            yield "choice", "A pair’s choices are a, b and, if ties are allowed, tie."
    elif len(question.offered) < 2:
        other_way = ", or a min and a max" if isinstance(question, Scale) else ""
        message = f"It needs at least two choices{other_way}."
        if any(mark in choice.text for choice in question.offered for mark in ",;"):
            message += f" {quoted(question.offered[0].text)} is read as one: give each a line."
        yield "choice", message


def _condition_faults(
    question: Question, earlier: dict[int, Question], codebook: Codebook
) -> Iterator[tuple[str, str]]:
    if (condition := question.show_if) is None:
        return
    parent = codebook.by_id.get(condition.question)
    if parent is None:
        yield "show_if", "It follows a question that the codebook does not have."
        return
    name = quoted(parent.name)
    if parent.id not in earlier:
        yield "show_if", f"It is shown after a choice of {name}, so it must come after {name}."
    elif parent.retired:
        yield "show_if", f"It is shown after a choice of {name}, so it needs that question."
    elif not parent.has_choices:
        yield "show_if", f"It is shown after a choice of {name}, so that question needs choices."
    elif not any(choice.id in condition.choices for choice in parent.offered):
        yield "show_if", f"It would never be shown: it needs a choice of {name} that shows it."


def _choice_faults(question: Question) -> Iterator[Fault]:
    is_multi = isinstance(question, Multi)
    texts = {choice.text: choice for choice in reversed(question.choices)}
    names = {name_key(choice.name): choice for choice in reversed(question.choices)}
    for choice in question.choices:
        found = list(
            _too_long(
                ("choice", choice.text, MAX_CHOICE_LENGTH),
                ("code", choice.code, MAX_NAME_LENGTH),
                ("definition", choice.definition, MAX_WORDING_LENGTH),
            )
        )
        text, name = quoted(choice.text), quoted(choice.name)
        if not choice.text.strip():
            found.append(("choice", "A choice is blank."))
        elif texts[choice.text] is not choice:
            found.append(("choice", f"The choice {text} is repeated."))
        elif (first := names[name_key(choice.name)]) is not choice:
            both = f"{quoted(first.text)} and {text} would both be exported as {name}"
            found.append(("code", f"{both}. Give each a code of its own."))
        elif (other := texts.get(choice.code, choice)) is not choice and other.code:
            both = f"{name} is the code of {text} and also a choice"
            found.append(("code", f"{both}, so an answer {name} could mean either."))
        if is_multi and SEPARATOR in choice.name:
            why = f"{name} holds a {SEPARATOR}, which exports put between ticks"
            found.append(("code", f"{why}. Give it a code without one."))
        if choice.exclusive and not is_multi:
            found.append(("exclusive", "Only a choice of a multi question can be exclusive."))
        yield from (Fault(question.id, column, message, choice.id) for column, message in found)
