"""The `auto` method: a weighted mean of the vote, DOCS and two confusion models.

Where tasks have a prior and few answers, a third confusion model takes their place.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from crowdsift.algorithms.core.arrays import Floats, Ints, softmax
from crowdsift.algorithms.core.tasks import TaskTable
from crowdsift.algorithms.inference.class_bias import fit_class_bias
from crowdsift.algorithms.inference.contradiction import favour_chosen
from crowdsift.algorithms.inference.docs import Predict, Votes
from crowdsift.algorithms.inference.guided import fit_guided, guided_weight
from crowdsift.algorithms.inference.quality import STARTING_QUALITY, Tally

# The vote's weight beside DOCS alone, and what it gains for each unit of the confusion models':
# they have far more to learn from the same answers, and so more ways to go wrong.
VOTE_WEIGHT, VOTE_GAIN = 0.2, 0.125
# The vote guards against qualities that were misread from these answers, so it counts for less
# as workers are known from elsewhere: this much history for everyone halves its weight.
HALVING_HISTORY = 20.0
# DOCS takes all classes to be equally common. Where classes matter, it leans toward the common
# ones: by their shares to this power, for each unit of the confusion models' weight.
CLASS_LEAN = 0.75
# A model's weight falls by this much, in logs, for each gold task that it gets surely wrong.
GOLD_PENALTY = 0.5
# The models were fitted with the gold, so however much there is, it is not trusted beyond this.
MOST_GOLD = 60


@dataclass(frozen=True)
class Vote:
    """The vote as a model: every worker has one quality, so the most frequent answer leads."""

    quality: float

    def __call__(self, votes: Votes) -> Floats:
        return self.posterior(votes.counts, votes.tasks, slice(None))

    def posterior(self, counts: Ints, tasks: TaskTable, which: int | slice) -> Floats:
        evidence = np.log(tasks.wrong_choices[which] * self.quality / (1 - self.quality))
        logs = counts * evidence + tasks.log_prior(which)
        return softmax(np.where(tasks.has_choice[:, which], logs, -np.inf))


@dataclass(frozen=True)
class Blend:
    members: Sequence[tuple[float, Predict]]  # the models that weigh workers; weights add up to 1
    vote: Vote
    vote_weight: float

    def __call__(self, votes: Votes) -> Floats:
        return self.with_vote(self.weighed(votes), votes.counts, votes.tasks, slice(None))

    def weighed(self, votes: Votes) -> Floats:
        """The mean posterior of the models that weigh workers."""
        truth = np.zeros(votes.counts.shape)
        for weight, predict in self.members:
            truth += weight * predict(votes)
        return truth

    def with_vote(
        self, weighed: Floats, counts: Ints, tasks: TaskTable, which: int | slice
    ) -> Floats:
        """The whole blend for one task or several, from `weighed` and their answers by choice."""
        vote = self.vote.posterior(counts, tasks, which)
        backed = counts > 0
        if tasks.has_prior:
            # The prior's favourite is no answer read backwards.
            backed |= tasks.is_favourite(which)
        return favour_chosen(weighed + self.vote_weight * (vote - weighed), backed)


def fit_blend(
    votes: Votes, history: Tally, docs: Predict, domain_shift: Floats, crowd_quality: float
) -> Blend:
    vote = Vote(max(crowd_quality, STARTING_QUALITY))
    if not (weight := guided_weight(votes)):
        return _fit_mixture(votes, history, docs, domain_shift, vote)
    guided = fit_guided(votes, history, domain_shift)
    if weight == 1:
        return Blend([(1.0, guided)], vote, 0.0)
    rest = _fit_mixture(votes, history, docs, domain_shift, vote)
    members = [(weight, guided), *(((1 - weight) * own, model) for own, model in rest.members)]
    return Blend(members, vote, (1 - weight) * rest.vote_weight)


def _fit_mixture(
    votes: Votes, history: Tally, docs: Predict, domain_shift: Floats, vote: Vote
) -> Blend:
    confusion = fit_class_bias(votes, history, docs, domain_shift)
    share = sum(weight for weight, _ in confusion)
    if confusion and not votes.tasks.has_prior:
        classes = votes.counts[:, ~votes.tasks.is_gold].sum(axis=1, keepdims=True) + 1
        docs = partial(_leaning, docs, classes ** (CLASS_LEAN * share))
    weights, models = zip((1 - share, docs), *confusion, strict=True)
    vote_weight = (VOTE_WEIGHT + VOTE_GAIN * share) * _unknown_share(votes, history)
    prior = np.append(np.multiply(weights, 1 - vote_weight), vote_weight)
    losses = np.array([_gold_loss(votes, predict) for predict in (*models, vote)])
    logs = np.log(prior) - GOLD_PENALTY * losses
    members = list(zip(softmax(logs[:-1]).tolist(), models, strict=True))
    return Blend(members, vote, float(softmax(logs)[-1]))


def _unknown_share(votes: Votes, history: Tally) -> float:
    """1 if nobody who answered has a history, and toward 0 as everyone's grows long."""
    unknown = HALVING_HISTORY / (HALVING_HISTORY + history.total.sum(axis=1))
    return float(unknown[votes.answers.worker].mean()) if len(votes.answers.worker) else 1.0


def _leaning(predict: Predict, prior: Floats, votes: Votes) -> Floats:
    posterior: Floats = predict(votes) * prior
    posterior /= posterior.sum(axis=0)
    return posterior


def _gold_loss(votes: Votes, predict: Predict) -> float:
    """The Brier score, which is bounded: one overconfident mistake cannot sink a model."""
    # Gold picked for being hard would reward whichever model is least sure.
    gold = np.flatnonzero(votes.tasks.is_random_gold & votes.counts.any(axis=0))
    if not len(gold):
        return 0.0
    errors = predict(votes)[:, gold]
    errors[votes.tasks.gold[gold], np.arange(len(gold))] -= 1
    return float((errors**2).sum() / 2 * min(1, MOST_GOLD / len(gold)))
