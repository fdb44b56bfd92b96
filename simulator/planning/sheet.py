"""The answers that a world's tasks would get, and the labels from any number of them."""

import numpy as np

from crowdsift.algorithms.assignment.overlap import Overlap, answers_wanted
from crowdsift.algorithms.core.answers import Answers
from crowdsift.algorithms.core.arrays import Floats, Ints
from crowdsift.algorithms.core.tasks import TaskTable
from crowdsift.algorithms.engine.refit import Fitted, Snapshot
from crowdsift.algorithms.inference.docs import Votes
from crowdsift.algorithms.inference.methods import estimate, method_named
from crowdsift.algorithms.inference.quality import Tally
from crowdsift.algorithms.prediction.clues import Clues
from crowdsift.simulator.campaign import Design
from crowdsift.simulator.crowds.world import World
from crowdsift.simulator.planning.recruiting import Crew

METHOD = method_named(Design.method)


class Sheet:
    """The answers that each task would get, in order. The starters come before the work."""

    def __init__(
        self, world: World, prepared: Crew, tasks: int, deepest: int, scale: float
    ) -> None:
        learned, starters = prepared.learning_answers, prepared.starter_answers
        gold = {task: world.truth[task] for task in range(max(starters.values(), default=0))}
        names = [*gold, *range(len(world.truth) - tasks, len(world.truth))]
        self._tasks = TaskTable(
            {task: range(world.choices[task]) for task in names},
            {task: {world.domain[task]: 1.0} for task in names},
            gold,
        )
        self._work, self._truth = slice(len(gold), None), world.truth[-tasks:]
        self._crew = prepared.selected
        self._history = Tally.empty(len(self._crew), len(self._tasks.domains.names))

        work = [queue[:deepest] for queue in _queues(world, prepared, tasks, scale)]
        self._available = np.array([len(queue) for queue in work])
        queues = [[w for w in self._crew if starters[w] > task] for task in gold] + work
        places = {worker: place for place, worker in enumerate(self._crew)}
        rows = [
            (at, places[worker], world.answer(worker, task, learned[worker]), depth)
            for at, (task, queue) in enumerate(zip(names, queues, strict=True))
            for depth, worker in enumerate(queue)
        ]
        self._task, self._place, self._choice, self._depth = np.array(rows, int).reshape(-1, 4).T
        self._at_depth: dict[int, Floats] = {}

    def answers_taken(self, overlap: Overlap, stand_ins: Ints) -> Ints:
        counts: Ints = np.minimum(self._available, overlap.fewest)
        for depth in range(overlap.fewest, overlap.most or len(self._crew)):
            least_sure = self._truth_at(depth).max(axis=0)[stand_ins].min(axis=0)
            wanted = answers_wanted(overlap, counts, least_sure) > 0
            counts = counts + (wanted & (counts == depth) & (counts < self._available))
        return counts

    def accuracy(self, counts: Ints) -> float:
        """The share of right labels.

        Calibration is slow and changes no label, so it is left out. No label counts as wrong.
        """
        truth = self._at_depth.get(int(counts[0])) if (counts == counts[0]).all() else None
        if truth is None:
            votes = Votes(self._tasks, self._answers(counts), len(self._crew))
            truth = estimate(votes, self._history, METHOD).truth[:, self._work]
        return float(np.mean((truth.argmax(axis=0) == self._truth) & (counts > 0)))

    def _truth_at(self, depth: int) -> Floats:
        """The labels' probabilities once every task has this many answers."""
        if depth not in self._at_depth:
            self._at_depth[depth] = self._calibrated(np.full(len(self._truth), depth))
        return self._at_depth[depth]

    def _calibrated(self, counts: Ints) -> Floats:
        return self._fit(counts).model.truth[:, self._work]

    def _fit(self, counts: Ints, clues: Clues | None = None) -> Fitted:
        answers, crew = self._answers(counts), list(self._crew)
        return Snapshot(self._tasks, answers, crew, self._history, METHOD, 0, 0, clues).fit()

    def _answers(self, counts: Ints) -> Answers:
        limits = np.full(len(self._tasks), len(self._crew))
        limits[self._work] = counts
        taken = self._depth < limits[self._task]
        return Answers(self._task[taken], self._place[taken], self._choice[taken])


def _queues(world: World, prepared: Crew, tasks: int, scale: float) -> list[list[int]]:
    """Each task's workers in order of arrival. The busier ones tend to come first."""
    random = np.random.default_rng([world.seed, len(world.truth)])
    crew = np.array(prepared.selected, int)
    arrival = random.random((tasks, len(crew))) / [world.people[w].workload for w in crew]
    for column, worker in enumerate(prepared.selected):
        if (left := prepared.answers_left(world, worker)) < np.inf:
            arrival[random.permutation(tasks)[round(left / scale) :], column] = np.inf
    present = np.isfinite(arrival).sum(axis=1)
    queues = crew[arrival.argsort(axis=1)].tolist()
    return [queue[:count] for queue, count in zip(queues, present.tolist(), strict=True)]
