"""The two steps of DOCS truth inference (Zheng, Li and Cheng, PVLDB 10(4), 2016).

With r a task's domain vector, l its number of choices and q a worker's quality in domain k:

    evidence[k, j] = sum of ln(q (l - 1) / (1 - q)) over those who chose j    (Equations 3, 4)
    truth[j]       = sum over k of r[k] softmax(evidence[k])[j]               (Equation 2)
    correct[k]     = sum of r[k] truth[answer] over the worker's answers      (Equation 5)

Evidence is the logarithm of the paper's matrix M, up to a constant in each row. A task's
prior, if it has one, is the evidence that it starts with.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

from crowdsift.algorithms.core.answers import Answers
from crowdsift.algorithms.core.arrays import Flags, Floats, Ints, logit, softmax
from crowdsift.algorithms.core.tasks import TaskTable
from crowdsift.algorithms.inference.quality import Tally


class Votes:
    """Answers as sparse matrices from (worker, domain) to (choice, task), one per domain slot.

    Either step is then one product per slot, and no temporary array spans all domains.
    """

    def __init__(self, tasks: TaskTable, answers: Answers, workers: int) -> None:
        self.tasks, self.answers, self.workers = tasks, answers, workers
        self._tally_shape = (workers, len(tasks.domains.names))
        self.cell: Ints = answers.choice.astype(np.intp) * len(tasks) + answers.task
        counts = np.bincount(self.cell, minlength=tasks.has_choice.size)
        self.counts: Ints = counts.reshape(tasks.has_choice.shape)
        # A task's only answer would confirm itself; it takes gold or a second one to judge it.
        self.judged: Flags = tasks.is_gold | (self.counts.sum(axis=0) > 1)
        self._choice_term = np.where(
            tasks.has_choice, self.counts * np.log(tasks.wrong_choices) + tasks.log_prior(), -np.inf
        )

        order = np.argsort(self.cell, kind="stable")
        task, first_column = answers.task[order], answers.worker[order] * self._tally_shape[1]
        ones, starts = np.ones(len(order)), np.append(0, counts.cumsum()).astype(np.int32)
        shape = (len(counts), workers * self._tally_shape[1])
        self._slots = [
            csr_array((ones, first_column + domain[task], starts), shape=shape)
            for domain in tasks.domains.index
        ]
        self._transposed = [slot.T for slot in self._slots]

    def under(self, prior: Floats) -> "Votes":
        """The same answers, to tasks that have this (choice, task) prior."""
        return Votes(self.tasks.with_prior(prior), self.answers, self.workers)

    @cached_property
    def shares_choices(self) -> bool:
        """Whether a position means the same choice in every task."""
        choices = self.tasks.choices
        return len(set(choices)) == 1 and len(choices[0]) == self.tasks.width > 1

    def weigh(self, weights: Floats) -> Floats:
        """Sum (worker, domain) weights over those who chose each (choice, task)."""
        total = np.zeros(self.counts.shape)
        for slot, share in zip(self._slots, self.tasks.domains.weight, strict=True):
            total += share * (slot @ weights.ravel()).reshape(self.counts.shape)
        return total

    def evidence(self, quality: Floats) -> Iterator[Floats]:
        """The (choice, task) evidence of each domain slot in turn."""
        log_odds = logit(quality).ravel()
        for slot in self._slots:
            yield (slot @ log_odds).reshape(self.counts.shape) + self._choice_term

    def shares(self) -> Floats:
        """Each choice's share of its task's answers; equal shares where there are none."""
        counts = np.where(self.counts.any(axis=0), self.counts, self.tasks.has_choice)
        shares: Floats = counts / counts.sum(axis=0)
        return shares

    def infer_truth(self, quality: Floats) -> Floats:
        """Step 1: from qualities to each task's distribution over its choices."""
        return self.tasks.impose_gold(self.posterior(quality))

    def posterior(self, quality: Floats) -> Floats:
        """What the answers alone say of each task, gold or not."""
        truth = np.zeros(self.counts.shape)
        for evidence, weight in zip(self.evidence(quality), self.tasks.domains.weight, strict=True):
            truth += weight * softmax(evidence)
        return truth

    def credit(self, worth: Floats) -> Floats:
        """Step 2: sum, by (worker, domain), what each answer's (choice, task) is worth."""
        credit = np.zeros(self._tally_shape)
        for slot, weight in zip(self._transposed, self.tasks.domains.weight, strict=True):
            credit += (slot @ (worth * weight).ravel()).reshape(self._tally_shape)
        return credit

    def tally(self, truth: Floats) -> Tally:
        """Judge the answers against `truth`. A task whose column is all zero is left out."""
        judged = np.broadcast_to(truth.any(axis=0), truth.shape).astype(float)
        return Tally(self.credit(truth), self.credit(judged))


# A fitted model: the (choice, task) posterior of any votes by its workers, gold not imposed.
Predict: TypeAlias = Callable[[Votes], Floats]
