"""What a worker is told after a batch of learning tasks."""

from dataclasses import dataclass
from typing import NamedTuple

from crowdsift.app.models import Answer, AnswerPhase, Gold, Known, Task
from crowdsift.app.services.common.marking import Mark, marks
from crowdsift.app.services.tasks.cards import Card
from crowdsift.app.services.work.transaction import WorkTransaction
from crowdsift.app.storage.coding import ONLY_QUESTION
from crowdsift.app.storage.responses import read_answers, read_known


class Correction(NamedTuple):
    """One question's response beside its gold, in the words that the worker read."""

    prompt: str  # Empty without a codebook.
    is_right: bool
    given: str | None
    right: str


@dataclass(frozen=True)
class Lesson:
    answer_id: int
    card: Card
    corrections: list[Correction]
    explanation: str


@dataclass(frozen=True)
class Feedback:
    lessons: list[Lesson]
    results: list[bool]  # Of each marked question in all their learning tasks so far.

    @property
    def latest(self) -> list[bool]:
        return [each.is_right for lesson in self.lessons for each in lesson.corrections]


def unread_feedback(transaction: WorkTransaction) -> Feedback | None:
    membership = transaction.membership
    if membership.read_through >= membership.revealed_through:
        return None
    revealed = marks(
        transaction.session,
        transaction.campaign,
        Answer.campaign_id == transaction.campaign.id,
        Answer.worker_id == transaction.worker.id,
        Answer.phase == AnswerPhase.LEARNING,
        Answer.id <= membership.revealed_through,
    )
    lessons = []
    for mark in revealed:
        if mark.answer_id > membership.read_through:
            card = transaction.card(mark.task_id)
            explanation = transaction.session.get_one(Task, mark.task_id).explanation
            corrections = _corrections(transaction, card, mark)
            lessons.append(Lesson(mark.answer_id, card, corrections, explanation))
    results = [right for mark in revealed for right in mark.by_question.values()]
    return Feedback(lessons, results) if lessons else None


def _corrections(transaction: WorkTransaction, card: Card, mark: Mark) -> list[Correction]:
    session, codebook = transaction.session, card.codebook
    if codebook is None:
        chosen, right = (
            card.choices.get(row.choice_id or 0, "")
            for row in (
                session.get_one(Answer, mark.answer_id),
                session.get_one(Gold, mark.task_id),
            )
        )
        return [Correction("", mark.by_question[ONLY_QUESTION], chosen, right)]
    [answer] = read_answers(session, codebook, Answer.id == mark.answer_id)
    given = answer.responses
    known = read_known(session, codebook, Known.task_id == mark.task_id)[mark.task_id]
    return [
        Correction(
            question.wording,
            mark.by_question[question.id],
            question.to_words(given[question.id]) if question.id in given else None,
            question.to_words(known[question.id]),
        )
        for question in codebook.active
        if question.id in mark.by_question
    ]
