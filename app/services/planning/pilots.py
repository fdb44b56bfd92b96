"""Fits a simulated crowd to answers that a lab already has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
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
from crowdsift.app.models import Gold
from crowdsift.app.models.tasks import FAIR_SAMPLE
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.importing.answers.answer_files import tables_in
from crowdsift.app.services.importing.answers.held_answers import Files
from crowdsift.app.services.planning import coded_pilots
from crowdsift.app.services.planning.coded_pilots import FittedPilot
from crowdsift.app.services.planning.coded_plans import Subject
from crowdsift.app.services.review.answer_sheet import read_sheet
from crowdsift.app.storage.codebooks import load_codebook
from crowdsift.simulator.crowds.crowd import Crowd
from crowdsift.simulator.forecast.pilot import Pilot, fit_pilot


@dataclass(frozen=True)
class NamedPilot:
    """What a plan takes from a pilot, and the words that it shows for it."""

    name: str
    crowd: Crowd
    choices: int
    seconds: float | None
    note: str


def of_uploads(
    answers: Files,
    gold: Table | None,
    label: str | None,
    timed: bool,
    subject: Subject | None = None,
) -> NamedPilot:
    """Fits a pilot to uploaded files of answers.

    With `timed`, the plan also takes the seconds for an answer from the files.
    """
    read, notes = of_tables(tables_in(answers, None), gold, ColumnOptions(label=label), subject)
    return _named(listed([name for name, _ in answers]), read, notes, timed)


def of_campaign(
    instance: Instance, campaign_id: int, subject: Subject | None = None, timed: bool = False
) -> NamedPilot:
    """Fits a pilot to a campaign's answers. `subject` is the codebook being planned, if any.

    With `timed`, a plan for a codebook also takes the seconds for an answer from the campaign.
    """
    # Gold picked for teaching or for being hard would make the crowd look worse than it is.
    fair = select(Gold.task_id).where(
        Gold.campaign_id == campaign_id, col(Gold.role).in_(FAIR_SAMPLE)
    )
    with instance.db.read() as session:
        campaign = campaigns.load(session, campaign_id)
        if campaign.rehearsal:
            raise UserError("A rehearsal is simulated, so it cannot serve as a pilot.")
        name = f"the campaign “{campaign.name}”"
        if codebook := load_codebook(session, campaign):
            read = coded_pilots.of_campaign(session, campaign, codebook, subject)
            return _named(name, read, [], timed)
        if subject and subject.question is None:
            return _named(name, coded_pilots.timed_only(None), [], timed)
        sheet = read_sheet(session, campaign, counted_answers(campaign_id))
        gold = {task: sheet.gold[task] for task in session.exec(fair) if task in sheet.gold}
    pilot = _fit(sheet.answers, gold, len(set(sheet.label_of.values())))
    return NamedPilot(name, pilot.crowd, pilot.choices, None, pilot.note)


def of_tables(
    answers: Sequence[Table],
    gold: Table | None,
    columns: ColumnOptions,
    subject: Subject | None,
    choices: int | None = None,
) -> tuple[FittedPilot, list[str]]:
    """Fits a pilot to tables of answers. Also returns the reader's notes."""
    if not answers:
        raise UserError("Choose a file of answers first.")
    if subject:
        return coded_pilots.of_tables(answers, gold, subject, columns)
    read = read_answers(answers, task=columns.task, worker=columns.worker, label=columns.label)
    facts = TaskFacts(read.answers)
    if gold:
        facts.add_gold(gold, columns.task)
    facts.add_marked_gold(read.gold)
    pilot = _fit(facts.answers, facts.gold, choices)
    seconds = coded_pilots.usual_time(timing.seconds for timing in read.timings.values())
    return FittedPilot(pilot.crowd, pilot.choices, seconds, pilot.note), read.notes + facts.notes


def _named(name: str, read: FittedPilot, notes: list[str], timed: bool) -> NamedPilot:
    seconds, notes = read.seconds if timed else None, [read.note, *notes]
    if seconds:
        notes.append(f"An answer took {seconds:g} seconds in the pilot (the median).")
    return NamedPilot(name, read.crowd, read.choices, seconds, " ".join(filter(None, notes)))


def _fit(answers: Sequence[Any], gold: Mapping[Any, str], choices: int | None) -> Pilot:
    with bad_values_as_user_errors():
        return fit_pilot(answers, gold, choices=choices)
