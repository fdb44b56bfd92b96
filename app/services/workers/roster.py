"""Who works in a campaign, how well and how fast."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean, median

from sqlalchemy import ColumnElement, func
from sqlmodel import Session, col, select

from crowdsift.algorithms.engine.question import WorkerQuality
from crowdsift.algorithms.questions.base import Question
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
    Profile,
    Skip,
    Task,
    Worker,
)
from crowdsift.app.models.tasks import KNOWN_AHEAD
from crowdsift.app.services.common.domains import domains_of
from crowdsift.app.services.common.marking import is_right, marks
from crowdsift.app.services.tasks import labels
from crowdsift.app.services.workers.pauses import Pause, pauses_in
from crowdsift.app.storage.codebooks import load_questionnaire
from crowdsift.app.storage.responses import decoded, read_answers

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
    pause: Pause | None

    def quality_by_name(self, domains: dict[int, str]) -> dict[str, float]:
        """A worker's quality by the name of each domain in which they have answered."""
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
    with labels.state_of(instance, campaign) as state:
        qualities: dict[int, WorkerQuality | None] = {**state.engine.qualities()}
    qualities |= _when_excluded(instance, campaign)
    members = (
        select(Worker, Membership).join(Membership).where(Membership.campaign_id == campaign.id)
    )
    with instance.db.read() as session:
        answers, skips = (_count_by_worker(session, campaign, table) for table in (Answer, Skip))
        scores = _gold_scores(session, campaign)
        qualities |= _when_cut(session, campaign)
        pauses = pauses_in(session, campaign.id)
        summaries = [
            WorkerSummary(
                worker,
                membership,
                answers.get(worker.id, 0),
                skips.get(worker.id, 0),
                *scores.get(worker.id, (0, 0)),
                _median_seconds(session, campaign, worker),
                qualities.get(worker.id) if worker.id in answers else None,
                pauses.get(worker.id),
            )
            for worker, membership in session.exec(members.order_by(col(Membership.id))).all()
        ]
        return Roster(summaries, domains_of(session, campaign))


def profile_of(
    instance: Instance, campaign: Campaign, membership: Membership
) -> list[tuple[Question, str]] | None:
    """A member's responses to the questionnaire, in words. None if there is nothing to ask."""
    with instance.db.read() as session:
        if (questionnaire := load_questionnaire(session, campaign)) is None:
            return None
        profile = session.get(Profile, membership.id)
        given = decoded(questionnaire, profile.responses) if profile else {}
    answered = [(q, q.to_words(given[q.id])) for q in questionnaire.questions if q.id in given]
    return answered if answered or questionnaire.active else None


def _when_excluded(instance: Instance, campaign: Campaign) -> dict[int, WorkerQuality | None]:
    """Estimates the quality of excluded workers.

    The share of their answers that match the labels, which rest on gold and the others.

    The engine has none of their answers, so it would give their history alone.
    """
    excluded = select(Membership.worker_id).where(
        Membership.campaign_id == campaign.id, Membership.excluded
    )
    theirs = (
        col(Answer.campaign_id) == campaign.id,
        col(Answer.worker_id).in_(excluded),
        col(Answer.phase) != AnswerPhase.LEARNING,
    )
    with instance.db.read() as session:
        qualities: dict[int, WorkerQuality | None] = dict.fromkeys(session.exec(excluded))
    if not qualities:
        return {}
    current = labels.current(instance, campaign)
    matches: dict[int, dict[int, list[bool]]] = defaultdict(lambda: defaultdict(list))
    with instance.db.read() as session:
        domains = dict(
            session.exec(select(Task.id, Task.domain_id).join(Answer).where(*theirs)).all()
        )
        for worker, task, match in _matches(session, current, *theirs):
            matches[worker][domains[task] or campaign.domain_id].append(match)
    for worker, by_domain in matches.items():
        qualities[worker] = WorkerQuality(
            fmean(match for found in by_domain.values() for match in found),
            {domain: (fmean(found), len(found)) for domain, found in by_domain.items()},
        )
    return qualities


def _matches(
    session: Session, current: labels.Labels, *where: ColumnElement[bool]
) -> Iterator[tuple[int, int, bool]]:
    """(worker, task, whether it matches) for each response that has an inferred label."""
    if sheet := current.sheet:
        inferred = [question for question in sheet.codebook.active if question.is_inferred]
        for answer in read_answers(session, sheet.codebook, *where):
            values = {q.id: sheet.of(answer.task_id, q).value for q in inferred}
            labelled = {id: value for id, value in values.items() if value is not None}
            for match in sheet.codebook.marks(answer.responses, labelled).values():
                yield answer.worker_id, answer.task_id, match
        return
    given = select(Answer.worker_id, Answer.task_id, Answer.choice_id).where(*where)
    for worker, task, choice in session.exec(given):
        if (label := current.of(task).choice_id) is not None:
            yield worker, task, is_right(choice, label)


def _when_cut(session: Session, campaign: Campaign) -> dict[int, WorkerQuality]:
    """The quality of those who were cut, as training estimated it.

    The engine would pull those who were screened out toward those who were kept.
    """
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
    """For each worker, how many of their responses to gold are right, and how many there are."""
    scores: dict[int, tuple[int, int]] = {}
    if campaign.has_codebook:
        for mark in marks(session, campaign, Answer.phase != AnswerPhase.LEARNING):
            right, answered = scores.get(mark.worker_id, (0, 0))
            marked = mark.by_question.values()
            scores[mark.worker_id] = right + sum(marked), answered + len(marked)
        return scores
    query = (
        select(Answer.worker_id, Answer.choice_id, Gold.choice_id, func.count())
        .join(Gold, col(Gold.task_id) == Answer.task_id)
        .where(Gold.campaign_id == campaign.id, Answer.phase != AnswerPhase.LEARNING)
        .where(col(Gold.role).in_(KNOWN_AHEAD))
        .group_by(col(Answer.worker_id), col(Answer.choice_id), col(Gold.choice_id))
    )
    for worker, choice, gold, count in session.exec(query):
        right, answered = scores.get(worker, (0, 0))
        scores[worker] = right + count * is_right(choice, gold), answered + count
    return scores


def _median_seconds(session: Session, campaign: Campaign, worker: Worker) -> float | None:
    recent = session.exec(
        select(Answer.seconds)
        .where(Answer.campaign_id == campaign.id, Answer.worker_id == worker.id)
        .order_by(col(Answer.id).desc())
        .limit(RECENT_ANSWERS_TIMED)
    )
    timed = [seconds for seconds in recent if seconds is not None]
    return median(timed) if timed else None
