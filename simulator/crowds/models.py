"""A simulated model, which tends to fail on the tasks that people find hard.

It gets task t right with log-odds

    level - hard_tasks * (difficulty[t], in standard deviations)

and its wrong predictions are drawn to the same tempting choice as people's wrong answers.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
import scipy

from crowdsift.algorithms.core.arrays import Ints
from crowdsift.simulator.crowds.world import World, intercept

# A pilot whose tasks flatter the crowd tends to flatter the model too, with this correlation.
SHARED_LUCK = 0.5


@dataclass(frozen=True)
class SimulatedModel:
    """How a model predicts. Errors are standard deviations, in log-odds."""

    name: str
    accuracy: float
    hard_tasks: float  # how much worse it does where people do worse
    accuracy_error: float = 0.0
    hard_tasks_error: float = 0.0

    def plausible(self, count: int, seed: int) -> list["SimulatedModel"]:
        """Models that this one might really be, for worlds that go from hard to easy."""
        random, steps = (
            np.random.default_rng(seed),
            scipy.special.ndtri((np.arange(count) + 0.5) / count),
        )
        luck = SHARED_LUCK * steps + math.sqrt(1 - SHARED_LUCK**2) * random.permutation(steps)
        accuracy = scipy.special.expit(
            scipy.special.logit(self.accuracy)
            + self.accuracy_error * steps[luck.argsort().argsort()]
        )
        hard = np.maximum(self.hard_tasks + self.hard_tasks_error * random.permutation(steps), 0)
        certain = replace(self, accuracy_error=0.0, hard_tasks_error=0.0)
        pairs = zip(accuracy.tolist(), hard.tolist(), strict=True)
        return [replace(certain, accuracy=right, hard_tasks=slope) for right, slope in pairs]

    def predictions(self, world: World) -> Ints:
        """Its choice for each of the world's tasks; the same on every call."""
        truth, choices = np.array(world.truth), np.array(world.choices)
        luck, pull, pick = np.random.default_rng([world.seed, 1, len(truth)]).random(
            (3, len(truth))
        )
        difficulty = np.array(world.difficulty)
        slope = self.hard_tasks if (spread := difficulty.std()) else 0.0
        right = scipy.special.expit(
            intercept(self.accuracy, slope) - slope * difficulty / (spread or 1)
        )
        stray = (truth + 1 + (pick * (choices - 1)).astype(int)) % choices
        return np.where(luck < right, truth, np.where(pull < world.tempting, world.lure, stray))
