"""Whether an answer is right. Feedback, screening, hidden checks and the audit all ask here."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.base import Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.multi import Multi
from crowdsift.app.models import Answer, Campaign, Gold, Known, KnownSource
from crowdsift.app.storage.codebooks import load_codebook
from crowdsift.app.storage.coding import ONLY_QUESTION
from crowdsift.app.storage.responses import CodedAnswer, read_answers, read_known


class Mark(NamedTuple):
    """How one answer compares with its task's gold."""

    answer_id: int
    worker_id: int
    task_id: int
    by_question: dict[int, bool]

    @property
    def share(self) -> float:
        """The share of its marked responses that are right."""
        return sum(self.by_question.values()) / len(self.by_question)


def is_right(choice_id: int | None, right_choice_id: int | None) -> bool:
    """Whether a choice counts as right, given the task's gold or label.

    It is Python and not SQL, so that a rule of any shape can stand here alone.
    """
    return choice_id == right_choice_id


def marks(session: Session, campaign: Campaign, *where: ColumnElement[bool] | bool) -> list[Mark]:
    """Marks the answers to gold tasks that meet the conditions, in the order given.

    With a codebook, an answer that has no response to a question with gold is left out.
    """
    codebook = load_codebook(session, campaign)
    if codebook is None:
        ids = select(Answer.id, Answer.worker_id, Answer.task_id).order_by(col(Answer.id))
        ids = ids.join(Gold, col(Gold.task_id) == Answer.task_id)
        ids = ids.where(Gold.campaign_id == campaign.id, *where)
        query = ids.add_columns(col(Answer.choice_id), col(Gold.choice_id))
        return [
            Mark(id, worker, task, {ONLY_QUESTION: is_right(choice, gold)})
            for id, worker, task, choice, gold in session.connection().execute(query)
        ]
    to_gold = col(Answer.task_id).in_(select(Gold.task_id).where(Gold.campaign_id == campaign.id))
    answered = col(Known.task_id).in_(select(Answer.task_id).where(to_gold, *where))
    known = read_known(session, codebook, answered, Known.source == KnownSource.GOLD)
    return [
        Mark(answer.id, answer.worker_id, answer.task_id, marked)
        for answer in read_answers(session, codebook, to_gold, *where)
        if (marked := by_question(codebook, answer, known.get(answer.task_id, {})))
    ]


def by_question(codebook: Codebook, answer: CodedAnswer, known: Responses) -> dict[int, bool]:
    """Whether an answer is right on each question with a known value that it was asked.

    Passing over an optional question is wrong. So is keeping a follow-up hidden, but only where
    its parent is no opinion and has no known value, so that one mistake does not count twice.
    """
    marked = codebook.marks(answer.responses, known)
    missed = known.keys() - answer.responses.keys()
    shown = {question.id for question in codebook.shown(answer.responses)} if missed else set()
    for question in map(codebook.by_id.__getitem__, missed):
        if question.retired or question.added_in > answer.version:
            continue
        if question.id in shown:
            # A form gives a response to the others, if only no ticks, so they were not asked.
            if not question.required and not isinstance(question, Multi):
                marked[question.id] = False
        elif question.show_if:
            parent = codebook.by_id[question.show_if.question]
            if parent.has_right_answer and parent.id in answer.responses.keys() - known.keys():
                marked[question.id] = False
    return marked


def score_of(shares: Sequence[float]) -> str:
    """Such as “4 of 5”, or “3.7 of 5” where some tasks were right in part."""
    return f"{round(sum(shares), 1):g} of {len(shares)}"
