"""Starts a rehearsal as a background job."""

import time

from crowdsift.algorithms.core.rules import Range
from crowdsift.app.errors import InvalidValues, UserError
from crowdsift.app.files.problems import counted
from crowdsift.app.instance import Instance
from crowdsift.app.models import Campaign, ScreeningMode
from crowdsift.app.services.campaigns import deletion
from crowdsift.app.services.common import campaigns, jobs
from crowdsift.app.services.common.jobs import JobResult, Progress
from crowdsift.app.services.importing.steps import wait_for_refit
from crowdsift.app.services.planning.rehearsal.copying import copy_campaign
from crowdsift.app.services.planning.rehearsal.cost import tasks_to_label, unfinished_tasks
from crowdsift.app.services.planning.rehearsal.driver import AppDriver
from crowdsift.app.services.planning.rehearsal.setup import SimulatedCrowd, simulated_crowd
from crowdsift.app.services.tasks import gold, labels
from crowdsift.simulator.crowds.crowd import Crowd
from crowdsift.simulator.turns import play

KIND = jobs.SIMULATION
MOST_WORKERS = 500
WORKERS = Range("A rehearsal’s number of annotators", 1, MOST_WORKERS, whole=True)
USUAL_WORKERS = 8
# Slow enough to watch. The pauses also leave the database free for real annotators.
SECONDS_AN_ANSWER = 0.02


def usual_workers(campaign: Campaign) -> int:
    if campaign.screening == ScreeningMode.ROUNDS:
        return min(campaign.candidates, MOST_WORKERS)
    return USUAL_WORKERS


def start(instance: Instance, campaign_id: int, crowd: Crowd, workers: int) -> Campaign:
    """Copies a campaign and starts a rehearsal on it.

    Returns the copy, in which the work then goes on.
    """
    original = campaigns.get(instance, campaign_id)
    if problem := WORKERS.problem(workers):
        raise InvalidValues({"workers": problem})
    if original.screening == ScreeningMode.ROUNDS and workers <= original.keep:
        raise InvalidValues(
            {"workers": f"To keep the best {original.keep}, rehearse with more than that."}
        )
    copy = copy_campaign(instance, campaign_id)
    try:
        simulated = simulated_crowd(instance, copy.id, crowd, workers, seed=copy.id)
        if not tasks_to_label(instance, simulated.campaign):
            raise UserError("Training and gold would take every task, and leave none to label.")
        jobs.start(
            instance, KIND, copy.name, lambda progress: _run(instance, simulated, progress), copy.id
        )
    except (UserError, ValueError) as error:
        deletion.delete_campaign(instance, copy.id, copy.name)
        raise UserError(str(error)) from error
    return copy


def _run(instance: Instance, simulated: SimulatedCrowd, progress: Progress) -> JobResult:
    campaign = simulated.campaign
    gold_tasks = gold.split(instance, campaign).total()
    each = (campaign.overlap.fewest + campaign.most_answers) / 2
    expected = each * tasks_to_label(instance, campaign) + len(simulated.tokens) * gold_tasks / 2

    def tick(answers: int) -> None:
        progress(min(answers / expected, 0.99))
        time.sleep(SECONDS_AN_ANSWER)

    driver = AppDriver(instance, simulated, tick)
    play(simulated.world.people, driver)
    return JobResult(campaign.id, _summary(instance, simulated, driver.answers))


def _summary(instance: Instance, simulated: SimulatedCrowd, answers: int) -> str:
    wait_for_refit(instance, simulated.campaign)
    current = labels.current(instance, simulated.campaign)
    message = f"It is over: after {answers:,} answers, {simulated.truth.verdict(current)}"
    if unfinished := unfinished_tasks(current):
        budget = simulated.campaign.budget
        why = "the annotators had left or done all they could, so expect to need more people"
        if budget is not None and current.spent >= budget:
            why = "the budget ran out"
        message += f" {counted(unfinished, 'task was', 'tasks were')} left short of answers: {why}."
    if simulated.invented_gold:
        message += f" The real campaign needs {simulated.invented_gold} more gold tasks to run so."
    return message
