"""The `auto` method: a weighted mean of the posteriors of DOCS and two confusion models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crowdsift.algorithms.arrays import Floats, softmax
from crowdsift.algorithms.truth.class_bias import fit_class_bias
from crowdsift.algorithms.truth.docs import Predict, Votes
from crowdsift.algorithms.truth.quality import Tally

# A model's weight falls by this much, in logs, for each gold task that it gets surely wrong.
GOLD_PENALTY = 0.5
# The models were fitted with the gold, so however much there is, it is not trusted beyond this.
MOST_GOLD = 60


@dataclass(frozen=True)
class Blend:
    members: Sequence[tuple[float, Predict]]

    def __call__(self, votes: Votes) -> Floats:
        truth = np.zeros(votes.counts.shape)
        for weight, predict in self.members:
            truth += weight * predict(votes)
        return truth


def fit_blend(votes: Votes, history: Tally, docs: Predict, domain_shift: Floats) -> Predict:
    members = fit_class_bias(votes, history, docs, domain_shift)
    if not members:
        return docs
    weights, models = zip((1 - sum(weight for weight, _ in members), docs), *members, strict=True)
    losses = np.array([_gold_loss(votes, predict) for predict in models])
    weighed = softmax(np.log(weights) - GOLD_PENALTY * losses)
    return Blend(list(zip(weighed.tolist(), models, strict=True)))


def _gold_loss(votes: Votes, predict: Predict) -> float:
    """The Brier score, which is bounded: one overconfident mistake cannot sink a model."""
    # Gold picked for being hard would reward whichever model is least sure.
    gold = np.flatnonzero(votes.tasks.is_random_gold & votes.counts.any(axis=0))
    if not len(gold):
        return 0.0
    errors = predict(votes)[:, gold]
    errors[votes.tasks.gold[gold], np.arange(len(gold))] -= 1
    return float((errors**2).sum() / 2 * min(1, MOST_GOLD / len(gold)))
