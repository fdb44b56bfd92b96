"""Reads any campaign's answers as responses to a codebook, as they are now or were in a round."""

from collections.abc import Iterator

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.base import CodedChoice, Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.single import Scale, Single
from crowdsift.app.models import Answer, Campaign, Choice, Revision
from crowdsift.app.storage.codebooks import load_codebook
from crowdsift.app.storage.responses import CodedAnswer, decoded, read_answers

ONLY_QUESTION = 0  # Stands for the question of a campaign without a codebook.
ONLY_NAME = "label"
FIRST_ROUND = 1


def as_codebook(session: Session, campaign: Campaign) -> Codebook:
    """The campaign's codebook, or the one of version 0 that its shared choices amount to."""
    if codebook := load_codebook(session, campaign):
        return codebook
    shared = select(Choice).where(Choice.plain(campaign.id), col(Choice.task_id).is_(None))
    choices = tuple(
        CodedChoice(row.id, row.text, former_names=tuple(row.former_texts or ()))
        for row in session.exec(shared.order_by(col(Choice.position)))
    )
    kind = Scale if campaign.ordered_choices else Single
    return Codebook((kind(ONLY_QUESTION, ONLY_NAME, choices=choices),) if choices else (), 0)


def read_coding(
    session: Session, codebook: Codebook, *where: ColumnElement[bool], after: int | None = None
) -> Iterator[CodedAnswer]:
    """The answers that meet the conditions, in the order given, under `as_codebook`'s codebook.

    With `after`, each is as it stood after that round: what later recodes changed is undone.
    """
    earlier = {} if after is None else _before_later_recodes(session, after, *where)
    read = read_answers if codebook.version else _plain_answers
    for answer in read(session, codebook, *where):
        if (revision := earlier.get(answer.id)) is None:
            yield answer
            continue
        version = revision.earlier_version or min(answer.version, 1)
        yield answer._replace(responses=said_before(codebook, revision), version=version)


def read_kept_versions(
    session: Session, *where: ColumnElement[bool], after: int | None = None
) -> dict[tuple[int, int], dict[int, int]]:
    """By task and worker, `Answer.kept_versions` as it is now or was after a round."""
    earlier = {} if after is None else _before_later_recodes(session, after, *where)
    has_any: ColumnElement[bool] = col(Answer.kept_versions).is_not(None)
    if earlier:
        had = select(Revision.answer_id).where(col(Revision.earlier_kept_versions).is_not(None))
        has_any |= col(Answer.id).in_(had)
    rows = select(Answer.id, Answer.task_id, Answer.worker_id, Answer.kept_versions)
    return {
        (task, worker): {int(question): version for question, version in kept.items()}
        for id, task, worker, now in session.exec(rows.where(has_any, *where))
        if (kept := earlier[id].earlier_kept_versions if id in earlier else now)
    }


def said_before(codebook: Codebook, revision: Revision) -> Responses:
    """The responses that an answer had until that revision."""
    stored = revision.earlier_responses or {str(ONLY_QUESTION): revision.earlier_choice_id}
    return decoded(codebook, stored)


def _before_later_recodes(
    session: Session, round: int, *where: ColumnElement[bool]
) -> dict[int, Revision]:
    """By answer, the first revision that a recode of a later round made."""
    later = select(Revision).join(Answer).where(col(Revision.round) > round, *where)
    return {row.answer_id: row for row in session.exec(later.order_by(col(Revision.id).desc()))}


def _plain_answers(
    session: Session, codebook: Codebook, *where: ColumnElement[bool]
) -> Iterator[CodedAnswer]:
    """The answers that gave one of the shared choices."""
    shared = codebook.by_id[ONLY_QUESTION].choice if codebook.questions else {}
    given = select(Answer.id, Answer.task_id, Answer.worker_id, Answer.choice_id).where(*where)
    for id, task, worker, choice in session.connection().execute(given.order_by(col(Answer.id))):
        if choice in shared:
            yield CodedAnswer(id, task, worker, 0, None, {ONLY_QUESTION: choice})
