"""The assignment policies: a rough urgency for the queue, and an exact score for a shortlist."""

from typing import Protocol

import numpy as np

from crowdsift.algorithms.assignment.benefit import benefit
from crowdsift.algorithms.core.arrays import Floats, Ints, entropy
from crowdsift.algorithms.core.tasks import TaskTable
from crowdsift.algorithms.inference.incremental import IncrementalModel

# Scoring holds (choice, choice, task) arrays; this bounds their size.
_MOST_CELLS = 2_000_000


class Policy(Protocol):
    lanes: Ints
    shortlist_size: int

    def level(self, truth: Floats, load: Ints) -> Ints:
        """Urgency for any worker, 0 being most urgent. `load` counts answers and leases."""

    def score(self, model: IncrementalModel, worker: int, tasks: Ints, load: Ints) -> Floats:
        """The worth of this worker's answer to each of `tasks`, whose `load` is given."""


def urgency(nats: Floats) -> Ints:
    """Levels in steps of about 6% in entropy, down from a ceiling."""
    return (16 * np.log(32 / np.minimum(np.maximum(nats, 1e-6), 32))).astype(int)


class Even:
    """The task with the fewest answers and leases comes first."""

    shortlist_size = 1

    def __init__(self, tasks: TaskTable) -> None:
        self.lanes: Ints = np.zeros(len(tasks), int)

    def level(self, truth: Floats, load: Ints) -> Ints:
        return load

    def score(self, model: IncrementalModel, worker: int, tasks: Ints, load: Ints) -> Floats:
        return -load.astype(float)


class Benefit:
    """The task whose entropy this worker is expected to lower most comes first.

    Benefit grows with a task's entropy and the worker's skill in its domain, so the shortlist
    takes the most uncertain tasks of each domain.
    """

    shortlist_size = 128

    def __init__(self, tasks: TaskTable) -> None:
        self._tasks = tasks
        self.lanes = tasks.domains.strongest()
        self._chunk = max(
            1, _MOST_CELLS // (tasks.width * (tasks.width + len(tasks.domains.index)))
        )

    def level(self, truth: Floats, load: Ints) -> Ints:
        return urgency(entropy(truth))

    def score(self, model: IncrementalModel, worker: int, tasks: Ints, load: Ints) -> Floats:
        quality, domains = model.quality(worker), self._tasks.domains
        chunks = (tasks[start : start + self._chunk] for start in range(0, len(tasks), self._chunk))
        benefits = [
            benefit(
                model.evidence.take(chunk, axis=-1),
                domains.weight.take(chunk, axis=-1),
                quality[domains.index.take(chunk, axis=-1)],
                self._tasks.has_choice.take(chunk, axis=-1),
            )
            for chunk in chunks
        ]
        return np.concatenate(benefits)


_BY_NAME: dict[str, type[Benefit | Even]] = {"benefit": Benefit, "even": Even}
POLICIES = tuple(_BY_NAME)


def policy_named(name: str, tasks: TaskTable) -> Policy:
    if name not in _BY_NAME:
        raise ValueError(f"Unknown policy {name!r}; choose from {', '.join(_BY_NAME)}.")
    return _BY_NAME[name](tasks)
