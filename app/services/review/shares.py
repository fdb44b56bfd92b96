"""Each choice's share of the whole data set, as the audit shows it."""

import numpy as np
from sqlalchemy import func
from sqlmodel import Session, col, select

from crowdsift.algorithms.core.arrays import Flags, Ints
from crowdsift.algorithms.quality.prevalence import estimate_share, summing_to_one
from crowdsift.algorithms.questions.base import Question, Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Choice, Gold, GoldRole, Known, KnownSource
from crowdsift.app.report.model_source import AuditedShares, Narrower
from crowdsift.app.services.review.audit_sample import AuditFrame, frame_of, right_answers
from crowdsift.app.services.review.share_guesses import guessed_chances
from crowdsift.app.services.tasks.labels import Labels
from crowdsift.app.storage.coding import as_codebook

FEWEST_SAMPLED = 10
MARGINS = (0.1, 0.05, 0.03, 0.02, 0.01)  # Half an interval's width.
MARGINS_OFFERED = 2


def audited_shares(
    instance: Instance, campaign: Campaign, current: Labels, only: int | None = None
) -> list[AuditedShares]:
    """The shares of each audited question that has choices, or `only` of that one."""
    with instance.db.read() as session:
        began = audit_began(session, campaign)
        if began is None or has_own_choices(session, campaign):
            return []
        codebook = current.sheet.codebook if current.sheet else as_codebook(session, campaign)
        frame = frame_of(session, campaign, current)
        known = right_answers(session, campaign, codebook, list(GoldRole))
        audits = right_answers(session, campaign, codebook, [GoldRole.AUDIT])
        asked = {id for values in audits.values() for id in values}
        return [
            _shares(session, campaign, codebook, question, frame, known, began)
            for question in codebook.active
            if question.is_inferred and question.id in asked and only in (None, question.id)
        ]


def audit_began(session: Session, campaign: Campaign) -> float | None:
    table = Known if campaign.has_codebook else Gold
    is_audit = Known.source == KnownSource.AUDIT if table is Known else Gold.role == GoldRole.AUDIT
    first = select(func.min(table.ruled_at)).where(table.campaign_id == campaign.id, is_audit)
    return session.exec(first).one()


def has_own_choices(session: Session, campaign: Campaign) -> bool:
    own = select(Choice.id).where(Choice.plain(campaign.id), col(Choice.task_id).is_not(None))
    return not campaign.has_codebook and session.exec(own.limit(1)).first() is not None


def _shares(
    session: Session,
    campaign: Campaign,
    codebook: Codebook,
    question: Question,
    frame: AuditFrame,
    known: dict[int, Responses],
    began: float,
) -> AuditedShares:
    ids = frame.tasks.tolist()
    is_settled = np.array(
        [
            task in known and _is_settled(codebook, question, known[task], audited)
            for task, audited in zip(ids, frame.audited.tolist(), strict=True)
        ],
        bool,
    )
    covered = frame.order[(is_settled | frame.drawable)[frame.order]]
    sample = _leading(covered, is_settled)
    audited = int(frame.audited[sample].sum())
    found = AuditedShares(
        question,
        tasks=len(covered),
        left_out=len(ids) - len(covered),
        sampled=len(sample),
        audited=audited,
        waiting=int((frame.audited & is_settled).sum()) - audited,
    )
    if not len(sample) or len(sample) < min(FEWEST_SAMPLED, len(covered)):
        return found
    values = [known[ids[place]].get(question.id) for place in sample]
    held = [() if value is None else question.chosen(value) for value in values]
    tasks, places = frame.tasks[covered], np.arange(len(sample))
    chances = guessed_chances(session, campaign, codebook, question, tasks, places, began)
    estimates = {
        choice.text: estimate_share(row, places, truth)
        for choice, row in zip(question.choices, chances, strict=True)
        if (truth := np.array([choice.id in one for one in held])).any() or not choice.retired
    }
    intervals = [estimate.interval for estimate in estimates.values()]
    if all(len(one) == 1 for one in held) and question.type != "multi" and not question.show_if:
        intervals = summing_to_one(intervals)
    widest = max(estimate.width for estimate in estimates.values())
    narrower = []
    for margin in [margin for margin in MARGINS if 2 * margin < widest][:MARGINS_OFFERED]:
        more = max(estimate.audits_for(2 * margin) for estimate in estimates.values())
        # Tasks further on that are known already need no audit.
        narrower.append(Narrower(margin, int((~is_settled[covered[: len(sample) + more]]).sum())))
    return found._replace(shares=dict(zip(estimates, intervals, strict=True)), narrower=narrower)


def _leading(places: Ints, flags: Flags) -> Ints:
    """The places up to the first that is not flagged."""
    return places[: int(np.append(flags[places], False).argmin())]


def _is_settled(codebook: Codebook, question: Question, known: Responses, audited: bool) -> bool:
    """Whether a task's right answer is known, be it only that the question has none there."""
    if question.id in known:
        return True
    if condition := question.show_if:
        parent = codebook.by_id[condition.question]
        if parent.id in known:
            if condition.choices.isdisjoint(parent.chosen(known[parent.id])):
                return True
        elif parent.has_right_answer:
            return _is_settled(codebook, parent, known, audited)
    return audited and not question.required
