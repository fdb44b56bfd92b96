"""The edits that one button makes. Each takes the version that its page showed."""

from dataclasses import replace

from crowdsift.algorithms.questions.base import Question
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import NotFound, UserError
from crowdsift.app.services.codebooks.changes import STALE


def question_in(codebook: Codebook, question_id: int) -> Question:
    if question_id not in codebook.by_id:
        raise NotFound("There is no such question. It may have been deleted.")
    return codebook.by_id[question_id]


def set_retired(codebook: Codebook, version: int, question_id: int, retired: bool) -> Codebook:
    _check_version(codebook, version)
    question = question_in(codebook, question_id)
    each = (replace(q, retired=retired) if q is question else q for q in codebook.questions)
    return replace(codebook, questions=tuple(each))


def move_up(codebook: Codebook, version: int, question_id: int) -> Codebook:
    """Puts a question before the one that is asked just before it."""
    _check_version(codebook, version)
    question, questions = question_in(codebook, question_id), list(codebook.questions)
    at = questions.index(question)
    above = [place for place in range(at) if not questions[place].retired]
    questions.insert(above[-1] if above else at, questions.pop(at))
    return replace(codebook, questions=tuple(questions))


def _check_version(codebook: Codebook, version: int) -> None:
    if codebook.version != version:
        raise UserError(STALE)
