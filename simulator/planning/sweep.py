"""Score every overlap on one world, for far less than a campaign at each would take.

Screening, inference and the stopping rule are the app's own. The shortcut is in who answers
what: each task has one queue of workers, and an overlap takes answers from its front. So all
overlaps share their answers, and the engine fits once for each depth, not every 100 answers.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from crowdsift.algorithms.arrays import Floats, Ints
from crowdsift.algorithms.labelling import Labelling
from crowdsift.algorithms.overlap import Overlap, answers_wanted
from crowdsift.simulator.campaign import Run, run_campaign
from crowdsift.simulator.planning.designs import Staffing
from crowdsift.simulator.world import World

NO_WORK = Overlap(1, 1, budget=0)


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
        [sheet.fit(counts)[0] for counts in taken],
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
    """The answers that each task would get, in order."""

    def __init__(self, world: World, prepared: Run, tasks: int, deepest: int, scale: float) -> None:
        learned, starters = prepared.learning_answers, prepared.starter_answers
        self._work = range(len(world.truth) - tasks, len(world.truth))
        self._truth = world.truth[-tasks:]
        self._gold = {task: world.truth[task] for task in range(max(starters.values(), default=0))}
        self._choices = {task: range(world.choices[task]) for task in (*self._gold, *self._work)}
        self._domains = {task: {world.domain[task]: 1.0} for task in self._choices}
        self._starter_rows = [
            (task, worker, world.answer(worker, task, learned[worker]))
            for worker, count in starters.items()
            for task in range(count)
        ]
        queues = _queues(world, prepared, tasks, scale)
        self._rows = [
            [
                (task, worker, world.answer(worker, task, learned[worker]))
                for worker in queue[:deepest]
            ]
            for task, queue in zip(self._work, queues, strict=True)
        ]
        self._available = np.array([len(rows) for rows in self._rows])
        self._fits: dict[bytes, tuple[float, Floats]] = {}

    def answers_taken(self, overlap: Overlap) -> Ints:
        counts: Ints = np.minimum(self._available, overlap.fewest)
        for depth in range(overlap.fewest, int(self._available.max())):
            if depth == overlap.most:
                break
            _, confidence = self.fit(np.minimum(self._available, depth))
            wanted = answers_wanted(overlap, counts, confidence) > 0
            counts = counts + (wanted & (counts == depth) & (counts < self._available))
        return counts

    def fit(self, counts: Ints) -> tuple[float, Floats]:
        """The accuracy, and each task's confidence, when tasks have so many answers."""
        key = counts.tobytes()
        if key not in self._fits:
            taken = zip(self._rows, counts.tolist(), strict=True)
            answers = [row for rows, count in taken for row in rows[:count]]
            result = Labelling(
                self._choices,
                self._domains,
                "even",
                gold=self._gold,
                random_gold=self._gold,
                answers=self._starter_rows + answers,
            ).result()
            labels = np.array([result.labels.get(task, -1) for task in self._work])
            confidence = np.array([result.confidence.get(task, 0.0) for task in self._work])
            self._fits[key] = float(np.mean(labels == self._truth)), confidence
        return self._fits[key]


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
