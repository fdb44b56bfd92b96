"""One draw of people and tasks for a codebook, and what each person would answer.

A question with a right answer follows the equation of `world.py`, with one skill for all questions.
Part of a question's difficulty is its task's, and the rest its own. An opinion has nothing to do
with skill: people hold the task's usual view or another, by chance.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from crowdsift.algorithms.questions.base import Responses, Value
from crowdsift.algorithms.questions.codebook import Codebook
from crowdsift.simulator.crowds.coded_values import ChoiceValues, values_of
from crowdsift.simulator.crowds.crowd import Crowd
from crowdsift.simulator.crowds.world import Person, World, draw

USUAL_VIEW = 0.5  # The share who hold it.
LEFT_BLANK = 0.7  # Of optional texts.


class _Case(NamedTuple):
    """One question on one task, even if the truth hides it: a mistake can bring it into view."""

    truth: Value
    lure: Value
    difficulty: float


@dataclass(frozen=True)
class CodedWorld:
    """Simulated workers and tasks, numbered from 0, and each task's true responses.

    The truth of an opinion is its usual view.
    """

    codebook: Codebook
    base: World  # The people, their skills, and the tasks' domains.
    truth: list[Responses]
    _cases: list[list[_Case]]
    _values: list[ChoiceValues]

    @property
    def people(self) -> list[Person]:
        return self.base.people

    @property
    def names(self) -> list[str]:
        return self.base.names

    @property
    def domain(self) -> list[int]:
        return self.base.domain

    def accuracy(self, worker: int, learned: int = 0) -> float:
        """The worker's expected share of right responses; a spammer's, to two choices."""
        return self.base.accuracy(worker, learned)

    def answer(self, worker: int, task: int, learned: int = 0) -> Responses:
        """What the worker would send after feedback on `learned` tasks; the same on every call."""
        base, random = self.base, Random(f"answer {self.base.seed} {worker} {task}")
        skill = base.skill[worker][base.domain[task]] + base.gain[worker] * math.log1p(learned)
        responses: Responses = {}
        for values, case in zip(self._values, self._cases[task], strict=True):
            question, luck, pull = values.question, random.random(), random.random()
            if question.type == "text" and not question.required and luck < LEFT_BLANK:
                continue
            right = 1 / (1 + math.exp(case.difficulty - skill))
            if self.people[worker].spammer:
                responses[question.id] = values.any(random)
            elif luck < (right if question.has_right_answer else USUAL_VIEW):
                responses[question.id] = values.right(case.truth, random)
            elif pull < base.tempting:
                responses[question.id] = case.lure
            else:
                responses[question.id] = values.mistaken(case.truth, random)
        return self.codebook.without_hidden(responses)


def draw_coded(
    crowd: Crowd,
    codebook: Codebook,
    *,
    workers: int,
    tasks: int,
    seed: int,
    domain: Sequence[int] | None = None,
    truth: Mapping[int, Mapping[int, Value]] | None = None,
    shared_difficulty: float = 0.5,
) -> CodedWorld:
    """Draw workers and tasks from a crowd, for the codebook's active questions.

    `domain` and `truth`, {task: {question id: value}}, pin those of a real campaign's tasks.
    `shared_difficulty` is the correlation of two questions' difficulties on one task.
    """
    base = draw(crowd, workers=workers, tasks=tasks, choices=2, seed=seed, domain=domain)
    all_values = [values_of(question) for question in codebook.active]
    shared, own = math.sqrt(shared_difficulty), math.sqrt(1 - shared_difficulty) * crowd.hard_tasks
    random, all_cases, truths = Random(f"tasks {seed}"), [], []
    for task, difficulty in enumerate(base.difficulty):
        pinned = _with_parents(all_values, (truth or {}).get(task, {}), random)
        cases = {}
        for values in all_values:
            value = pinned.get(values.question.id, values.any(random))
            hardness = shared * difficulty + random.gauss(0, own)
            cases[values.question.id] = _Case(value, values.mistaken(value, random), hardness)
        all_cases.append(list(cases.values()))
        truths.append(codebook.without_hidden({at: case.truth for at, case in cases.items()}))
    return CodedWorld(codebook, base, truths, all_cases, all_values)


def _with_parents(
    all_values: Sequence[ChoiceValues], pinned: Mapping[int, Value], random: Random
) -> Responses:
    """The pinned values, and for a pinned follow-up a value of its parent that shows it."""
    found = dict(pinned)
    showing: dict[int, frozenset[int]] = {}
    for values in reversed(all_values if pinned else ()):
        question = values.question
        fitting = [choice for choice in values.ids if choice in showing.get(question.id, ())]
        if fitting and question.id not in found:
            found[question.id] = values.holding(random.choice(fitting))
        if question.id in found and (condition := question.show_if) is not None:
            so_far = showing.get(condition.question, condition.choices)
            showing[condition.question] = (so_far & condition.choices) or so_far
    return found
