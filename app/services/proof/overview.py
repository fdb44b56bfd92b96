"""What the Models page shows: one question's models, and one of them in full."""

from dataclasses import dataclass

from crowdsift.algorithms.quality.scores import Rate
from crowdsift.algorithms.questions.base import Question
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign
from crowdsift.app.report.model_source import ENOUGH_AUDITS, AuditedShares, ModelTrust
from crowdsift.app.services.common.campaigns import count_answers
from crowdsift.app.services.proof.trust import predicted_questions, trust_in
from crowdsift.app.services.review import audit
from crowdsift.app.services.review.answer_sheet import MOST_ANSWERS_FOR_A_PAGE
from crowdsift.app.services.review.shares import audited_shares
from crowdsift.app.services.tasks import labels


@dataclass(frozen=True)
class ModelsOverview:
    questions: list[Question]
    models: list[ModelTrust]  # The surest to be good comes first.
    chosen: ModelTrust | None
    audited: int
    adjudicated: int
    labels_right: Rate  # The campaign's own labels, by the audit.
    shares: list[AuditedShares]
    sampled: bool


def overview(
    instance: Instance, campaign: Campaign, question_id: int | None, model_id: int | None
) -> ModelsOverview:
    """A question or model that is gone, or not given, is replaced by the first."""
    with instance.db.read() as session:
        questions = predicted_questions(session, campaign)
        asked = [question for question in questions if question.id == question_id] or questions[:1]
        models = _best_first(trust_in(session, campaign, asked, sampled=True))
        sampled = count_answers(session, campaign) > MOST_ANSWERS_FOR_A_PAGE
    current, only = labels.current(instance, campaign), asked[0].id if asked else None
    judged: list[audit.Accuracy] = [
        one for one in audit.by_question(instance, campaign, current) if one.question.id == only
    ]
    if not current.sheet:
        judged = [audit.accuracy(instance, campaign, current)]
    chosen = [one for one in models if one.predictor_id == model_id] or models
    return ModelsOverview(
        questions,
        models,
        chosen[0] if chosen else None,
        audit.audited_tasks(instance, campaign),
        sum(one.adjudicated for one in judged),
        Rate(sum(one.right for one in judged), sum(one.audited for one in judged)),
        audited_shares(instance, campaign, current, only),
        sampled,
    )


def _best_first(models: list[ModelTrust]) -> list[ModelTrust]:
    """A model that was tested on few tasks, and on far fewer than another, comes after it."""

    def tested_on(model: ModelTrust) -> int:
        if any(one.is_audited for one in models):
            return model.audit.accuracy.total
        if any(one.gold.accuracy.total for one in models):
            return model.gold.accuracy.total
        return model.agreement.tasks if model.agreement else 0

    enough = min(ENOUGH_AUDITS, max(map(tested_on, models), default=0) / 2)

    def merit(model: ModelTrust) -> tuple[bool, bool, float, float]:
        agreement = model.agreement.model if model.agreement else 0.0
        lowest = model.scores.accuracy.interval[0]
        return tested_on(model) >= enough, model.is_audited, lowest, agreement

    return sorted(models, key=merit, reverse=True)
