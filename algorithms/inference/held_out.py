"""What inference would have said of the random gold, had those been ordinary tasks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crowdsift.algorithms.core.answers import Answers
from crowdsift.algorithms.core.arrays import Floats, Ints
from crowdsift.algorithms.inference.docs import Votes
from crowdsift.algorithms.inference.methods import Method, estimate
from crowdsift.algorithms.inference.quality import Tally

# Each fold costs a fit, so all gold is hidden at once. But if it holds more than this share of the
# answers that workers are judged by, that fit would know them much less, so halves take turns.
MOST_HIDDEN = 1 / 3
# Each task is thinned several times over, unless there are many.
MOST_THINNINGS = 12
ENOUGH_PREDICTIONS = 500
# Stands in for the overlap until an ordinary task has an answer.
USUAL_OVERLAP = 3


@dataclass(frozen=True)
class HeldOutFit:
    """Predictions for some gold tasks, from a fit that did not know their truth."""

    posterior: Floats  # (choice, task)
    answers: Ints
    gold: Ints
    weight: float  # of each prediction; those of one task add up to 1


def checkable(votes: Votes) -> Ints:
    """The random gold tasks that have an answer or a prior, and more than one choice."""
    tasks = votes.tasks
    labelled = votes.counts.any(axis=0) | tasks.has_prior
    return np.flatnonzero(tasks.is_random_gold & labelled & (tasks.choice_count > 1))


def trials(votes: Votes, history: Tally, method: Method) -> Iterator[HeldOutFit]:
    """Predict each checkable task, from only as many of its answers as ordinary tasks have."""
    tasks, counts, checked = votes.tasks, votes.counts.sum(axis=0), checkable(votes)
    overlaps = counts[~tasks.is_gold & ((counts > 0) | tasks.has_prior)]
    if not len(overlaps):
        overlaps = np.array([USUAL_OVERLAP])
    rng, answers = np.random.default_rng(0), _in_fixed_order(votes, history, checked)
    folds = 1 if counts[checked].sum() <= MOST_HIDDEN * counts[votes.judged].sum() else 2
    for fold in (checked[first::folds] for first in range(min(folds, len(checked)))):
        # Other gold goes too: left alone with the hard cases, a fit would think ill of everyone.
        hidden = np.append(fold, np.flatnonzero(tasks.is_gold & ~tasks.is_random_gold))
        blind = Votes(tasks.hiding_gold(hidden), votes.answers, votes.workers)
        predict = estimate(blind, history, method).predict
        copies = min(MOST_THINNINGS, ENOUGH_PREDICTIONS // len(fold) + 1)
        source = np.tile(fold, copies)
        kept = np.minimum(rng.choice(overlaps, len(source)), counts[source])
        thinned = _thin(answers, fold, kept, rng)
        posterior = predict(Votes(tasks.repeated(source), thinned, votes.workers))
        yield HeldOutFit(posterior, kept, tasks.gold[source], 1 / copies)


def _in_fixed_order(votes: Votes, history: Tally, tasks: Ints) -> Answers:
    """The answers to these tasks, in an order that neither arrival nor numbering decides.

    Workers are told apart by what they answered and their history; any left equal are alike.
    """
    answers = votes.answers
    own = np.flatnonzero(np.isin(answers.task, tasks))
    if len(own):
        marks = np.random.default_rng(0).integers(2**30, size=votes.counts.size, dtype=np.int32)
        answered = np.bincount(answers.worker, marks[votes.cell], votes.workers)
        keys = np.vstack([history.correct.T, history.total.T, answered])
        rank = np.argsort(np.lexsort(keys))
        own = own[np.lexsort((rank[answers.worker[own]], answers.task[own]))]
    return Answers(answers.task[own], answers.worker[own], answers.choice[own])


def _thin(answers: Answers, fold: Ints, kept: Ints, rng: np.random.Generator) -> Answers:
    """Answers to copies of the fold, laid end to end: a random `kept[i]` of them for task i."""
    own = np.flatnonzero(np.isin(answers.task, fold))
    starts = np.arange(0, len(kept), len(fold))
    entry = np.tile(own, len(starts))
    task = np.add.outer(starts, np.searchsorted(fold, answers.task[own])).ravel()
    order = np.lexsort((rng.random(len(task)), task))
    entry, task = entry[order], task[order]
    drawn = np.arange(len(task)) - np.searchsorted(task, task) < kept[task]
    return Answers(task[drawn], answers.worker[entry[drawn]], answers.choice[entry[drawn]])
