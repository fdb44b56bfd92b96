"""What is said and known of each question on a few tasks, in a campaign with a codebook."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from sqlmodel import Session, col, select

from crowdsift.algorithms.engine.sheet import LabelSheet
from crowdsift.algorithms.questions.base import (
    Question,
    QuestionLabel,
    Value,
    mean_and_sd,
    plain_number,
)
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.live.state import counted_answers
from crowdsift.app.models import Answer, Campaign, Known
from crowdsift.app.services.tasks.team_sheet import TeamSheet
from crowdsift.app.services.tasks.verdicts import Verdict
from crowdsift.app.storage.responses import read_answers


@dataclass(frozen=True)
class TaskQuestion:
    """One question on one task."""

    question: Question
    label: QuestionLabel  # As the engine has it.
    values: list[Value]  # The responses that count.
    known: Known | None
    verdict: Verdict | None = None  # With a team.

    @property
    def crowd_value(self) -> Value:
        """The crowd's label, which for a number is the mean. None once the value is known."""
        if self.known or not (self.question.has_right_answer and self.label.applies):
            return None
        if self.question.is_inferred or self.verdict:
            return self.label.value
        return None if self.mean is None else float(f"{self.mean:.10g}")

    @property
    def value(self) -> Value:
        """The label, whoever gave it, with a mean cut to what a page should show."""
        if self.known:
            return self.question.from_json(self.known.value)
        value = self.crowd_value
        return value if value is None or self.question.is_inferred else shortened(value)

    @property
    def replaced(self) -> str:
        """In words, the label or gold that the owner's decision took the place of."""
        if self.known is None or self.known.replaced is None:
            return ""
        value = self.question.from_json(self.known.replaced)
        return self.question.to_words(value) if self.question.has_choices else _in_words(value)

    @property
    def confidence(self) -> float | None:
        return None if self.crowd_value is None else self.label.confidence

    @cached_property
    def counts(self) -> Counter[int]:
        """By choice, the responses that hold it."""
        return Counter(choice for value in self.values for choice in self.question.chosen(value))

    @property
    def mean(self) -> float | None:
        return self._spread[0]

    @property
    def spread(self) -> str:
        """The mean and standard deviation in words; empty where there are no numbers."""
        named = zip(("mean", "SD"), self._spread, strict=True)
        return ", ".join(f"{name} {_in_words(n)}" for name, n in named if n is not None)

    @property
    def summary(self) -> str:
        """The label in words, or for an opinion its mean or commonest choices; else empty."""
        if self.value is not None:
            return self.question.to_words(self.value)
        if self.question.has_right_answer or not self.label.applies:
            return ""
        if self.mean is not None:
            return f"mean {_in_words(self.mean)}"
        most = max(self.counts.values(), default=0)
        texts = [c.text for c in self.question.choices if most and self.counts[c.id] == most]
        each = " each" if len(texts) > 1 else ""
        return f"{', '.join(texts)} ({most} of {len(self.values)}{each})" if texts else ""

    @cached_property
    def _spread(self) -> tuple[float | None, float | None]:
        numbers = map(self.question.to_number, self.values)
        return mean_and_sd([number for number in numbers if number is not None])


def questions_on(
    session: Session,
    campaign: Campaign,
    codebook: Codebook,
    sheet: LabelSheet | None,
    task_ids: Collection[int],
) -> dict[int, list[TaskQuestion]]:
    """By task, each question that is now asked.

    What is known comes from the database, since an engine may be a change behind.
    """
    said: dict[tuple[int, int], list[Value]] = defaultdict(list)
    to_these = col(Answer.task_id).in_(task_ids)
    for answer in read_answers(session, codebook, to_these, counted_answers(campaign.id)):
        for question_id, value in answer.responses.items():
            said[answer.task_id, question_id].append(value)
    rows = session.exec(select(Known).where(col(Known.task_id).in_(task_ids)))
    known = {(row.task_id, row.question_id): row for row in rows}

    def one(task_id: int, question: Question) -> TaskQuestion:
        label = sheet.of(task_id, question) if sheet else QuestionLabel()
        row = known.get((task_id, question.id)) if question.has_right_answer else None
        if label.known:
            label = replace(label, value=None, confidence=None, chances={})
        if not isinstance(sheet, TeamSheet) or question.id not in sheet.column:
            return TaskQuestion(question, label, said[task_id, question.id], row)
        verdict = sheet.team.of(task_id, question)
        row = row if verdict.ruling else None
        return TaskQuestion(question, label, said[task_id, question.id], row, verdict)

    return {task_id: [one(task_id, q) for q in codebook.active] for task_id in task_ids}


def shortened(number: float) -> float:
    """To two decimals, or to three digits if it is small."""
    return round(number, 2) if abs(number) >= 1 else float(f"{number:.3g}")


def _in_words(number: float) -> str:
    return str(plain_number(shortened(number)))
