"""What inference would have said of the random gold, had those been ordinary tasks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crowdsift.algorithms.answers import Answers
from crowdsift.algorithms.arrays import Flags, Floats, Ints
from crowdsift.algorithms.tasks import TaskTable
from crowdsift.algorithms.truth.docs import Votes
from crowdsift.algorithms.truth.methods import Method, estimate
from crowdsift.algorithms.truth.quality import Tally

# Each fold costs a fit. With only one, that fit would know none of what gold says of workers.
FOLDS = 2
THINNINGS = 6
# Stands in for the overlap until an ordinary task has an answer.
USUAL_OVERLAP = 3


@dataclass(frozen=True)
class Trial:
    """Predictions for some gold tasks, from a fit that did not know their truth."""

    posterior: Floats  # (choice, task)
    answers: Ints
    gold: Ints
    weight: float  # a task's trials add up to 1


def checkable(tasks: TaskTable, answers: Answers) -> Ints:
    """The random gold tasks that have an answer, and more than one choice."""
    answered = answers.per_task(tasks) > 0
    return np.flatnonzero(tasks.is_random_gold & answered & (tasks.choice_count > 1))


def trials(tasks: TaskTable, answers: Answers, history: Tally, method: Method) -> Iterator[Trial]:
    """Predict each checkable task, from only as many of its answers as ordinary tasks have."""
    counts, checked = answers.per_task(tasks), checkable(tasks, answers)
    overlaps = counts[~tasks.is_gold & (counts > 0)]
    if not len(overlaps):
        overlaps = np.array([USUAL_OVERLAP])
    rng = np.random.default_rng(0)
    for fold in (checked[first::FOLDS] for first in range(min(FOLDS, len(checked)))):
        blind = tasks.hiding_gold(fold)
        predict = estimate(Votes(blind, answers, len(history)), history, method).predict
        own = _only(answers, np.isin(answers.task, fold))
        draws = THINNINGS if counts[fold].max() > overlaps.min() else 1
        for _ in range(draws):
            thinned = thin(own, rng.choice(overlaps, len(tasks)), rng)
            posterior = predict(Votes(blind, thinned, len(history)))[:, fold]
            yield Trial(posterior, thinned.per_task(tasks)[fold], tasks.gold[fold], 1 / draws)


def thin(answers: Answers, most: Ints, rng: np.random.Generator) -> Answers:
    """Keep a random `most[task]` of each task's answers, or all if it has no more."""
    order = np.lexsort((rng.random(len(answers.task)), answers.task))
    task = answers.task[order]
    rank = np.arange(len(task)) - np.searchsorted(task, task)
    return _only(answers, order[rank < most[task]])


def _only(answers: Answers, kept: Flags | Ints) -> Answers:
    return Answers(answers.task[kept], answers.worker[kept], answers.choice[kept])
