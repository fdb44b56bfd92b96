"""The codebook as a report's appendix prints it."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from crowdsift.algorithms.questions.base import CodedChoice, Question
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.number import Number

TYPE_WORDS = {
    "single": "one choice",
    "multi": "any number of choices",
    "scale": "ordered scale",
    "number": "number",
    "text": "free text",
    "pair": "comparison of two items",
}


@dataclass(frozen=True)
class Version:
    """One version of a codebook, and the answers that were first given to it."""

    number: int
    answers: int
    changes: Sequence[str] = ()
    note: str = ""


@dataclass(frozen=True)
class Appendix:
    codebook: Codebook
    instructions: str = ""  # In Markdown.
    versions: Sequence[Version] = ()  # From the first that was answered.

    @property
    def instructions_html(self) -> Markup:
        from crowdsift.app.markdown import for_report

        return for_report(self.instructions)

    def about(self, question: Question) -> str:
        """A question's type and rules, as a phrase."""
        bounds = f" {question.bounds}".rstrip() if isinstance(question, Number) else ""
        margin = question.margin if isinstance(question, Number) else question.tolerance
        parts = [
            TYPE_WORDS[question.type] + bounds,
            margin and question.has_right_answer and f"tolerance {margin:g}",
            not question.required and "optional",
            question.opinion and "a matter of opinion",
            self._added(question.added_in),
            question.retired and "retired",
        ]
        return "; ".join(part for part in parts if isinstance(part, str) and part)

    def condition(self, question: Question) -> str:
        if not (condition := question.show_if):
            return ""
        parent = self.codebook.by_id[condition.question]
        shown = " or ".join(
            f"“{one.text}”" for one in parent.choices if one.id in condition.choices
        )
        verb = "includes" if parent.type == "multi" else "is"
        return f"Asked only if “{parent.name}” {verb} {shown}."

    def remarks(self, question: Question, choice: CodedChoice) -> str:
        parts = [
            "cannot be ticked with others" if choice.exclusive else "",
            self._added(choice.added_in) if choice.added_in > question.added_in else "",
            f"retired in version {choice.retired_in}" if choice.retired else "",
        ]
        return "; ".join(filter(None, parts))

    def _added(self, version: int) -> str:
        """Says so of what came after the first answers; before those, the codebook was a draft."""
        is_later = self.versions and version > max(self.versions[0].number, 1)
        return f"added in version {version}" if is_later else ""
