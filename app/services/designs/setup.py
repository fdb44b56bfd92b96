"""Makes a demo's campaign, with its simulated workers and its simulated model."""

from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO

from sqlmodel import Session, col, select

from crowdsift.algorithms.core.names import name_key
from crowdsift.algorithms.questions.base import Responses
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.app.demo.designs import ReadyDesign
from crowdsift.app.demo.examples import Cells, Example
from crowdsift.app.files.codebooks.reader import read_codebook
from crowdsift.app.files.tables.table import read_table_file
from crowdsift.app.instance import Instance
from crowdsift.app.models import (
    Campaign,
    Prediction,
    Predictor,
    Source,
    Task,
    Team,
    TeamDesign,
    Way,
)
from crowdsift.app.services.common import campaigns
from crowdsift.app.services.importing import from_file, uploads
from crowdsift.app.services.importing.task_files import Reading
from crowdsift.app.services.planning.rehearsal.setup import SimulatedCrowd
from crowdsift.app.services.planning.rehearsal.truths import CodebookTruth
from crowdsift.app.services.tasks import gold
from crowdsift.app.services.teams import allocation
from crowdsift.app.services.workers import identities, members
from crowdsift.simulator.crowds.coded import draw_coded
from crowdsift.simulator.crowds.crowd import PRESETS

MODEL_NAME = "Simulated model"
SEED = 1  # Fixed, so that a design's demo has the same people each time.


def create_campaign(instance: Instance, design: ReadyDesign, example: Example) -> Campaign:
    """Imports the example as any upload is. It is marked as simulated from its first row on."""
    files = ((name, BytesIO(content)) for name, content in example.files.items())
    folder = uploads.folder_of(instance, uploads.save(instance, files))
    try:
        made, _ = from_file.create_campaign(
            instance,
            campaigns.unused_name(instance, f"Demo: {design.title}"),
            Reading(folder),
            lambda share: None,
            read_codebook(read_table_file(design.codebook_file)),
            rehearsal=True,
            demo=design.key,
            way=design.way,
            instructions=design.instructions,
            starters=0,
            **design.settings,
        )
    finally:
        uploads.discard(folder)
    return made


def draw_truth(
    instance: Instance, campaign: Campaign, design: ReadyDesign, truths: Sequence[Cells]
) -> CodebookTruth:
    """Draws the workers, and after them one more who stands in for a model."""
    codebook = from_file.codebook_of(instance, campaign.id)
    assert codebook is not None
    tasks = select(Task.id).where(Task.within(campaign)).order_by(col(Task.position))
    with instance.db.read() as session:
        places = {task: place for place, task in enumerate(session.exec(tasks))}
    world = draw_coded(
        replace(PRESETS[design.crowd], dropouts=0),
        codebook,
        workers=design.workers + 1,
        tasks=len(places),
        seed=SEED,
        truth={place: _responses(codebook, cells) for place, cells in enumerate(truths)},
    )
    return CodebookTruth(world, places)


def staff(
    instance: Instance, campaign_id: int, design: ReadyDesign, truth: CodebookTruth
) -> SimulatedCrowd:
    """Enrols the workers. Colleagues work as a team, and a model predicts before anyone answers."""
    is_team, tokens = design.way == Way.COLLEAGUES, []
    with instance.db.write() as session:
        campaign = campaigns.load(session, campaign_id)
        gold.assign_roles(session, campaign)
        if is_team:
            campaign.has_team = True
            session.add(Team(campaign_id=campaign_id, design=TeamDesign.EVERYONE))
        if design.way == Way.MODEL:
            _predict(session, campaign, truth, design.workers, instance.clock())
        for number in range(1, design.workers + 1):
            name = f"Simulated {'coder' if is_team else 'annotator'} {number}"
            # The key ties them to this demo, so they have no history and leave none.
            worker = identities.add(session, Source.SIMULATED, f"{campaign_id}/{number}", name)
            member = members.enrol(instance, session, campaign, worker)
            member.in_team = is_team
            tokens.append(member.token)
        campaigns.invalidate(campaign)
    if is_team:
        allocation.fill_gaps(instance, campaign_id)
    return SimulatedCrowd(campaigns.get(instance, campaign_id), truth, tokens, invented_gold=0)


def _responses(codebook: Codebook, cells: Cells) -> Responses:
    return {q.id: q.from_cell(cells[q.name]) for q in codebook.active if q.name in cells}


def _predict(
    session: Session, campaign: Campaign, truth: CodebookTruth, stand_in: int, now: float
) -> None:
    model = Predictor(
        campaign_id=campaign.id, name=MODEL_NAME, key=name_key(MODEL_NAME), added_at=now
    )
    session.add(model)
    session.flush()
    session.add_all(
        Prediction(predictor_id=model.id, task_id=task, question_id=question, value=value)
        for task, place in truth.places.items()
        for question, value in truth.world.answer(stand_in, place).items()
        if truth.world.codebook.by_id[question].is_inferred
    )
    campaign.has_predictions = True
