"""Fits a simulated crowd to one question of a pilot that has a codebook."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median
from typing import Any

from sqlalchemy import or_
from sqlmodel import Session, col, select

from crowdsift.algorithms.questions.base import Question, Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.errors import UserError
from crowdsift.app.files.answers.coded.gold import read_coded_gold
from crowdsift.app.files.answers.coded.reader import read_coded
from crowdsift.app.files.answers.layout import ColumnOptions
from crowdsift.app.files.tables.table import Table
from crowdsift.app.live.state import counted_answers
from crowdsift.app.models import Answer, Campaign, Gold, Known, KnownSource, Task
from crowdsift.app.models.tasks import FAIR_SAMPLE
from crowdsift.app.services.planning import pilot_models
from crowdsift.app.services.planning.coded_plans import Subject
from crowdsift.app.services.planning.pilot_models import ModelOptions, PilotPredictions
from crowdsift.app.storage.responses import read_answers, read_known
from crowdsift.simulator.crowds.crowd import Crowd
from crowdsift.simulator.crowds.models import SimulatedModel
from crowdsift.simulator.forecast.question_pilot import fit_question, fit_question_model
from crowdsift.simulator.planning.questions import demanding, plannable, shape_of
from crowdsift.simulator.planning.request import MOST_CHOICES, MOST_SECONDS


@dataclass(frozen=True)
class FittedPilot:
    """The fitted crowd, the median seconds for a whole answer, and what they rest on."""

    crowd: Crowd
    choices: int
    seconds: float | None
    note: str
    model: SimulatedModel | None = None  # If the pilot has predictions.


def of_campaign(
    session: Session,
    campaign: Campaign,
    codebook: Codebook,
    subject: Subject | None,
    models: ModelOptions,
) -> FittedPilot:
    """Fits the question named as the subject's, or else the one that would be planned by default.

    The answers' time counts only if they were to the same kinds of question as the subject has.
    """
    in_use = select(Task.id).where(Task.within(campaign), ~col(Task.retired))
    counted = (counted_answers(campaign.id), col(Answer.task_id).in_(in_use))
    seconds = None
    if subject and shape_of(subject.codebook) == shape_of(codebook):
        in_full = Answer.version >= codebook.newest_asked(None)
        seconds = usual_time(session.exec(select(Answer.seconds).where(*counted, in_full)))
    if subject and subject.question is None:
        return timed_only(seconds)
    offered = plannable(codebook)
    if not offered:
        raise UserError(
            f"No question of “{campaign.name}” has a right choice, so it says nothing of accuracy."
        )
    named = codebook.named(subject.question.name) if subject and subject.question else None
    question = named if named and named in offered else offered[0]

    alone = Codebook((question,))
    # Gold picked for teaching or for being hard would make the crowd look worse than it is.
    fair = select(Gold.task_id).where(
        Gold.campaign_id == campaign.id, col(Gold.role).in_(FAIR_SAMPLE)
    )
    is_fair_gold = (col(Known.source) == KnownSource.GOLD) & col(Known.task_id).in_(fair)
    known = read_known(session, alone, or_(is_fair_gold, col(Known.source) == KnownSource.AUDIT))
    answers = (
        (a.task_id, a.worker_id, a.responses) for a in read_answers(session, alone, *counted)
    )
    return _fitted(
        question,
        answers,
        known,
        seconds,
        lambda judged: pilot_models.of_campaign(session, campaign, question, judged, models),
    )


def of_tables(
    answers: Sequence[Table],
    gold: Table | None,
    subject: Subject,
    options: ColumnOptions,
    models: ModelOptions,
) -> tuple[FittedPilot, list[str]]:
    """Fits the subject's question to files of answers. Also returns the reader's notes."""
    codebook, question = subject.codebook, subject.question
    read = read_coded(answers, codebook, options)
    needed = {asked.id for asked in demanding(codebook)}
    seconds = usual_time(g.timing.seconds for g in read.answers.values() if needed <= g.asked)
    if question is None:
        return timed_only(seconds), read.notes
    known = dict(read.gold)
    if gold:
        for task, values in read_coded_gold(gold, codebook, options.task, read.notes).items():
            known[task] = known.get(task, {}) | values
    given = (
        (task, worker, codebook.without_hidden(answer.responses))
        for (task, worker), answer in read.answers.items()
    )
    predictions = partial(pilot_models.of_table, models, options.task, coded=(codebook, question))
    return _fitted(question, given, known, seconds, predictions), read.notes


def _fitted(
    question: Question,
    answers: Iterable[tuple[Any, Any, Responses]],
    known: Mapping[Any, Responses],
    seconds: float | None,
    predictions_for: Callable[[Collection[Any]], PilotPredictions],
) -> FittedPilot:
    """Fits one question of these (task, worker, responses)."""
    given = [(task, who, each[question.id]) for task, who, each in answers if question.id in each]
    gold = {task: values[question.id] for task, values in known.items() if question.id in values}
    try:
        pilot = fit_question(question, given, gold)
    except ValueError as error:
        raise UserError(f"The responses to “{question.name}” cannot be a pilot. {error}") from None
    predictions = predictions_for({task for task, _, _ in given}.union(gold))
    model, said = predictions.fitted(
        partial(fit_question_model, question, given, gold, pilot=pilot)
    )
    note = f"The crowd is fitted to the responses to “{question.name}”. {pilot.note} {said}"
    return FittedPilot(pilot.crowd, min(pilot.choices, MOST_CHOICES), seconds, note.strip(), model)


def timed_only(seconds: float | None) -> FittedPilot:
    """What a pilot gives a plan that forecasts no accuracy."""
    note = (
        ""
        if seconds
        else "The pilot has no times for these questions, so nothing is taken from it."
    )
    return FittedPilot(Crowd(), 2, seconds, note)


def usual_time(seconds: Iterable[float | None]) -> float | None:
    """The median time for an answer, if there is one that a plan can use."""
    timed = [took for took in seconds if took]
    usual = round(median(timed), 1) if timed else 0
    return usual if 0 < usual <= MOST_SECONDS else None
