"""Who works in a campaign, how well and how fast."""

from dataclasses import dataclass
from statistics import median

from sqlalchemy import func
from sqlmodel import Session, col, select

from crowdsift.algorithms.live import WorkerQuality
from crowdsift.app.errors import NotFound
from crowdsift.app.instance import Instance
from crowdsift.app.models import (
    Answer,
    AnswerPhase,
    Campaign,
    Decision,
    Gold,
    Membership,
    Phase,
    Skip,
    Worker,
)
from crowdsift.app.services import labels
from crowdsift.app.services.domains import domains_of

# Enough for a steady median, and keeps the page quick however much people have done.
RECENT_ANSWERS_TIMED = 100


@dataclass(frozen=True)
class WorkerSummary:
    worker: Worker
    membership: Membership
    answers: int
    skips: int
    gold_right: int
    gold_answered: int
    median_seconds: float | None
    quality: WorkerQuality | None

    def quality_by_name(self, domains: dict[int, str]) -> dict[str, float]:
        """In the domains in which they have answered."""
        known = self.quality.by_domain if self.quality else {}
        return {name: known[d][0] for d, name in domains.items() if d in known and known[d][1]}


@dataclass(frozen=True)
class Roster:
    workers: list[WorkerSummary]
    domains: dict[int, str]

    def only(self, worker_id: int) -> WorkerSummary:
        for summary in self.workers:
            if summary.worker.id == worker_id:
                return summary
        raise NotFound("This campaign has no such annotator.")


def roster_of(instance: Instance, campaign: Campaign) -> Roster:
    with labels.model_of(instance, campaign) as model:
        qualities = model.engine.qualities()
    members = (
        select(Worker, Membership).join(Membership).where(Membership.campaign_id == campaign.id)
    )
    with instance.db.read() as session:
        answers, skips = (_count_by_worker(session, campaign, table) for table in (Answer, Skip))
        scores = _gold_scores(session, campaign)
        qualities |= _when_cut(session, campaign)
        summaries = [
            WorkerSummary(
                worker,
                membership,
                answers.get(worker.id, 0),
                skips.get(worker.id, 0),
                *scores.get(worker.id, (0, 0)),
                _median_seconds(session, campaign, worker),
                qualities.get(worker.id) if worker.id in answers else None,
            )
            for worker, membership in session.exec(members.order_by(col(Membership.id))).all()
        ]
        return Roster(summaries, domains_of(session, campaign))


def _when_cut(session: Session, campaign: Campaign) -> dict[int, WorkerQuality]:
    """The engine would pull those who were screened out toward those who were kept."""
    cut = select(Membership.worker_id).where(
        Membership.campaign_id == campaign.id, Membership.phase == Phase.CUT
    )
    decided = select(Decision.worker_id, Decision.expected).where(
        Decision.campaign_id == campaign.id, col(Decision.worker_id).in_(cut)
    )
    rows = session.exec(decided.order_by(col(Decision.id)))
    return {worker: WorkerQuality(expected, {}) for worker, expected in rows if expected}


def _count_by_worker(
    session: Session, campaign: Campaign, table: type[Answer] | type[Skip]
) -> dict[int, int]:
    query = select(table.worker_id, func.count()).where(table.campaign_id == campaign.id)
    return dict(session.exec(query.group_by(col(table.worker_id))).all())


def _gold_scores(session: Session, campaign: Campaign) -> dict[int, tuple[int, int]]:
    right = func.count().filter(col(Answer.choice_id) == Gold.choice_id)
    query = (
        select(Answer.worker_id, right, func.count())
        .join(Gold, col(Gold.task_id) == Answer.task_id)
        .where(Gold.campaign_id == campaign.id, Answer.phase != AnswerPhase.LEARNING)
        .group_by(col(Answer.worker_id))
    )
    return {worker: (correct, total) for worker, correct, total in session.exec(query)}


def _median_seconds(session: Session, campaign: Campaign, worker: Worker) -> float | None:
    recent = session.exec(
        select(Answer.seconds)
        .where(Answer.campaign_id == campaign.id, Answer.worker_id == worker.id)
        .order_by(col(Answer.id).desc())
        .limit(RECENT_ANSWERS_TIMED)
    )
    timed = [seconds for seconds in recent if seconds is not None]
    return median(timed) if timed else None
