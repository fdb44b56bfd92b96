"""What a plan takes from a codebook: the question that it forecasts, and what the rest add."""

from dataclasses import dataclass
from typing import Any

from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.multi import Multi
from crowdsift.algorithms.questions.text import FreeText

USUAL_SECONDS = 10  # for a task with one question
SECONDS_A_FURTHER_QUESTION = 5
USUAL_FIXED_ANSWERS = 3
MOST_OTHERS = 200  # By then nearly every task runs to its cap.


@dataclass(frozen=True)
class PlannedQuestions:
    """A codebook, as far as it bears on accuracy and cost."""

    name: str | None  # The question that the accuracy is for. None if none has a right choice.
    shape: str  # From `shape_of`.
    count: int
    by_choice: bool = False  # A multi-select, which is planned as a yes or no for each choice.
    follow_up: bool = False
    # For each other question with a right choice, and if `by_choice` each other choice: the share
    # of tasks that show it.
    others: tuple[float, ...] = ()
    fixed: int | None = None  # The answers that opinions, numbers and texts need, if there are any.
    seconds_guessed: bool = False  # By `usual_seconds`.

    @classmethod
    def of(cls, codebook: Codebook, question: Question | None, fixed: int) -> "PlannedQuestions":
        """Plans `question`, which is one of `plannable`, or None if there are none."""
        shown = _shares_shown(codebook)
        others = [shown[other.id] for other in plannable(codebook) if other is not question]
        if isinstance(question, Multi):
            others += [shown[question.id]] * (len(question.offered) - 1)
        return cls(
            question.name if question else None,
            shape_of(codebook),
            len(codebook.active),
            by_choice=isinstance(question, Multi),
            follow_up=bool(question and question.show_if),
            others=tuple(sorted(others, reverse=True)[:MOST_OTHERS]),
            fixed=fixed if has_fixed_overlap(codebook) else None,
        )

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "PlannedQuestions":
        values: dict[str, Any] = data | {"others": tuple(data["others"])}
        return cls(**values)

    def notes(self) -> list[str]:
        """What the forecast is for, and how it allows for the rest of the codebook."""
        if self.name is None:
            return []
        notes = [f"The accuracy is for the question “{self.name}”."]
        if self.by_choice:
            notes.append(
                "It is a multi-select, planned as a yes or no for each choice: the accuracy is "
                "the share of those that are right, and a whole set of ticks is right less often."
            )
        if self.follow_up:
            notes.append("It is a follow-up, and is planned as if everyone were shown it.")
        if self.count > 1:
            notes.append(f"Cost and time are for whole answers, to all {self.count} questions.")
        if self.others:
            part = "choice or question" if self.by_choice else "question"
            notes.append(
                f"A task stays open while any {part} is unsure. The options "
                "that stop when sure allow for that, taking them all to be equally hard."
            )
        if self.fixed and self.fixed > 1:
            notes.append(
                f"Opinions, numbers and texts need {self.fixed} answers a task, so no option "
                "plans for fewer."
            )
        return notes


def plannable(codebook: Codebook) -> list[Question]:
    """The questions whose accuracy can be forecast. The first is the one to plan by default.

    That is the first with one right choice that is always shown, if there is any.
    """
    inferred = (question for question in codebook.active if question.is_inferred)
    return sorted(inferred, key=lambda q: (q.show_if is not None, isinstance(q, Multi)))


def outcomes_of(question: Question) -> int:
    """How many choices the simulated task offers."""
    return 2 if isinstance(question, Multi) else max(len(question.offered), 2)


def has_fixed_overlap(codebook: Codebook) -> bool:
    """Whether some question wants a fixed number of answers, however sure the labels are."""
    return not plannable(codebook) or any(not q.is_inferred for q in demanding(codebook))


def usual_seconds(codebook: Codebook) -> float:
    """A guess at the time for a whole answer, for want of a measured one."""
    shown = _shares_shown(codebook)
    further = max(sum(shown[question.id] for question in demanding(codebook)) - 1, 0)
    return round(USUAL_SECONDS + SECONDS_A_FURTHER_QUESTION * further)


def shape_of(codebook: Codebook) -> str:
    """All of a codebook that a forecast rests on, as text to compare. Rewording leaves it alike."""
    shown = _shares_shown(codebook)
    return ",".join(
        sorted(
            f"{q.type}{len(q.offered)}{'?' * q.opinion}@{shown[q.id]:.2g}"
            for q in demanding(codebook)
        )
    )


def demanding(codebook: Codebook) -> list[Question]:
    """The questions in use, less the boxes for comments."""
    return [q for q in codebook.active if q.required or not isinstance(q, FreeText)]


def _shares_shown(codebook: Codebook) -> dict[int, float]:
    """The share of tasks that show each question, if a parent's choices are equally common."""
    shares: dict[int, float] = {}
    for question in codebook.active:
        shares[question.id] = 1.0
        if (condition := question.show_if) is not None:
            offered = codebook.by_id[condition.question].offered
            showing = sum(choice.id in condition.choices for choice in offered)
            shares[question.id] = shares.get(condition.question, 0) * showing / max(len(offered), 1)
    return shares
