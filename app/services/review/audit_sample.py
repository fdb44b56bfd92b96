"""Which tasks an audit draws, and in what order.

The order is random but fixed, so that reloading cannot draw an easier task. Any run of tasks from
its start is a uniform sample of them all, whatever has been added, retired or decided since.
"""

from collections.abc import Collection
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from sqlmodel import Session, col, select

from crowdsift.algorithms.core.arrays import Flags, Ints
from crowdsift.algorithms.engine.sheet import LabelSheet
from crowdsift.algorithms.questions.base import Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.models import Campaign, Gold, GoldRole, Known, KnownSource
from crowdsift.app.services.tasks.labels import Labels
from crowdsift.app.storage.coding import ONLY_QUESTION
from crowdsift.app.storage.responses import read_known


@dataclass(frozen=True)
class AuditFrame:
    """The tasks that are not retired, by their places in the engine."""

    tasks: Ints
    order: Ints
    drawable: Flags
    audited: Flags


def frame_of(session: Session, campaign: Campaign, current: Labels) -> AuditFrame:
    """Takes what is known from the database, since the engine may be a decision behind.

    With models, a task needs no label to be drawn: they are judged on the whole data set.
    """
    tasks = np.array(current.standing.tasks, np.int64)
    if sheet := current.sheet:
        query = select(Known.task_id, Known.question_id, Known.source)
        known = session.exec(query.where(Known.campaign_id == campaign.id)).all()
        audited = np.isin(tasks, [task for task, _, by in known if by == KnownSource.AUDIT])
        drawable = _undecided(campaign, sheet, [(task, asked) for task, asked, _ in known])
    else:
        roles = select(Gold.task_id, Gold.role).where(Gold.campaign_id == campaign.id)
        gold = dict(session.exec(roles).all())
        audited = np.isin(tasks, [task for task, role in gold.items() if role == GoldRole.AUDIT])
        drawable = np.full(len(tasks), campaign.uses_models)
        drawable[current.inferred] = True
        drawable &= ~np.isin(tasks, list(gold))
    return AuditFrame(tasks, _order(campaign, tasks, audited), drawable & ~audited, audited)


def right_answers(
    session: Session, campaign: Campaign, codebook: Codebook, roles: Collection[GoldRole]
) -> dict[int, Responses]:
    """By task, the right answers that have one of these roles, under `as_codebook`'s codebook."""
    if not campaign.has_codebook:
        rows = select(Gold.task_id, Gold.choice_id, Gold.role).filter_by(campaign_id=campaign.id)
        return {t: {ONLY_QUESTION: c} for t, c, role in session.exec(rows) if c and role in roles}
    decided = {GoldRole.AUDIT: KnownSource.AUDIT, GoldRole.ADJUDICATED: KnownSource.ADJUDICATION}
    sources = {decided.get(role, KnownSource.GOLD) for role in roles}
    return read_known(
        session, codebook, Known.campaign_id == campaign.id, col(Known.source).in_(sources)
    )


def _undecided(campaign: Campaign, sheet: LabelSheet, known: list[tuple[int, int]]) -> Flags:
    """Which tasks have a question left that an auditor could answer."""
    left = ~sheet.is_known & [
        q.has_right_answer and not q.retired for q in sheet.codebook.questions
    ]
    for task, question in known:
        if task in sheet.place and question in sheet.column:
            left[sheet.place[task], sheet.column[question]] = False
    if campaign.uses_models:
        left &= sheet.applies | [q.show_if is None for q in sheet.codebook.questions]
    else:
        left &= sheet.applies & (sheet.responses > 0)
    return np.asarray(left.any(axis=1))


def _order(campaign: Campaign, tasks: Ints, audited: Flags) -> Ints:
    seed = crc32(str(campaign.created_at).encode())
    # SplitMix64, so that a task's turn depends on no other task.
    keys = (tasks.astype(np.uint64) + np.uint64(seed)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys = (keys ^ keys >> np.uint64(shift)) * np.uint64(factor)
    # An audit that an earlier release began goes on in the order that it had there.
    orders = np.argsort(keys), np.random.default_rng(seed).permutation(len(tasks))
    return min(orders, key=lambda order: int(np.flatnonzero(audited[order]).sum()))
