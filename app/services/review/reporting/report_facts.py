"""What happened in a campaign, read from its rows for the quality report.

Settings can change at any time and their past is not kept, so none is given as the procedure.
"""

from collections import Counter
from dataclasses import replace

from sqlalchemy import ColumnElement, func
from sqlmodel import Session, col, select

from crowdsift.algorithms.assignment.overlap import Status
from crowdsift.algorithms.core.result import Result
from crowdsift.algorithms.inference.guided import weight_under_prior
from crowdsift.app.instance import Instance
from crowdsift.app.live.history import load_history
from crowdsift.app.live.state import counted_answers
from crowdsift.app.models import (
    Answer,
    AnswerPhase,
    Campaign,
    CampaignState,
    Gold,
    GoldRole,
    Membership,
    Task,
)
from crowdsift.app.models.tasks import KNOWN_AHEAD
from crowdsift.app.report import CollectionFacts, ReportSource
from crowdsift.app.services.importing.steps import wait_for_refit
from crowdsift.app.services.review import audit
from crowdsift.app.services.review.answer_sheet import read_sheet
from crowdsift.app.services.review.reporting.screening_account import screening_account
from crowdsift.app.services.review.shares import audit_began
from crowdsift.app.services.tasks import labels


def report_source(instance: Instance, campaign: Campaign) -> ReportSource:
    """Gathers a campaign's answers, labels and history, once every answer has been fitted."""
    wait_for_refit(instance, campaign)
    current = labels.current(instance, campaign)
    accuracy = audit.accuracy(instance, campaign, current)
    with instance.db.read() as session:
        sheet = read_sheet(session, campaign, counted_answers(campaign.id))
        standing = {task: current.of(task) for task in {task for task, _, _ in sheet.answers}}
        by_models = current.inferred[current.standing.answers[current.inferred] == 0]
        standing |= {t: current.of(t) for t in (current.standing.tasks[at] for at in by_models)}
        labelled = {task: label for task, label in standing.items() if label.choice_id}
        answers = [answer for answer in sheet.answers if answer[0] in labelled]
        history = load_history(session, campaign.id)
        in_use = select(Gold).join(Task).where(Task.within(campaign), ~col(Task.retired))
        known = session.exec(in_use).all()
        gold = [row for row in known if row.role in KNOWN_AHEAD]
        unanswered = int((current.standing.label_index < 0).sum())
        answered = current.standing.answers[current.inferred]
        return ReportSource(
            title=campaign.name,
            answers=answers,
            result=Result(
                {task: sheet.label_of[label.choice_id or 0] for task, label in labelled.items()},
                {task: label.confidence or 0.0 for task, label in labelled.items()},
                {task: label.answers for task, label in labelled.items()},
                accuracy.calibrated_on,
            ),
            method=campaign.method,
            gold={row.task_id: sheet.label_of[row.choice_id or 0] for row in gold},
            domain_of=sheet.domain_of if len(set(sheet.domain_of.values())) > 1 else {},
            order=sheet.order(campaign),
            shared_choices=sheet.all_shared,
            simulated=campaign.rehearsal,
            collection=collection_facts(session, campaign, current, unanswered),
            screening=screening_account(session, campaign.id),
            with_history=sum(
                bool(history.get(worker)) for worker in {who for _, who, _ in answers}
            ),
            corrected_gold=sum(row.replaced_choice_id not in (None, row.choice_id) for row in gold),
            adjudicated={row.task_id for row in known if row.role == GoldRole.ADJUDICATED},
            audited={row.task_id for row in known if row.role == GoldRole.AUDIT},
            audit=(accuracy.right, accuracy.audited),
            answers_since_audit=answers_since(session, campaign, audit_began(session, campaign)),
            calibrating_audits=accuracy.calibrating_audits,
            guided=weight_under_prior(answered) if current.standing.modelled.any() else 0.0,
        )


def collection_facts(
    session: Session, campaign: Campaign, current: labels.Labels, unanswered: int
) -> CollectionFacts:
    status = Counter(current.standing.status.tolist())
    return replace(
        origins_of(session, campaign),
        closed=campaign.state == CampaignState.CLOSED,
        open=status[Status.OPEN] + status[Status.NEEDS_WORKER],
        unanswered=unanswered,
        unsure=status[Status.UNSURE],
        sure_at=campaign.stop_confidence,
    )


def origins_of(session: Session, campaign: Campaign) -> CollectionFacts:
    """Counts the answers that were imported, and what is retired or excluded."""
    counted = counted_answers(campaign.id)
    retired = select(func.count()).where(Task.within(campaign), col(Task.retired))
    excluded = session.exec(
        select(func.count())
        .select_from(Answer)
        .join(Membership, col(Membership.worker_id) == Answer.worker_id)
        .where(Membership.campaign_id == campaign.id, Membership.excluded)
        .where(Answer.campaign_id == campaign.id, Answer.phase != AnswerPhase.LEARNING)
        .group_by(col(Answer.worker_id))
    ).all()
    imported = col(Answer.phase) == AnswerPhase.IMPORTED
    return CollectionFacts(
        imported=_count_answers(session, counted & imported & ~col(Task.retired)),
        retired=session.exec(retired).one(),
        retired_answers=_count_answers(session, counted & col(Task.retired)),
        excluded=len(excluded),
        excluded_answers=sum(excluded),
    )


def answers_since(session: Session, campaign: Campaign, began: float | None) -> int:
    if began is None:
        return 0
    later = col(Answer.given_at) > began
    return _count_answers(session, counted_answers(campaign.id) & later & ~col(Task.retired))


def _count_answers(session: Session, which: ColumnElement[bool]) -> int:
    return session.exec(select(func.count()).select_from(Answer).join(Task).where(which)).one()
