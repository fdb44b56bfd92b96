"""The shortcut of `sweep.py` for a campaign in which a model's predictions help people."""

import math
from dataclasses import dataclass

import numpy as np

from crowdsift.algorithms.assignment.model_rule import FIRST_ANSWERS, ModelRule
from crowdsift.algorithms.assignment.overlap import Overlap
from crowdsift.algorithms.core.arrays import Flags, Floats, Ints
from crowdsift.algorithms.engine.guidance import Lesson, learn_here
from crowdsift.algorithms.inference.methods import estimate
from crowdsift.algorithms.prediction.clues import Clues
from crowdsift.simulator.crowds.models import SimulatedModel
from crowdsift.simulator.crowds.world import World
from crowdsift.simulator.planning.recruiting import Crew
from crowdsift.simulator.planning.sheet import METHOD, Sheet

FIRST_LOOK = 60  # tasks that people answer before the model is first judged
GROWTH = 1.6  # of their number, from one look to the next
MOST_LOOKED_AT = 0.85  # of the tasks; the rest show how sure an unanswered task would be


@dataclass(frozen=True)
class ModelHelp:
    """A model, and the designs to try with it."""

    model: SimulatedModel
    designs: list[tuple[Overlap, ModelRule]]
    real_tasks: int  # of the campaign that the world stands for


@dataclass(frozen=True)
class _Proof:
    """Where a campaign stands once people's answers have shown that its model helps."""

    taken: Flags  # the tasks that went to people by then
    confidence: Floats  # each task's, if nobody answers it


class ModelSheet(Sheet):
    """A sheet whose labels also rest on the prior that the engine learns from predictions."""

    def __init__(
        self, world: World, crew: Crew, tasks: int, deepest: int, scale: float, helped: ModelHelp
    ) -> None:
        super().__init__(world, crew, tasks, deepest, scale)
        predicted = helped.model.predictions(world)[np.array(self._tasks.names)]
        self._clues, self._predicted = Clues(predicted[None]), predicted[self._work]
        self._real_tasks = helped.real_tasks
        self._proofs: dict[tuple[int, float], _Proof | None] = {}

    def answers_under(self, overlap: Overlap, rule: ModelRule, stand_ins: Ints) -> Ints:
        """Each task's answers: what the overlap asks for, unless the rule closes it sooner."""
        counts = self.answers_taken(overlap, stand_ins)
        if rule.answers is None:
            return counts
        key = (min(FIRST_ANSWERS, overlap.most or FIRST_ANSWERS), rule.share)
        if key not in self._proofs:
            self._proofs[key] = self._prove(*key)
        if (proof := self._proofs[key]) is None:
            return counts
        for depth in range(1, rule.answers - 1, -1):
            confidence = self._truth_at(depth).max(axis=0) if depth else proof.confidence
            sure = confidence[stand_ins].min(axis=0) >= rule.confidence
            counts = np.where(sure & ~proof.taken, np.minimum(counts, depth), counts)
        return counts

    def accuracy(self, counts: Ints) -> float:
        """The share of right labels. The prior labels a task that nobody answered."""
        lesson = Lesson(self._tasks, self._answers(counts), self._history, self._clues)
        [guidance] = learn_here([lesson], METHOD)
        truth = estimate(lesson.votes(guidance), self._history, METHOD).truth[:, self._work]
        labelled = (counts > 0) | guidance.covered[self._work]
        return float(np.mean((truth.argmax(axis=0) == self._truth) & labelled))

    def _calibrated(self, counts: Ints) -> Floats:
        return self._fit(counts, self._clues).model.truth[:, self._work]

    def _prove(self, depth: int, share: float) -> _Proof | None:
        """Gives people the random share, and then more tasks until the model has proved itself.

        It learns from as many tasks as in the real campaign, where they are a smaller part.
        """
        place = np.arange(len(self._truth))
        most = math.floor(MOST_LOOKED_AT * len(place))
        answered = min(max(round(share * self._real_tasks), FIRST_LOOK), most)
        while True:
            fitted = self._fit(np.minimum(self._available, depth) * (place < answered), self._clues)
            if fitted.guidance and fitted.guidance.helpfulness.proven:
                break
            if answered == most:
                return None
            answered = min(round(GROWTH * answered), most)
        # With one model, unanswered tasks that have the same prediction are equally sure.
        by_prediction = np.zeros(self._tasks.width)
        stated = fitted.model.truth[:, self._work].max(axis=0)
        by_prediction[self._predicted[answered:]] = stated[answered:]
        taken = place < max(share, answered / self._real_tasks) * len(place)
        return _Proof(taken, by_prediction[self._predicted])
