"""A task that was sent back, as its coder sees it."""

from dataclasses import dataclass, replace

from sqlalchemy import func
from sqlalchemy.orm import aliased
from sqlmodel import Session, and_, col, select

from crowdsift.app.models import Answer, CodebookVersion, Recode, RecodeRound, Task
from crowdsift.app.services.tasks import recodes
from crowdsift.app.services.tasks.cards import Card, card_for
from crowdsift.app.services.work import answering, first_answers
from crowdsift.app.services.work.transaction import WorkerContext

REVISABLE_RECODES = 20

_OWN_ANSWER = and_(Answer.task_id == Recode.task_id, Answer.worker_id == Recode.worker_id)


@dataclass(frozen=True)
class RecodeCard:
    context: WorkerContext
    recode: Recode
    answer: Answer
    card: Card  # Its codebook asks only what was sent back.
    draft: answering.Draft
    version: int  # That the answer will have.
    kept: list[tuple[str, str]]  # The coder's other responses in words, after their questions.
    note: str  # The owner's, for the round.
    left: int = 0
    can_go_back: bool = False


def due(session: Session, context: WorkerContext) -> RecodeCard | None:
    """The coder's next recode. One whose questions are no longer asked is dropped."""
    if not context.campaign.has_team:
        return None
    waiting = select(Recode).join(Task).join(Answer, _OWN_ANSWER)
    waiting = waiting.where(*_theirs(context), ~recodes.IS_DONE, ~col(Task.retired))
    while recode := session.exec(waiting.order_by(col(Recode.id)).limit(1)).first():
        shown = card_of(session, context, recode)
        if shown.card.codebook is None or shown.card.codebook.active:
            left = session.exec(select(func.count()).select_from(waiting.subquery())).one()
            return replace(shown, left=left, can_go_back=bool(recent(session, context)))
        session.delete(recode)
    return None


def card_of(session: Session, context: WorkerContext, recode: Recode) -> RecodeCard:
    theirs = {"task_id": recode.task_id, "worker_id": recode.worker_id}
    answer = session.exec(select(Answer).filter_by(**theirs)).one()
    card = card_for(session, **theirs)
    note = session.get_one(RecodeRound, (recode.campaign_id, recode.round)).note
    if (codebook := card.codebook) is None:
        return RecodeCard(context, recode, answer, card, answering.BLANK, 0, [], note)
    own = answering.own_answer(session, codebook, **theirs)
    assert own is not None
    opened = recodes.with_follow_ups(codebook, recode.questions)
    form = recodes.narrowed(codebook, opened, own.responses)
    closed = (q for q in codebook.active if q.id in own.responses and q.id not in opened)
    return RecodeCard(
        *(context, recode, answer, replace(card, codebook=form)),
        draft=answering.Draft(form.to_form(own.responses), {}),
        version=recodes.version_after(codebook, answer.version, opened),
        kept=[(q.wording, q.to_words(own.responses[q.id])) for q in closed],
        note=note,
    )


def recent(session: Session, context: WorkerContext) -> list[Recode]:
    """The recodes that Back can reach, latest first.

    A later first answer or version of the codebook ends that, as does a decision on the task or
    its being sent back again.
    """
    campaign_id, worker_id = context.campaign.id, context.worker.id
    answered = select(func.max(Answer.given_at)).filter_by(
        campaign_id=campaign_id, worker_id=worker_id
    )
    revised = select(func.max(CodebookVersion.made_at)).filter_by(campaign_id=campaign_id)
    since = max(session.exec(moment).one() or 0 for moment in (answered, revised))
    other = aliased(Recode)
    again = select(other.id).where(other.task_id == Recode.task_id, other.round > Recode.round)
    by_hand = select(RecodeRound.number).filter_by(campaign_id=campaign_id, imported=False)
    done = (
        select(Recode)
        .join(Answer, _OWN_ANSWER)
        .where(
            *_theirs(context),
            col(Recode.done_at) > since,
            col(Recode.round).in_(by_hand),
            ~again.where(other.worker_id == worker_id).exists(),
            ~first_answers.decided_since(col(Recode.done_at)),
        )
    )
    return list(session.exec(done.order_by(col(Recode.done_at).desc()).limit(REVISABLE_RECODES)))


def _theirs(context: WorkerContext) -> tuple[bool, bool]:
    return Recode.campaign_id == context.campaign.id, Recode.worker_id == context.worker.id
