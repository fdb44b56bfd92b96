"""How well each setting of a crowd explains a pilot, worked out on grids.

Two views of the same answers keep the grids small. Seen by task, with each answer's worker taken
as a fresh draw, they give the accuracy and how tasks differ. Seen by worker, they give how workers
differ. Where a task has no gold, its truth is summed over.
"""

import math
from collections import Counter
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
import scipy

from crowdsift.algorithms.core.arrays import Floats, Ints, softmax
from crowdsift.simulator.crowds.crowd import Crowd

# Equally likely values of a standard normal.
POINTS = np.vectorize(NormalDist().inv_cdf)((np.arange(40) + 0.5) / 40)
LOGISTIC_VARIANCE = 2.9  # of the normal whose distribution is closest to the logistic curve
HARD_TASKS = np.linspace(0, 4, 21)
TEMPTING = np.linspace(0.05, 0.95, 10)
SPREADS = np.linspace(0, 2.4, 13)
SPAMMERS = np.linspace(0.005, 0.405, 9)
# Priors: normal around the default crowd with these deviations, and exponential for spammers.
TYPICAL = Crowd()
LEAD_DOUBT, SMALL_LEAD_DOUBT, HARD_TASKS_DOUBT, SPREAD_DOUBT = 1.5, 0.35, 0.7, 0.4
MEAN_SPAMMERS = 0.1


@dataclass(frozen=True)
class Ballot:
    """A task's answers as counts, with the choices' identities dropped."""

    counts: tuple[int, ...]  # of each choice that was given, sorted
    right: int | None  # how many match the gold, if there is gold


def chance_right(log_odds: Floats, deviation: Floats | float) -> Floats:
    """Close to the mean probability when normal noise of this deviation is added to `log_odds`."""
    chance: Floats = scipy.special.expit(log_odds / flattening(deviation))
    return chance


def fit_tasks(ballots: Counter[Ballot], choices: int, crowd: Crowd) -> Crowd:
    """Estimate accuracy, hard tasks and temptation, given the crowd's spread and spammers."""
    levels = np.linspace(scipy.special.logit(1 / choices) - 1, 5, 100)[:, None]
    middle = levels * flattening(np.hypot(crowd.spread, HARD_TASKS))
    honest = chance_right(middle[..., None] + np.outer(HARD_TASKS, POINTS), crowd.spread)
    right = (1 - crowd.spammers) * honest + crowd.spammers / choices

    sizes = {sum(ballot.counts) for ballot in ballots}
    so_many_right = {
        (hits, size): (right**hits * (1 - right) ** (size - hits)).mean(axis=-1)[..., None]
        for size in sizes
        for hits in range(size + 1)
    }
    log_odds = scipy.special.logit(honest.mean(axis=-1))[..., None]
    hard_tasks = HARD_TASKS[:, None]
    gold_tasks = sum(tasks for ballot, tasks in ballots.items() if ballot.right is not None)
    logs = _lead_prior(log_odds, choices, gold_tasks)
    logs += log_density(hard_tasks, TYPICAL.hard_tasks, HARD_TASKS_DOUBT)
    for ballot, tasks in ballots.items():
        likelihood = sum(
            ways * so_many_right[hits, sum(ballot.counts)] * errors_fall(ballot, hits, choices)
            for hits, ways in _possible_hits(ballot, choices).items()
        )
        logs += tasks * np.log(likelihood)

    weights = normalised(logs)
    level, level_error = moments(log_odds, weights)
    hard, hard_error = moments(hard_tasks, weights)
    clustered, clustered_error = moments(TEMPTING, weights)
    # Spammers' errors fall evenly, so the honest ones must cluster more than all errors do.
    honest_errors = (1 - crowd.spammers) * scipy.special.expit(-level)
    honest_share = honest_errors / (honest_errors + crowd.spammers * (1 - 1 / choices))
    return replace(
        crowd,
        accuracy=float(scipy.special.expit(level)),
        accuracy_error=level_error,
        hard_tasks=hard,
        hard_tasks_error=hard_error,
        tempting=min(float(clustered / honest_share), 1.0),
        tempting_error=clustered_error,
    )


def fit_workers(worker: Ints, support: Floats, choices: int, crowd: Crowd) -> Crowd:
    """Estimate spread and spammers; the crowd's present spread is the prior's centre.

    For each answer, `support` is how probably it is right, judged without its own vote.
    """
    skills = np.linspace(-8, 12, 101)
    right = chance_right(skills, crowd.hard_tasks)
    # Against a spammer, whose every answer has the probability 1 / choices.
    evidence = np.outer(support, right) + np.outer(1 - support, 1 - right) / (choices - 1)
    by_worker = np.zeros((worker.max() + 1, len(skills)))
    np.add.at(by_worker, worker, np.log(evidence * choices))
    scale = np.maximum(by_worker.max(axis=1, keepdims=True), 0)
    if_honest, if_spammer = np.exp(by_worker - scale), np.exp(-scale)[..., None, None]

    middles = np.linspace(-3, 8, 34)[:, None]
    population = softmax(log_density(skills[:, None, None], middles, np.maximum(SPREADS, 0.1)))
    honest = np.tensordot(if_honest, population, 1)[..., None] * (1 - SPAMMERS)
    either = honest + if_spammer * SPAMMERS + 1e-300
    spreads = SPREADS[:, None]
    prior = log_density(spreads, crowd.spread, SPREAD_DOUBT) - SPAMMERS / MEAN_SPAMMERS
    weights = normalised(np.log(either).sum(axis=0) + prior)
    spread, spread_error = moments(spreads, weights)
    is_spammer = (if_spammer * SPAMMERS / either * weights).sum(axis=(1, 2, 3))
    # Counted by answers: one busy spammer does the harm of many idle ones.
    spammers = min(float(is_spammer[worker].mean()), float(SPAMMERS[-1]))
    return replace(crowd, spread=spread, spread_error=spread_error, spammers=spammers)


def _lead_prior(log_odds: Floats, choices: int, gold_tasks: int) -> Floats:
    """The prior on how far the truth leads the tempting choice, in log-odds.

    Without gold, a crowd that is mostly wrong looks just like one that is mostly right, so a small
    lead is then taken to be unlikely.
    """
    lead = log_odds - np.log(TEMPTING + (1 - TEMPTING) / (choices - 1))
    typical = scipy.special.logit(TYPICAL.accuracy)
    doubt_below = min(SMALL_LEAD_DOUBT * math.sqrt(1 + gold_tasks / 10), LEAD_DOUBT)
    return log_density(lead, typical, np.where(lead < typical, doubt_below, LEAD_DOUBT))


def _possible_hits(ballot: Ballot, choices: int) -> dict[int, int]:
    """{number of right answers: how many truths would give it}."""
    if ballot.right is not None:
        return {ballot.right: 1}
    return {**Counter(ballot.counts), 0: choices - len(ballot.counts)}


def errors_fall(ballot: Ballot, hits: int, choices: int) -> Floats:
    """The probability that the wrong answers fall as they did, for each value of TEMPTING."""
    wrong = list(ballot.counts)
    if hits:
        wrong.remove(hits)
    evenly = (1 - TEMPTING) / (choices - 1)
    by_lure = sum((1 + TEMPTING / evenly) ** count for count in wrong)
    unchosen = max(choices - 1 - len(wrong), 0)
    probability: Floats = evenly ** sum(wrong) * (by_lure + unchosen) / (choices - 1)
    return probability


def flattening(deviation: Floats | float) -> Floats:
    factor: Floats = np.sqrt(1 + np.square(deviation) / LOGISTIC_VARIANCE)
    return factor


def log_density(values: Floats, mean: Floats | float, deviation: Floats | float) -> Floats:
    """Of a normal distribution, up to a constant."""
    logs: Floats = -0.5 * ((values - mean) / deviation) ** 2
    return logs


def normalised(logs: Floats) -> Floats:
    return softmax(logs.ravel()).reshape(logs.shape)


def moments(values: Floats, weights: Floats) -> tuple[float, float]:
    mean = float((values * weights).sum())
    return mean, math.sqrt(((values - mean) ** 2 * weights).sum())
