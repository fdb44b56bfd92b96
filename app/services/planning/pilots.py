"""Fits a simulated crowd to answers that a lab already has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlmodel import col, select

from crowdsift.app.errors import UserError, bad_values_as_user_errors
from crowdsift.app.files.answers import read_answers
from crowdsift.app.files.answers.layout import ColumnOptions
from crowdsift.app.files.problems import listed
from crowdsift.app.files.tables.table import Table
from crowdsift.app.files.tasks.facts import TaskFacts
from crowdsift.app.instance import Instance
from crowdsift.app.live.state import counted_answers
from crowdsift.app.models import Gold, Task
from crowdsift.app.models.tasks import FAIR_SAMPLE
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.importing.answers.answer_files import tables_in
from crowdsift.app.services.importing.answers.held_answers import Files
from crowdsift.app.services.planning import coded_pilots, pilot_models
from crowdsift.app.services.planning.coded_pilots import FittedPilot
from crowdsift.app.services.planning.coded_plans import Subject
from crowdsift.app.services.planning.pilot_models import BEST_MODEL, ModelOptions, PilotPredictions
from crowdsift.app.services.review.answer_sheet import read_sheet
from crowdsift.app.storage.codebooks import load_codebook
from crowdsift.simulator.crowds.crowd import Crowd
from crowdsift.simulator.crowds.models import SimulatedModel
from crowdsift.simulator.forecast.model_pilot import fit_model
from crowdsift.simulator.forecast.pilot import fit_pilot


@dataclass(frozen=True)
class NamedPilot:
    """What a plan takes from a pilot, and the words that it shows for it."""

    name: str
    crowd: Crowd
    choices: int
    seconds: float | None
    note: str
    model: SimulatedModel | None = None


def of_uploads(
    answers: Files,
    gold: Table | None,
    label: str | None,
    timed: bool,
    subject: Subject | None = None,
    models: ModelOptions = BEST_MODEL,
) -> NamedPilot:
    """Fits a pilot to uploaded files of answers.

    With `timed`, the plan also takes the seconds for an answer from the files.
    """
    tables, columns = tables_in(answers, None), ColumnOptions(label=label)
    read, notes = of_tables(tables, gold, columns, subject, models=models)
    return _named(listed([name for name, _ in answers]), read, notes, timed)


def of_campaign(
    instance: Instance,
    campaign_id: int,
    subject: Subject | None = None,
    timed: bool = False,
    models: ModelOptions = BEST_MODEL,
) -> NamedPilot:
    """Fits a pilot to a campaign's answers. `subject` is the codebook being planned, if any.

    With `timed`, a plan for a codebook also takes the seconds for an answer from the campaign.
    """
    # Gold picked for teaching or for being hard would make the crowd look worse than it is.
    fair = (
        select(Gold.task_id, Gold.choice_id)
        .join(Task, col(Task.id) == Gold.task_id)
        .where(Gold.campaign_id == campaign_id, col(Gold.role).in_(FAIR_SAMPLE), ~col(Task.retired))
    )
    with instance.db.read() as session:
        campaign = campaigns.load(session, campaign_id)
        if campaign.rehearsal:
            raise UserError(f"A {campaign.simulation} is simulated, so it cannot serve as a pilot.")
        name = f"the campaign “{campaign.name}”"
        if codebook := load_codebook(session, campaign):
            read = coded_pilots.of_campaign(session, campaign, codebook, subject, models)
            return _named(name, read, [], timed)
        if subject and subject.question is None:
            return _named(name, coded_pilots.timed_only(None), [], timed)
        sheet = read_sheet(session, campaign, counted_answers(campaign_id))
        known = {task: sheet.label_of[choice] for task, choice in session.exec(fair) if choice}
        judged = sheet.domain_of.keys() | known.keys()
        found = pilot_models.of_campaign(session, campaign, None, judged, models)
    labels = {
        model: {task: sheet.label_of[c] for task, c in given.items() if c in sheet.label_of}
        for model, given in found.by_model.items()
    }
    choices = len(set(sheet.label_of.values()))
    return _named(
        name, _fit(sheet.answers, known, choices, replace(found, by_model=labels)), [], False
    )


def of_tables(
    answers: Sequence[Table],
    gold: Table | None,
    columns: ColumnOptions,
    subject: Subject | None,
    choices: int | None = None,
    models: ModelOptions = BEST_MODEL,
) -> tuple[FittedPilot, list[str]]:
    """Fits a pilot to tables of answers. Also returns the reader's notes."""
    if not answers:
        raise UserError("Choose a file of answers first.")
    if subject:
        return coded_pilots.of_tables(answers, gold, subject, columns, models)
    read = read_answers(answers, task=columns.task, worker=columns.worker, label=columns.label)
    facts = TaskFacts(read.answers)
    if gold:
        facts.add_gold(gold, columns.task)
    facts.add_marked_gold(read.gold)
    labels = dict.fromkeys((*(answer.label for answer in facts.answers), *facts.gold.values()))
    tasks = {answer.task for answer in facts.answers}
    predictions = pilot_models.of_table(models, columns.task, tasks, labels)
    pilot = _fit(facts.answers, facts.gold, choices, predictions)
    seconds = coded_pilots.usual_time(timing.seconds for timing in read.timings.values())
    return replace(pilot, seconds=seconds), read.notes + facts.notes


def _named(name: str, read: FittedPilot, notes: list[str], timed: bool) -> NamedPilot:
    seconds, notes = read.seconds if timed else None, [read.note, *notes]
    if seconds:
        notes.append(f"An answer took {seconds:g} seconds in the pilot (the median).")
    note = " ".join(filter(None, notes))
    return NamedPilot(name, read.crowd, read.choices, seconds, note, read.model)


def _fit(
    answers: Sequence[Any],
    gold: Mapping[Any, str],
    choices: int | None,
    predictions: PilotPredictions,
) -> FittedPilot:
    """Gold that nobody answered, such as an audit of a model's label, judges only the model."""
    answered = {task for task, _, _ in answers}
    with bad_values_as_user_errors():
        pilot = fit_pilot(answers, {t: gold[t] for t in gold if t in answered}, choices=choices)
    model, said = predictions.fitted(
        lambda by_model: fit_model(answers, gold, by_model, pilot.crowd, pilot.choices)
    )
    return FittedPilot(pilot.crowd, pilot.choices, None, f"{pilot.note} {said}".strip(), model)
