"""The simulated campaigns behind a plan: how large they are, and on which worlds."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from crowdsift.algorithms.assignment.overlap import Overlap
from crowdsift.simulator.crowds.world import World, draw
from crowdsift.simulator.planning.designs import Staffing, staffings
from crowdsift.simulator.planning.model_sheet import ModelHelp
from crowdsift.simulator.planning.recruiting import MOST_RECRUITS, NO_WORK
from crowdsift.simulator.planning.request import PlanRequest
from crowdsift.simulator.planning.sweep import Sweep, sweep

FEWEST_TASKS, MOST_TASKS = 150, 700  # simulated, of a larger campaign
MOST_CELLS = 4000  # tasks times choices, which the time of a fit follows
FEWEST_WORKERS = 20  # simulated, of a larger crew
FEWEST_WORLDS, MOST_WORLDS = 12, 40
TASKS_IN_ALL = 2400  # a small campaign is played on more worlds, to see about so many tasks
WORLDS_EACH = 9  # drawn for each one that is played


@dataclass(frozen=True)
class Miniature:
    """A campaign cut down to a size that is quick to simulate.

    The crew shrinks with the tasks, so that the engine has as many answers to judge each worker
    by. It stops at FEWEST_WORKERS, as a smaller one would be less steady than the real one.
    """

    request: PlanRequest

    @property
    def tasks(self) -> int:
        affordable = min(max(MOST_CELLS // self.request.choices, FEWEST_TASKS), MOST_TASKS)
        return min(self.request.tasks, affordable)

    def staffing(self, real: Staffing) -> Staffing:
        in_proportion = round(real.workers * self.tasks / self.request.tasks)
        workers = max(in_proportion, FEWEST_WORKERS, self.request.fixed_answers)
        return replace(real, workers=min(workers, real.workers))

    def world(self, seed: int) -> World:
        """Draw the world for a seed.

        Large enough for every staffing and its replacements. All start with the same people.
        """
        crews = [self.staffing(real) for real in staffings(self.request)]
        gold = max(crew.design(NO_WORK).gold_needed(crew.candidates) for crew in crews)
        return draw(
            self.request.crowd.plausible(seed),
            workers=MOST_RECRUITS * max(crew.candidates for crew in crews),
            tasks=gold + self.tasks,
            choices=self.request.choices,
            seed=seed,
        )

    def seeds(self) -> list[int]:
        """Worlds spaced evenly from hard to easy, which a dozen random ones seldom are."""
        size = max(self.request.tasks, 10 * (self.request.workers or 0))  # people take time too
        usual = min(max(TASKS_IN_ALL // size, FEWEST_WORLDS), MOST_WORLDS)
        count = (self.request.replications or usual) * WORLDS_EACH
        drawn = np.random.default_rng(self.request.seed).integers(2**32, size=count).tolist()
        return sorted(drawn, key=self._ease)[WORLDS_EACH // 2 :: WORLDS_EACH]

    def _ease(self, seed: int) -> float:
        """Roughly how a vote of a few would do. Only the order matters."""
        world = self.world(seed)
        people = world.people[: self.staffing(staffings(self.request)[0]).workers]
        right = scipy.special.expit(
            np.array(world.skill)[: len(people), world.domain] - world.difficulty
        )
        right[[person.spammer for person in people]] = 1 / self.request.choices
        share = np.average(right, axis=0, weights=[person.workload for person in people])
        return float((share**2 * (3 - 2 * share)).mean())


@dataclass(frozen=True)
class MiniatureTrial:
    miniature: Miniature
    staffing: Staffing  # of the real campaign
    overlaps: list[Overlap]
    seed: int
    helped: ModelHelp | None = None


def play_trial(trial: MiniatureTrial) -> Sweep:
    miniature, real = trial.miniature, trial.staffing
    small = miniature.staffing(real)
    scale = (miniature.request.tasks / real.workers) / (miniature.tasks / small.workers)
    others = questions.others if (questions := miniature.request.questions) else ()
    world = miniature.world(trial.seed)
    return sweep(world, small, trial.overlaps, miniature.tasks, scale, others, trial.helped)
