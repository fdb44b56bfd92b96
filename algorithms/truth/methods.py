"""The inference methods by name, and a fit of all the answers by one of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from crowdsift.algorithms.arrays import Floats, logit
from crowdsift.algorithms.truth.blend import fit_blend
from crowdsift.algorithms.truth.bwa import fit_bwa
from crowdsift.algorithms.truth.dawid_skene import fit_dawid_skene
from crowdsift.algorithms.truth.docs import Predict, Votes
from crowdsift.algorithms.truth.prior import Prior, crowd_quality, learn_prior, shrunk_quality
from crowdsift.algorithms.truth.quality import Tally, published_quality

MOST_ITERATIONS = 50
QUALITY_TOLERANCE = 1e-3


@dataclass(frozen=True)
class Method:
    quality: Callable[[Tally, Prior], Floats]
    # Without weighing, qualities still guide assignment but have no say in the labels.
    weighs_workers: bool = True
    # As published, qualities start from gold alone, and a task's only answer counts toward them.
    as_published: bool = False
    # A model that gives the labels in DOCS's place, from the votes, history and DOCS's fit.
    labeller: Callable[[Votes, Tally, "Fit"], Predict] | None = None


def _blend(votes: Votes, history: Tally, docs: "Fit") -> Predict:
    # How much better or worse than their own average each worker is in each domain.
    log_odds = logit(docs.quality)
    average = np.average(log_odds, axis=1, weights=docs.tally.total + 1, keepdims=True)
    return fit_blend(votes, history, docs.predict, log_odds - average)


def _dawid_skene(votes: Votes, _: Tally, docs: "Fit") -> Predict:
    # Without classes to confuse, what remains of a matrix is the worker's accuracy.
    return fit_dawid_skene(votes) if votes.shares_choices else docs.predict


_BY_NAME = {
    "auto": Method(shrunk_quality, labeller=_blend),
    "docs": Method(shrunk_quality),
    "docs-published": Method(lambda tally, _: published_quality(tally), as_published=True),
    "dawid-skene": Method(shrunk_quality, labeller=_dawid_skene),
    "bwa": Method(shrunk_quality, labeller=lambda votes, *_: fit_bwa(votes)),
    "majority": Method(shrunk_quality, weighs_workers=False),
}
METHODS = tuple(_BY_NAME)


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise ValueError(f"Unknown method {name!r}; choose from {', '.join(METHODS)}.")
    return _BY_NAME[name]


@dataclass(frozen=True)
class Fit:
    truth: Floats  # (choice, task)
    quality: Floats  # (worker, domain)
    tally: Tally  # this campaign's answers as DOCS judges them, without history
    prior: Prior
    converged: bool
    predict: Predict


def estimate(votes: Votes, history: Tally, method: Method) -> Fit:
    """Infer every task's truth and every worker's quality from scratch."""
    if method.weighs_workers:
        docs = _iterate(votes, history, method)
        if method.labeller is None or not len(votes.answers.task):
            return docs
        predict = method.labeller(votes, history, docs)
        if predict is docs.predict:
            return docs
        return replace(docs, truth=votes.tasks.impose_gold(predict(votes)), predict=predict)
    truth = votes.tasks.impose_gold(votes.shares())
    tally = votes.tally(truth * votes.judged)
    prior = Prior(crowd_quality(tally))
    quality = method.quality(tally + history, prior)
    return Fit(truth, quality, tally, prior, converged=True, predict=Votes.shares)


def _iterate(votes: Votes, history: Tally, method: Method) -> Fit:
    """Algorithm 2 of DOCS."""
    # From gold alone, gold that is all hard cases would start everyone below chance, and the fit
    # would settle on the opposite of every label.
    start = np.zeros(votes.counts.shape) if method.as_published else votes.shares() * votes.judged
    tally = votes.tally(votes.tasks.impose_gold(start))
    prior = Prior(crowd_quality(tally))
    quality = method.quality(tally + history, prior)
    counted = votes.judged | method.as_published
    total = votes.credit(np.ones(votes.counts.shape) * counted)
    for _ in range(MOST_ITERATIONS):
        truth = votes.infer_truth(quality)
        worth = truth * counted
        tally = Tally(votes.credit(worth), total)
        prior = learn_prior(tally, history, votes.credit(worth**2), prior)
        previous, quality = quality, method.quality(tally + history, prior)
        converged = bool(np.abs(quality - previous).max(initial=0) < QUALITY_TOLERANCE)
        if converged:
            break
    predict = partial(Votes.posterior, quality=quality)
    return Fit(truth, quality, tally, prior, converged, predict)
