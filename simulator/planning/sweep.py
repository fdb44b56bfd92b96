"""Score every overlap on one world, for far less than a campaign at each would take.

Screening, inference and the stopping rule are the app's own. The shortcut is in who answers
what: each task has one queue of workers, and an overlap takes answers from its front. So all
overlaps share their answers, and the engine fits once for each depth, not every 100 answers.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crowdsift.algorithms.assignment.overlap import Overlap
from crowdsift.algorithms.core.arrays import Ints
from crowdsift.simulator.crowds.world import World
from crowdsift.simulator.planning.designs import USUAL_ANSWERS, Staffing
from crowdsift.simulator.planning.model_sheet import ModelHelp, ModelSheet
from crowdsift.simulator.planning.recruiting import Preparation, recruit
from crowdsift.simulator.planning.sheet import Sheet

# How far a stopping rule's answers are from a whole campaign's; see benchmarks/plan_speed.py.
STOPPING_ERROR = 0.1


@dataclass(frozen=True)
class Sweep:
    accuracy: list[float]  # by overlap, and then by design with a model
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
    helped: ModelHelp | None = None,
) -> Sweep:
    """Score each overlap on a world, and then each design that is `helped` by a model.

    Work is the world's last `tasks` tasks, and gold its first.

    A real annotator has `scale` times as much work as one here, so those who quit do less of it.
    `others` are a task's other questions, each as the share of tasks that show it. They are not
    scored, but hold a task open while they are unsure.
    """
    share = scale * tasks * min(USUAL_ANSWERS / staffing.workers, 1)
    crew = recruit(world, staffing, share)
    deepest = max(overlap.most or staffing.workers for overlap in overlaps)
    sheet = Sheet(world, crew, tasks, deepest, scale)
    stand_ins = _stand_ins(world, tasks, others)
    taken = [sheet.answers_taken(overlap, stand_ins) for overlap in overlaps]
    accuracy = [sheet.accuracy(counts) for counts in taken]
    if helped:
        guided = ModelSheet(world, crew, tasks, deepest, scale, helped)
        for overlap, rule in helped.designs:
            taken.append(guided.answers_under(overlap, rule, stand_ins))
            accuracy.append(guided.accuracy(taken[-1]))
    return Sweep(
        accuracy,
        [float(counts.mean()) for counts in taken],
        Preparation(
            sum(group.starters for group in crew.groups),
            sum(group.training for group in crew.groups),
            tuple(count for group in crew.groups for count in group.screened_out),
        ),
        crew.groups[0],
        crew.recruited - staffing.candidates,
    )


def _stand_ins(world: World, tasks: int, others: Sequence[float]) -> Ints:
    """By (question, task), the task whose confidence stands for that question's.

    Another question grows sure as this one does on some other task, which saves fitting it. The
    scored question, and one that is not shown, have the task itself.
    """
    random, itself = np.random.default_rng([world.seed, tasks, len(others)]), np.arange(tasks)
    shown = (random.random(tasks) < share for share in others)
    return np.array([itself, *(np.where(on, random.permutation(tasks), itself) for on in shown)])
