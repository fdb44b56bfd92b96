"""Compares a model with the people who answered the same tasks."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crowdsift.algorithms.core.answers import Row
from crowdsift.algorithms.core.arrays import Flags, Floats, Ints, Name


class SideBySide(NamedTuple):
    """How often two people agree, and a person and the model, on the same tasks.

    Each task weighs the same. A kappa is None where chance alone would give full agreement.
    """

    tasks: int
    people: float
    model: float
    people_kappa: float | None
    model_kappa: float | None


@dataclass(frozen=True)
class Panel:
    """The answers to tasks that have two or more, as parallel arrays."""

    tasks: list[Name]
    codes: dict[Name, int]  # By label.
    task: Ints
    worker: Ints
    code: Ints

    @classmethod
    def of(cls, answers: Iterable[Row]) -> "Panel":
        """A worker's repeat replaces their earlier answer."""
        ballots: dict[Name, dict[Name, Name]] = {}
        for task, worker, label in answers:
            ballots.setdefault(task, {})[worker] = label
        shared = {task: ballot for task, ballot in ballots.items() if len(ballot) > 1}
        workers: dict[Name, int] = {}
        codes: dict[Name, int] = {}
        rows = [
            (at, workers.setdefault(worker, len(workers)), codes.setdefault(label, len(codes)))
            for at, ballot in enumerate(shared.values())
            for worker, label in ballot.items()
        ]
        return cls(list(shared), codes, *np.array(rows, np.int64).reshape(-1, 3).T)

    def covered(self, predictions: Mapping[Name, Name]) -> Flags:
        """Which answers are to a task that has a prediction."""
        return np.array([task in predictions for task in self.tasks], bool)[self.task]

    def support(self, predictions: Mapping[Name, Name]) -> tuple[Floats, Floats]:
        """For each answer, the share of the others that agree with it, and with the model."""
        _, cell, alike = np.unique(
            self.task * len(self.codes) + self.code, return_inverse=True, return_counts=True
        )
        is_models = self._coded(predictions)[self.task] == self.code
        with_model = np.bincount(self.task, is_models)[self.task] - is_models
        return (alike[cell] - 1) / self._others, with_model / self._others

    def nearness(self, predictions: Mapping[Name, Name]) -> tuple[Floats, Floats]:
        """As `support`, for numbers: minus the distance from the others' mean.

        That ranks a person and the model as their root mean squared errors would.
        """
        value = np.array(list(self.codes), float)[self.code]
        guess = np.array([predictions.get(task, np.nan) for task in self.tasks], float)[self.task]
        rest = (np.bincount(self.task, value)[self.task] - value) / self._others
        return -np.abs(value - rest), -np.abs(guess - rest)

    def side_by_side(self, predictions: Mapping[Name, Name]) -> SideBySide | None:
        """Fleiss' kappa among people, and Cohen's between the model and a person."""
        if not (covered := self.covered(predictions)).any():
            return None
        weight = covered / (self._others + 1)
        tasks = round(weight.sum())
        people, model = (float(weight @ one) / tasks for one in self.support(predictions))
        size = len(self.codes) + 1
        theirs = np.bincount(self.code, weight, size) / tasks
        its = np.bincount(self._coded(predictions)[self.task], weight, size) / tasks
        kappas = _kappa(people, float(theirs @ theirs)), _kappa(model, float(theirs @ its))
        return SideBySide(tasks, people, model, *kappas)

    @property
    def _others(self) -> Ints:
        return np.bincount(self.task)[self.task] - 1

    def _coded(self, predictions: Mapping[Name, Name]) -> Ints:
        """By task. Whatever no person said has the code after the last."""
        unheard = len(self.codes)
        return np.array([self.codes.get(predictions.get(t), unheard) for t in self.tasks], np.int64)


def _kappa(agreement: float, by_chance: float) -> float | None:
    return (agreement - by_chance) / (1 - by_chance) if by_chance < 1 - 1e-9 else None
