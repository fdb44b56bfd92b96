"""Fit a simulated model to the predictions that a pilot has, beside the crowd fitted to it.

Two settings are worked out on a grid: the model's accuracy, and how far it fails where people do.
Where a task has no gold, its truth is summed over, as in `pilot_model.py`.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from random import Random
from typing import Any, TypeAlias

import numpy as np
import scipy

from crowdsift.algorithms.core.arrays import Floats, Name
from crowdsift.simulator.crowds.crowd import Crowd
from crowdsift.simulator.crowds.models import SimulatedModel
from crowdsift.simulator.crowds.world import intercept
from crowdsift.simulator.forecast import pilot_model as grids
from crowdsift.simulator.forecast.pilot import (
    MODEL_ERROR,
    MOST_ANSWERS_PER_TASK,
    MOST_TASKS,
    NO_GOLD_ERROR,
    NO_GOLD_OPTIMISM,
    Labels,
    doubt_without_gold,
)

FEWEST_TASKS = 20
LEVELS = np.linspace(-6, 5, 111)[:, None]  # log-odds of accuracy
HARD_TASKS = np.linspace(0, 4, 17)
# Priors: normal around the crowd's own settings, with these deviations.
LEVEL_DOUBT, HARD_TASKS_DOUBT = 1.5, 1.0
RESAMPLES = 200

Predictions: TypeAlias = Mapping[str, Mapping[Any, Any]]  # {model: {task: label}}


@dataclass(frozen=True)
class ModelPilot:
    model: SimulatedModel
    note: str  # what the fit rests on, in plain words


@dataclass(frozen=True)
class _Case:
    """A task's answers and its prediction as counts, with the choices' identities dropped."""

    agreeing: int  # people who chose as the model did
    others: tuple[int, ...]  # of each other choice that was given, sorted
    known: tuple[int, bool] | None  # with gold: the people who match it, and if the model does

    def truths(self, choices: int) -> Iterator[tuple[int, bool, int]]:
        """(people who are right, whether the model is, how many truths would give that)."""
        if self.known is not None:
            yield *self.known, 1
            return
        yield self.agreeing, True, 1
        yield from ((hits, False, 1) for hits in self.others)
        yield 0, False, max(choices - 1 - len(self.others), 0)


def fit_model(
    answers: Iterable[tuple[Any, Any, Any]],
    gold: Mapping[Any, Any],
    predictions: Predictions,
    crowd: Crowd,
    choices: int,
    *,
    parts: int = 1,
) -> ModelPilot:
    """Fits the model that does best on the pilot, less what it owes to being picked as the best.

    Gold is taken as a fair sample of the tasks. `parts` of the tasks given here make one real
    task, as a multi-select's choices do. Raises ValueError if no model has enough of them.
    """
    labels: Labels = {task: {} for task in gold}
    for task, worker, label in answers:
        labels.setdefault(task, {})[worker] = label
    shared = {name: [t for t in labels if t in given] for name, given in predictions.items()}
    most = max(map(len, shared.values()), default=0)
    if most < FEWEST_TASKS * parts:
        raise ValueError(
            f"To judge a model, a pilot needs its predictions for at least {FEWEST_TASKS} tasks "
            f"that have gold or an answer; this one has {most // parts}."
        )
    # A model that was tried on a handful of tasks would too often win by luck.
    enough = max(FEWEST_TASKS * parts, most / 2)
    rivals = {name: predictions[name] for name in shared if len(shared[name]) >= enough}
    name, luck = _best(rivals, labels, gold)

    tasks, random = list(shared[name]), Random(0)
    random.shuffle(tasks)
    tasks.sort(key=lambda task: task not in gold)
    cases = Counter(
        _case(list(labels[task].values()), predictions[name][task], gold.get(task), random)
        for task in tasks[:MOST_TASKS]
    )
    weights = _posterior(cases, crowd, choices)
    level, level_error = grids.moments(LEVELS, weights)
    hard, hard_error = grids.moments(HARD_TASKS, weights)
    known = sum(task in gold for task in tasks)
    doubt = doubt_without_gold(len(tasks) // parts, known // parts)
    accuracy = float(
        np.clip(scipy.special.expit(level - doubt * NO_GOLD_OPTIMISM) - luck, 0.001, 0.999)
    )
    error = math.hypot(level_error, MODEL_ERROR, doubt * NO_GOLD_ERROR)
    model = SimulatedModel(name, accuracy, hard, error, hard_error)
    return ModelPilot(model, _note(name, len(rivals), len(tasks) // parts, known // parts))


def _best(rivals: Predictions, labels: Labels, gold: Mapping[Name, Name]) -> tuple[str, float]:
    """The model that most often matches gold, else people, and how much of its score is luck.

    That is Efron's optimism: how far the winner of a resample falls back on the tasks themselves.
    """
    if len(rivals) == 1:
        return next(iter(rivals)), 0.0
    tasks = Random(0).sample(list(labels), min(len(labels), MOST_TASKS))
    scores, seen = np.zeros((2, len(tasks), len(rivals)))
    for row, task in enumerate(tasks):
        against = [gold[task]] if task in gold else list(labels[task].values())
        for column, given in enumerate(rivals.values()):
            if task in given:
                scores[row, column] = against.count(given[task]) / len(against)
                seen[row, column] = 1
    whole = scores.sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
    evenly = np.full(len(tasks), 1 / len(tasks))
    drawn = np.random.default_rng(0).multinomial(len(tasks), evenly, RESAMPLES)
    resampled = (drawn @ scores) / np.maximum(drawn @ seen, 1)
    luck = (resampled.max(axis=1) - whole[resampled.argmax(axis=1)]).mean()
    return list(rivals)[int(whole.argmax())], max(float(luck), 0.0)


def _case(given: list[Name], predicted: Name, truth: Name | None, random: Random) -> _Case:
    votes = Counter(random.sample(given, min(len(given), MOST_ANSWERS_PER_TASK)))
    others = tuple(sorted(count for label, count in votes.items() if label != predicted))
    known = None if truth is None else (votes[truth], predicted == truth)
    return _Case(votes[predicted], others, known)


def _posterior(cases: Counter[_Case], crowd: Crowd, choices: int) -> Floats:
    """By (level, hard tasks), how probable each setting of the model is."""
    middle = intercept(crowd.accuracy, math.hypot(crowd.spread, crowd.hard_tasks))
    honest = grids.chance_right(middle + crowd.hard_tasks * grids.POINTS, crowd.spread)
    person = (1 - crowd.spammers) * honest + crowd.spammers / choices
    centres = (LEVELS * grids.flattening(HARD_TASKS))[..., None]
    model = scipy.special.expit(centres + np.outer(HARD_TASKS, grids.POINTS))

    logs = grids.log_density(LEVELS, scipy.special.logit(crowd.accuracy), LEVEL_DOUBT)
    logs = logs + grids.log_density(HARD_TASKS, crowd.hard_tasks, HARD_TASKS_DOUBT)
    for case, tasks in cases.items():
        ballot = grids.Ballot((case.agreeing + 1, *case.others), None)
        people, likelihood = case.agreeing + sum(case.others), np.full(logs.shape, 1e-300)
        for hits, is_right, ways in case.truths(choices):
            falls = grids.errors_fall(ballot, hits + is_right, choices)
            answered = person**hits * (1 - person) ** (people - hits)
            jointly = (model if is_right else 1 - model) @ answered
            likelihood += ways * np.interp(crowd.tempting, grids.TEMPTING, falls) * jointly
        logs += tasks * np.log(likelihood)
    return grids.normalised(logs)


def _note(name: str, rivals: int, tasks: int, gold_tasks: int) -> str:
    known = "all" if gold_tasks == tasks else f"{gold_tasks:,}" if gold_tasks else "none"
    note = f"The model “{name}” is judged on {tasks:,} tasks, {known} with a known answer."
    if rivals > 1:
        note += (
            f" It did best of {rivals} models there, and the forecast allows for the luck in that."
        )
    if not gold_tasks:
        note += (
            " Agreement with people cannot show where the model is right and they are wrong, "
            "so add known answers before you choose between them."
        )
    return note
