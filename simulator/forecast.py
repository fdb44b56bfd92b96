"""Forecast a campaign's accuracy from a pilot.

A plain vote is cheap to simulate, so it is run on many plausible crowds and sets the interval.
What the chosen policy and method gain over that vote is measured on the real engine, in a few
small campaigns that are each run both ways.
"""

import math
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np

from crowdsift.algorithms.arrays import Name
from crowdsift.algorithms.overlap import Overlap
from crowdsift.simulator.campaign import Design, run_campaign
from crowdsift.simulator.crowd import Crowd
from crowdsift.simulator.experiments.trials import run_trials
from crowdsift.simulator.pilot import fit_pilot
from crowdsift.simulator.pilot_model import chance_right
from crowdsift.simulator.world import draw, intercept

VOTES, TASKS_PER_VOTE = 400, 1000
ENGINE_RUNS, ANSWERS_PER_RUN, WORKERS_PER_RUN = 8, 1500, 20
MOST_ANSWERS_PER_TASK = 50


@dataclass(frozen=True)
class Forecast:
    accuracy: float  # the expected share of right labels
    low: float  # with `high`, a 90% interval
    high: float
    note: str  # what the forecast rests on, in plain words


def forecast(
    pilot_answers: Any,
    gold: Mapping[Name, Name] | None = None,
    tasks: int = 5000,
    answers_per_task: float = 5,
    policy: str = "even",
    method: str = "majority",
    seed: int = 0,
    *,
    choices: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Forecast:
    """The accuracy to expect on `tasks` tasks like the pilot's, from the pilot's crowd.

    `pilot_answers` and `gold` are as for `aggregate`. `answers_per_task` is an average: "even"
    spreads it evenly and "benefit" spends it where it helps most. `choices` is the number a task
    offers and `workers` the number who share the work, by default as in the pilot. The engine's
    runs go through `executor`, which does not change the result.
    """
    if not isinstance(answers_per_task, Real) or not 1 <= answers_per_task <= MOST_ANSWERS_PER_TASK:
        raise ValueError(
            f"Answers a task must be from 1 to {MOST_ANSWERS_PER_TASK}, not {answers_per_task!r}."
        )
    _require_whole(tasks, "The number of tasks", 1)
    _require_whole(seed, "The seed", 0)
    if workers is not None:
        _require_whole(workers, "The number of workers", math.ceil(answers_per_task))
    pilot = fit_pilot(pilot_answers, gold, choices=choices)

    crowds = range(seed * VOTES, (seed + 1) * VOTES)
    vote = partial(_vote_accuracy, pilot.crowd, pilot.choices, tasks, answers_per_task)
    accuracy = np.array([vote(number) for number in crowds])
    if (policy, method) != ("even", "majority"):
        small = min(tasks, round(ANSWERS_PER_RUN / answers_per_task))
        enough = 2 * math.ceil(answers_per_task)
        workers = workers or max(pilot.workers, enough)
        # Fewer tasks need fewer workers, or each would be known less well than in the campaign.
        few = min(workers, max(round(workers * small / tasks), WORKERS_PER_RUN, enough))
        overlap = Overlap(1, None, budget=round(answers_per_task * small))
        design = Design(overlap, policy, method, starters=0, tasks_per_visit=5)
        run = partial(_odds_gained, pilot.crowd, design, min(few, ANSWERS_PER_RUN), small)
        gains = run_trials(partial(run, pilot.choices), crowds[:ENGINE_RUNS], executor)
        right = accuracy * np.resize(gains, VOTES)
        accuracy = right / (right + 1 - accuracy)
    low, high = np.quantile(accuracy, (0.05, 0.95)).tolist()
    mean = float(accuracy.mean())
    return Forecast(mean, min(low, mean), max(high, mean), pilot.note)


def _require_whole(value: object, what: str, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{what} must be a whole number, {least} or more, not {value!r}.")


def _vote_accuracy(
    crowd: Crowd, choices: int, tasks: int, answers_per_task: float, seed: int
) -> float:
    """One campaign's vote, with every answer from a fresh member of a plausible crowd."""
    crowd, rng = crowd.plausible(seed), np.random.default_rng(seed)
    tasks = min(tasks, TASKS_PER_VOTE)
    middle = intercept(crowd.accuracy, math.hypot(crowd.spread, crowd.hard_tasks))
    answers = (answers_per_task + rng.random(tasks)).astype(int)
    honest = rng.binomial(answers, 1 - crowd.spammers)
    ease = rng.normal(middle, crowd.hard_tasks, tasks)
    right = rng.binomial(honest, chance_right(ease, crowd.spread))
    lured = rng.binomial(honest - right, crowd.tempting)

    # Choice 0 is the truth and choice 1 the tempting one.
    votes = np.zeros((tasks, choices), np.int8)
    votes[:, 0], votes[:, 1] = right, lured
    for scattered, first in ((honest - right - lured, 1), (answers - honest, 0)):
        task = np.repeat(np.arange(tasks), scattered)
        np.add.at(votes, (task, rng.integers(first, choices, len(task))), 1)
    leaders = votes == votes.max(axis=1, keepdims=True)
    return float(np.mean(leaders[:, 0] & (rng.random(tasks) * leaders.sum(axis=1) < 1)))


def _odds_gained(
    crowd: Crowd, design: Design, workers: int, tasks: int, choices: int, seed: int
) -> float:
    """The odds of a right label under the design, over those under an even vote."""
    staying = replace(crowd.plausible(seed), dropouts=0)  # the answers asked for are all bought
    world = draw(staying, workers=workers, tasks=tasks, choices=choices, seed=seed)

    def odds(design: Design) -> float:
        right = run_campaign(world, design, seed).accuracy * tasks
        return (right + 0.5) / (tasks - right + 0.5)

    return odds(design) / odds(replace(design, policy="even", method="majority"))
