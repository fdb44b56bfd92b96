"""How far the answers to one task lean the same way, beyond what its truth explains.

Each task draws its own answer probabilities from a Dirichlet distribution around the crowd's
quality, so its counts are Dirichlet-multinomial. The dependence is that distribution's
intraclass correlation: 0 if workers err independently, and larger where some tasks are hard for
everyone or tempt everyone to the same wrong choice. Gold shows it directly. Other tasks show it
by being unanimous or evenly split too often; with few answers they cannot, and the prior stays.
"""

import numpy as np
import scipy

from crowdsift.algorithms.core.arrays import Flags, Floats, Ints, softmax
from crowdsift.algorithms.inference.docs import Votes

# Evenly spaced in the square root, which with equal weights is the prior.
_DEPENDENCE = np.linspace(0.03, 0.69, 12) ** 2
# The crowd's quality, from chance (0) to perfect (1).
_SKILL = np.linspace(0.1, 0.98, 23)
# More tasks than this add time and no precision that matters.
MOST_TASKS = 1000


def dependence(votes: Votes) -> float:
    """Estimate how far a task's answers lean the same way.

    The posterior mean, from ordinary tasks and random gold; other gold is no fair sample.
    """
    tasks = votes.tasks
    usable = (votes.counts.sum(axis=0) > 1) & (tasks.choice_count > 1)
    gold, ordinary = (
        _spread_sample(usable & kind) for kind in (tasks.is_random_gold, ~tasks.is_gold)
    )
    fit = np.zeros((len(_DEPENDENCE), len(_SKILL)))
    if len(gold):
        right = votes.counts[tasks.gold[gold], gold]
        fit += _log_likelihood(votes.counts[:, gold], tasks.choice_count[gold], right)
    if len(ordinary):
        fit += _log_likelihood(votes.counts[:, ordinary], tasks.choice_count[ordinary], None)
    return float(_DEPENDENCE @ softmax(np.logaddexp.reduce(fit, axis=1)))


def _spread_sample(among: Flags) -> Ints:
    tasks = np.flatnonzero(among)
    return tasks[:: len(tasks) // MOST_TASKS + 1]


def _log_likelihood(counts: Ints, choices: Ints, right: Ints | None) -> Floats:
    """The answers' log-likelihood.

    By (dependence, skill), summed over tasks. `right` counts the answers that match gold.
    """
    ranked = np.sort(counts, axis=0)
    ranked = ranked[ranked.any(axis=1)]
    known = choices if right is None else right
    # Tasks with the same counts are computed once.
    columns, repeats = np.unique(np.vstack([choices, known, ranked]), axis=1, return_counts=True)
    choices, known, ranked = columns[0], columns[1], columns[2:]

    strength = (1 / _DEPENDENCE - 1)[:, None, None, None]
    wrong = strength * (1 - _SKILL[:, None, None]) / choices
    correct = strength - wrong * (choices - 1)
    if_wrong = _log_rising(wrong, ranked)
    all_wrong = if_wrong.sum(axis=2) - _log_rising(strength, ranked.sum(axis=0))[:, :, 0]
    if right is None:
        if_true = _log_rising(correct, ranked) - if_wrong
        # Choices that nobody gave may be true too, and each adds a likelihood ratio of 1.
        given = (ranked > 0).astype(float)
        unchosen = np.log(np.maximum(choices - given.sum(axis=0), 1e-300))
        gain = np.logaddexp(np.logaddexp.reduce(np.where(given, if_true, -np.inf), 2), unchosen)
    else:
        gain = (_log_rising(correct, known) - _log_rising(wrong, known))[:, :, 0]
    total: Floats = (all_wrong + gain) @ repeats
    return total


def _log_rising(start: Floats, steps: Ints) -> Floats:
    logs: Floats = scipy.special.gammaln(start + steps) - scipy.special.gammaln(start)
    return logs
