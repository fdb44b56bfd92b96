"""Starts a rehearsal as a background job."""

import time

from crowdsift.app.errors import UserError
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, ScreeningMode
from crowdsift.app.services import background, campaigns, cleanup, gold, labels
from crowdsift.app.services.background import Outcome, Progress
from crowdsift.app.services.rehearsal.casting import Cast, cast
from crowdsift.app.services.rehearsal.copying import copy_campaign
from crowdsift.app.services.rehearsal.stage import Stage
from crowdsift.simulator.crowd import Crowd
from crowdsift.simulator.turns import play

KIND = "rehearsal"
MOST_WORKERS = 500
USUAL_WORKERS = 8
# Slow enough to watch. The pauses also leave the database free for real annotators.
SECONDS_AN_ANSWER = 0.02


def usual_workers(campaign: Campaign) -> int:
    if campaign.screening == ScreeningMode.ROUNDS:
        return min(campaign.candidates, MOST_WORKERS)
    return USUAL_WORKERS


def start(instance: Instance, campaign_id: int, crowd: Crowd, workers: int) -> Campaign:
    """Returns the copy, in which the work then goes on."""
    original = campaigns.get(instance, campaign_id)
    if not 1 <= workers <= MOST_WORKERS:
        raise UserError(f"A rehearsal can have from 1 to {MOST_WORKERS} annotators.")
    if original.screening == ScreeningMode.ROUNDS and workers <= original.keep:
        raise UserError(f"To keep the best {original.keep}, rehearse with more than that.")
    copy = copy_campaign(instance, campaign_id)
    try:
        players = cast(instance, copy.id, crowd, workers, seed=copy.id)
        if gold.split(instance, copy).total() == copy.size:
            raise UserError("Training and gold would take every task, and leave none to label.")
        background.start(
            instance, KIND, copy.name, lambda progress: _run(instance, players, progress), copy.id
        )
    except (UserError, ValueError) as error:
        cleanup.delete_campaign(instance, copy.id, copy.name)
        raise UserError(str(error)) from error
    return copy


def _run(instance: Instance, players: Cast, progress: Progress) -> Outcome:
    campaign = players.campaign
    gold_tasks = gold.split(instance, campaign).total()
    each = (campaign.overlap.fewest + campaign.most_answers) / 2
    expected = each * (campaign.size - gold_tasks) + len(players.tokens) * gold_tasks / 2

    def tick(answers: int) -> None:
        progress(min(answers / expected, 0.99))
        time.sleep(SECONDS_AN_ANSWER)

    stage = Stage(instance, players, tick)
    play(players.world.people, stage)
    return Outcome(campaign.id, _summary(instance, players, stage.answers))


def _summary(instance: Instance, players: Cast, answers: int) -> str:
    labels.settle(instance, players.campaign)
    standing = (current := labels.current(instance, players.campaign)).standing
    right = sum(
        standing.label_index[place] == players.world.truth[players.places[standing.tasks[place]]]
        for place in current.inferred
        if standing.tasks[place] in players.places
    )
    message = (
        f"It is over: after {answers:,} answers, {right:,} of {len(current.inferred):,} labels "
        "match the made-up truth."
    )
    if players.invented_gold:
        message += f" The real campaign needs {players.invented_gold} more gold tasks to run so."
    return message
