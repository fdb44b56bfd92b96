"""One draw of people and tasks from a crowd, and what each person would answer.

An honest worker w gets task t right with log-odds

    skill[w, domain of t] + gain[w] * ln(1 + learning tasks seen) - difficulty[t]

Skill is a general part plus a part for each domain, so qualities correlate across domains.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np
import scipy

from crowdsift.simulator.crowds.crowd import Crowd

GAIN_SPREAD = 0.5  # of the logarithm of how fast a worker learns
MEAN_STAMINA = 30  # answers that a dropout gives
# Equally likely values of a standard normal.
NORMAL_POINTS = np.vectorize(NormalDist().inv_cdf)((np.arange(200) + 0.5) / 200)
_64_BITS = 2**64 - 1


@dataclass(frozen=True)
class Person:
    pace: float  # seconds a task, relative to the mean
    workload: float  # share of turns, relative to the mean
    stamina: int | None  # quits after so many answers
    spammer: bool


@dataclass(frozen=True)
class World:
    """Simulated workers and tasks, and the truth.

    Workers, tasks, choices and domains are numbered from 0.
    """

    people: list[Person]
    truth: list[int]
    choices: list[int]  # how many each task has
    domain: list[int]
    difficulty: list[float]
    lure: list[int]  # each task's tempting wrong choice
    tempting: float
    skill: list[list[float]]  # by worker, then domain
    gain: list[float]
    seed: int

    @cached_property
    def names(self) -> list[str]:
        from faker import Faker  # slow to import, and plans need no names

        faker = Faker()
        faker.seed_instance(self.seed)
        return [faker.unique.name() for _ in self.people]

    def answer(self, worker: int, task: int, learned: int = 0) -> int:
        """The worker's choice after feedback on `learned` tasks; the same on every call."""
        luck, pull, pick = _three_uniforms(self.seed, worker, task)
        choices, truth = self.choices[task], self.truth[task]
        if self.people[worker].spammer:
            return int(pick * choices)
        skill = self.skill[worker][self.domain[task]] + self.gain[worker] * math.log1p(learned)
        if math.log(luck / (1 - luck)) < skill - self.difficulty[task]:
            return truth
        if pull < self.tempting:
            return self.lure[task]
        return (truth + 1 + int(pick * (choices - 1))) % choices

    def accuracy(self, worker: int, learned: int = 0) -> float:
        """The worker's expected share of right answers over all tasks."""
        if self.people[worker].spammer:
            return float(np.mean(1 / np.array(self.choices)))
        skill = np.array(self.skill[worker]) + self.gain[worker] * math.log1p(learned)
        return float(scipy.special.expit(skill[self.domain] - self.difficulty).mean())


def draw(
    crowd: Crowd,
    *,
    workers: int,
    tasks: int,
    choices: int | Sequence[int],
    seed: int,
    domain: Sequence[int] | None = None,
    truth: Mapping[int, int] | None = None,
) -> World:
    """Draw workers and tasks from a crowd.

    `domain` and `truth` pin those of a real campaign's tasks.
    """
    if workers < 1 or tasks < 1:
        raise ValueError("A simulation needs at least one worker and one task.")
    counts = np.full(tasks, choices) if np.ndim(choices) == 0 else np.array(choices)
    if len(counts) != tasks or counts.min() < 2:
        raise ValueError("Every task needs two or more choices.")
    if domain is not None and (len(domain) != tasks or min(domain) < 0):
        raise ValueError("Every task needs one domain, numbered from 0.")

    # A stream for each quantity, so that asking for more workers or tasks keeps the first ones.
    streams = iter(np.random.default_rng(seed & _64_BITS).spawn(11))
    right = next(streams).integers(counts)
    for task, choice in (truth or {}).items():
        if not (0 <= task < tasks and 0 <= choice < counts[task]):
            raise ValueError(f"Task {task} has no choice {choice}.")
        right[task] = choice
    lure = (right + next(streams).integers(1, counts)) % counts
    difficulty = next(streams).normal(0, crowd.hard_tasks, tasks)
    drawn_domain = next(streams).integers(crowd.domains, size=tasks).tolist()
    domains = crowd.domains if domain is None else max(domain) + 1

    specialisation = crowd.specialisation if domains > 1 else 0.0
    middle = intercept(crowd.accuracy, math.hypot(crowd.spread, specialisation, crowd.hard_tasks))
    skill = next(streams).normal(middle, crowd.spread, (workers, 1))
    skill = skill + next(streams).normal(0, specialisation, (workers, domains))
    gain = crowd.learning * next(streams).lognormal(-(GAIN_SPREAD**2) / 2, GAIN_SPREAD, workers)
    pace = next(streams).lognormal(0, crowd.pace_spread, workers)
    workload = next(streams).lognormal(0, crowd.workload_spread, workers)
    stamina = next(streams).geometric(1 / MEAN_STAMINA, workers)
    spams, quits = (next(streams).random((workers, 2)) < (crowd.spammers, crowd.dropouts)).T
    pace, workload = pace / pace.mean(), workload / workload.mean()
    people = [
        Person(
            pace=float(pace[worker]),
            workload=float(workload[worker]),
            stamina=int(stamina[worker]) if quits[worker] else None,
            spammer=bool(spams[worker]),
        )
        for worker in range(workers)
    ]
    return World(
        people=people,
        truth=right.tolist(),
        choices=counts.tolist(),
        domain=drawn_domain if domain is None else list(domain),
        difficulty=difficulty.tolist(),
        lure=lure.tolist(),
        tempting=crowd.tempting,
        skill=skill.tolist(),
        gain=gain.tolist(),
        seed=seed,
    )


def intercept(accuracy: float, deviation: float) -> float:
    """The mean of normal log-odds with this deviation whose probabilities average `accuracy`."""
    offsets = deviation * NORMAL_POINTS
    return float(
        scipy.optimize.brentq(
            lambda middle: scipy.special.expit(middle + offsets).mean() - accuracy, -800, 800
        )
    )


def _three_uniforms(seed: int, worker: int, task: int) -> tuple[float, float, float]:
    """Numbers in (0, 1) fixed by the arguments: SplitMix64's mixer, cut into 21-bit pieces."""
    bits = seed * 0xD1342543DE82EF95 + ((worker << 32) + task + 1) * 0x9E3779B97F4A7C15 & _64_BITS
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & _64_BITS
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & _64_BITS
    bits ^= bits >> 31
    return (
        ((bits >> 43) + 0.5) / 2**21,
        ((bits >> 22 & 0x1FFFFF) + 0.5) / 2**21,
        ((bits & 0x1FFFFF) + 0.5) / 2**21,
    )
