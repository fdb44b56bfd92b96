"""Learn each task's prior from its clues, by what people's answers and gold show of them.

A regression gives each task scores that its own answers had no part in. One scale turns scores
into chances, and is fitted by how well those chances predict the answers.
"""

from dataclasses import dataclass

import numpy as np

from crowdsift.algorithms.core.arrays import Flags, Floats, softmax
from crowdsift.algorithms.inference.calibration import GOLD_SLIP, Calibration
from crowdsift.algorithms.inference.docs import Votes
from crowdsift.algorithms.inference.methods import Method, estimate
from crowdsift.algorithms.inference.quality import Tally
from crowdsift.algorithms.prediction.clues import Clues
from crowdsift.algorithms.prediction.regression import held_out_scores

# A task's answers are not independent; this is the discount of a usual crowd.
_DISCOUNTED = Calibration(sharpness=1.0, discount=0.15)
# The scale's prior is normal, and its candidates are these.
USUAL_SCALE, SCALE_SPREAD = 2.0, 4.0
_SCALES = np.append(0, np.geomspace(0.25, 24, 40))
# The scale is fitted on an even sample of the tasks, with about this many (choice, task) pairs.
MOST_CELLS = 100_000
# This share of every prior is even, so that enough answers can always overrule it.
EVEN_SHARE = 0.01
LEAST_CLASS_SHARE = 0.04  # of an even share
# Clues are proven by a likelihood ratio of this many nats, on at least this many tasks.
CONVINCING_GAIN, FEWEST_CHECKED = 6.0, 30
# Unproven predictions that move less probability than this, on average, are left out.
LEAST_SHIFT = 0.08


@dataclass(frozen=True)
class Learned:
    """The prior, and how well it foretold the labels that it had not seen."""

    prior: Floats  # (choice, task)
    checked_on: int  # tasks that have an answer or are gold
    agreement: float  # the share of those whose label is the prior's likeliest choice
    baseline: float  # the same for the commonest choice, or a guess where choices are not shared
    gain: float  # nats a task by which it predicts the answers better than class shares do
    is_proven: bool  # whether that gain is too large to be chance
    is_used: bool = True  # False for predictions that say next to nothing


def informed(
    votes: Votes, history: Tally, method: Method, clues: Clues | None
) -> tuple[Votes, Learned | None]:
    """The same votes under the prior that `clues` give. Useless predictions change nothing."""
    if clues is None:
        return votes, None
    learned = learn(votes, history, method, clues)
    return votes.under(learned.prior) if learned.is_used else votes, learned


def learn(votes: Votes, history: Tally, method: Method, clues: Clues) -> Learned:
    """Fit the prior. Any that the tasks have already is ignored."""
    tasks = votes.tasks
    even = tasks.has_choice / tasks.choice_count
    seen = (votes.counts.any(axis=0) | tasks.is_gold) & (tasks.choice_count > 1)
    # Under an even prior, the posterior is the likelihood of the answers.
    people = estimate(votes.under(even), history, method).truth
    people = _DISCOUNTED.apply(people, votes.counts.sum(axis=0))

    shared = votes.shares_choices
    target = (people - even) * seen
    scores = held_out_scores(clues, target, seen, tasks.has_choice, shares_choices=shared)
    usual = scores.mean(axis=1, keepdims=True) if shared and seen.any() else np.zeros((1, 1))
    shares = np.maximum(even + usual, LEAST_CLASS_SHARE * even)
    shares /= shares.sum(axis=0)
    scores -= usual

    scale = _fitted_scale(shares, scores, people, seen)
    prior = (1 - EVEN_SHARE) * _chances(shares, scale * scores) + EVEN_SHARE * even
    count, labels = int(seen.sum()), people[:, seen]
    gain = _log_likelihood(prior[:, seen], labels) - _log_likelihood(shares[:, seen], labels)
    is_proven = count >= FEWEST_CHECKED and gain > CONVINCING_GAIN
    shift = np.abs(prior - shares)[:, clues.covered].sum(axis=0) / 2
    is_idle = count >= FEWEST_CHECKED and shift.sum() <= LEAST_SHIFT * len(shift)
    return Learned(
        prior,
        count,
        _agreement(prior[:, seen], labels),
        _agreement(shares[:, seen], labels),
        gain / max(count, 1),
        is_proven,
        is_used=is_proven or not is_idle or clues.features is not None,
    )


def _fitted_scale(shares: Floats, scores: Floats, people: Floats, seen: Flags) -> float:
    sample = np.flatnonzero(seen)
    sample = sample[:: 1 + len(sample) * len(people) // MOST_CELLS]
    shares, scores, people = shares[:, sample], scores[:, sample], people[:, sample]
    fits = np.array([_log_likelihood(_chances(shares, s * scores), people) for s in _SCALES])
    return float(_SCALES[np.argmax(fits - ((_SCALES - USUAL_SCALE) / SCALE_SPREAD) ** 2 / 2)])


def _chances(shares: Floats, leads: Floats) -> Floats:
    logs = np.log(shares, where=shares > 0, out=np.full(shares.shape, -np.inf))
    return softmax(logs + leads)


def _log_likelihood(prior: Floats, people: Floats) -> float:
    return float(np.log((prior * people).sum(axis=0) + GOLD_SLIP).sum())


def _agreement(prior: Floats, people: Floats) -> float:
    """How often the two lead with the same choice, if ties are broken by lot."""
    ours, theirs = (np.isclose(chances, chances.max(axis=0)) for chances in (prior, people))
    same = (ours & theirs).sum(axis=0) / ours.sum(axis=0) / theirs.sum(axis=0)
    return float(same.sum() / max(len(same), 1))
