"""Score every overlap on one world, for far less than a campaign at each would take.

Screening, inference and the stopping rule are the app's own. The shortcut is in who answers
what: each task has one queue of workers, and an overlap takes answers from its front. So all
overlaps share their answers, and the engine fits once for each depth, not every 100 answers.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crowdsift.algorithms.assignment.overlap import Overlap, answers_wanted
from crowdsift.algorithms.core.answers import Answers
from crowdsift.algorithms.core.arrays import Floats, Ints
from crowdsift.algorithms.core.tasks import TaskTable
from crowdsift.algorithms.engine.refit import Snapshot
from crowdsift.algorithms.inference.docs import Votes
from crowdsift.algorithms.inference.methods import estimate, method_named
from crowdsift.algorithms.inference.quality import Tally
from crowdsift.simulator.campaign import Design
from crowdsift.simulator.crowds.world import World
from crowdsift.simulator.planning.designs import USUAL_ANSWERS, Staffing
from crowdsift.simulator.planning.recruiting import Crew, Preparation, recruit

METHOD = method_named(Design.method)
# How far a stopping rule's answers are from a whole campaign's; see benchmarks/plan_speed.py.
STOPPING_ERROR = 0.1


@dataclass(frozen=True)
class Sweep:
    accuracy: list[float]  # by overlap
    answers_per_task: list[float]
    preparation: Preparation  # of everyone, replacements too
    first_group: Preparation
    replacements: int  # people recruited after the first group


def sweep(
    world: World,
    staffing: Staffing,
    overlaps: Sequence[Overlap],
    tasks: int,
    scale: float = 1.0,
    others: Sequence[float] = (),
) -> Sweep:
    """Score each overlap on a world.

    Work is the world's last `tasks` tasks, and gold its first.

    A real annotator has `scale` times as much work as one here, so those who quit do less of it.
    `others` are a task's other questions, each as the share of tasks that show it. They are not
    scored, but hold a task open while they are unsure.
    """
    share = scale * tasks * min(USUAL_ANSWERS / staffing.workers, 1)
    crew = recruit(world, staffing, share)
    deepest = max(overlap.most or staffing.workers for overlap in overlaps)
    sheet = _Sheet(world, crew, tasks, deepest, scale)
    stand_ins = _stand_ins(world, tasks, others)
    taken = [sheet.answers_taken(overlap, stand_ins) for overlap in overlaps]
    return Sweep(
        [sheet.accuracy(counts) for counts in taken],
        [float(counts.mean()) for counts in taken],
        Preparation(
            sum(group.starters for group in crew.groups),
            sum(group.training for group in crew.groups),
            tuple(count for group in crew.groups for count in group.screened_out),
        ),
        crew.groups[0],
        crew.recruited - staffing.candidates,
    )


class _Sheet:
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
            if depth not in self._at_depth:
                self._at_depth[depth] = self._calibrated(np.full_like(counts, depth))
            least_sure = self._at_depth[depth].max(axis=0)[stand_ins].min(axis=0)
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

    def _calibrated(self, counts: Ints) -> Floats:
        answers, crew = self._answers(counts), list(self._crew)
        snapshot = Snapshot(self._tasks, answers, crew, self._history, METHOD, serial=0, changes=0)
        return snapshot.fit().model.truth[:, self._work]

    def _answers(self, counts: Ints) -> Answers:
        limits = np.full(len(self._tasks), len(self._crew))
        limits[self._work] = counts
        taken = self._depth < limits[self._task]
        return Answers(self._task[taken], self._place[taken], self._choice[taken])


def _stand_ins(world: World, tasks: int, others: Sequence[float]) -> Ints:
    """By (question, task), the task whose confidence stands for that question's.

    Another question grows sure as this one does on some other task, which saves fitting it. The
    scored question, and one that is not shown, have the task itself.
    """
    random, itself = np.random.default_rng([world.seed, tasks, len(others)]), np.arange(tasks)
    shown = (random.random(tasks) < share for share in others)
    return np.array([itself, *(np.where(on, random.permutation(tasks), itself) for on in shown)])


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
