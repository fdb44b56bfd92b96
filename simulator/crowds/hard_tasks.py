"""A synthetic crowd whose errors are not independent, and a live campaign for it to work on."""

from functools import partial

import numpy as np
import scipy

from crowdsift.algorithms.assignment.overlap import Overlap
from crowdsift.algorithms.engine.live import LiveLabelling
from crowdsift.simulator.crowds.answer_sets import AnswerSet

# Deviation of the workers' log-odds of being right.
SKILL_SPREAD = 0.5
ADAPTIVE = Overlap(2, 7, confidence=0.9)


def hard_tasks(
    *,
    tasks: int = 300,
    workers: int = 12,
    choices: int = 3,
    quality: float = 0.85,
    hard_share: float = 0.2,
    hard_quality: float = 0.45,
    difficulty_spread: float = 0.0,
    decoy_share: float = 0.7,
    seed: int = 0,
) -> AnswerSet:
    """Every worker's answer to every task.

    A typical worker has `quality`, but only `hard_quality` on a `hard_share` of the tasks.
    `difficulty_spread` adds a normal deviation to each task's log-odds. A `decoy_share` of the
    wrong answers go to the task's one tempting choice, and the rest to any wrong choice.
    """
    rng = np.random.default_rng(seed)
    truth = rng.integers(choices, size=(tasks, 1))
    ease = scipy.special.logit(np.where(rng.random((tasks, 1)) < hard_share, hard_quality, quality))
    ease += rng.normal(0, difficulty_spread, (tasks, 1))
    right = rng.random((tasks, workers)) < scipy.special.expit(
        ease + rng.normal(0, SKILL_SPREAD, workers)
    )
    decoy, stray = (rng.integers(1, choices, size) for size in (truth.shape, right.shape))
    slip = np.where(rng.random(right.shape) < decoy_share, decoy, stray)
    labels = (truth + slip * ~right) % choices
    return AnswerSet(
        answers=[(task, worker, int(label)) for (task, worker), label in np.ndenumerate(labels)],
        truth=dict(enumerate(truth.ravel().tolist())),
    )


independent_errors = partial(hard_tasks, quality=0.8, hard_share=0, decoy_share=0)


def run_campaign(
    crowd: AnswerSet,
    starters: int,
    overlap: Overlap = ADAPTIVE,
    *,
    method: str = "auto",
    seed: int = 0,
) -> LiveLabelling:
    """Run a live campaign on the crowd's answers.

    Everyone answers the first `starters` tasks as gold, then takes turns until none is open.
    """
    labels = {(worker, task): label for task, worker, label in crowd.answers}
    gold = dict(list(crowd.truth.items())[:starters])
    engine = LiveLabelling(
        crowd.tasks(),
        crowd.domains,
        seed=seed,
        method=method,
        gold=gold,
        overlap=overlap,
        answers=[row for row in crowd.answers if row[0] in gold],
    )
    workers, busy = list(dict.fromkeys(worker for worker, _ in labels)), True
    while busy:
        busy = False
        for worker in workers:
            for task in engine.assign(worker, 3):
                engine.record(worker, task, labels[worker, task])
                busy = True
            if engine.refit_due:
                engine.refit()
        # A refit can reopen tasks, so the campaign ends only on a fresh one.
        if not busy and engine.unfitted:
            engine.refit()
            busy = True
    return engine
