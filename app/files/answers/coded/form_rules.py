"""Holds answers from a file to the rules of the form, as far as those bind an import."""

from collections import Counter
from collections.abc import Mapping

from crowdsift.algorithms.questions.base import Responses, Value
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.files.answers.coded.results import NOTHING_TICKED, Given
from crowdsift.app.files.problems import counted, quoted

MOST_NAMED = 10
_HIDDEN, _BLANK = "hidden", "blank"


class FormRules:
    """Drops responses to hidden questions, and counts those that the form would have refused."""

    def __init__(self, codebook: Codebook) -> None:
        self._codebook = codebook
        self._has_follow_ups = any(question.show_if for question in codebook.questions)
        self._counts: Counter[tuple[int, str]] = Counter()
        self._first: dict[tuple[int, str], str] = {}

    def visible(self, given: Given, stored: Mapping[int, Value] | None = None) -> Responses:
        """The answer's responses to the questions that it shows.

        What is `stored` of the same answer stays, so it decides which follow-ups are shown.
        """
        responses, shown = given.responses, list(self._codebook.questions)
        whole = {**responses, **stored} if stored else responses
        if self._has_follow_ups:
            shown = self._codebook.shown(whole)
            responses = {q.id: responses[q.id] for q in shown if q.id in responses}
            for id, value in given.responses.items():
                if id not in responses and value != NOTHING_TICKED:
                    self._count(id, _HIDDEN, given)
        for question in shown:
            if question.id in given.asked and not question.retired:
                value = whole.get(question.id)
                if breach := question.breach(value):
                    self._count(question.id, _BLANK if value is None else breach, given)
        return given.responses if len(responses) == len(given.responses) else responses

    def notes(self) -> list[str]:
        notes = [self._note(*case) for case, _ in self._counts.most_common(MOST_NAMED)]
        if rest := self._counts.most_common()[MOST_NAMED:]:
            cases = counted(sum(count for _, count in rest), "more case")
            notes.append(f"There are {cases} like these, in other questions.")
        return notes

    def _count(self, question: int, fault: str, given: Given) -> None:
        self._counts[question, fault] += 1
        if (question, fault) not in self._first:
            self._first[question, fault] = given.place

    def _note(self, id: int, fault: str) -> str:
        question, count = self._codebook.by_id[id], self._counts[id, fault]
        name, first = quoted(question.name), f"(first in {self._first[id, fault]})"
        if fault == _HIDDEN and question.show_if:
            parent = quoted(self._codebook.by_id[question.show_if.question].name)
            return (
                f"Dropped {counted(count, 'response')} to {name} where the response to {parent} "
                f"does not show that question {first}."
            )
        if fault == _BLANK:
            return (
                f"Kept {counted(count, 'answer')} with no response to the required {name} {first}."
            )
        kept = counted(count, "response")
        return f"Kept {kept} to {name} that the form would refuse {first}: {fault}"
