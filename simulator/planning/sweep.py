"""Score every overlap on one world, for far less than a campaign at each would take.

Screening, inference and the stopping rule are the app's own. The shortcut is in who answers
what: each task has one queue of workers, and an overlap takes answers from its front. So all
overlaps share their answers, and the engine fits once for each depth, not every 100 answers.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from crowdsift.algorithms.answers import Answers
from crowdsift.algorithms.arrays import Floats, Ints
from crowdsift.algorithms.overlap import Overlap, answers_wanted
from crowdsift.algorithms.refit import Snapshot
from crowdsift.algorithms.tasks import TaskTable
from crowdsift.algorithms.truth.docs import Votes
from crowdsift.algorithms.truth.methods import estimate, method_named
from crowdsift.algorithms.truth.quality import Tally
from crowdsift.simulator.campaign import Design, Run, run_campaign
from crowdsift.simulator.planning.designs import Staffing
from crowdsift.simulator.world import World

NO_WORK = Overlap(1, 1, budget=0)
METHOD = method_named(Design.method)
# How far a stopping rule's answers are from a whole campaign's; see benchmarks/plan_speed.py.
STOPPING_ERROR = 0.1


@dataclass(frozen=True)
class Preparation:
    """The answers given before work starts."""

    starters: float
    training: float  # by those kept
    screened_out: tuple[float, ...]  # by each of the others who gave any


@dataclass(frozen=True)
class Sweep:
    accuracy: list[float]  # by overlap
    answers_per_task: list[float]
    preparation: Preparation


def sweep(
    world: World, staffing: Staffing, overlaps: Sequence[Overlap], tasks: int, scale: float = 1.0
) -> Sweep:
    """Work is the world's last `tasks` tasks, and gold its first.

    A real annotator has `scale` times as much work as one here, so those who quit do less of it.
    """
    world = replace(world, people=world.people[: staffing.candidates])
    prepared = _prepare(world, staffing)
    deepest = max(overlap.most or staffing.workers for overlap in overlaps)
    sheet = _Sheet(world, prepared, tasks, deepest, scale)
    taken = [sheet.answers_taken(overlap) for overlap in overlaps]
    kept, learned = prepared.selected, prepared.learning_answers
    return Sweep(
        [sheet.accuracy(counts) for counts in taken],
        [float(counts.mean()) for counts in taken],
        Preparation(
            prepared.starter_answers.total(),
            sum(learned[worker] for worker in kept),
            tuple(count for worker, count in learned.items() if count and worker not in kept),
        ),
    )


def _prepare(world: World, staffing: Staffing) -> Run:
    """Play the screening and the starters, on the gold and the one task that a campaign needs."""
    design = staffing.design(NO_WORK)
    size = design.gold_needed(staffing.candidates) + 1
    gold_only = replace(
        world, truth=world.truth[:size], choices=world.choices[:size], domain=world.domain[:size]
    )
    return run_campaign(gold_only, design, world.seed)


class _Sheet:
    """The answers that each task would get, in order. The starters come before the work."""

    def __init__(self, world: World, prepared: Run, tasks: int, deepest: int, scale: float) -> None:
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
        seats = {worker: seat for seat, worker in enumerate(self._crew)}
        rows = [
            (at, seats[worker], world.answer(worker, task, learned[worker]), depth)
            for at, (task, queue) in enumerate(zip(names, queues, strict=True))
            for depth, worker in enumerate(queue)
        ]
        self._task, self._seat, self._choice, self._depth = np.array(rows, int).reshape(-1, 4).T
        self._at_depth: dict[int, Floats] = {}

    def answers_taken(self, overlap: Overlap) -> Ints:
        counts: Ints = np.minimum(self._available, overlap.fewest)
        for depth in range(overlap.fewest, overlap.most or len(self._crew)):
            if depth not in self._at_depth:
                self._at_depth[depth] = self._calibrated(np.full_like(counts, depth))
            wanted = answers_wanted(overlap, counts, self._at_depth[depth].max(axis=0)) > 0
            counts = counts + (wanted & (counts == depth) & (counts < self._available))
        return counts

    def accuracy(self, counts: Ints) -> float:
        """Calibration is slow and changes no label, so it is left out. No label counts as wrong."""
        truth = self._at_depth.get(int(counts[0])) if (counts == counts[0]).all() else None
        if truth is None:
            votes = Votes(self._tasks, self._answers(counts), len(self._crew))
            truth = estimate(votes, self._history, METHOD).truth[:, self._work]
        return float(np.mean((truth.argmax(axis=0) == self._truth) & (counts > 0)))

    def _calibrated(self, counts: Ints) -> Floats:
        answers, crew = self._answers(counts), list(self._crew)
        snapshot = Snapshot(self._tasks, answers, crew, self._history, METHOD, serial=0, changes=0)
        return snapshot.fit().model.truth[:, self._work]

    def _answers(self, counts: Ints) -> Answers:
        limits = np.full(len(self._tasks), len(self._crew))
        limits[self._work] = counts
        taken = self._depth < limits[self._task]
        return Answers(self._task[taken], self._seat[taken], self._choice[taken])


def _queues(world: World, prepared: Run, tasks: int, scale: float) -> list[list[int]]:
    """Each task's workers in order of arrival. The busier ones tend to come first."""
    random = np.random.default_rng([world.seed, len(world.truth)])
    crew = np.array(prepared.selected, int)
    arrival = random.random((tasks, len(crew))) / [world.people[w].workload for w in crew]
    for column, worker in enumerate(prepared.selected):
        if (stamina := world.people[worker].stamina) is not None:
            left = stamina - prepared.learning_answers[worker] - prepared.starter_answers[worker]
            arrival[random.permutation(tasks)[round(left / scale) :], column] = np.inf
    present = np.isfinite(arrival).sum(axis=1)
    queues = crew[arrival.argsort(axis=1)].tolist()
    return [queue[:count] for queue, count in zip(queues, present.tolist(), strict=True)]
