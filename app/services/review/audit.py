"""How right the labels are: by the model's estimate, and by a blind random sample."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from sqlalchemy import func
from sqlmodel import Session, col, select

from crowdsift.algorithms.core.arrays import Flags
from crowdsift.algorithms.engine.sheet import LabelSheet
from crowdsift.algorithms.quality.agreement import wilson_interval
from crowdsift.algorithms.questions.base import Question
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Gold, GoldRole, Known, KnownSource
from crowdsift.app.services.common.marking import is_right
from crowdsift.app.services.tasks import labels
from crowdsift.app.services.tasks.cards import Card, card_for


@dataclass(frozen=True)
class Accuracy:
    estimated: float | None
    calibrated_on: int
    calibrating_audits: int
    right: int
    audited: int
    adjudicated: int

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.right, self.audited)


@dataclass(frozen=True)
class QuestionAccuracy(Accuracy):
    """One question's figures. A number has no estimate, and is right within its margin."""

    question: Question
    labelled: int  # The tasks whose label is the crowd's.
    overruled: int  # The adjudications that changed the label.


def accuracy(instance: Instance, campaign: Campaign, current: labels.Labels) -> Accuracy:
    """The labels' accuracy without a codebook, by the model and by the audit.

    An audited label is judged as it stood when the owner answered.
    """
    audited = select(Gold.replaced_choice_id, Gold.choice_id).where(
        Gold.campaign_id == campaign.id, Gold.role == GoldRole.AUDIT
    )
    with instance.db.read() as session:
        results = [
            is_right(label, right) for label, right in session.exec(audited) if label is not None
        ]
    confidence = current.standing.confidence[current.inferred]
    return Accuracy(
        float(confidence.mean()) if len(confidence) else None,
        current.standing.calibrated_on,
        calibrating_audits(current),
        sum(results),
        len(results),
        list(current.decided.values()).count(labels.DECIDED_WORDS[GoldRole.ADJUDICATED]),
    )


def by_question(
    instance: Instance, campaign: Campaign, current: labels.Labels
) -> list[QuestionAccuracy]:
    """The accuracy of each of a codebook's questions that has a right answer."""
    if (sheet := current.sheet) is None:
        return []
    ruled = select(Known).where(Known.campaign_id == campaign.id, Known.source != KnownSource.GOLD)
    rows: dict[int, list[Known]] = defaultdict(list)
    with instance.db.read() as session:
        for row in session.exec(ruled):
            rows[row.question_id].append(row)
    asked = [question for question in sheet.codebook.active if question.has_right_answer]
    return [_of_question(sheet, question, rows[question.id]) for question in asked]


def audited_tasks(instance: Instance, campaign: Campaign) -> int:
    """How many tasks the audit's sample has."""
    query = select(func.count(col(Known.task_id).distinct()))
    query = query.where(Known.campaign_id == campaign.id, Known.source == KnownSource.AUDIT)
    if not campaign.has_codebook:
        judged = Gold.role == GoldRole.AUDIT, col(Gold.replaced_choice_id).is_not(None)
        query = select(func.count()).where(Gold.campaign_id == campaign.id, *judged)
    with instance.db.read() as session:
        return session.exec(query).one()


def calibrating_audits(current: labels.Labels) -> int:
    """How many of the tasks that calibrate the confidence were audited; the rest are gold."""
    audited = labels.DECIDED_WORDS[GoldRole.AUDIT]
    tasks = [task for task, status in current.decided.items() if status == audited]
    # An engine that is being rebuilt has not seen the latest audits, and some methods use none.
    return min(sum(current.of(task).answers > 0 for task in tasks), current.standing.calibrated_on)


def next_card(
    instance: Instance, campaign: Campaign, current: labels.Labels, passed: Collection[int] = ()
) -> Card | None:
    """The next task to audit.

    The order is random but fixed, so that reloading cannot draw an easier task.
    """
    tasks, labelled = current.standing.tasks, np.zeros(len(current.standing.tasks), bool)
    labelled[current.inferred] = True
    if sheet := current.sheet:
        for question in sheet.codebook.active:
            labelled |= _from_crowd(sheet, question)
    order = np.random.default_rng(crc32(str(campaign.created_at).encode())).permutation(len(tasks))
    with instance.db.read() as session:
        for place in order[labelled[order]]:
            if tasks[place] not in passed and _can_be_drawn(session, current, tasks[place]):
                return card_for(session, tasks[place])
    return None


def _can_be_drawn(session: Session, current: labels.Labels, task_id: int) -> bool:
    """Asks the database, since the engine may be a decision behind."""
    if (sheet := current.sheet) is None:
        return session.get(Gold, task_id) is None
    query = select(Known.question_id, Known.source).where(Known.task_id == task_id)
    known = dict(session.exec(query).all())
    unknown = (q for q in sheet.codebook.active if q.has_right_answer and q.id not in known)
    labels_left = (sheet.of(task_id, question) for question in unknown)
    return KnownSource.AUDIT not in known.values() and any(
        label.applies and label.responses for label in labels_left
    )


def _from_crowd(sheet: LabelSheet, question: Question) -> Flags:
    """Which tasks have the crowd's label for the question."""
    at = sheet.column[question.id]
    answered: Flags = sheet.applies[:, at] & (sheet.responses[:, at] > 0) & ~sheet.is_known[:, at]
    return answered & question.has_right_answer


def _of_question(sheet: LabelSheet, question: Question, ruled: list[Known]) -> QuestionAccuracy:
    def held(source: KnownSource) -> list[bool]:
        """For each of the crowd's labels that the owner judged, whether it was right."""
        judged = (row for row in ruled if row.source == source and row.replaced is not None)
        read = question.from_json
        return [question.is_right(read(row.replaced), read(row.value)) for row in judged]

    labelled, audited = _from_crowd(sheet, question), held(KnownSource.AUDIT)
    confidence = sheet.confidence[labelled, sheet.column[question.id]]
    calibrated_on = sheet.calibrated_on.get(question.id, 0)
    return QuestionAccuracy(
        estimated=float(confidence.mean()) if question.is_inferred and labelled.any() else None,
        calibrated_on=calibrated_on,
        calibrating_audits=min(len(audited), calibrated_on),
        right=sum(audited),
        audited=len(audited),
        adjudicated=sum(row.source == KnownSource.ADJUDICATION for row in ruled),
        question=question,
        labelled=int(labelled.sum()),
        overruled=held(KnownSource.ADJUDICATION).count(False),
    )
