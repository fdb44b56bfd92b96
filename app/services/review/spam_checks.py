"""Signs that a worker is not really trying."""

from collections import defaultdict
from dataclasses import dataclass, field
from statistics import median

from sqlalchemy import ColumnElement, and_, or_
from sqlmodel import col, select

from crowdsift.algorithms.quality import spam_checks
from crowdsift.algorithms.quality.references import references
from crowdsift.app.instance import Instance
from crowdsift.app.live.state import counted_answers
from crowdsift.app.models import Answer, AnswerPhase, Campaign, Worker
from crowdsift.app.services.common.campaigns import count_answers
from crowdsift.app.services.review import question_checks
from crowdsift.app.services.review.answer_sheet import AnswerSheet, read_sheet, sample_of
from crowdsift.app.services.review.question_checks import MOST_LABELS_TABULATED, QuestionRecord
from crowdsift.app.services.tasks import labels
from crowdsift.app.storage.codebooks import load_codebook

RECENT_ANSWERS_JUDGED = 2000


@dataclass(frozen=True)
class SpamChecks:
    warnings: list[spam_checks.Warning]
    drift: dict[str, float]
    confusion: dict[str, dict[str, int]]
    labels: list[str]
    questions: list[QuestionRecord] = field(default_factory=list)  # With a codebook.


def of_worker(instance: Instance, campaign: Campaign, worker_id: int) -> SpamChecks:
    theirs = and_(
        col(Answer.campaign_id) == campaign.id,
        col(Answer.worker_id) == worker_id,
        col(Answer.phase) != AnswerPhase.LEARNING,
    )
    recent = select(Answer.task_id).where(theirs).order_by(col(Answer.id).desc())
    on_their_tasks = col(Answer.task_id).in_(recent.limit(RECENT_ANSWERS_JUDGED))
    which = and_(on_their_tasks, or_(theirs, counted_answers(campaign.id)))
    if campaign.has_codebook:
        records, typical = _judge_by_question(instance, campaign, which)
        own = records.get(worker_id, [])
        warnings = question_checks.warnings(own, typical)
        return SpamChecks(warnings, question_checks.drift(own), {}, [], own)
    sheet, everyone, typical = _judge(instance, campaign, which)
    judged = everyone[worker_id]
    used = {answer.label for answer in judged} | {answer.reference for answer in judged}
    shown = [label for label in sheet.shared if label in used]
    tabulate = sheet.all_shared and len(shown) <= MOST_LABELS_TABULATED
    return SpamChecks(
        spam_checks.warnings(judged, typical),
        {f"{first + 1}–{last + 1}": share for first, last, share in spam_checks.drift(judged)},
        spam_checks.confusion(judged) if tabulate else {},
        shown,
    )


def warned(
    instance: Instance, campaign: Campaign
) -> list[tuple[Worker, list[spam_checks.Warning]]]:
    with instance.db.read() as session:
        answers = count_answers(session, campaign)
    if campaign.has_codebook:
        records, typical = _judge_by_question(instance, campaign, sample_of(campaign, answers))
        found = {worker: question_checks.warnings(own, typical) for worker, own in records.items()}
    else:
        _, everyone, typical = _judge(instance, campaign, sample_of(campaign, answers))
        found = {worker: spam_checks.warnings(own, typical) for worker, own in everyone.items()}
    with instance.db.read() as session:
        return [(session.get_one(Worker, worker), said) for worker, said in found.items() if said]


def _judge_by_question(
    instance: Instance, campaign: Campaign, which: ColumnElement[bool]
) -> tuple[dict[int, list[QuestionRecord]], float | None]:
    with labels.state_of(instance, campaign) as state:
        weights = {worker: rated.overall for worker, rated in state.engine.qualities().items()}
    with instance.db.read() as session:
        codebook = load_codebook(session, campaign)
        assert codebook is not None
        return question_checks.records(session, campaign, codebook, which, weights)


def _judge(
    instance: Instance, campaign: Campaign, which: ColumnElement[bool]
) -> tuple[AnswerSheet, dict[int, list[spam_checks.Judged]], float | None]:
    """Pairs each worker's answers with their references.

    Also returns the typical worker's seconds a task.
    """
    with labels.state_of(instance, campaign) as state:
        qualities, choices = state.engine.qualities(), state.choices
    with instance.db.read() as session:
        sheet = read_sheet(session, campaign, which)
    workers = {worker for _, worker, _ in sheet.answers}
    weights = {w: qualities[w].overall if w in qualities else 0.5 for w in workers}
    against = references(sheet.answers, weights, sheet.gold)
    judged: dict[int, list[spam_checks.Judged]] = defaultdict(list)
    times: dict[int, list[float]] = defaultdict(list)
    for (task, worker, label), seconds in zip(sheet.answers, sheet.seconds, strict=True):
        if task in choices:
            reference = against[task, worker]
            judged[worker].append(spam_checks.Judged(label, reference, len(choices[task]), seconds))
        if seconds is not None:
            times[worker].append(seconds)
    return sheet, judged, median(map(median, times.values())) if times else None
