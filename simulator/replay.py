"""Run the engine on recorded answers, to see what a smaller budget would have bought."""

import math
from random import Random

from crowdsift.algorithms.arrays import Name
from crowdsift.algorithms.live import LiveLabelling
from crowdsift.algorithms.overlap import Overlap
from crowdsift.algorithms.result import Result
from crowdsift.simulator.answer_sets import AnswerSet

TASKS_PER_VISIT = 5


def replay(
    recorded: AnswerSet,
    answers_per_task: float,
    *,
    policy: str = "benefit",
    method: str = "auto",
    seed: int = 0,
) -> Result:
    """Spend `answers_per_task` on average, or as much of that as was recorded.

    Workers visit in random order, as often as their recorded answers allow, and can be given
    only tasks that they really answered.
    """
    labels_by_worker: dict[Name, dict[Name, Name]] = {}
    for task, worker, label in recorded.answers:
        labels_by_worker.setdefault(worker, {})[task] = label
    visits = [
        worker
        for worker, labels in labels_by_worker.items()
        for _ in range(math.ceil(len(labels) / TASKS_PER_VISIT))
    ]
    Random(seed).shuffle(visits)

    tasks = recorded.tasks()
    overlap = Overlap(1, None, budget=round(answers_per_task * len(tasks)))
    engine = LiveLabelling(tasks, recorded.domains, policy, seed, method=method, overlap=overlap)
    for worker in visits:
        labels = labels_by_worker[worker]
        for task in engine.assign(worker, TASKS_PER_VISIT, among=labels):
            engine.record(worker, task, labels[task])
        if engine.refit_due:
            engine.refit()
    engine.refit()
    return engine.result()
