"""How right the labels are: by the model's estimate, and by a blind random sample."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import func
from sqlmodel import col, select

from crowdsift.algorithms.core.arrays import Flags
from crowdsift.algorithms.engine.sheet import LabelSheet
from crowdsift.algorithms.quality.agreement import wilson_interval
from crowdsift.algorithms.questions.base import Question
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, Gold, GoldRole, Known, KnownSource
from crowdsift.app.services.common.marking import is_right
from crowdsift.app.services.review.audit_sample import frame_of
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
    return _count_audited(instance, campaign)


def outdated_audits(instance: Instance, campaign: Campaign) -> int:
    """How many audits judged a label from before the campaign's models last changed."""
    if campaign.models_changed_at is None or campaign.has_team or not campaign.method_takes_priors:
        return 0
    return _count_audited(instance, campaign, before=campaign.models_changed_at)


def _count_audited(instance: Instance, campaign: Campaign, before: float | None = None) -> int:
    table = Known if campaign.has_codebook else Gold
    is_audit = Known.source == KnownSource.AUDIT if table is Known else Gold.role == GoldRole.AUDIT
    query = select(func.count(col(table.task_id).distinct()))
    query = query.where(table.campaign_id == campaign.id, is_audit)
    if before is not None:
        query = query.where(col(table.ruled_at) < before)
    with instance.db.read() as session:
        return session.exec(query).one()


def calibrating_audits(current: labels.Labels) -> int:
    """How many of the tasks that calibrate the confidence were audited; the rest are gold."""
    audited = labels.DECIDED_WORDS[GoldRole.AUDIT]
    tasks = [task for task, status in current.decided.items() if status == audited]
    if not current.standing.helpfulness:  # A prior is checked on unanswered tasks too.
        tasks = [task for task in tasks if current.of(task).answers]
    # An engine that is being rebuilt has not seen the latest audits, and some methods use none.
    return min(len(tasks), current.standing.calibrated_on)


def next_card(
    instance: Instance, campaign: Campaign, current: labels.Labels, passed: Collection[int] = ()
) -> Card | None:
    """The next task to audit."""
    with instance.db.read() as session:
        frame = frame_of(session, campaign, current)
        waiting = frame.tasks[frame.order[frame.drawable[frame.order]]].tolist()
        return next((card_for(session, task) for task in waiting if task not in passed), None)


def _from_crowd(sheet: LabelSheet, question: Question) -> Flags:
    """Which tasks have a label for the question from the crowd or from models."""
    at, has_label = sheet.column[question.id], sheet.has_label(slice(None))
    labelled: Flags = sheet.applies[:, at] & has_label[:, at] & ~sheet.is_known[:, at]
    return labelled & question.has_right_answer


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
