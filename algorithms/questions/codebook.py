"""A study's questions, and the rules that span them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from crowdsift.algorithms.questions.base import BadResponse, NameIndex, Question, Responses, Value
from crowdsift.algorithms.questions.multi import Multi
from crowdsift.algorithms.questions.number import Number, check_not_grouped
from crowdsift.algorithms.questions.pair import Pair
from crowdsift.algorithms.questions.single import Scale, Single
from crowdsift.algorithms.questions.text import FreeText

TYPES: dict[str, type[Question]] = {
    kind.type: kind for kind in (Single, Multi, Scale, Number, FreeText, Pair)
}


@dataclass(frozen=True)
class Codebook:
    """Questions in the order asked, retired ones included. A follow-up comes after its parent."""

    questions: tuple[Question, ...]
    version: int = 1

    @cached_property
    def active(self) -> tuple[Question, ...]:
        return tuple(question for question in self.questions if not question.retired)

    @cached_property
    def by_id(self) -> dict[int, Question]:
        return {question.id: question for question in self.questions}

    @cached_property
    def has_pairs(self) -> bool:
        return any(isinstance(question, Pair) for question in self.active)

    def named(self, name: str) -> Question | None:
        """The question with that name, now or earlier, whatever its case or spacing."""
        found: Question | None = self._names.find(name.strip())
        return found

    def as_shown(self, swapped: bool) -> "Codebook":
        """The codebook as an annotator reads it; see `Pair.as_shown`."""
        return self._as_shown[swapped] if self.has_pairs else self

    def newest_asked(self, finished_in: int | None) -> int:
        """The version from which an answer has seen all that a task is asked.

        A task that was left finished in some version is not asked the questions added later.
        """
        asked = (question.added_in for question in self.active if is_asked(question, finished_in))
        return max(asked, default=0)

    def shown(self, responses: Mapping[int, Value]) -> list[Question]:
        """The questions, retired ones too, that these responses bring into view."""
        shown: dict[int, Question] = {}
        for question in self.questions:
            if (condition := question.show_if) is not None:
                parent, value = shown.get(condition.question), responses.get(condition.question)
                if (
                    not parent
                    or value is None
                    or condition.choices.isdisjoint(parent.chosen(value))
                ):
                    continue
            shown[question.id] = question
        return list(shown.values())

    def without_hidden(self, responses: Mapping[int, Value]) -> Responses:
        """The responses, less the blank ones and those to questions that they leave hidden."""
        shown = self.shown(responses)
        return {q.id: responses[q.id] for q in shown if responses.get(q.id) is not None}

    def read_form(
        self,
        sent: Mapping[int, Sequence[str]],
        *,
        complete: bool = True,
        decimal_comma: bool = False,
    ) -> tuple[Responses, dict[int, str]]:
        """The responses that a form's fields hold, and a sentence for each question at fault.

        What was sent for a hidden question is dropped. Unless the form must be `complete`, as
        an annotator's must, any question may be left blank. `decimal_comma` says that the
        form's language writes one and a half as 1,5.
        """
        read: Responses = {}
        unreadable = {}
        for question in self.active:
            try:
                fields = sent.get(question.id, ())
                if decimal_comma and fields and isinstance(question, Number):
                    check_not_grouped(fields[0])
                read[question.id] = question.from_form(fields)
            except BadResponse as error:
                unreadable[question.id] = str(error)
        problems = {}
        for question in self.shown(read):
            value = read.get(question.id)
            judged = not question.retired and (complete or value is not None)
            if judged and (problem := unreadable.get(question.id) or question.breach(value)):
                problems[question.id] = problem
            elif question.id in unreadable:
                problems[question.id] = unreadable[question.id]
        return self.without_hidden(read), problems

    def to_form(self, responses: Mapping[int, Value]) -> dict[int, list[str]]:
        return {q.id: q.to_form(responses[q.id]) for q in self.active if q.id in responses}

    def marks(self, responses: Mapping[int, Value], known: Mapping[int, Value]) -> dict[int, bool]:
        """Whether each response that has a known value is right, by question id.

        A follow-up that a wrong parent kept hidden is no second mistake.
        """
        return {
            question.id: question.is_right(responses[question.id], known[question.id])
            for question in self.active
            if question.has_right_answer and question.id in known and question.id in responses
        }

    @cached_property
    def _names(self) -> NameIndex:
        return NameIndex(
            [(question.name, question) for question in self.questions],
            [(name, question) for question in self.questions for name in question.former_names],
        )

    @cached_property
    def _as_shown(self) -> dict[bool, "Codebook"]:
        def turned(swapped: bool) -> "Codebook":
            each = (q.as_shown(swapped) if isinstance(q, Pair) else q for q in self.questions)
            return replace(self, questions=tuple(each))

        return {swapped: turned(swapped) for swapped in (False, True)}


def is_asked(question: Question, finished_in: int | None) -> bool:
    return not question.retired and (finished_in is None or question.added_in <= finished_in)
