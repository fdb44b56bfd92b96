"""A paid participant's quota, and the moment at which they are sent back with a code."""

from dataclasses import dataclass

from sqlalchemy import func
from sqlmodel import col, select

from crowdsift.app.models import Answer, AnswerPhase, Ending, Study
from crowdsift.app.models.workers import AT_WORK, STOPPED
from crowdsift.app.services.recruiting import studies
from crowdsift.app.services.training.phases import Registrar
from crowdsift.app.services.work.desk import Desk

# A participant cannot tell these apart, so all count toward the quota.
PAID_PHASES = (AnswerPhase.STARTER, AnswerPhase.WORK, AnswerPhase.CHECK)


@dataclass(frozen=True)
class Participation:
    study: Study
    done: int

    @property
    def left(self) -> int:
        return max(self.study.quota - self.done, 0)

    @property
    def may_get_starters(self) -> bool:
        """A short quota must not go on gold alone."""
        return self.done < self.study.quota // 3


def participation_of(desk: Desk) -> Participation | None:
    study = desk.session.get(Study, desk.campaign.id) if desk.worker.is_recruited else None
    if study is None:
        return None
    done = select(func.count()).where(
        Answer.campaign_id == desk.campaign.id,
        Answer.worker_id == desk.worker.id,
        col(Answer.phase).in_(PAID_PHASES),
    )
    return Participation(study, desk.session.exec(done).one())


def send_back(desk: Desk, participation: Participation) -> studies.Farewell:
    """The ending is stored, so that nothing later can take an earned code away."""
    membership = desk.membership
    if membership.ending is None:
        membership.ending, membership.ended_at = _ending(desk, participation), desk.now
        Registrar(desk.instance, desk.session, desk.campaign).move(membership, membership.phase)
    return studies.farewell(participation.study, membership.ending, desk.worker.name)


def _ending(desk: Desk, participation: Participation) -> Ending:
    membership = desk.membership
    if participation.done and not participation.left:
        return Ending.COMPLETED
    if membership.phase in STOPPED or membership.excluded:
        return Ending.SCREENED_OUT
    # Whoever did all the work there was has completed the study.
    screened_only = membership.phase in AT_WORK and not participation.study.quota
    return Ending.COMPLETED if participation.done or screened_only else Ending.NO_WORK
