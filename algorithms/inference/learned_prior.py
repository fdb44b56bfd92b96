"""Learn each task's prior from its clues, by what people's answers and gold show of them.

A regression gives each task scores that its own answers had no part in. One scale turns scores
into chances, and is fitted by how well those chances predict the answers.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from crowdsift.algorithms.core.arrays import Floats, logit, softmax
from crowdsift.algorithms.inference.calibration import Calibration
from crowdsift.algorithms.inference.docs import Votes
from crowdsift.algorithms.inference.methods import Method, estimate
from crowdsift.algorithms.inference.one_coin import MOST_ACCURACY, USUAL_ACCURACY, OneCoin
from crowdsift.algorithms.inference.quality import Tally
from crowdsift.algorithms.prediction.clues import Clues
from crowdsift.algorithms.prediction.regression import held_out_scores

# A task's answers are not independent; this is the discount of a usual crowd.
_DISCOUNTED = Calibration(sharpness=1.0, discount=0.15)
# The scale's prior is normal.
USUAL_SCALE, SCALE_SPREAD, MOST_SCALE = 2.0, 4.0, 24.0
# People share mistakes, so their agreement flatters them, and a prior that avoids those mistakes
# looks worse than it is. So the scale grows, by this times the square of their guessing rate.
SHARED_MISTAKES = 3.0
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

    coin = OneCoin(votes)
    scale, accuracy = _fitted_scale(coin, shares, scores)
    raised = scale * _allowance(votes, (1 - accuracy) / (1 - coin.chance))
    prior = (1 - EVEN_SHARE) * _chances(shares, raised * scores) + EVEN_SHARE * even
    count, labels = int(seen.sum()), people[:, seen]
    fitted = _chances(shares, scale * scores)
    gain = coin.fit(fitted[:, coin.sample])[0] - coin.fit(shares[:, coin.sample])[0]
    is_proven = count >= FEWEST_CHECKED and gain > CONVINCING_GAIN
    shift = np.abs(fitted - shares)[:, clues.covered].sum(axis=0) / 2
    is_idle = count >= FEWEST_CHECKED and shift.sum() <= LEAST_SHIFT * len(shift)
    return Learned(
        prior,
        count,
        _agreement(prior[:, seen], labels),
        _agreement(shares[:, seen], labels),
        gain / max(len(coin.sample), 1),
        is_proven,
        is_used=is_proven or not is_idle or clues.features is not None,
    )


def _fitted_scale(coin: OneCoin, shares: Floats, scores: Floats) -> tuple[float, float]:
    """The likeliest scale and accuracy of the crowd, which can only be fitted together."""
    shares, scores = shares[:, coin.sample], scores[:, coin.sample]

    def loss(point: Floats) -> float:
        scale, accuracy = point[0], scipy.special.expit(point[1])
        fit = coin.log_likelihood(_chances(shares, scale * scores), accuracy)
        return float(((scale - USUAL_SCALE) / SCALE_SPREAD) ** 2 / 2 - fit)

    least = coin.least_accuracy
    start, low, high = logit(np.array([max(least, USUAL_ACCURACY), least, MOST_ACCURACY]))
    found = scipy.optimize.minimize(
        loss, [USUAL_SCALE, start], bounds=[(0, MOST_SCALE), (low, high)], tol=1e-7
    )
    return float(found.x[0]), float(scipy.special.expit(found.x[1]))


def _allowance(votes: Votes, guessing: float) -> float:
    """The factor on the scale for mistakes that people share, given how often they guess."""
    # Gold shows people as they are.
    unchecked = 1 - int(votes.tasks.is_gold.sum()) / max(int(votes.judged.sum()), 1)
    return float(1 + SHARED_MISTAKES * unchecked * guessing**2)


def _chances(shares: Floats, leads: Floats) -> Floats:
    logs = np.log(shares, where=shares > 0, out=np.full(shares.shape, -np.inf))
    return softmax(logs + leads)


def _agreement(prior: Floats, people: Floats) -> float:
    """How often the two lead with the same choice, if ties are broken by lot."""
    ours, theirs = (np.isclose(chances, chances.max(axis=0)) for chances in (prior, people))
    same = (ours & theirs).sum(axis=0) / ours.sum(axis=0) / theirs.sum(axis=0)
    return float(same.sum() / max(len(same), 1))
