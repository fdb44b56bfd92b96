"""Gold by question in a task table: columns such as `gold_tone`, and what their cells mean."""

import re
from collections.abc import Mapping, Sequence

from crowdsift.algorithms.questions.base import BadResponse, Question, Responses, Value
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.advice import advice
from crowdsift.app.errors import UserError
from crowdsift.app.files import column_names as names
from crowdsift.app.files.column_names import named, plain
from crowdsift.app.files.problems import listed, quoted
from crowdsift.app.files.tasks.columns import TaskColumns
from crowdsift.app.files.tasks.gold import MISSING

_GOLD_OF = re.compile(r"gold[\s_.:-]+(.+)|(.+?)[\s_.:-]+gold", re.IGNORECASE)


def is_named_gold(column: str) -> bool:
    return plain(column) in names.GOLD or bool(_GOLD_OF.fullmatch(column))


def gold_columns(columns: Sequence[str], codebook: Codebook) -> dict[str, int]:
    """The columns that hold gold, each with its question's id.

    They are `gold_Q` or `Q_gold`, or else `gold` if just one question has a right answer.
    """
    found = {}
    for column in columns:
        if (match := _GOLD_OF.fullmatch(column)) and not codebook.named(column):
            name = match[1] or match[2]
            alike = [q for q in codebook.active if plain(q.name) == plain(name)]
            question = codebook.named(name) or (alike[0] if len(alike) == 1 else None)
            if question and not question.retired:
                found[column] = question.id
    markable = [question for question in codebook.active if question.has_right_answer]
    bare = [column for column in named(columns, names.GOLD) if not codebook.named(column)]
    return {bare[0]: markable[0].id} if bare and len(markable) == 1 and not found else found


def check_gold_columns(columns: TaskColumns, codebook: Codebook, filled: set[str]) -> None:
    """Refuses gold whose question is unclear or has no right answer. `filled` are not all blank."""
    ignore = advice(
        command="To keep the column without using it, give it a name without “gold”.",
        api="To keep the column without using it, give it a name without “gold”.",
        page="To keep the column without using it, choose None for it under Gold.",
    )
    if columns.gold in filled:
        markable = [f"gold_{q.name}" for q in codebook.active if q.has_right_answer]
        problem = (
            f"Which question is it for? Call it one of {listed(markable)}."
            if markable
            else "But no question has a right answer: opinions and texts have none."
        )
        raise UserError(f"The column {quoted(columns.gold)} holds gold. {problem} {ignore}")
    first: dict[int, str] = {}
    for column, key in columns.question_gold.items():
        question = codebook.by_id.get(key)
        if question is None or question.retired:
            raise UserError(f"The question that {quoted(column)} is gold for is no longer asked.")
        if first.setdefault(key, column) != column:
            raise UserError(
                f"Both {quoted(first[key])} and {quoted(column)} hold gold for "
                f"{quoted(question.name)}. Keep one."
            )
        if column in filled and not question.has_right_answer:
            kind = "an opinion" if question.opinion else "a text"
            raise UserError(
                f"The column {quoted(column)} holds gold, but {quoted(question.name)} asks for "
                f"{kind}, which has no right answer. {ignore}"
            )


def read_gold(
    cells: Mapping[str, str], columns: Mapping[str, int], codebook: Codebook
) -> Responses:
    """One row's gold, by question id. A blank cell is no gold."""
    known = {}
    for column, key in columns.items():
        question = codebook.by_id[key]
        try:
            if (value := _value(question, cells[column].strip())) is not None:
                known[key] = value
        except BadResponse as error:
            raise _unusable(question, str(error)) from None
    check_gold(known, codebook)
    return known


def check_gold(known: Responses, codebook: Codebook) -> None:
    """Refuses a task's gold if no annotator could give it."""
    for key, value in known.items():
        question = codebook.by_id[key]
        if breach := question.breach(value):
            raise _unusable(question, breach)
        for choice in map(question.choice.__getitem__, question.chosen(value)):
            if choice.retired:
                raise _unusable(question, f"The choice {quoted(choice.text)} is retired.")
    for key in known:
        condition = codebook.by_id[key].show_if
        if condition and condition.question in known:
            parent, value = codebook.by_id[condition.question], known[condition.question]
            if condition.choices.isdisjoint(parent.chosen(value)):
                raise UserError(
                    f"{quoted(codebook.by_id[key].name)} has gold, but is not asked when "
                    f"{quoted(parent.name)} is {quoted(parent.to_words(value))}. Leave it blank."
                )


def _unusable(question: Question, reason: str) -> UserError:
    return UserError(f"The gold for {quoted(question.name)} cannot be used. {reason}")


def _value(question: Question, cell: str) -> Value:
    try:
        return question.from_cell(cell) if cell else None
    except BadResponse:
        if cell in MISSING:
            return None
        raise
