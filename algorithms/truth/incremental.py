"""Keep a fit current one task at a time (Algorithm 3 of DOCS)."""

import math

import numpy as np

from crowdsift.algorithms.answers import Ballot
from crowdsift.algorithms.arrays import Floats, logit, softmax
from crowdsift.algorithms.truth.docs import Votes
from crowdsift.algorithms.truth.methods import Estimate, Method
from crowdsift.algorithms.truth.quality import Tally


class IncrementalModel:
    """Takes over an estimate's truth and changes it in place as answers arrive."""

    def __init__(self, votes: Votes, fit: Estimate, history: Tally, method: Method) -> None:
        self._tasks, self._method = votes.tasks, method
        self.truth, self.tally, self.history = fit.truth, fit.tally, history
        self.prior = fit.prior
        # The engine's largest array, by (slot, choice, task); single precision halves it.
        self.evidence = np.empty((len(self._tasks.domains.index), *fit.truth.shape), np.float32)
        for slot, evidence in enumerate(votes.evidence(fit.quality)):
            self.evidence[slot] = evidence

    def use_history(self, history: Tally) -> None:
        """Share the engine's history, which has a row for every worker it knows."""
        self.history, self.tally = history, self.tally.resized(len(history))

    def quality(self, workers: int | slice) -> Floats:
        return self._method.quality(self.tally[workers] + self.history[workers], self.prior)

    def update(self, task: int, before: Ballot, after: Ballot) -> None:
        """Move one task from the ballot that the model has seen to the present one."""
        old_truth = self.truth[:, task].copy()
        if not self._tasks.is_gold[task]:
            self._infer_truth(task, before, after)
        truth = self.truth[:, task]

        domains = self._tasks.domains
        vector = np.bincount(
            domains.index[:, task], domains.weight[:, task], minlength=len(domains.names)
        )
        gain = truth[[choice for _, choice in after]]
        gain[: len(before)] -= old_truth[[choice for _, choice in before]]
        self.tally.correct[[worker for worker, _ in after]] += gain[:, None] * vector
        for worker, _ in after[len(before) :]:
            self.tally.total[worker] += vector

    def _infer_truth(self, task: int, before: Ballot, after: Ballot) -> None:
        tasks, evidence = self._tasks, self.evidence[:, :, task]
        if after[: len(before)] == before:
            unseen = after[len(before) :]
        else:
            # A revised answer cannot be subtracted: its worker's quality has moved since.
            evidence[:, : tasks.choice_count[task]] = 0
            unseen = after
        for worker, choice in unseen:
            quality = self.quality(worker)[tasks.domains.index[:, task]]
            evidence[:, choice] += logit(quality) + math.log(tasks.wrong_choices[task])

        if self._method.weighs_workers:
            self.truth[:, task] = tasks.domains.weight[:, task] @ softmax(evidence, axis=1)
        else:
            counts = np.bincount([choice for _, choice in after], minlength=tasks.width)
            self.truth[:, task] = counts / len(after)
