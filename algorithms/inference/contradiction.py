"""Limits on reading answers backwards, which takes strong evidence.

A model that finds a worker worse than chance counts their answers against what they chose, and
can end on a label that nobody gave. With few answers a task, that is mostly noise.
"""

import math

import numpy as np
import scipy

from crowdsift.algorithms.core.arrays import Flags, Floats
from crowdsift.algorithms.core.tasks import TaskTable
from crowdsift.algorithms.inference.quality import Tally

# The likelihood ratio, in nats, that shows a worker to be worse than chance: 10 misses in 10
# yes-or-no tasks.
WORSE_THAN_CHANCE = math.log(1000)
# Any other worker counts as at least this much better than chance.
LEAST_SKILL = 0.02
# A choice that nobody gave needs this probability to become the label,
LEAST_TO_OVERRULE = 0.8
# and however probable, is never stated with more confidence than this.
MOST_CONFIDENCE = 0.7
_JUST_UNDER = 0.99


def chance_level(tasks: TaskTable) -> float:
    """How often a guess is right, on the tasks with the fewest choices."""
    counts = tasks.choice_count
    return 1 / int(counts.min(where=counts > 1, initial=max(tasks.width, 2)))


def trusted_quality(quality: Floats, tally: Tally, chance: float) -> Floats:
    """Raise qualities to just above chance, except those that `tally` shows to be below it."""
    least = chance + LEAST_SKILL
    if (quality >= least).all():
        return quality
    correct = np.clip(tally.correct, 0, tally.total)
    guessed = chance * tally.total
    evidence = scipy.special.rel_entr(correct, guessed)
    evidence += scipy.special.rel_entr(tally.total - correct, tally.total - guessed)
    shown = (correct < guessed) & (evidence > WORSE_THAN_CHANCE)
    return np.where(shown, quality, np.maximum(quality, least))


def favour_chosen(posterior: Floats, chosen: Flags) -> Floats:
    """Hold choices that nobody gave under the best one given, unless one is probable enough.

    Choices are on axis 0, here and below.
    """
    doubtful = contradicts(posterior, chosen) & (posterior.max(axis=0) < LEAST_TO_OVERRULE)
    if not doubtful.any():
        return posterior
    ceiling = _JUST_UNDER * (posterior * chosen).max(axis=0)
    held: Floats = np.where(doubtful & ~chosen, np.minimum(posterior, ceiling), posterior)
    held /= held.sum(axis=0)
    return held


def limit_confidence(truth: Floats, chosen: Flags) -> Floats:
    """Move probability from a label that nobody gave to the answers, down to `MOST_CONFIDENCE`."""
    contradicting = contradicts(truth, chosen)
    if not contradicting.any():
        return truth
    kept = np.where(contradicting, np.minimum(MOST_CONFIDENCE / truth.max(axis=0), 1), 1)
    limited: Floats = kept * truth + (1 - kept) * chosen / np.maximum(chosen.sum(axis=0), 1)
    return limited


def contradicts(truth: Floats, chosen: Flags) -> Flags:
    """Whether each task has answers, and its likeliest choice is none of them."""
    backed = np.take_along_axis(chosen, truth.argmax(axis=0, keepdims=True), axis=0)[0]
    found: Flags = chosen.any(axis=0) & ~backed
    return found
