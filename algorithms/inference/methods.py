"""The inference methods by name, and a fit of all the answers by one of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from crowdsift.algorithms.core.arrays import Floats, logit
from crowdsift.algorithms.inference.blend import fit_blend
from crowdsift.algorithms.inference.bwa import fit_bwa
from crowdsift.algorithms.inference.contradiction import chance_level, trusted_quality
from crowdsift.algorithms.inference.dawid_skene import fit_dawid_skene
from crowdsift.algorithms.inference.docs import Predict, Votes
from crowdsift.algorithms.inference.prior import Prior, crowd_quality, learn_prior, shrunk_quality
from crowdsift.algorithms.inference.quality import Tally, published_quality

MOST_ITERATIONS = 50
QUALITY_TOLERANCE = 1e-3
# Probabilities this close differ only by the order in which their terms were added.
TIE_TOLERANCE = 1e-9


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
    trusted = trusted_quality(docs.quality, docs.tally + history, chance_level(votes.tasks))
    predict = partial(Votes.posterior, quality=trusted)
    return fit_blend(votes, history, predict, log_odds - average, docs.prior.crowd)


def _dawid_skene(votes: Votes, _: Tally, docs: "Fit") -> Predict:
    # Without classes to confuse, what remains of a matrix is the worker's accuracy.
    has_classes = votes.shares_choices and len(votes.answers.task)
    return fit_dawid_skene(votes) if has_classes else docs.predict


def _bwa(votes: Votes, _: Tally, docs: "Fit") -> Predict:
    return fit_bwa(votes) if len(votes.answers.task) else docs.predict


_BY_NAME = {
    "auto": Method(shrunk_quality, labeller=_blend),
    "docs": Method(shrunk_quality),
    "docs-published": Method(lambda tally, _: published_quality(tally), as_published=True),
    "dawid-skene": Method(shrunk_quality, labeller=_dawid_skene),
    "bwa": Method(shrunk_quality, labeller=_bwa),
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
        fit = _iterate(votes, history, method)
        if method.labeller:
            predict = method.labeller(votes, history, fit)
            if predict is not fit.predict:
                fit = replace(fit, truth=_completed(votes, predict(votes)), predict=predict)
        return replace(fit, truth=level_ties(fit.truth))
    truth = _completed(votes, votes.shares())
    tally = votes.tally(truth * votes.judged)
    prior = Prior(crowd_quality(tally))
    quality = method.quality(tally + history, prior)
    return Fit(truth, quality, tally, prior, converged=True, predict=Votes.shares)


def _completed(votes: Votes, truth: Floats) -> Floats:
    """Impose gold, and give a task that has no answer its prior, if there is one."""
    tasks = votes.tasks
    if tasks.has_prior:
        truth = np.where(votes.counts.any(axis=0), truth, tasks.prior())
    return tasks.impose_gold(truth)


def level_ties(truth: Floats) -> Floats:
    """Make near ties for the lead exact, so that the order of the workers cannot decide them."""
    best = truth.max(axis=0)
    return np.where(truth > best - TIE_TOLERANCE, best, truth)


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
    # Someone who has yet to answer has no say in the fit, whatever their history.
    active = np.bincount(votes.answers.worker, minlength=votes.workers)[:, None] > 0
    active_history = Tally(history.correct * active, history.total * active)
    for _ in range(MOST_ITERATIONS):
        truth = votes.infer_truth(quality)
        worth = truth * counted
        tally = Tally(votes.credit(worth), total)
        prior = learn_prior(tally, active_history, votes.credit(worth**2), prior)
        previous, quality = quality, method.quality(tally + history, prior)
        moved = np.abs(quality - previous).max(initial=0, where=active)
        converged = bool(moved < QUALITY_TOLERANCE)
        if converged:
            break
    predict = partial(Votes.posterior, quality=quality)
    return Fit(truth, quality, tally, prior, converged, predict)
