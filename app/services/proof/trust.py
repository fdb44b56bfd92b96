"""The evidence on each model: against the audit, against gold, and beside the annotators."""

from sqlmodel import Session, col, select

from crowdsift.algorithms.quality.alternative_annotator import EPSILONS, against_panel
from crowdsift.algorithms.quality.panel import Panel
from crowdsift.algorithms.quality.scores import score
from crowdsift.algorithms.questions.base import Question, Responses, Value
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.algorithms.questions.single import Single
from crowdsift.app.models import Answer, Campaign, GoldRole, Prediction, Predictor, Task
from crowdsift.app.models.tasks import KNOWN_AHEAD
from crowdsift.app.report.model_source import ModelTrust
from crowdsift.app.services.common.campaigns import count_answers
from crowdsift.app.services.review.answer_sheet import answers_in_use, sample_of
from crowdsift.app.services.review.audit_sample import right_answers
from crowdsift.app.services.review.shares import has_own_choices
from crowdsift.app.storage.coding import (
    FIRST_ROUND,
    ONLY_NAME,
    ONLY_QUESTION,
    as_codebook,
    read_coding,
)
from crowdsift.app.storage.predictions import examples_of, predictors_of, read_predictions


def predicted_questions(session: Session, campaign: Campaign) -> list[Question]:
    """The questions that some model has answered, but for texts, which cannot be scored."""
    ours = select(Prediction.task_id).join(Predictor).where(Predictor.campaign_id == campaign.id)
    return [
        question
        for question in _codebook(session, campaign).active
        if question.type != "text"
        and session.exec(ours.where(Prediction.question_id == question.id).limit(1)).first()
    ]


def trust_in(
    session: Session, campaign: Campaign, questions: list[Question], *, sampled: bool = False
) -> list[ModelTrust]:
    """Judges each model on each question. If `sampled`, a large campaign's answers are."""
    if not questions:
        return []
    codebook, examples = _codebook(session, campaign), examples_of(session, campaign.id)
    in_use = set(session.exec(select(Task.id).where(Task.within(campaign), ~col(Task.retired))))
    audits = right_answers(session, campaign, codebook, [GoldRole.AUDIT])
    gold = right_answers(session, campaign, codebook, KNOWN_AHEAD)
    answers = _first_answers(session, campaign, codebook, sampled)
    predictors, found = predictors_of(session, campaign.id), []
    for question in questions:
        id, is_numeric = question.id, question.type in ("scale", "number")
        compared = question.to_number if is_numeric else lambda value: value
        panel = Panel.of((t, w, compared(said[id])) for t, w, said in answers if id in said)
        predicted: dict[int, dict[int, Value]] = {}
        own = codebook if campaign.has_codebook else None
        for one in read_predictions(session, campaign.id, own, col(Prediction.question_id) == id):
            if one.task_id in in_use and one.task_id not in examples.get(one.predictor_id, ()):
                predicted.setdefault(one.predictor_id, {})[one.task_id] = one.value
        audited, known = (
            {task: values[id] for task, values in rows.items() if id in values and task in in_use}
            for rows in (audits, gold)
        )
        for model in (model for model in predictors if model.id in predicted):
            said, shown = predicted[model.id], examples.get(model.id, set())
            labels = {task: compared(value) for task, value in said.items()}
            tests = {
                who: against_panel(panel, labels, e, is_numeric) for who, e in EPSILONS.items()
            }
            agreement = None if question.type == "number" else panel.side_by_side(labels)
            if agreement and not question.choices:  # Chance means little among a task's own.
                agreement = agreement._replace(people_kappa=None, model_kappa=None)
            found.append(
                ModelTrust(
                    predictor_id=model.id,
                    name=model.name,
                    question=question,
                    predicted=len(said),
                    examples=len(shown),
                    audit=score(question, said, audited),
                    gold=score(question, said, known),
                    unpredicted=len(audited.keys() - said.keys() - shown),
                    agreement=agreement,
                    alt_tests={who: test for who, test in tests.items() if test.annotators},
                )
            )
    return found


def _codebook(session: Session, campaign: Campaign) -> Codebook:
    """Where tasks have their own choices, the one question lists none."""
    if has_own_choices(session, campaign):
        return Codebook((Single(ONLY_QUESTION, ONLY_NAME),), 0)
    return as_codebook(session, campaign)


def _first_answers(
    session: Session, campaign: Campaign, codebook: Codebook, sampled: bool
) -> list[tuple[int, int, Responses]]:
    """As they were before any recode, since those are not independent."""
    which = answers_in_use(campaign)
    if sampled:
        which &= sample_of(campaign, count_answers(session, campaign))
    if has_own_choices(session, campaign):
        rows = select(Answer.task_id, Answer.worker_id, Answer.choice_id).where(which)
        return [(task, worker, {ONLY_QUESTION: c}) for task, worker, c in session.exec(rows)]
    answers = read_coding(session, codebook, which, after=FIRST_ROUND)
    return [(answer.task_id, answer.worker_id, answer.responses) for answer in answers]
