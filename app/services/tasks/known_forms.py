"""The form on which the owner gives right answers to a codebook's questions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from crowdsift.algorithms.questions.base import CodedChoice, Condition, Question, Responses, Value
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.multi import Multi
from crowdsift.app.errors import UserError

Fields = Mapping[int, Sequence[str]]  # What a form sent, by question id.

# An annotator answers an optional multi-select by ticking nothing. For the owner that must mean
# “I do not say”, so they get a choice for it.
NONE_OF_THESE = CodedChoice(0, "None of these", exclusive=True)


class BadFields(UserError):
    """Some questions are answered wrongly, or not at all. `problems` go by question id."""

    def __init__(self, problems: Mapping[int, str]) -> None:
        super().__init__("Nothing was saved. Please look at the marked questions.")
        self.problems = problems


@dataclass(frozen=True)
class KnownForm:
    """The questions that have a right answer, as the owner is asked them."""

    codebook: Codebook
    prefilled: dict[int, list[str]]

    def read(self, sent: Fields, needed: Collection[int] = ()) -> Responses:
        """The values given. Any question may be blank, unless it is in view and `needed`."""
        values, problems = self.codebook.read_form(sent, complete=False)
        for question in self.codebook.shown(values):
            if question.id in needed and question.id not in values:
                problems.setdefault(question.id, "This needs an answer.")
        if problems:
            raise BadFields(problems)
        return {id: () if value == (NONE_OF_THESE.id,) else value for id, value in values.items()}


def form_for(
    codebook: Codebook, values: Mapping[int, Value], settled: Mapping[int, Value] | None = None
) -> KnownForm:
    """The form that holds these values. The `settled` questions are left out."""
    settled = settled or {}
    values = {id: (NONE_OF_THESE.id,) if value == () else value for id, value in values.items()}
    conditions = _conditions(codebook, settled)
    questions = [
        replace(_as_asked(question, values.get(question.id)), show_if=conditions[question.id])
        for question in codebook.active
        if question.has_right_answer and question.id in conditions and question.id not in settled
    ]
    # A file can give gold for a follow-up alone, which must not be hidden and so lost.
    in_view = {question.id for question in Codebook(tuple(questions)).shown(values)}
    stranded = values.keys() - in_view
    freed = (replace(q, show_if=None) if q.id in stranded else q for q in questions)
    asked = Codebook(tuple(freed), codebook.version)
    return KnownForm(asked, asked.to_form(values))


def filled(fields: Sequence[str]) -> list[str]:
    """One question's fields, in a form that can be compared."""
    return sorted(field.strip() for field in fields if field.strip())


def _conditions(codebook: Codebook, settled: Mapping[int, Value]) -> dict[int, Condition | None]:
    """When each question is in view, given that opinions and settled questions are not asked.

    One that can never come into view is absent.
    """
    conditions: dict[int, Condition | None] = {}
    for question in codebook.active:
        if (condition := question.show_if) is not None:
            parent = codebook.by_id[condition.question]
            if parent.id not in conditions:
                continue
            if parent.id in settled:
                if condition.choices.isdisjoint(parent.chosen(settled[parent.id])):
                    continue
                condition = conditions[parent.id]
            elif not parent.has_right_answer:
                condition = conditions[parent.id]
        conditions[question.id] = condition
    return conditions


def _as_asked(question: Question, value: Value) -> Question:
    """The question with the choices that the owner needs: retired ones that the value holds too."""
    held = () if value is None else question.chosen(value)
    choices = tuple(replace(c, retired_in=None) if c.id in held else c for c in question.choices)
    if isinstance(question, Multi) and (not question.required or NONE_OF_THESE.id in held):
        return replace(question, choices=(*choices, NONE_OF_THESE), required=True)
    return replace(question, choices=choices)
